// Package bridge is all of libgobridge but its C types. gobridge.h is the contract.
package bridge

import (
	"context"
	"sync"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// Handle names an object of the host's. Zero names none.
type Handle = uintptr

// object is what a handle names.
type object interface {
	// release lets go of it without waiting. It is called at most once.
	release()
}

type slot struct {
	object   object
	parent   Handle
	children map[Handle]struct{}
}

var table = struct {
	sync.RWMutex // guards the rest, and each slot's children
	last         Handle
	slots        map[Handle]*slot
}{slots: map[Handle]*slot{}}

var errStale = vfs.Errorf(syscall.EBADF, "it has been closed")

// add gives o a handle that ends with parent. It returns 0 if parent is stale.
func add(parent Handle, o object) Handle {
	table.Lock()
	defer table.Unlock()
	if parent != 0 {
		above := table.slots[parent]
		if above == nil {
			return 0
		}
		if above.children == nil {
			above.children = map[Handle]struct{}{}
		}
		above.children[table.last+1] = struct{}{}
	}
	table.last++
	table.slots[table.last] = &slot{object: o, parent: parent}
	return table.last
}

func lookup[T any](h Handle) (o T, ok bool) {
	table.RLock()
	if s := table.slots[h]; s != nil {
		o, ok = s.object.(T)
	}
	table.RUnlock()
	return o, ok
}

// take makes h stale if it names a T. Its children become the taker's to end.
func take[T any](h Handle) (o T, children map[Handle]struct{}, ok bool) {
	table.Lock()
	defer table.Unlock()
	s := table.slots[h]
	if s == nil {
		return o, nil, false
	}
	if o, ok = s.object.(T); !ok {
		return o, nil, false
	}
	delete(table.slots, h)
	if above := table.slots[s.parent]; above != nil {
		delete(above.children, h)
	}
	return o, s.children, true
}

// Release is sfs_release.
func Release(h Handle) bool {
	o, children, ok := take[object](h)
	if ok {
		o.release()
		releaseAll(children)
	}
	return ok
}

func releaseAll(handles map[Handle]struct{}) {
	for h := range handles {
		Release(h)
	}
}

// Handles is sfs_handles.
func Handles() int {
	table.RLock()
	defer table.RUnlock()
	return len(table.slots)
}

// life ends the calls that wait on an object when the object ends.
type life struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func newLife() life {
	ctx, cancel := context.WithCancelCause(context.Background())
	return life{ctx, cancel}
}

func (l life) lifetime() context.Context { return l.ctx }
func (l life) release()                  { l.cancel(errStale) }
