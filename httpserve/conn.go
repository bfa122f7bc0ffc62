package httpserve

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"time"
)

// conn is a connection whose writes fail when the peer stops reading.
type conn struct {
	net.Conn
	server        *Server
	excess        bool
	loopback      bool // its peer is
	reads, writes deadline
	stop          context.CancelCauseFunc // ends the context of its requests
	spent, closed atomic.Bool
	unsent        atomic.Int64 // the bytes that a write which timed out has left
	timed         atomic.Bool  // its user has set a write deadline, which then rules
}

type connKey struct{}

func connContext(ctx context.Context, accepted net.Conn) context.Context {
	if secure, ok := accepted.(*tls.Conn); ok {
		accepted = secure.NetConn()
	}
	c := accepted.(*conn)
	ctx, c.stop = context.WithCancelCause(ctx)
	return context.WithValue(ctx, connKey{}, c)
}

// connOf is nil for a request that another server has accepted.
func (s *Server) connOf(ctx context.Context) *conn {
	if c, ok := ctx.Value(connKey{}).(*conn); ok && c.server == s {
		return c
	}
	return nil
}

func (c *conn) Read(p []byte) (int, error) {
	if c.spent.Load() {
		return 0, io.EOF
	}
	return c.Conn.Read(p)
}

func (c *conn) Write(p []byte) (written int, err error) {
	stall := c.server.opts.StallTimeout
	for {
		if !c.timed.Load() {
			_ = c.writes.set(time.Now().Add(stall)) // if it is closed, the write says so
		}
		n, err := c.Conn.Write(p[written:])
		written += n
		if err == nil || !errors.Is(err, os.ErrDeadlineExceeded) {
			return written, err
		}
		if c.timed.Load() || earned(n) < stall {
			c.unsent.Store(int64(len(p) - written))
			return written, err
		}
	}
}

func (c *conn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}

func (c *conn) SetReadDeadline(t time.Time) error { return c.reads.set(t) }

func (c *conn) SetWriteDeadline(t time.Time) error {
	c.timed.Store(!t.IsZero())
	return c.writes.set(t)
}

// CloseWrite is how net/http gets a refusal to a client that is still sending.
func (c *conn) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}

func (c *conn) Close() error {
	if !c.closed.Swap(true) {
		c.server.connections.Add(-1)
		c.server.opts.Metrics.connections.Dec()
		c.reads.end()
		c.writes.end()
	}
	return c.Conn.Close()
}
