package flock

import (
	"errors"
	"strconv"
	"time"
)

// Mode is the kind of a lock.
type Mode int

const (
	// Shared can be held by many owners at once.
	Shared Mode = iota
	// Exclusive is held by one owner alone.
	Exclusive
)

// String returns "shared" or "exclusive".
func (m Mode) String() string {
	switch m {
	case Shared:
		return "shared"
	case Exclusive:
		return "exclusive"
	}
	return "Mode(" + strconv.Itoa(int(m)) + ")"
}

var (
	// ErrWouldBlock is returned by TryLock where Lock would wait.
	ErrWouldBlock = errors.New("flock: locked by another owner")
	// ErrTimeout is returned by a Lock that has waited for Options.Timeout.
	ErrTimeout = errors.New("flock: timed out waiting for the lock")
	// ErrClosed is returned by Lock and TryLock once the owner or its table is
	// closed.
	ErrClosed = errors.New("flock: owner or table is closed")

	errMode = errors.New("flock: mode is not Shared or Exclusive")
)

// Options configures a Table.
type Options struct {
	// Timeout bounds how long one Lock waits. Zero or less leaves that to its
	// context. A lock that is held never expires.
	Timeout time.Duration
}
