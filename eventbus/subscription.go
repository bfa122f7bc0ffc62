package eventbus

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// ErrClosed is returned by Next when no more events will come.
var ErrClosed = errors.New("eventbus: subscription is closed")

const defaultBuffer = 1024

// Options configures a Subscription. The zero value queues up to 1024 events.
//
// Filter and Weight run inside Publish, with no lock held and perhaps on several
// goroutines at once. The publisher does wait for them, so keep them quick.
type Options[T any] struct {
	// Buffer is the most events that can be queued. Zero or less means 1024.
	// Memory is taken as a backlog builds up, not in advance.
	Buffer int
	// Weight gives the size of a value, for MaxWeight. If it is nil, or the size is
	// negative, the value weighs nothing.
	Weight func(T) int64
	// MaxWeight, if positive, also bounds the total weight of the queued events.
	// An empty queue accepts one event of any weight.
	MaxWeight int64
	// Filter, if set, chooses among the events that match the prefix. Those that
	// it rejects take no room, and never count as lost.
	Filter func(path string, value T) bool
}

// Event is what was published, or an overflow marker.
type Event[T any] struct {
	Path  string
	Value T
	// Lost, if positive, makes this an overflow marker: that many events were lost
	// at this place in the order. Path is then the prefix as given to Subscribe,
	// and Value is zero.
	Lost uint64
}

// Subscription is one subscriber's queue, made by Bus.Subscribe. It is safe for
// concurrent use; each event goes to one of its readers.
type Subscription[T any] struct {
	bus     *Bus[T]
	prefix  string
	opts    Options[T]
	dropped *atomic.Uint64

	// Changed under Bus.mu.
	node *node[T] // nil once ended
	prev *Subscription[T]
	next atomic.Pointer[Subscription[T]]

	mu      sync.Mutex // guards the rest
	queue   queue[T]
	closed  bool
	waiting int           // calls of Next that wait on ready
	ready   chan struct{} // made by the first of them

	_ [cacheLine]byte // neighbours are published to from different cores
}

// Next returns the oldest event, and waits for one if there is none. It consults
// ctx only then. If it returns an error (ErrClosed or the context's), it took
// nothing.
func (s *Subscription[T]) Next(ctx context.Context) (Event[T], error) {
	s.mu.Lock()
	for s.queue.empty() && !s.closed {
		if s.ready == nil {
			s.ready = make(chan struct{}, 1)
		}
		s.waiting++
		s.mu.Unlock()
		var err error
		select {
		case <-s.ready:
		case <-ctx.Done():
			err = ctx.Err()
		}
		s.mu.Lock()
		s.waiting--
		if err != nil {
			s.mu.Unlock()
			return Event[T]{}, err
		}
	}
	defer s.mu.Unlock()
	defer s.signal()
	if s.queue.empty() {
		return Event[T]{}, ErrClosed
	}
	return s.queue.pop(s.prefix), nil
}

// TryNext returns the oldest event, if there is one.
func (s *Subscription[T]) TryNext() (Event[T], bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queue.empty() {
		return Event[T]{}, false
	}
	return s.queue.pop(s.prefix), true
}

// Close ends the subscription and discards what it has queued. Waiting and later
// calls of Next return ErrClosed. Closing twice is harmless.
func (s *Subscription[T]) Close() {
	s.bus.mu.Lock()
	s.bus.end(s)
	s.bus.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = queue[T]{}
}

func (s *Subscription[T]) offer(path string, value T) {
	opts := &s.opts
	if opts.Filter != nil && !opts.Filter(path, value) {
		return
	}
	var weight int64
	weighed := opts.Weight != nil && opts.MaxWeight > 0
	if weighed {
		weight = max(opts.Weight(value), 0)
	}
	s.mu.Lock()
	switch q := &s.queue; {
	case s.closed:
	case q.len == opts.Buffer, weighed && q.len > 0 && weight > opts.MaxWeight-q.weight:
		q.lost++
		s.dropped.Add(1)
	default:
		q.push(path, value, weight, opts.Buffer)
		s.signal()
	}
	s.mu.Unlock()
}

// signal wakes one waiting Next if it has reason to return. That one signals in
// turn as it leaves, which is how several get woken. It needs s.mu.
func (s *Subscription[T]) signal() {
	if s.waiting > 0 && (s.closed || !s.queue.empty()) {
		select {
		case s.ready <- struct{}{}:
		default:
		}
	}
}
