package websocket

import (
	"context"
	"runtime"
	"slices"

	ws "github.com/coder/websocket"
)

// send writes a reply, unless ctx has ended by its turn, and reports whether it did.
// It waits while the client is slow, which holds up nothing but that client's own work.
func (c *conn) send(ctx context.Context, r *reply) (sent bool) {
	defer c.backlog.release(r)
	c.senders.Add(1)
	c.sending.Lock()
	var err error
	if sent = ctx.Err() == nil; sent {
		c.wire.gather()
		err = c.writeReply(r)
	}
	if err == nil && r.settle != nil {
		err = c.wire.release()
	}
	c.sending.Unlock()
	// Those who are about to reply can share the system call, which the last one makes.
	if c.queue.crowded() {
		runtime.Gosched()
	}
	sent = sent && err == nil
	if c.senders.Add(-1) == 0 && err == nil {
		err = c.wire.release()
	}
	if err != nil {
		c.drop()
	}
	if r.settle != nil {
		r.settle(sent)
	}
	return sent
}

// sendsNow reports whether a reply is on its way, which a slow client may hold up.
func (c *conn) sendsNow() bool { return c.senders.Load() > 0 || c.wire.busy.Load() }

// sendFromReader leaves the system call until the reader runs out of requests.
func (c *conn) sendFromReader(r *reply) {
	defer c.backlog.release(r)
	c.sending.Lock()
	defer c.sending.Unlock()
	c.wire.gather()
	c.wire.owed.Store(true)
	if c.writeReply(r) != nil {
		c.drop()
	}
}

func (c *conn) writeReply(r *reply) error {
	b := newBuffer()
	defer b.free()
	b.bytes = r.appendTo(b.bytes)
	err := c.writeMessage(ws.MessageText, b.bytes)
	if err == nil && r.err == nil && r.form == formBinary {
		err = c.writeMessage(ws.MessageBinary, r.data)
	}
	return err
}

// writeMessage sends a long message in several frames, so that pings can pass
// between them. The wire has the deadline.
func (c *conn) writeMessage(kind ws.MessageType, message []byte) error {
	if len(message) <= 2*piece {
		return c.socket.Write(context.Background(), kind, message)
	}
	frames, err := c.socket.Writer(context.Background(), kind)
	if err != nil {
		return err
	}
	for frame := range slices.Chunk(message, 2*piece) {
		if _, err := frames.Write(frame); err != nil {
			return err
		}
	}
	return frames.Close()
}
