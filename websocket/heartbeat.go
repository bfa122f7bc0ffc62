package websocket

import (
	"context"
	"errors"
	"time"
)

// startHeartbeat uses a timer, as a goroutine would cost an idle connection its stack.
func (c *conn) startHeartbeat() (stop func() bool) {
	var timer *time.Timer
	made := make(chan struct{})
	timer = time.AfterFunc(c.opts.Heartbeat, func() {
		<-made
		if c.answers(c.reads); c.reads.Err() == nil {
			timer.Reset(c.opts.Heartbeat)
		}
	})
	close(made)
	return timer.Stop
}

// answers pings the client, and reports whether it has answered. It gives up when
// ctx ends, or when the client sends so much that no answer can be heard. A client
// that is silent for too long is dropped, which ends c.reads.
func (c *conn) answers(ctx context.Context) bool {
	full := c.queue.full()
	if isClosed(full) {
		return false
	}
	answered := make(chan struct{})
	go func() {
		for ctx.Err() == nil && !isClosed(full) {
			if c.ping(full) {
				close(answered)
				return
			}
		}
	}()
	select {
	case <-answered:
		return true
	case <-full:
	case <-ctx.Done():
	}
	return false
}

// ping is one attempt, after which a client with no excuse is dropped.
func (c *conn) ping(full <-chan struct{}) bool {
	// Ending the context of a ping can break the connection, so only time ends it.
	ctx, cancel := context.WithTimeout(context.Background(), c.opts.Heartbeat)
	defer cancel()
	heard := c.wire.heard.Load()
	err := c.socket.Ping(ctx)
	// The ping or its answer may be stuck behind other messages, in either direction.
	excused := errors.Is(err, context.DeadlineExceeded) && (c.wire.heard.Load() != heard || c.sendsNow() || isClosed(full))
	if err != nil && !excused {
		c.drop()
	}
	return err == nil
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
