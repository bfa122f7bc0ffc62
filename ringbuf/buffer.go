package ringbuf

import (
	"context"
	"slices"
	"sync"
)

// Buffer is a bounded FIFO, made by New. It is safe for concurrent use.
type Buffer[T any] struct {
	mu       sync.Mutex // guards the fields down to closed
	stored   deque[T]
	readers  line[T] // empty unless stored is
	writers  line[T] // empty unless the first one's item does not fit
	waking   line[T] // empty whenever mu is free
	capacity int64
	mode     Mode
	dropped  uint64
	closed   bool

	weigh   func(T) int64
	onPut   func(T)
	waiters sync.Pool
}

// New returns an empty buffer. It panics if the mode is not one of the three.
func New[T any](opts Options[T]) *Buffer[T] {
	b := &Buffer[T]{weigh: opts.Weight, onPut: opts.OnPut}
	b.Configure(opts.Capacity, opts.Mode)
	return b
}

// Put adds item at the back. If the buffer is full it waits, drops or fails, as
// the mode says. If it returns an error (ErrFull, ErrTooLarge, ErrClosed or the
// context's), the item was not stored.
func (b *Buffer[T]) Put(ctx context.Context, item T) error {
	e := entry[T]{item, 1}
	if b.weigh != nil {
		e = b.newEntry(item)
	}
	var err error
	if !b.mu.TryLock() { // b.lock, which the compiler would not inline
		b.lockContended()
	}
	switch {
	case b.readers.head == nil && b.writers.head == nil && b.onPut == nil && !b.closed && b.fits(e):
		b.stored.pushBack(e)
		b.mu.Unlock()
		return nil
	case b.closed:
		err = ErrClosed
	case e.weight > b.capacity:
		err = ErrTooLarge
	case b.mode == Block && (b.writers.head != nil || !b.fits(e)):
		_, err = b.wait(ctx, &b.writers, e)
		return err
	default:
		err = b.store(e)
	}
	b.unlock()
	return err
}

// Take removes the oldest item, and waits for one if there is none. Waiting
// readers are served in order. A closed buffer yields what it holds, and then
// ErrClosed. If Take returns an error, it took nothing.
func (b *Buffer[T]) Take(ctx context.Context) (item T, err error) {
	if !b.mu.TryLock() {
		b.lockContended()
	}
	switch {
	case b.stored.len > 0:
		item = b.stored.popFront()
		if b.writers.head == nil {
			b.mu.Unlock()
			return item, nil
		}
		b.admitWriters()
	case b.closed:
		err = ErrClosed
	default:
		return b.wait(ctx, &b.readers, entry[T]{})
	}
	b.unlock()
	return item, err
}

// TryTake removes the oldest item, if there is one.
func (b *Buffer[T]) TryTake() (item T, ok bool) {
	b.lock()
	if ok = b.stored.len > 0; ok {
		item = b.stored.popFront()
		b.admitWriters()
	}
	b.unlock()
	return item, ok
}

// TryTakeMany removes the oldest items, as many as there are within both bounds,
// and appends them to items. No other reader comes between them.
func (b *Buffer[T]) TryTakeMany(items []T, count int, weight int64) []T {
	b.lock()
	defer b.unlock()
	for ; count > 0 && b.stored.len > 0; count-- {
		if weight -= b.stored.frontWeight(); weight < 0 {
			break
		}
		items = append(items, b.stored.popFront())
		b.admitWriters()
	}
	return items
}

// Unread puts items back at the front, in their order, for a reader that took
// them and could not deliver them. It never waits, drops or fails, even after
// Close, so the buffer may exceed its capacity for a while.
func (b *Buffer[T]) Unread(items ...T) {
	entries := make([]entry[T], 0, 1)
	for _, item := range items {
		entries = append(entries, b.newEntry(item))
	}
	b.lock()
	defer b.unlock()
	for len(entries) > 0 && b.handOver(entries[0]) {
		entries = entries[1:]
	}
	for _, e := range slices.Backward(entries) {
		b.stored.pushFront(e)
	}
}

// Snapshot returns a copy of the items, oldest first, and takes none.
func (b *Buffer[T]) Snapshot() []T {
	b.lock()
	defer b.mu.Unlock()
	return b.stored.items()
}

// Len returns the number of items.
func (b *Buffer[T]) Len() int {
	b.lock()
	defer b.mu.Unlock()
	return b.stored.len
}

// Weight returns the total weight of the items.
func (b *Buffer[T]) Weight() int64 {
	b.lock()
	defer b.mu.Unlock()
	return b.stored.weight
}

// Dropped returns how many items Drop mode has discarded.
func (b *Buffer[T]) Dropped() uint64 {
	b.lock()
	defer b.mu.Unlock()
	return b.dropped
}

// Configure changes the capacity and the mode, which mean what they do in
// Options. Shrinking discards nothing: the buffer is over its capacity until it
// is read, or until a Put in Drop mode makes room. Each waiting Put is decided
// anew, in order, under the new settings.
func (b *Buffer[T]) Configure(capacity int64, mode Mode) {
	if mode < Block || mode > Error {
		panic("ringbuf: mode is not Block, Drop or Error")
	}
	if capacity <= 0 {
		capacity = defaultCapacity
	}
	b.lock()
	defer b.unlock()
	b.capacity, b.mode = capacity, mode
	for w := b.writers.head; w != nil; {
		next := w.next
		if w.entry.weight > capacity {
			b.settle(&b.writers, w, ErrTooLarge)
		}
		w = next
	}
	b.admitWriters()
}

// Close fails every waiting call and every later Put with ErrClosed. The stored
// items can still be taken. Closing twice is harmless.
func (b *Buffer[T]) Close() {
	b.lock()
	defer b.unlock()
	b.closed = true
	for _, l := range []*line[T]{&b.writers, &b.readers} {
		for l.head != nil {
			b.settle(l, l.head, ErrClosed)
		}
	}
}

func (b *Buffer[T]) newEntry(item T) entry[T] {
	if b.weigh == nil {
		return entry[T]{item, 1}
	}
	return entry[T]{item, max(b.weigh(item), 1)}
}

func (b *Buffer[T]) fits(e entry[T]) bool {
	return e.weight <= b.capacity-b.stored.weight
}

// store completes a Put that is not too large and does not have to wait.
func (b *Buffer[T]) store(e entry[T]) error {
	for !b.fits(e) {
		if b.mode == Error {
			return ErrFull
		}
		b.stored.popFront()
		b.dropped++
	}
	if b.onPut != nil {
		b.onPut(e.item)
	}
	if !b.handOver(e) {
		b.stored.pushBack(e)
	}
	return nil
}

// handOver gives e to the first waiting reader, if there is one.
func (b *Buffer[T]) handOver(e entry[T]) bool {
	w := b.readers.head
	if w == nil {
		return false
	}
	w.entry = e
	b.settle(&b.readers, w, nil)
	return true
}

// admitWriters stops at the first writer that must go on waiting, so that small
// items cannot starve a large one.
func (b *Buffer[T]) admitWriters() {
	for w := b.writers.head; w != nil && (b.mode != Block || b.fits(w.entry)); w = b.writers.head {
		b.settle(&b.writers, w, b.store(w.entry))
	}
}
