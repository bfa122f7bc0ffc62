package bridge

import (
	"runtime"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

// Kind is what a message is.
type Kind int32

// The values are those of gobridge.h.
const (
	Reply Kind = iota + 1
	Request
	Withdrawn
)

// Message is sfs_message. Its slices are pinned for as long as ID lives.
type Message struct {
	Kind       Kind
	Code       syscall.Errno
	ID, Cause  Handle
	Host       uint64
	JSON, Data []byte

	loan *loan
}

// loan is the memory that the host sees of one call or request.
type loan struct {
	mu           sync.Mutex // guards the rest
	taken, ended bool
	pins         runtime.Pinner
}

// lend reports whether m is still wanted, and then lets C point into it.
func (l *loan) lend(m *Message) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended {
		return false
	}
	l.taken = true
	for _, b := range [][]byte{m.JSON, m.Data} {
		if len(b) > 0 {
			l.pins.Pin(unsafe.SliceData(b))
		}
	}
	return true
}

// end reports whether the host had taken a message.
func (l *loan) end() (taken bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = true
	l.pins.Unpin()
	return l.taken
}

// recall ends the loan unless the host has taken a message.
func (l *loan) recall() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = l.ended || !l.taken
	return !l.taken
}

type queue struct {
	ready chan struct{} // has a token when a waiter should look again

	mu       sync.Mutex // guards the rest, and is held through notify
	messages []*Message
	closed   bool
	notify   func()
}

func newQueue(notify func()) *queue { return &queue{ready: make(chan struct{}, 1), notify: notify} }

// NewQueue is sfs_queue.
func NewQueue(notify func()) Handle { return add(0, newQueue(notify)) }

func (q *queue) push(m *Message) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return
	}
	q.messages = append(q.messages, m)
	q.wake()
	if len(q.messages) == 1 && q.notify != nil {
		q.notify()
	}
}

func (q *queue) wake() {
	select {
	case q.ready <- struct{}{}:
	default:
	}
}

func (q *queue) pop() (m *Message, open bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for m == nil && len(q.messages) > 0 {
		m, q.messages[0], q.messages = q.messages[0], nil, q.messages[1:]
		if !m.loan.lend(m) {
			m = nil
		}
	}
	if q.closed || len(q.messages) > 0 {
		q.wake() // for the next waiter
	}
	return m, !q.closed
}

func (q *queue) release() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.messages, q.closed = nil, true
	q.wake()
}

func (q *queue) mailbox() *queue { return q }

// Wait is sfs_wait. The message is nil after the timeout, and if source is not live.
func Wait(source Handle, timeout time.Duration) (m *Message, live bool) {
	owner, ok := lookup[interface{ mailbox() *queue }](source)
	if !ok || owner.mailbox() == nil {
		return nil, false
	}
	q := owner.mailbox()
	var expired <-chan time.Time
	for {
		if m, live = q.pop(); m != nil || !live || timeout == 0 {
			return m, live
		}
		if expired == nil && timeout > 0 {
			expired = time.After(timeout)
		}
		select {
		case <-q.ready:
		case <-expired:
			return nil, true
		}
	}
}
