package fuse

import (
	"sync"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// retry is a system call that was answered with ESTALE, and that the kernel is
// starting again.
type retry struct {
	node *node // the one that was refused
	// handle is what the first try opened, if it got so far. The second takes it
	// over, so that one open stays one provider call.
	handle *vfs.Handle
	flags  uint32
	expiry *time.Timer
}

// retries holds the retry of each thread that has one.
type retries struct{ byThread sync.Map }

// retryLife is how long a retry is waited for. It comes at once unless its
// process is killed or stopped.
const retryLife = 5 * time.Second

func (rs *retries) put(thread uint32, r retry) {
	r.expiry = time.AfterFunc(retryLife, func() {
		if rs.byThread.CompareAndDelete(thread, &r) {
			r.drop()
		}
	})
	if old, ok := rs.byThread.Swap(thread, &r); ok {
		old.(*retry).drop()
	}
}

func (rs *retries) has(thread uint32) bool {
	_, ok := rs.byThread.Load(thread)
	return ok
}

// take returns the zero retry if the thread has none.
func (rs *retries) take(thread uint32) retry {
	r, ok := rs.byThread.LoadAndDelete(thread)
	if !ok {
		return retry{}
	}
	r.(*retry).expiry.Stop()
	return *r.(*retry)
}

func (r retry) drop() {
	if r.handle != nil {
		r.handle.Abort()
	}
}

// reuse returns the first try's handle if this is the same open, and else drops it.
func (r retry) reuse(path string, flags uint32) *vfs.Handle {
	if r.handle != nil && r.handle.Path() == path && r.flags == flags {
		return r.handle
	}
	r.drop()
	return nil
}
