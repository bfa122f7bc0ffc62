package vfs

import "sync"

// runners runs calls on goroutines that it keeps, as growing a new stack for
// each costs as much as all the rest of a call.
type runners struct {
	mu     sync.Mutex
	idle   []chan *call // guarded by mu; the last is the likeliest to be in a cache
	closed bool         // guarded by mu
}

const maxIdleRunners = 32

func (rs *runners) start(c *call) {
	rs.mu.Lock()
	last := len(rs.idle) - 1
	if last < 0 {
		rs.mu.Unlock()
		go rs.serve(c)
		return
	}
	next := rs.idle[last]
	rs.idle = rs.idle[:last]
	rs.mu.Unlock()
	next <- c
}

func (rs *runners) serve(c *call) {
	for next := make(chan *call, 1); c != nil; c = <-next {
		if c.run(); !rs.rest(next) {
			return
		}
	}
}

func (rs *runners) rest(next chan *call) bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	wanted := !rs.closed && len(rs.idle) < maxIdleRunners
	if wanted {
		rs.idle = append(rs.idle, next)
	}
	return wanted
}

func (rs *runners) close() {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for _, next := range rs.idle {
		close(next)
	}
	rs.idle, rs.closed = nil, true
}
