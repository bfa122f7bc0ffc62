//go:build linux

package fuse_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/skills-fs/skills-fs/fuse"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/require"
)

func TestACallerOfAHungProviderCanBeStopped(t *testing.T) {
	m := mount(t,
		vfs.MountEntry{Path: "/hung/file", Kind: vfs.KindAPI, Provider: "app", Read: "hang", Timeout: time.Hour},
		vfs.MountEntry{Path: "/hung/json", Kind: vfs.KindAPI, Provider: "app", Write: "hang", Timeout: time.Hour},
		vfs.MountEntry{Path: "/hung/raw", Kind: vfs.KindAPI, Provider: "app", Write: "hang", WriteParams: vfs.WriteRaw, Timeout: time.Hour},
		vfs.MountEntry{Path: "/hung/dir", Kind: vfs.KindDynamicDir, Provider: "app", Read: "hang", Timeout: time.Hour})
	release := make(chan struct{})
	defer close(release)
	m.on("hang", func(context.Context, vfs.Request) ([]byte, error) { <-release; return nil, nil })
	for _, script := range []string{`exec cat hung/file`, `exec ls hung/dir`, `echo {} > hung/json`, `exec /bin/echo a > hung/raw`} {
		var callers []background
		for range 3 {
			before := len(m.calls("hang"))
			callers = append(callers, m.start(script))
			eventually(t, func() bool { return len(m.calls("hang")) == before+1 })
		}
		require.Equal(t, "world\n", m.sh(`ls -l hung > /dev/null; echo {} > send; cat hello`))
		callers[0].stop(syscall.SIGINT)
		callers[1].stop(syscall.SIGKILL)
		// The kernel tells of the first signal only.
		require.NoError(t, callers[2].Process.Signal(syscall.SIGCHLD))
		callers[2].stop(syscall.SIGTERM)
	}
	m.settle()
	require.Len(t, m.calls("hang"), 12)
}

func TestAWriterThatIsPausedActsOnce(t *testing.T) {
	needTools(t, "python3")
	m := mount(t)
	release := make(chan struct{})
	m.on("send", func(context.Context, vfs.Request) ([]byte, error) { <-release; return []byte("done\n"), nil })
	writer := m.start(`exec python3 -uc 'import os, signal
signal.signal(signal.SIGINT, lambda *_: print("interrupted"))
os.write(os.open("send", os.O_WRONLY), b"{}")
print(open("send").read())'`)
	eventually(t, func() bool { return m.actions() == 1 })
	require.NoError(t, writer.Process.Signal(syscall.SIGINT))
	require.Equal(t, "interrupted", writer.line())
	close(release)
	require.Equal(t, "done", writer.line())
	require.Equal(t, 1, m.actions())
}

func TestAReloadShowsAtOnceAndLeavesTheRestAlone(t *testing.T) {
	blob := func(path, text string) vfs.MountEntry {
		return vfs.MountEntry{Path: path, Kind: vfs.KindBlob, BlobData: []byte(text)}
	}
	m := mount(t, blob("/dir/changed", "old\n"), blob("/dir/gone", ""), blob("/dir/turned", ""))
	const look = `ls dir | xargs; cat dir/changed; stat -c %F dir/turned`
	require.Equal(t, "changed gone greeting turned x\nold\nregular empty file\n", m.sh(`echo kept > scratch/f; `+look))
	inside := m.start(`cd dir; exec 3< changed; echo ready; read < ../queue.wait; /bin/pwd; cat <&3`)
	inside.line()

	require.NoError(t, m.fs.Reload(m.tree(blob("/dir/changed", "the new\n"), blob("/dir/added", ""), blob("/dir/turned/f", ""))))
	require.Equal(t, "added changed greeting turned x\nthe new\ndirectory\nkept\n", m.sh(look+`; ! stat dir/gone; cat scratch/f`))
	m.write("/queue", "go on\n")
	require.Equal(t, m.dir+"/dir", inside.line())
	require.Equal(t, "old", inside.line())
}

