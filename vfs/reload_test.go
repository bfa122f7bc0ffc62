package vfs_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestAFailedReloadChangesNothing(t *testing.T) {
	r := newRig(t, blobAt("/f", "old"), streamAt("/q"))
	r.write("/q", "kept\n")
	reloads := 0
	stop := r.fs.OnReload(func() { reloads++ })
	tiny := with(streamAt("/q"), func(e *mountEntry) { e.Capacity = 1 })
	for _, bad := range []mountEntry{linkAt("/bad", ""), storedHost("/bad", t.TempDir()+"/missing")} {
		require.Error(t, r.fs.Reload(r.tree(blobAt("/f", "new"), tiny, bad)))
	}
	r.reads("/f", "old")
	r.write("/q", "more\n")
	r.reads("/q", "kept\nmore\n")
	assert.Zero(t, reloads)
	r.reload()
	stop()
	r.reload()
	assert.Equal(t, 1, reloads)
}

func TestAReloadCarriesOverWhatIsUnchanged(t *testing.T) {
	bubble(t, "state", func(t *testing.T) {
		same := []mountEntry{cached(queryAt("/get")), rawAt("/raw"), storedMemory("/m")}
		r := newRig(t, append(same, blobAt("/f", "old"), streamAt("/q"), streamAt("/gone"))...)
		r.text("/get")
		r.write("/q", "record\n")
		r.write("/m/f", "file")
		require.NoError(t, r.NewLocker().Lock(bg, "/f", vfs.LockOptions{}))
		get, f := r.info("/get"), r.info("/f")
		old, half, gone, orphan := r.reader("/f"), r.open("/raw", os.O_WRONLY, "a"), r.beginRead("/gone.wait"), r.writer("/gone")
		time.Sleep(time.Second)

		r.reload(append(same, blobAt("/f", "new"), with(streamAt("/q"), func(e *mountEntry) { e.Capacity = 8 }))...)
		assert.Equal(t, get, r.info("/get"))
		assert.NotEqual(t, f.Mount, r.info("/f").Mount)
		r.text("/get")
		r.reads("/q", "record\n")
		r.fails(syscall.EFBIG, r.put("/q", "too long now\n"))
		r.reads("/m/f", "file")
		r.fails(syscall.EAGAIN, r.NewLocker().Lock(bg, "/f", vfs.LockOptions{NoWait: true}))
		text, _ := pull(bg, old)
		assert.Equal(t, "old", text)
		require.NoError(t, half.Close(bg))
		require.NoError(t, gone.wait())
		r.fails(syscall.EPIPE, push(bg, orphan, "x\n"))
		r.called("get {}", `do {"_payload":"a"}`)

		r.spy = &spy{}
		r.says("from the new provider")
		r.reload(same...)
		r.reads("/get", "from the new provider")
	})
}

func TestReloadingUnderLoadFailsNoRequest(t *testing.T) {
	same := []mountEntry{serial(actionAt("/send")), cached(queryAt("/by/:id")), streamAt("/q")}
	r := newRig(t, append(same, blobAt("/d/0", ""), blobAt("/d/0b", ""))...)
	const workers, rounds = 4, 200
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for range rounds {
				assert.NoError(t, errors.Join(r.put("/send", "{}"), r.readErr("/by/1"), r.put("/q", "x")))
				if entries, err := r.ReadDir(bg, "/d"); assert.NoError(t, err) && assert.Len(t, entries, 2) {
					assert.Equal(t, entries[0].Name+"b", entries[1].Name)
				}
			}
		})
	}
	for i := range rounds {
		r.reload(append(same, blobAt(fmt.Sprint("/d/", i), ""), blobAt(fmt.Sprint("/d/", i, "b"), ""))...)
	}
	wg.Wait()
	assert.Equal(t, workers*rounds, strings.Count(strings.Join(r.seen(), ""), "do {}"))
	r.reads("/q", strings.Repeat("x\n", workers*rounds))
}

func TestUnmount(t *testing.T) {
	r := newRig(t, listAt("/d"), blobAt("/d/f", ""), streamAt("/q"))
	for _, path := range []string{"/none", "/q.wait", "relative"} {
		r.fails(syscall.ENOENT, r.fs.Unmount(path))
	}
	r.fails(syscall.EPERM, r.fs.Unmount("/sys/error"))
	require.NoError(t, r.fs.Unmount("/d"))
	require.NoError(t, r.fs.Unmount("/q"))
	assert.Equal(t, []string{"d", "sys"}, r.names("/"))
	assert.Equal(t, []string{"f"}, r.names("/d"))
	r.fails(syscall.ENOENT, r.statErr("/q.wait"))
	r.fails(syscall.EEXIST, r.fs.AddProvider("p", r.spy))
	r.fails(syscall.EINVAL, r.fs.AddProvider("", r.spy))
}

func TestMountsAddedOneByOneAreAllFound(t *testing.T) {
	r := newRig(t)
	for i := range 200 {
		require.NoError(t, r.fs.Mount(blobAt(fmt.Sprint("/d/", i), fmt.Sprint(i))))
	}
	for i := range 600 { // the index is built midway
		r.reads(fmt.Sprint("/d/", i%200), fmt.Sprint(i%200))
	}
}
