package vfs

import (
	"context"
	"sync"
	"time"
)

// callContext has the values of a caller's context, and ends only at its deadline
// or when it is cancelled. Its timer and its channel are made when they are first
// asked for, which for a provider that answers from memory is never.
type callContext struct {
	caller   context.Context
	deadline time.Time

	mu        sync.Mutex // guards the rest
	made      context.Context
	stop      context.CancelFunc
	cancelled bool
}

func (c *callContext) full() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.made == nil {
		if c.made, c.stop = context.WithDeadline(context.WithoutCancel(c.caller), c.deadline); c.cancelled {
			c.stop()
		}
	}
	return c.made
}

func (c *callContext) cancel() {
	c.mu.Lock()
	c.cancelled = true
	stop := c.stop
	c.mu.Unlock()
	if stop != nil {
		stop()
	}
}

func (c *callContext) Deadline() (time.Time, bool) { return c.deadline, true }
func (c *callContext) Done() <-chan struct{}       { return c.full().Done() }
func (c *callContext) Err() error                  { return c.full().Err() }
func (c *callContext) Value(key any) any           { return c.full().Value(key) }
