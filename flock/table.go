package flock

import (
	"hash/maphash"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	shardCount = 128
	cacheLine  = 64
)

// Table is a set of locks by key, made by New. It is safe for concurrent use.
// As with a map, a key must equal itself, which rules out NaN.
type Table[K comparable] struct {
	seed    maphash.Seed
	timeout time.Duration
	closed  atomic.Bool
	shards  [shardCount]shard[K]
}

// shard lets different keys be locked on different cores at once. Its mutex is
// taken before an owner's, and nobody holds two of either kind.
type shard[K comparable] struct {
	_     [cacheLine]byte
	mu    sync.Mutex
	locks leanMap[K, lock[K]] // guarded by mu; only keys that are held
}

// New returns a table in which nothing is locked.
func New[K comparable](opts Options) *Table[K] {
	return &Table[K]{seed: maphash.MakeSeed(), timeout: opts.Timeout}
}

// NewOwner returns an owner that holds nothing. The table keeps no record of an
// owner, so one that is dropped without Unlock or Close keeps its keys locked.
func (t *Table[K]) NewOwner() *Owner[K] {
	return &Owner[K]{table: t}
}

// Held tells how key is locked, and by how many owners. The mode of a key with
// no holders is Shared.
func (t *Table[K]) Held(key K) (mode Mode, holders int) {
	s := t.lockShard(key)
	defer s.mu.Unlock()
	l, _ := s.locks.get(key)
	return l.mode, l.holders
}

// Keys returns the keys that are held, in no order. A key that is locked or
// unlocked during the call may or may not be among them.
func (t *Table[K]) Keys() []K {
	var keys []K
	for i := range t.shards {
		s := &t.shards[i]
		s.mu.Lock()
		keys = slices.AppendSeq(keys, s.locks.keys())
		s.mu.Unlock()
	}
	return keys
}

// Close releases every lock, and fails every waiting and later attempt to lock
// with ErrClosed. Closing twice is harmless.
func (t *Table[K]) Close() {
	t.closed.Store(true)
	for i := range t.shards {
		s := &t.shards[i]
		s.mu.Lock()
		for key := range s.locks.keys() {
			l, _ := s.locks.get(key)
			for r := l.first(); r != nil; r = l.first() {
				l.settle(key, r, ErrClosed)
			}
		}
		s.locks = leanMap[K, lock[K]]{}
		s.mu.Unlock()
	}
}

func (t *Table[K]) lockShard(key K) *shard[K] {
	s := &t.shards[maphash.Comparable(t.seed, key)%shardCount]
	s.mu.Lock()
	return s
}

// update stores a changed lock, after granting it to the waiters whose turn has
// come. Every change to a lock ends here.
func (s *shard[K]) update(key K, l lock[K]) {
	for r := l.first(); r != nil && l.allows(r.mode()); r = l.first() {
		l.settle(key, r, nil)
	}
	if l.holders == 0 {
		s.locks.delete(key)
	} else {
		s.locks.set(key, l)
	}
}
