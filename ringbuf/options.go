package ringbuf

import "errors"

// Mode says what Put does when its item does not fit.
type Mode int

const (
	// Block waits for room. Writers are served in the order that they came.
	Block Mode = iota
	// Drop discards the oldest items to make room, and counts them.
	Drop
	// Error returns ErrFull.
	Error
)

var (
	// ErrFull is returned by Put in Error mode when the item does not fit now.
	ErrFull = errors.New("ringbuf: buffer is full")
	// ErrTooLarge is returned by Put, in every mode, for an item that would not
	// fit in the empty buffer.
	ErrTooLarge = errors.New("ringbuf: item is larger than the capacity")
	// ErrClosed is returned by Put after Close, and by Take once a closed buffer
	// is empty.
	ErrClosed = errors.New("ringbuf: buffer is closed")
)

const defaultCapacity = 1024

// Options configures a Buffer. The zero value is a blocking buffer of 1024 items.
type Options[T any] struct {
	// Capacity bounds the total weight of the items. Zero or less means 1024.
	Capacity int64
	// Mode says what Put does when the buffer is full.
	Mode Mode
	// Weight gives the size of an item. It is called once for each Put or Unread,
	// with no lock held. If it is nil every item weighs 1, and no item weighs less
	// than that, so that empty items cannot pile up without bound.
	Weight func(T) int64
	// OnPut observes each item that Put stores, in the buffer's order. It runs
	// under the buffer's lock, on the goroutine that made room if the Put had to
	// wait, so it must not block, panic or use the buffer.
	OnPut func(T)
}
