package httpserve

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
	"sync/atomic"
	"time"
)

// maxExcess is how many connections past the limit are kept for long enough to
// be told so. Left in the kernel's queue they would only hang.
const maxExcess = 64

// listener counts connections.
type listener struct {
	net.Listener
	server *Server
}

func (l listener) Accept() (net.Conn, error) {
	for {
		accepted, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		s := l.server
		s.opts.Metrics.connections.Inc()
		over := s.connections.Add(1) - int64(s.opts.MaxConnections)
		c := &conn{Conn: accepted, server: s, excess: over > 0}
		if over <= maxExcess {
			return c, nil
		}
		_ = c.Close()
	}
}

// conn is a connection whose writes fail when the peer stops reading.
type conn struct {
	net.Conn
	server *Server
	excess bool
	closed atomic.Bool
	timed  atomic.Bool // its user has set a write deadline, which then rules
}

type excessKey struct{}

func markExcess(ctx context.Context, c net.Conn) context.Context {
	if secure, ok := c.(*tls.Conn); ok {
		c = secure.NetConn()
	}
	if c.(*conn).excess {
		return context.WithValue(ctx, excessKey{}, true)
	}
	return ctx
}

func (c *conn) Write(p []byte) (written int, err error) {
	stall := c.server.opts.StallTimeout
	for {
		if !c.timed.Load() {
			_ = c.Conn.SetWriteDeadline(time.Now().Add(stall)) // if it is closed, the write says so
		}
		n, err := c.Conn.Write(p[written:])
		written += n
		if err == nil || !errors.Is(err, os.ErrDeadlineExceeded) || c.timed.Load() || earned(n) < stall {
			return written, err
		}
	}
}

func (c *conn) SetDeadline(t time.Time) error {
	c.timed.Store(!t.IsZero())
	return c.Conn.SetDeadline(t)
}

func (c *conn) SetWriteDeadline(t time.Time) error {
	c.timed.Store(!t.IsZero())
	return c.Conn.SetWriteDeadline(t)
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
	}
	return c.Conn.Close()
}