func TestAMountPointIsRefusedWithTheCause(t *testing.T) {
	m := mount(t)
	_, err := fuse.Mount(m.fs, m.dir, fuse.Options{})
	require.ErrorContains(t, err, "already mounted")
	_, err = fuse.Mount(m.fs, filepath.Join(t.TempDir(), "missing"), fuse.Options{})
	require.ErrorContains(t, err, "make the folder")
	_, err = fuse.Mount(m.fs, os.Args[0], fuse.Options{})
	require.ErrorIs(t, err, syscall.ENOTDIR)
	require.Equal(t, "world\n", m.sh(`cat hello`))
}

func TestUnmountingWorksWhileAProcessIsInsideAndWaitsForAnAction(t *testing.T) {
	m := mount(t)
	release := make(chan struct{})
	m.on("send", func(context.Context, vfs.Request) ([]byte, error) { <-release; return nil, nil })
	inside := m.start(`echo {} > send; echo $?; sleep 100`)
	eventually(t, func() bool { return m.actions() == 1 })
	impatient, cancel := context.WithTimeout(t.Context(), 150*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, m.server.Unmount(impatient), context.DeadlineExceeded)
	require.NoFileExists(t, filepath.Join(m.server.Dir(), "hello"))
	close(release)
	require.NoError(t, m.server.Unmount(t.Context()))
	require.Equal(t, "0", inside.line())
	inside.stop(syscall.SIGKILL)
	<-m.server.Done()
}

func init() {
	// It serves a mount while its relay is always busy and a child is running.
	roles["server"] = func() {
		fs, _ := vfs.NewFileSystem(vfs.Config{})
		_ = fs.Mount(vfs.MountEntry{Path: "/queue", Kind: vfs.KindStream, Backpressure: vfs.BackpressureDrop})
		if _, err := fuse.Mount(fs, os.Getenv("POINT"), fuse.Options{}); err != nil {
			log.Fatal(err)
		}
		_ = exec.Command("sleep", "100").Start()
		for i := 0; ; i++ {
			_, _ = fs.WriteFile(context.Background(), "/queue", []byte("x\n"), vfs.WriteOptions{})
			if i == 20_000 {
				fmt.Println("ready")
			}
		}
	}
}

func TestAServerCannotOpenWhatWouldOutliveIt(t *testing.T) {
	m := mount(t, vfs.MountEntry{Path: "/own", Kind: vfs.KindMemory}, vfs.MountEntry{Path: "/ownq", Kind: vfs.KindStream})
	point := t.TempDir()
	server, err := fuse.Mount(m.fs, point, fuse.Options{Origin: "second"})
	require.NoError(t, err)
	defer func() { require.NoError(t, server.Unmount(t.Context())) }()
	m.sh(`echo old > ` + point + `/own/old`)
	for name, flag := range map[string]int{"own/new": os.O_WRONLY | os.O_CREATE, "own/old": os.O_WRONLY | os.O_TRUNC, "ownq.wait": os.O_RDONLY} {
		_, err := syscall.Open(filepath.Join(point, name), flag, 0o644)
		require.ErrorIs(t, err, syscall.EDEADLK, name)
	}
	require.Equal(t, "old\nold\n", m.sh(`cd `+point+`/own; ls; cat old`))
}

func TestAKilledServerEndsAndItsMountIsCleared(t *testing.T) {
	m := mount(t)
	point := t.TempDir()
	for range 5 {
		server := m.start(`cd /; POINT=` + point + ` FUSE_TEST_ROLE=server exec $SELF 2> /dev/null`)
		require.Equal(t, "ready", server.line())
		require.NoError(t, server.Process.Kill())
		require.Error(t, server.Wait())
		_, err := os.ReadDir(point)
		require.ErrorIs(t, err, syscall.ENOTCONN)
		require.NoError(t, syscall.Kill(-server.Process.Pid, syscall.SIGKILL))
	}
	require.NoError(t, fuse.Clear(point))
	require.DirExists(t, point)
	again, err := fuse.Mount(m.fs, point, fuse.Options{Origin: "second"})
	require.NoError(t, err)
	require.Equal(t, "world\n", m.sh(`cat `+point+`/hello`))
	require.NoError(t, again.Unmount(t.Context()))
}
