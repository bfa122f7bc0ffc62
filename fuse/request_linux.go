package fuse

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/skills-fs/skills-fs/vfs"
)

// request is the context of one kernel request. The kernel interrupts a request
// for any signal, and only once; this ends only for a signal that stops the
// caller, whenever that comes. Ending for every signal would repeat provider
// calls, and fail programs that do not expect EINTR from a file.
type request struct {
	*caller
	vfs.Client
	interrupt <-chan struct{}
	gaveUp    atomic.Bool
	slow      atomic.Bool // it has waited for a while

	mu       sync.Mutex
	done     chan struct{} // guarded by mu, as are the rest
	timer    *time.Timer
	finished chan struct{}
	ended    bool
}

// patience is how long a wait goes unwatched, which most are over within, and
// then how often an interrupted caller's signals are looked at.
const patience = 10 * time.Millisecond

func (b *bridge) begin(interrupt <-chan struct{}, header *fuse.InHeader) *request {
	c := b.callers.of(header.Caller)
	return &request{caller: c, Client: c.client, interrupt: interrupt}
}

func (r *request) end() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = true
	if r.timer != nil {
		r.timer.Stop()
	}
	if r.finished != nil {
		close(r.finished)
	}
}

func (*request) Deadline() (time.Time, bool) { return time.Time{}, false }

func (*request) Value(any) any { return nil }

func (r *request) Err() error {
	if r.gaveUp.Load() {
		return context.Canceled
	}
	return nil
}

func (r *request) Done() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done == nil && !r.ended {
		r.done = make(chan struct{})
		r.timer = time.AfterFunc(patience, r.watch)
	}
	return r.done
}

func (r *request) watch() {
	r.mu.Lock()
	finished, ended := make(chan struct{}), r.ended
	r.finished = finished
	r.mu.Unlock()
	if ended {
		return
	}
	r.slow.Store(true)
	select {
	case <-r.interrupt:
	case <-finished:
		return
	}
	for !r.stopping() {
		select {
		case <-time.After(2 * patience):
		case <-finished:
			return
		}
	}
	r.gaveUp.Store(true)
	close(r.done)
}

// stopping takes a caller that is out of sight at its word.
func (r *request) stopping() bool {
	status := statusOf(r.Pid)
	if len(status) == 0 {
		return r.interrupted()
	}
	return status.stopping()
}

func (r *request) interrupted() bool {
	select {
	case <-r.interrupt:
		return true
	default:
		return false
	}
}

// abandoned reports whether a reply would reach nobody. After a long wait it
// looks for itself, since news of a signal may still be on its way.
func (r *request) abandoned() bool { return (r.slow.Load() || r.interrupted()) && r.stopping() }
