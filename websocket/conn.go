package websocket

import (
	"context"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	ws "github.com/coder/websocket"

	"github.com/skills-fs/skills-fs/vfs"
)

var errGone = vfs.Errorf(syscall.ECANCELED, "the connection has ended")

// conn is one client's connection. When idle it has one goroutine, which reads.
type conn struct {
	opts   *Options
	blobs  *knownBlobs
	client vfs.Client
	locker *vfs.Locker
	socket *ws.Conn
	wire   *wire

	// Each of these contexts ends with the one before it. work is for changes, and
	// outlasts the client; reads ends with the client; waits, which is for what may
	// never finish, ends at a shutdown too.
	work, reads, waits          context.Context
	endWork, endReads, endWaits context.CancelCauseFunc

	queue    queue
	backlog  backlog
	subs     subscriptions
	draining atomic.Bool
	goodbye  sync.Once

	sending sync.Mutex   // held through a reply and its binary message
	senders atomic.Int32 // those that hold sending or wait for it
}

func newConn(ctx context.Context, h *Handler, client vfs.Client, socket *ws.Conn, wire *wire) *conn {
	c := &conn{opts: &h.opts, blobs: &h.blobs, client: client, locker: client.NewLocker(), socket: socket, wire: wire}
	c.work, c.endWork = context.WithCancelCause(ctx)
	c.reads, c.endReads = context.WithCancelCause(c.work)
	c.waits, c.endWaits = context.WithCancelCause(c.reads)
	c.queue.init(c.answer, h.opts.MaxInFlight, h.opts.MaxMessageSize)
	c.backlog.limit = client.FileSystem().Config().Limits.Response
	socket.SetReadLimit(-1) // its own limit would end the connection
	return c
}

func (c *conn) serve() {
	context.AfterFunc(c.work, c.hangUp)
	defer c.startHeartbeat()()
	c.receive()

	if c.work.Err() == nil {
		c.drop()
	}
	// A client may send and close without waiting, and what it sent should count.
	grace := time.AfterFunc(c.opts.Heartbeat, func() { c.endWork(errGone) })
	<-c.queue.idle()
	grace.Stop()
	c.endWork(errGone)
	c.hangUp()
	c.subs.pumps.Wait()
}

// hangUp ends the connection, and tells a client that is still there why.
func (c *conn) hangUp() {
	c.goodbye.Do(func() {
		c.locker.Close()
		status, reason := ws.StatusGoingAway, "the server is shutting down"
		if vfs.Code(context.Cause(c.work)) == syscall.EACCES {
			status, reason = ws.StatusPolicyViolation, errRevoked.Reason
		}
		_ = c.socket.Close(status, reason) // it is closed whatever comes of the handshake
	})
}

// drop gives the client up, which wakes whoever reads or writes the connection.
func (c *conn) drop() {
	c.endReads(errGone)
	_ = c.wire.Close() // it may be closed already
}

// drain lets the requests that have started finish, refuses the rest, and hangs up.
func (c *conn) drain() {
	if c.draining.Swap(true) {
		return
	}
	c.endWaits(errShutdown)
	go func() {
		<-c.queue.idle()
		c.endWork(errShutdown)
	}()
}

// checkUser ends the connection if its caller could no longer make one.
func (c *conn) checkUser() {
	// Every profile shows the root, so it is hidden only from a user who is gone.
	gone := c.client.Access(c.work, "/", 0) != nil
	if gone || c.client.Caller().User == "" && c.client.FileSystem().HasUsers() {
		c.endWork(errRevoked)
	}
}
