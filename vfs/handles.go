package vfs

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
)

// handleTable numbers the open handles, and keeps their count within a budget.
type handleTable struct {
	budget int64
	open   atomic.Int64
	lastID atomic.Uint64
	shards [16]handleShard
}

type handleShard struct {
	mu   sync.RWMutex
	byID map[uint64]*Handle // guarded by mu
	_    [32]byte           // a cache line for each shard
}

// reserve comes before any provider call, so that a refused open costs none.
func (t *handleTable) reserve() error {
	for {
		open := t.open.Load()
		if open >= t.budget {
			return Errorf(syscall.EMFILE, "%d files are open, which is the limit; close some, or raise maxOpenHandles", t.budget)
		}
		if t.open.CompareAndSwap(open, open+1) {
			return nil
		}
	}
}

func (t *handleTable) unreserve() { t.open.Add(-1) }

func (t *handleTable) shard(id uint64) *handleShard { return &t.shards[id%uint64(len(t.shards))] }

func (t *handleTable) add(h *Handle) {
	h.id = t.lastID.Add(1)
	s := t.shard(h.id)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID = map[uint64]*Handle{}
	}
	s.byID[h.id] = h
}

func (t *handleTable) remove(h *Handle) {
	s := t.shard(h.id)
	s.mu.Lock()
	delete(s.byID, h.id)
	s.mu.Unlock()
	t.unreserve()
}

func (t *handleTable) all() (handles []*Handle) {
	for i := range t.shards {
		s := &t.shards[i]
		s.mu.RLock()
		handles = slices.AppendSeq(handles, maps.Values(s.byID))
		s.mu.RUnlock()
	}
	return handles
}

// Handle returns the open handle with this id, or nil.
func (f *FileSystem) Handle(id uint64) *Handle {
	s := f.handles.shard(id)
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.byID[id]
}
