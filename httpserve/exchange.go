package httpserve

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"maps"
	"math"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// These are the causes with which the context of a request is cancelled.
var (
	errRevoked  = vfs.Errorf(syscall.EACCES, "the users have changed; sign in again")
	errStopping = vfs.Errorf(syscall.ESHUTDOWN, "the server is shutting down")
)

// exchange is a request under way, and the writer of its response.
type exchange struct {
	http.ResponseWriter
	server *Server

	// A reload or a shutdown reads these, so they are copies that the handler cannot change.
	claim              claim
	method, path, peer string
	conn               *conn // nil under another server
	flushed, hijacked  atomic.Bool
	cancelled          atomic.Bool

	mu   sync.Mutex
	stop context.CancelCauseFunc // guarded by mu; nil once it has ended

	caller  vfs.Caller
	body    *body // nil if there is none
	status  int
	started time.Time // set only for Debug
}

// exchanges are those under way.
type exchanges struct {
	mu  sync.Mutex
	set map[*exchange]struct{} // guarded by mu
}

func (e *exchanges) all() []*exchange {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Collect(maps.Keys(e.set))
}

func (s *Server) begin(w http.ResponseWriter, r *http.Request, c *conn) (*exchange, context.Context) {
	ctx := r.Context()
	x := &exchange{ResponseWriter: w, server: s, conn: c, method: r.Method, path: r.URL.Path, peer: r.RemoteAddr}
	if x.conn != nil {
		x.claim = claimOf(r, x.conn.loopback)
		x.stop = x.conn.stop // it has one request at a time, which so needs no context of its own
	} else {
		x.claim = claimOf(r, isLoopbackPeer(r.RemoteAddr))
		ctx, x.stop = context.WithCancelCause(ctx)
	}
	if r.ContentLength != 0 {
		x.body = newBody(w, r, &s.opts)
	}
	if s.opts.Debug {
		x.started = time.Now()
	}
	s.running.mu.Lock()
	defer s.running.mu.Unlock()
	if s.running.set == nil {
		s.running.set = map[*exchange]struct{}{}
	}
	s.running.set[x] = struct{}{}
	return x, ctx
}

func (x *exchange) cancel(cause error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.stop != nil {
		x.cancelled.Store(true)
		x.stop(cause)
	}
}

func (x *exchange) end() {
	s := x.server
	s.running.mu.Lock()
	delete(s.running.set, x)
	s.running.mu.Unlock()
	x.mu.Lock()
	if x.conn == nil {
		x.stop(nil)
	} else if x.cancelled.Load() && !x.hijacked.Load() {
		x.conn.spent.Store(true) // a later request would find its context ended
	}
	x.stop = nil
	x.mu.Unlock()
	status := cmp.Or(x.status, http.StatusOK)
	s.opts.Metrics.countRequest(status)
	if s.opts.Debug {
		// The query and the headers are left out, as they may hold secrets.
		s.opts.Logger.Info("request", "method", x.method, "path", x.path, "status", status,
			"user", x.caller.User, "peer", x.peer, "took", time.Since(x.started))
	}
}

// endIfEndless cancels a response that would never end by itself: a GET that is
// sent bit by bit, or that waits on a stream.
func (x *exchange) endIfEndless(ctx context.Context) {
	if x.method != http.MethodGet || x.hijacked.Load() {
		return
	}
	if !x.flushed.Load() {
		caller, refused := x.server.identify(x.claim)
		if refused != nil {
			return
		}
		if info, err := x.server.fs.As(caller).Stat(ctx, x.path); err != nil || info.Content != vfs.ContentFlow {
			return
		}
	}
	x.cancel(errStopping)
}

func (x *exchange) excess() bool { return x.conn != nil && x.conn.excess }

func (x *exchange) WriteHeader(status int) {
	// To the handler a body that was cut off is only a read that failed.
	if x.body != nil && status >= http.StatusBadRequest {
		status = cmp.Or(int(x.body.verdict.Load()), status)
	}
	if x.conn != nil && x.cancelled.Load() {
		x.Header().Set("Connection", "close")
	}
	if x.status < http.StatusOK {
		x.status = status
	}
	x.ResponseWriter.WriteHeader(status)
}

// ReadFrom keeps the pooled buffer of net/http within reach of io.Copy.
func (x *exchange) ReadFrom(r io.Reader) (int64, error) { return io.Copy(x.ResponseWriter, r) }

func (x *exchange) Flush() { _ = x.FlushError() }

func (x *exchange) FlushError() error {
	x.flushed.Store(true)
	if x.method == http.MethodGet && x.server.stopping.Load() {
		x.cancel(errStopping)
	}
	return http.NewResponseController(x.ResponseWriter).Flush()
}

// Unsent is for a handler that has to know what a client may have got of a flush
// that failed. For one of up to 4 KiB, it gives how many bytes at its end, framing
// included, can never be read. Under another server that is not known.
func (x *exchange) Unsent() (n int, known bool) {
	if x.conn == nil {
		return 0, false
	}
	// A client that has gone has none of it, and a part of a TLS record is of no use.
	if n = int(x.conn.unsent.Load()); n == 0 || x.server.certificate != nil {
		n = math.MaxInt
	}
	return n, true
}

func (x *exchange) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	x.hijacked.Store(true)
	return http.NewResponseController(x.ResponseWriter).Hijack()
}

func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }
