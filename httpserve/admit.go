package httpserve

import (
	"io"
	"net/http"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// ServeHTTP checks a request and passes it on. It lets a server of your own use
// everything but TLS, the connection limit, and the timeouts of headers and
// responses, which belong to [Server.Serve].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := s.connOf(r.Context())
	if c != nil && c.spent.Load() {
		panic(http.ErrAbortHandler) // it was pipelined behind one that was cancelled
	}
	// It is listed before it is judged, so that no reload can come between the two unseen.
	x, ctx := s.begin(w, r, c)
	defer x.end()
	switch refused := s.screen(x, r); {
	case refused != nil:
		s.refuse(x, r, refused)
	case s.cors != nil && isPreflight(r): // which never has credentials
	case r.URL.Path == "/healthz" && looks(r):
		s.serveHealth(x, r)
	default:
		if x.caller, refused = s.admit(x, r); refused != nil {
			s.refuse(x, r, refused)
			return
		}
		// On our own connections a request that names no caller is the owner's.
		if x.conn == nil || x.caller.User != "" {
			ctx = vfs.WithCaller(ctx, x.caller)
		}
		if x.body != nil {
			r = r.WithContext(ctx)
			r.Body = x.body
		} else if ctx != r.Context() {
			r = r.WithContext(ctx)
		}
		s.routes.ServeHTTP(x, r)
	}
}

// screen makes the checks that need no credentials.
func (s *Server) screen(x *exchange, r *http.Request) *refusal {
	if x.excess() {
		x.Header().Set("Connection", "close")
	}
	if !x.claim.local && !s.fs.HasUsers() {
		return refusedRemote
	}
	if refused := s.origins.judge(r); refused != nil {
		return refused
	}
	if s.cors != nil {
		s.cors.HandlerFunc(x, r)
	}
	return nil
}

// admit signs the request in, and applies the limits.
func (s *Server) admit(x *exchange, r *http.Request) (vfs.Caller, *refusal) {
	switch {
	case x.excess():
		return vfs.Caller{}, refusedConnections
	case s.stopping.Load():
		return vfs.Caller{}, refusedStopping
	}
	caller, refused := s.signIn(x.claim, r.RemoteAddr)
	if refused == nil && s.rates != nil {
		refused = s.rates.spend(clientOf(caller.User, r.RemoteAddr))
	}
	if refused == nil && r.ContentLength > s.opts.MaxRequestSize {
		refused = refusedSize(s.opts.MaxRequestSize)
	}
	return caller, refused
}

func looks(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	scrapes := r.URL.Path == "/metrics"
	if !looks(r) || !scrapes && (!s.opts.Debug || !strings.HasPrefix(r.URL.Path, profilesPath)) {
		s.handler.ServeHTTP(w, r)
		return
	}
	// A profile decides, as it does for the same figures in the tree.
	caller, err := s.fs.CallerOf(r.Context())
	switch client := s.fs.As(caller); {
	case err != nil || !s.fs.Config().NoSys && client.Access(r.Context(), "/sys/metrics", vfs.AccessRead) != nil:
		s.refuse(w, r, refusedMetrics)
	case scrapes:
		scrape(w, r, s.opts.Metrics.of(client))
	default:
		serveProfile(w, r)
	}
}

func (s *Server) serveHealth(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if s.stopping.Load() {
		writeError(w, r, http.StatusServiceUnavailable, syscall.ESHUTDOWN, refusedStopping.reason)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, "ok\n") // the client has left
}
