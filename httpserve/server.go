package httpserve

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/rs/cors"
	"golang.org/x/time/rate"

	"github.com/skills-fs/skills-fs/vfs"
)

const (
	headerTimeout  = 10 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64<<10 - 4096 // which net/http adds
)

// Server serves a handler to those who may use a filesystem.
type Server struct {
	fs      *vfs.FileSystem
	opts    Options
	handler http.Handler // as it was given
	routes  http.Handler // the handler with the server's own paths, and gzip
	http    *http.Server

	origins     originSet
	cors        *cors.Cors   // nil without CORSOrigins
	certificate *certificate // nil without TLS
	rates       *buckets     // nil without a rate limit
	guesses     *guesses
	reports     *rate.Limiter
	connections atomic.Int64
	running     exchanges
	stopping    atomic.Bool
	unwatch     func()
}

var _ http.Handler = (*Server)(nil)

// New returns a server that is not yet listening, or all that is wrong with opts.
// End it with [Server.Shutdown].
func New(fs *vfs.FileSystem, handler http.Handler, opts Options) (*Server, error) {
	allowed, errAllowed := parseOrigins(opts.AllowedOrigins)
	shared, errShared := parseOrigins(opts.CORSOrigins)
	if err := errors.Join(opts.check(), errAllowed, errShared); err != nil {
		return nil, err
	}
	opts = opts.withDefaults(fs.Config())
	s := &Server{
		fs: fs, opts: opts, handler: handler,
		origins: append(allowed, shared...), cors: newCORS(shared),
		guesses: newGuesses(), reports: rate.NewLimiter(reportsPerSecond, reportBurst),
	}
	if opts.TLSCert != "" {
		s.certificate = &certificate{certFile: opts.TLSCert, keyFile: opts.TLSKey}
		if err := s.certificate.load(); err != nil {
			return nil, err
		}
	}
	if opts.RateLimitRPS > 0 {
		s.rates = newBuckets(rate.Limit(opts.RateLimitRPS), opts.RateLimitBurst)
	}
	if s.routes = http.HandlerFunc(s.route); opts.Gzip {
		s.routes = compressing(s.routes)
	}
	if s.origins.hasAll() {
		opts.Logger.Warn(`the origin "*" lets any web page that a browser here opens use this tree; name the origins instead`)
	}
	s.http = &http.Server{
		Handler:           s,
		ReadHeaderTimeout: min(headerTimeout, opts.StallTimeout),
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ConnContext:       connContext,
		ErrorLog:          slog.NewLogLogger(opts.Logger.Handler(), slog.LevelWarn),
		// "OPTIONS *" is checked like any other request.
		DisableGeneralOptionsHandler: true,
	}
	opts.Metrics.Watch(fs)
	s.unwatch = fs.OnReload(s.reloaded)
	return s, nil
}

// Serve answers the connections of l, with TLS if that is configured, and closes
// l when it returns. After [Server.Shutdown] it returns nil at once, so wait for
// Shutdown itself. It may be called with several listeners.
func (s *Server) Serve(l net.Listener) error {
	if s.certificate == nil && s.fs.HasUsers() && !isLoopbackPeer(l.Addr().String()) {
		s.opts.Logger.Warn("passwords will cross the network unencrypted; use TLS", "addr", l.Addr().String())
	}
	l = listener{l, s}
	if s.certificate != nil {
		l = tls.NewListener(l, s.certificate.config())
	}
	if err := s.http.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Shutdown stops listening, ends the responses that follow or wait on a stream,
// and lets the other requests finish. If the handler has a method
// Shutdown(context.Context) error, as one that holds WebSockets must, that is
// called meanwhile. If ctx ends first, the connections are cut and its error is
// returned. The filesystem stays open.
func (s *Server) Shutdown(ctx context.Context) error {
	s.stopping.Store(true)
	defer s.unwatch()
	handlerDone := make(chan error, 1)
	if h, ok := s.handler.(interface{ Shutdown(context.Context) error }); ok {
		go func() { handlerDone <- h.Shutdown(ctx) }()
	} else {
		handlerDone <- nil
	}
	// Finding out what is a stream may call a provider, which must not hold up the rest.
	lookups, stop := context.WithCancel(ctx)
	defer stop()
	for _, x := range s.running.all() {
		go x.endIfEndless(lookups)
	}
	err := s.http.Shutdown(ctx)
	if err != nil {
		for _, x := range s.running.all() {
			x.cancel(errStopping)
		}
		_ = s.http.Close() // its error is that of the listeners, which are closed
	}
	return errors.Join(err, <-handlerDone)
}

func (s *Server) reloaded() {
	for _, x := range s.running.all() {
		if _, refused := s.identify(x.claim); refused != nil {
			x.cancel(errRevoked)
		}
	}
	if s.certificate != nil {
		if err := s.certificate.load(); err != nil {
			s.opts.Logger.Error("keeping the old certificate", "error", err)
		}
	}
}
