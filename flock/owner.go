package flock

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Owner holds locks in one Table, and is made by its NewOwner. It is safe for
// concurrent use, but its goroutines share its locks: those that must exclude
// each other need an owner each.
type Owner[K comparable] struct {
	table *Table[K]

	mu     sync.Mutex // guards closed and claims
	closed bool
	// claims has nil for a key that is held, and the request for one that is
	// awaited. A key's claim changes only under the mutex of its shard as well.
	claims leanMap[K, *request[K]]

	_ [cacheLine]byte // owners made together are used on different cores
}

// Lock takes the lock on key, or converts the one that o holds (see the package
// documentation). It waits for its turn, and fails with ErrTimeout, ErrClosed or
// the context's error. A failed call acquires nothing.
//
// Calls by one owner that wait for the same key share one place in the queue,
// and are granted together, in the stronger of their modes.
func (o *Owner[K]) Lock(ctx context.Context, key K, mode Mode) error {
	r, err := o.acquire(key, mode, true)
	if r == nil {
		return err
	}
	var expired <-chan time.Time
	if o.table.timeout > 0 {
		timer := time.NewTimer(o.table.timeout)
		defer timer.Stop()
		expired = timer.C
	}
	select {
	case <-r.done:
		return r.err
	case <-expired:
		return o.withdraw(key, mode, r, ErrTimeout)
	case <-ctx.Done():
		return o.withdraw(key, mode, r, ctx.Err())
	}
}

// TryLock is like Lock, but where Lock would wait it changes nothing and returns
// ErrWouldBlock. It does not jump the queue.
func (o *Owner[K]) TryLock(key K, mode Mode) error {
	_, err := o.acquire(key, mode, false)
	return err
}

// Unlock releases o's lock on key, and reports whether it held one. A Lock that
// is still waiting goes on waiting.
func (o *Owner[K]) Unlock(key K) bool {
	s := o.table.lockShard(key)
	defer s.mu.Unlock()
	return o.release(s, key)
}

// Holds reports whether o holds key, and in which mode.
func (o *Owner[K]) Holds(key K) (Mode, bool) {
	s := o.table.lockShard(key)
	defer s.mu.Unlock()
	l, locked := s.locks.get(key)
	if r, claimed := o.claim(key); !locked || !claimed || r != nil {
		return Shared, false
	}
	return l.mode, true
}

// Close releases all of o's locks, and fails its waiting and later attempts to
// lock with ErrClosed. Closing twice is harmless.
func (o *Owner[K]) Close() {
	o.mu.Lock()
	o.closed = true
	keys := slices.Collect(o.claims.keys())
	o.mu.Unlock()
	for _, key := range keys {
		s := o.table.lockShard(key)
		if r, _ := o.claim(key); r != nil {
			l, _ := s.locks.get(key)
			l.settle(key, r, ErrClosed)
			s.update(key, l)
		} else {
			o.release(s, key)
		}
		s.mu.Unlock()
	}
}

// isClosed needs o.mu.
func (o *Owner[K]) isClosed() bool {
	return o.closed || o.table.closed.Load()
}

func (o *Owner[K]) claim(key K) (*request[K], bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.claims.get(key)
}

// acquire returns the outcome, or else a request to wait for.
func (o *Owner[K]) acquire(key K, mode Mode, wait bool) (*request[K], error) {
	if mode != Shared && mode != Exclusive {
		return nil, errMode
	}
	s := o.table.lockShard(key)
	defer s.mu.Unlock()
	l, _ := s.locks.get(key)

	var err error
	o.mu.Lock()
	r, claimed := o.claims.get(key)
	holds := claimed && r == nil
	switch {
	case o.isClosed():
		err = ErrClosed
	case holds && (mode == Shared || l.holders == 1):
		l.mode = mode
	case l.allows(mode) && l.first() == nil:
		o.claims.set(key, nil)
		l.mode = mode
		l.holders++
	case !wait:
		err = ErrWouldBlock
	default:
		if holds {
			l.holders-- // or two upgraders would wait for each other
		}
		if r == nil {
			r = l.enqueue(o)
			o.claims.set(key, r)
		}
		r.calls[mode]++
	}
	o.mu.Unlock()
	if err != nil {
		return nil, err
	}
	s.update(key, l)
	return r, nil
}

// withdraw takes one call out of r and returns err, unless r is already settled.
func (o *Owner[K]) withdraw(key K, mode Mode, r *request[K], err error) error {
	s := o.table.lockShard(key)
	defer s.mu.Unlock()
	if r.place == nil {
		return r.err
	}
	l, _ := s.locks.get(key)
	r.calls[mode]--
	if r.calls[Shared]+r.calls[Exclusive] == 0 {
		l.settle(key, r, err)
	}
	s.update(key, l)
	return err
}

// release needs s.mu.
func (o *Owner[K]) release(s *shard[K], key K) bool {
	o.mu.Lock()
	r, claimed := o.claims.get(key)
	holds := claimed && r == nil
	if holds {
		o.claims.delete(key)
	}
	o.mu.Unlock()
	l, locked := s.locks.get(key)
	if !holds || !locked { // Table.Close forgets locks without telling their owners
		return false
	}
	l.holders--
	s.update(key, l)
	return true
}
