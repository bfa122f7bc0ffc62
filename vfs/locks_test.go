package vfs_test

import (
	"context"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestLocks(t *testing.T) {
	exclusive, try, shared := vfs.LockOptions{}, vfs.LockOptions{NoWait: true}, vfs.LockOptions{Shared: true}
	bubble(t, "belong to the real path", func(t *testing.T) {
		r := newRig(t, blobAt("/f", ""), linkAt("/alias", "f"), streamAt("/q"))
		a, b := r.NewLocker(), r.NewLocker()
		for held, other := range map[string]string{"/alias": "/f", "/q": "/q.peek"} {
			require.NoError(t, a.Lock(bg, held, exclusive))
			r.fails(syscall.EAGAIN, b.Lock(bg, other, try))
			assert.False(t, b.Unlock(bg, other))
			assert.True(t, a.Unlock(bg, other))
			require.NoError(t, b.Lock(bg, other, try))
		}
		r.fails(syscall.ENOENT, a.Lock(bg, "/none", exclusive))
		require.NoError(t, r.fs.Unmount("/f"))
		assert.True(t, b.Unlock(bg, "/f"))
	})
	bubble(t, "are shared, waited for and timed out", func(t *testing.T) {
		r := newRig(t, blobAt("/f", ""))
		a, h, waiter := r.NewLocker(), r.reader("/f"), r.reader("/f")
		require.NoError(t, a.Lock(bg, "/f", shared))
		require.NoError(t, h.Lock(bg, shared))
		holders, isShared := r.Locked(bg, "/f")
		assert.Equal(t, 2, holders)
		assert.True(t, isShared)
		start := time.Now()
		r.fails(syscall.ETIMEDOUT, waiter.Lock(bg, exclusive), "lockTimeout")
		assert.Equal(t, 30*time.Second, time.Since(start))
		lock := func(ctx context.Context) error { return waiter.Lock(ctx, exclusive) }
		r.fails(syscall.EINTR, begin(lock).interrupt())
		waiting := begin(lock)
		a.Close()
		assert.True(t, waiting.waiting())
		h.Abort()
		require.NoError(t, waiting.wait())
		waiter.Unlock()
		holders, _ = r.Locked(bg, "/f")
		assert.Zero(t, holders)
		r.fails(syscall.EBADF, h.Lock(bg, shared))
		r.fails(syscall.EBADF, a.Lock(bg, "/f", shared))
	})
}
