package websocket

import (
	"context"
	"errors"
	"time"
)

// scheduleHeartbeat uses a timer, as a goroutine would cost an idle connection its stack.
func (c *conn) scheduleHeartbeat() {
	var stopWatching func() bool
	armed := make(chan struct{})
	timer := time.AfterFunc(c.opts.Heartbeat, func() {
		<-armed
		if stopWatching() && c.present(c.reads) {
			c.scheduleHeartbeat()
		}
	})
	stopWatching = context.AfterFunc(c.reads, func() { timer.Stop() })
	close(armed)
}

// present pings the client and reports whether it is there, unless ctx ends
// first. A client that is not is dropped.
func (c *conn) present(ctx context.Context) bool {
	verdict := make(chan bool, 1)
	go func() {
		// Ending the context of a ping can break the connection, so it is not ctx.
		limited, cancel := context.WithTimeout(context.Background(), c.opts.Heartbeat)
		defer cancel()
		heard := c.wire.heard.Load()
		err := c.socket.Ping(limited)
		// The ping or its answer may be stuck behind a long message, either way.
		busy := errors.Is(err, context.DeadlineExceeded) && (c.wire.heard.Load() != heard || c.senders.Load() > 0 || isClosed(c.queue.full()))
		if err != nil && !busy {
			c.endReads(errGone)
			c.cut()
		}
		verdict <- err == nil || busy
	}()
	select {
	case alive := <-verdict:
		return alive && ctx.Err() == nil
	case <-c.queue.full(): // the client is sending more than we read, so no answer can be heard
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
