package websocket

import (
	"context"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"

	ws "github.com/coder/websocket"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/vfs/httpstatus"
)

// Subprotocol is selected if the client offers it. None is required.
const Subprotocol = "skills-fs"

// compressFrom is about one packet, below which deflate saves nothing but costs time.
const compressFrom = 1400

var (
	errShutdown = vfs.Errorf(syscall.ESHUTDOWN, "the server is shutting down; nothing was done")
	errRevoked  = vfs.Errorf(syscall.EACCES, "the users have changed; sign in again")
	errRebound  = vfs.Errorf(syscall.EACCES, "a web page that has not signed in is served only at localhost")
)

// Handler upgrades a request at any path, and serves the connection until it ends.
type Handler struct {
	fs     *vfs.FileSystem
	opts   Options
	accept ws.AcceptOptions
	blobs  knownBlobs

	serving sync.WaitGroup
	unwatch func()

	mu      sync.Mutex
	conns   map[*conn]struct{} // guarded by mu
	stopped bool               // guarded by mu
}

var _ http.Handler = (*Handler)(nil)

// New returns a handler for fs. End it with [Handler.Shutdown], since an
// [http.Server] forgets a connection once it is upgraded.
func New(fs *vfs.FileSystem, opts Options) *Handler {
	h := &Handler{
		fs: fs, opts: opts.withDefaults(fs.Config().Limits.Payload), conns: map[*conn]struct{}{},
		accept: ws.AcceptOptions{Subprotocols: []string{Subprotocol}, InsecureSkipVerify: opts.OriginChecked, CompressionThreshold: compressFrom},
	}
	if !opts.NoCompression {
		// Keeping the context would cost each idle connection over a megabyte.
		h.accept.CompressionMode = ws.CompressionNoContextTakeover
	}
	h.unwatch = fs.OnReload(func() {
		h.blobs.forget()
		for _, c := range h.connections() {
			c.checkUser()
		}
	})
	return h
}

// ServeHTTP returns when the connection has ended. Cancelling the request's context ends it.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	caller, err := h.fs.CallerOf(r.Context())
	if err == nil && !h.opts.OriginChecked && caller.User == "" && mayBeRebound(r) {
		err = errRebound
	}
	if err == nil {
		err = h.enter()
	}
	if err != nil {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Errno", vfs.CodeName(vfs.Code(err)))
		w.WriteHeader(httpstatus.Of(err))
		_, _ = w.Write((&reply{op: "connect", err: err}).appendTo(nil)) // the client has left
		return
	}
	defer h.serving.Done()

	wire := &wire{patience: h.opts.Heartbeat}
	socket, err := ws.Accept(wiring{w, wire}, r, &h.accept)
	if err != nil {
		return // Accept has answered
	}
	caller.Origin, caller.Sessions = "websocket", vfs.NewSession()
	c := newConn(r.Context(), h, h.fs.As(caller), socket, wire)
	h.add(c)
	defer h.remove(c)
	c.serve()
}

// mayBeRebound reports whether a page reached us by a name of its own choosing,
// which makes its Origin agree with the Host however foreign it is.
func mayBeRebound(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	_, notAddress := netip.ParseAddr(host)
	return r.Header.Get("Origin") != "" && notAddress != nil && !strings.EqualFold(host, "localhost")
}

func (h *Handler) enter() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stopped {
		return errShutdown
	}
	h.serving.Add(1)
	return nil
}

// add lists a connection, and catches it up with what it missed during its handshake.
func (h *Handler) add(c *conn) {
	h.mu.Lock()
	h.conns[c] = struct{}{}
	stopped := h.stopped
	h.mu.Unlock()
	c.checkUser()
	if stopped {
		c.drain()
	}
}

func (h *Handler) remove(c *conn) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.conns, c)
}

func (h *Handler) connections() []*conn {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Keys(h.conns))
}

// Shutdown refuses new connections and requests, ends the waits for streams and
// locks, lets the other requests that have started finish and reply, and closes
// each connection with status 1001. If ctx ends first, the connections are cut and
// its error is returned. The filesystem stays open.
func (h *Handler) Shutdown(ctx context.Context) error {
	h.mu.Lock()
	h.stopped = true
	h.mu.Unlock()
	defer h.unwatch()
	for _, c := range h.connections() {
		c.drain()
	}
	ended := make(chan struct{})
	go func() { h.serving.Wait(); close(ended) }()
	select {
	case <-ended:
		return nil
	case <-ctx.Done():
		for _, c := range h.connections() {
			c.endWork(errShutdown)
			go c.drop() // closing TLS can wait
		}
		return ctx.Err()
	}
}
