package websocket

import (
	"context"
	"sync"
)

// maxPending is how many requests a connection may have unanswered before no more
// are read. It is far above what runs at once, since a connection that is not
// read cannot be seen to close.
const maxPending = 1024

// queue runs the requests of one connection, on goroutines that last only while there are some.
type queue struct {
	run      func(*request)
	maxCount int
	maxBytes int64
	room     chan struct{} // signalled when a request ends

	mu                  sync.Mutex // guards the rest
	ordered, concurrent lane
	pending             int
	bytes               int64
	blocked             chan struct{} // closed while add waits
	emptied             chan struct{} // closed when pending falls to zero; nil until asked for
}

// lane is a line of requests, of which so many run at once.
type lane struct {
	waiting []*request
	free    int
}

func (q *queue) init(run func(*request), inFlight int, maxBytes int64) {
	q.run, q.maxCount, q.maxBytes = run, max(maxPending, inFlight), maxBytes
	q.ordered.free, q.concurrent.free = 1, inFlight
	q.room, q.blocked = make(chan struct{}, 1), make(chan struct{})
}

// add starts or queues a request, after waiting for room. It is called by one
// goroutine only, and gives up if ctx ends.
func (q *queue) add(ctx context.Context, req *request) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.pending >= q.maxCount || q.pending > 0 && req.size > q.maxBytes-q.bytes {
		close(q.blocked)
		q.mu.Unlock()
		select {
		case <-q.room:
		case <-ctx.Done():
		}
		q.mu.Lock()
		if q.blocked = make(chan struct{}); ctx.Err() != nil {
			return false
		}
	}
	q.pending++
	q.bytes += req.size
	l := &q.ordered
	if req.ID != nil {
		l = &q.concurrent
	}
	if l.free > 0 {
		l.free--
		go q.work(l, req)
	} else {
		l.waiting = append(l.waiting, req)
	}
	return true
}

func (q *queue) work(l *lane, req *request) {
	for ; req != nil; req = q.next(l, req) {
		q.run(req)
	}
}

func (q *queue) next(l *lane, ended *request) (req *request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.bytes -= ended.size
	if q.pending--; q.pending == 0 && q.emptied != nil {
		close(q.emptied)
		q.emptied = nil
	}
	select {
	case q.room <- struct{}{}:
	default:
	}
	if len(l.waiting) == 0 {
		l.free++
		l.waiting = nil
		return nil
	}
	req, l.waiting[0], l.waiting = l.waiting[0], nil, l.waiting[1:]
	return req
}

// full is closed while requests are not being read for lack of room.
func (q *queue) full() <-chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.blocked
}

// idle is closed once no request is unanswered.
func (q *queue) idle() <-chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.emptied == nil {
		q.emptied = make(chan struct{})
	}
	idle := q.emptied
	if q.pending == 0 {
		close(idle)
		q.emptied = nil
	}
	return idle
}

// crowded reports whether several requests are unanswered.
func (q *queue) crowded() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.pending > 1
}

// inOrderNow reports whether every request without an id has been answered.
func (q *queue) inOrderNow() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.ordered.free > 0
}
