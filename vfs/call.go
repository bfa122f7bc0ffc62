package vfs

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// call is a provider call that has started. It runs on a goroutine of its own,
// so that its deadline holds even for a provider that ignores its context.
type call struct {
	endpoint *endpoint
	client   Client
	at       place
	req      Request
	started  time.Time
	settle   func(*call)
	fence    *fence

	// bounded ends at the deadline, and once the call has its outcome.
	bounded callContext
	once    sync.Once
	ended   atomic.Bool // the provider has returned, and the call has its outcome
	watched bool        // its deadline is seen to with nobody waiting

	data []byte
	err  error
}

var errGoexit = Errorf(syscall.EIO, "the provider ended without an answer")

func (c *call) run() {
	var data []byte
	err := error(errGoexit)
	defer func() {
		if fault := recover(); fault != nil {
			c.endpoint.fs.config.Logger.Error("provider panicked",
				"provider", c.endpoint.provider.id, "action", c.req.Action, "panic", fault, "stack", string(debug.Stack()))
			err = Errorf(syscall.EIO, "the provider crashed: %v", fault)
		}
		c.finish(data, err)
		c.ended.Store(true)
		c.bounded.cancel()
	}()
	data, err = c.endpoint.provider.impl.Call(&c.bounded, c.req)
}

// finish gives the call its outcome, unless it has one. Either way it has one after.
func (c *call) finish(data []byte, err error) {
	c.once.Do(func() {
		e, op := c.endpoint, OpFetch
		c.data, c.err = e.judge(&c.bounded, c.req, data, err)
		if c.req.Intent == IntentWrite {
			op = OpAction
			e.provider.state.generation.Add(1)
			defer e.fs.actions.leave()
		}
		c.fence.lift()
		if c.settle != nil {
			c.settle(c)
		}
		c.client.observe(Operation{Op: op, Path: c.at.path, Err: c.err, Provider: e.provider.id, Action: c.req.Action}, c.at, c.started)
		e.leaveQueue()
	})
}

func (c *call) expire() { c.finish(nil, c.bounded.Err()) }

// wait reports whether the call ended before ctx did. It must be called at
// least once, and by one goroutine at a time.
func (c *call) wait(ctx context.Context) bool {
	if c.client.who.Yields {
		runtime.Gosched() // the call is next in line on this core
	}
	if c.ended.Load() {
		return true
	}
	select {
	case <-c.bounded.Done():
	case <-ctx.Done():
	}
	if c.bounded.Err() != nil {
		c.expire()
		return true
	}
	if !c.watched {
		c.watched = true
		context.AfterFunc(c.bounded.full(), c.expire)
	}
	return false
}
