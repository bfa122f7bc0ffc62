package eventbus

import (
	"sync"
	"sync/atomic"
)

const cacheLine = 64

// Bus carries events from publishers to subscribers, and is made by New. It is
// safe for concurrent use.
type Bus[T any] struct {
	root        node[T]
	subscribers atomic.Int64
	// Subscriptions take turns among several counters, so that publishers to
	// different full queues do not fight over one.
	dropped [16]struct {
		_ [cacheLine]byte
		n atomic.Uint64
	}

	mu     sync.Mutex // guards changes to the tree, turn and closed
	turn   int
	closed bool
}

// New returns a bus with no subscribers.
func New[T any]() *Bus[T] {
	return &Bus[T]{}
}

// Publish queues an event for each subscription whose prefix matches path. It
// never waits for a subscriber. They all get the same value, so what it points
// to must not change afterwards. On a closed bus it does nothing.
func (b *Bus[T]) Publish(path string, value T) {
	n, rest := &b.root, path
	for n != nil {
		for s := n.first.Load(); s != nil; s = s.next.Load() {
			s.offer(path, value)
		}
		if n.fanout.Load() == 0 {
			return
		}
		var segment string
		segment, rest = cutSegment(rest)
		n = n.child(segment)
	}
}

// Subscribe returns a subscription to the events at prefix and below, from now
// on. Close it when it is no longer read. On a closed bus it is already closed.
func (b *Bus[T]) Subscribe(prefix string, opts Options[T]) *Subscription[T] {
	if opts.Buffer <= 0 {
		opts.Buffer = defaultBuffer
	}
	s := &Subscription[T]{bus: b, prefix: prefix, opts: opts}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		s.closed = true
		return s
	}
	b.turn = (b.turn + 1) % len(b.dropped)
	s.dropped = &b.dropped[b.turn].n
	b.root.link(s)
	b.subscribers.Add(1)
	return s
}

// Subscribers returns the number of open subscriptions. It is one atomic load,
// so a publisher can ask before it builds a costly event.
func (b *Bus[T]) Subscribers() int {
	return int(b.subscribers.Load())
}

// Dropped returns how many events have been lost to full queues, summed over all
// subscriptions, past and present.
func (b *Bus[T]) Dropped() uint64 {
	var sum uint64
	for i := range b.dropped {
		sum += b.dropped[i].n.Load()
	}
	return sum
}

// Close ends every subscription. Each still yields what it has queued, and then
// ErrClosed. Closing twice is harmless.
func (b *Bus[T]) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	for _, s := range b.root.subscriptions() {
		b.end(s)
	}
}

// end stops the flow of events to s, if that has not been done. It needs b.mu.
func (b *Bus[T]) end(s *Subscription[T]) {
	if s.node == nil {
		return
	}
	s.node.unlink(s)
	b.subscribers.Add(-1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.signal()
}
