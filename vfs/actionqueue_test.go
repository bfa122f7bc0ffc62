package vfs_test

import (
	"context"
	"fmt"
	"os"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestAnInterruptedWrite(t *testing.T) {
	const batch = `{"n":1}{"n":2}{"n":3}`
	bubble(t, "resumes and repeats nothing", func(t *testing.T) {
		r := newRig(t, actionAt("/send"))
		gate, h := r.stalls(), r.writer("/send")
		for range 3 {
			r.fails(syscall.EINTR, beginPush(h, batch).interrupt())
			r.fails(syscall.EINTR, beginPush(h, batch).interrupt())
			gate <- struct{}{}
		}
		require.NoError(t, push(bg, h, batch))
		require.NoError(t, h.Close(bg))
		r.called(`do {"n":1}`, `do {"n":2}`, `do {"n":3}`)
	})
	bubble(t, "leaves its outcome", func(t *testing.T) {
		r := newRig(t, actionAt("/send"))
		gate, h := r.stalls(), r.writer("/send")
		r.fails(syscall.EINTR, beginPush(h, `{"n":1}`).interrupt())
		r.fails(syscall.ECANCELED, h.Close(bg), "/sys/result")
		close(gate)
		synctest.Wait()
		r.reads("/sys/result", `{"n":1}`)
		r.reads("/sys/error", "")
	})
	for name, giveUp := range map[string]func(r rig){
		"then released": func(r rig) {
			h := r.writer("/send")
			r.fails(syscall.EINTR, beginPush(h, batch).interrupt())
			h.Abort()
		},
		"then followed by other bytes": func(r rig) {
			h := r.writer("/send")
			r.fails(syscall.EINTR, beginPush(h, batch).interrupt())
			r.fails(syscall.ECANCELED, push(bg, h, "{}"))
		},
		"of a whole file": func(r rig) {
			r.fails(syscall.EINTR, r.beginWrite("/send", batch).interrupt(), "action 1 of 3 had started")
		},
	} {
		bubble(t, name+" tells what was not sent", func(t *testing.T) {
			r := newRig(t, actionAt("/send"))
			gate := r.stalls()
			giveUp(r)
			close(gate)
			synctest.Wait()
			r.called(`do {"n":1}`)
			for _, path := range []string{"/send", "/sys/result", "/sys/error"} {
				assert.Contains(t, r.text(path), "action 1 of 3 had started; those after it were not sent")
			}
			assert.NotContains(t, r.text("/sys/error"), "succeeded")
		})
	}
	bubble(t, "in its commit is waited for by a read", func(t *testing.T) {
		r := newRig(t, rawAt("/raw"))
		gate, h := r.stalls(), r.open("/raw", os.O_RDWR, "x")
		r.fails(syscall.EINTR, begin(h.Commit).interrupt())
		time.AfterFunc(time.Second, func() { close(gate) })
		result, _ := pull(bg, h)
		assert.Equal(t, `{"_payload":"x"}`, result)
		require.NoError(t, h.Close(bg))
		assert.Len(t, r.seen(), 1)
	})
	bubble(t, "that waits behind another on its handle sends nothing", func(t *testing.T) {
		r := newRig(t, actionAt("/send"))
		gate, h := r.stalls(), r.open("/send", os.O_RDWR, "")
		first := beginPush(h, `{"n":1}`)
		r.fails(syscall.EINTR, beginPush(h, `{"n":2}`).interrupt())
		r.fails(syscall.EINTR, begin(h.Commit).interrupt())
		r.fails(syscall.EINTR, begin(func(ctx context.Context) error { return storedErr(pull(ctx, h)) }).interrupt())
		h.Abort()
		close(gate)
		require.NoError(t, first.wait())
		r.called(`do {"n":1}`)
	})
}

func TestASerialMount(t *testing.T) {
	for _, width := range []int{1, 3} {
		bubble(t, fmt.Sprint("runs ", width, " at a time, in order"), func(t *testing.T) {
			r := rigWith(t, vfs.Config{SerialQueue: width}, serial(actionAt("/:id")))
			gate := r.stalls()
			var writes []begun
			var want []string
			for i := range 6 {
				writes, want = append(writes, r.beginWrite(fmt.Sprint("/", i), "{}")), append(want, fmt.Sprintf(`do {"id":"%d"}`, i))
				r.reload(with(serial(actionAt("/:id")), func(e *mountEntry) { e.Description = fmt.Sprint(i) }))
			}
			for i := range writes {
				r.called(want[:min(i+width, len(want))]...)
				gate <- struct{}{}
				synctest.Wait()
			}
			for _, w := range writes {
				require.NoError(t, w.wait())
			}
		})
	}
	bubble(t, "sends nothing for a caller that leaves the queue", func(t *testing.T) {
		r := newRig(t, serial(actionAt("/send")))
		gate := r.stalls()
		first, late := r.session(1).beginWrite("/send", `{"n":1}`), r.session(2)
		r.fails(syscall.EINTR, late.beginWrite("/send", "{}").interrupt(), "nothing was sent")
		ctx, cancel := context.WithTimeout(bg, time.Second)
		defer cancel()
		r.fails(syscall.ETIMEDOUT, push(ctx, late.writer("/send"), "{}"), "not sent")
		close(gate)
		require.NoError(t, first.wait())
		r.fails(syscall.ETIMEDOUT, storedErr(late.WriteFile(ctx, "/send", []byte("{}"), vfs.WriteOptions{})), "not sent")
		r.called(`do {"n":1}`)
		assert.Contains(t, late.text("/send"), "ETIMEDOUT")
	})
}

func TestShutdown(t *testing.T) {
	bubble(t, "finishes started actions and ends every wait", func(t *testing.T) {
		r := newRig(t, serial(actionAt("/send")), streamAt("/q"))
		gate := r.stalls()
		started, queued := r.beginWrite("/send", `{"n":1}`), r.beginWrite("/send", `{"n":2}`)
		require.NoError(t, r.NewLocker().Lock(bg, "/send", vfs.LockOptions{}))
		locking := begin(func(ctx context.Context) error { return r.NewLocker().Lock(ctx, "/send", vfs.LockOptions{}) })
		waiting, following := r.beginRead("/q.wait"), r.beginRead("/q.follow")
		events := r.subscribe("/none", vfs.SubscribeOptions{})
		stopping := begin(r.fs.Shutdown)
		require.NoError(t, waiting.wait())
		require.NoError(t, following.wait())
		require.Error(t, locking.wait())
		assert.True(t, stopping.waiting())
		close(gate)
		require.NoError(t, started.wait())
		require.NoError(t, stopping.wait())
		r.fails(syscall.ESHUTDOWN, queued.wait())
		r.fails(syscall.ESHUTDOWN, r.put("/send", "{}"))
		r.fails(syscall.ESHUTDOWN, r.fs.Mount(dirAt("/late")))
		r.fails(syscall.EBADF, storedErr(events.Next(bg)))
		r.called(`do {"n":1}`)
	})
	bubble(t, "fails only if an action outlasts it", func(t *testing.T) {
		ended, cancel := context.WithTimeout(bg, 0)
		defer cancel()
		require.NoError(t, newRig(t).fs.Shutdown(ended))
		r := newRig(t, actionAt("/send"))
		gate, write := r.stalls(), r.beginWrite("/send", "{}")
		r.fails(syscall.ETIMEDOUT, r.fs.Shutdown(ended), "still running")
		close(gate)
		require.NoError(t, write.wait())
	})
}
