package command

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"

	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpguts"

	"github.com/skills-fs/skills-fs/httpserve"
	"github.com/skills-fs/skills-fs/webdav"
	"github.com/skills-fs/skills-fs/websocket"
)

const (
	defaultAddr          = "127.0.0.1:8080"
	defaultWebSocketAddr = "127.0.0.1:8081"
)

// httpFlags describe the HTTP server of a service.
type httpFlags struct {
	addr    string
	anyPort bool // nobody chose addr, so a free port will do where it is taken
	options httpserve.Options
	// The protocols that it speaks.
	webDAV, webSocket, mcp bool
}

// declare adds the flags, and returns them as a set of their own.
func (h *httpFlags) declare(all *pflag.FlagSet) *pflag.FlagSet {
	flags, o := pflag.NewFlagSet("http", pflag.ContinueOnError), &h.options
	flags.SortFlags = false
	textFlag(flags, &h.addr, "addr", "HOST:PORT", "where to listen; port 0 picks a free one")
	textFlag(flags, &o.TLSCert, "tls-cert", kindFile, "serve HTTPS with this PEM certificate")
	textFlag(flags, &o.TLSKey, "tls-key", kindFile, "the certificate's PEM key")
	flags.BoolVar(&o.Gzip, "gzip", false, "compress responses")
	flags.StringSliceVar(&o.AllowedOrigins, "allowed-origins", nil, "the foreign web `ORIGINS` that may send requests, with commas between")
	flags.StringSliceVar(&o.CORSOrigins, "cors-origins", nil, "the `ORIGINS` that may also read the responses")
	flags.Float64Var(&o.RateLimitRPS, "rate-limit-rps", 0, "allow each user or address `N` requests a second (default: no limit)")
	flags.IntVar(&o.RateLimitBurst, "rate-limit-burst", 0, "let `N` of them come at once (default: a second's worth)")
	flags.IntVar(&o.MaxConnections, "max-connections", 0, "refuse connections past `N` (default 4096)")
	flags.Var((*size)(&o.MaxRequestSize), "max-request-size", "refuse a larger body or message (default: by the payload limit)")
	flags.BoolVar(&o.Debug, "debug", false, "log each request, and serve Go's profiles at /debug/pprof/")
	all.AddFlagSet(flags)
	return flags
}

func (h *httpFlags) start(t *tree, front *frontEnds) error {
	options := h.options
	options.Metrics = t.Metrics
	routes := h.routes(t)
	server, err := httpserve.New(t.FS, routes, options)
	if err != nil {
		return errors.Join(err, routes.Shutdown(context.Background()))
	}
	front.drains = append(front.drains, func(ctx context.Context) error {
		if routes.webDAV != nil {
			defer routes.webDAV.Close()
		}
		return server.Shutdown(ctx)
	})
	listener, err := h.listen()
	if err != nil {
		return fmt.Errorf("%w; choose another --addr, written like %s", err, defaultAddr)
	}
	bound := listener.Addr().(*net.TCPAddr)
	if !bound.IP.IsLoopback() && !t.FS.HasUsers() {
		t.log.Warn(`only this machine is served until the configuration has "users"`, "addr", h.addr)
	}
	front.url = h.scheme() + "://" + reachable(bound.IP.String(), strconv.Itoa(bound.Port))
	go func() { front.ended <- server.Serve(listener) }()
	return nil
}

func (h *httpFlags) listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", h.addr)
	if err != nil && h.anyPort {
		return net.Listen("tcp", "127.0.0.1:0")
	}
	return listener, err
}

func (h *httpFlags) scheme() string {
	scheme := "ws"
	if h.webDAV {
		scheme = "http"
	}
	if h.options.TLSCert != "" {
		scheme += "s"
	}
	return scheme
}

// reachable is the address at which this machine finds one that it listens on.
func reachable(host, port string) string {
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port)
}

// routes puts the protocols on one address. Those that are not spoken are nil.
type routes struct {
	webDAV    *webdav.Handler
	webSocket *websocket.Handler
	mcp       *mcpServer
}

func (h *httpFlags) routes(t *tree) (r routes) {
	if h.webDAV {
		r.webDAV = webdav.New(t.FS, webdav.Options{})
	}
	if h.webSocket {
		r.webSocket = websocket.New(t.FS, websocket.Options{
			OriginChecked: true, MaxBatch: t.WebSocketBatch, MaxMessageSize: h.options.MaxRequestSize,
		})
	}
	if h.mcp {
		r.mcp = newMCPServer(t.FS)
	}
	return r
}

func (r routes) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	switch {
	case r.mcp != nil && req.URL.Path == "/mcp":
		r.mcp.ServeHTTP(w, req)
	case r.webDAV == nil, r.webSocket != nil && httpguts.HeaderValuesContainsToken(req.Header["Upgrade"], "websocket"):
		r.webSocket.ServeHTTP(w, req)
	default:
		r.webDAV.ServeHTTP(w, req)
	}
}

// Shutdown ends the connections that the HTTP server would forget, or wait for in vain.
func (r routes) Shutdown(ctx context.Context) (err error) {
	if r.webSocket != nil {
		err = r.webSocket.Shutdown(ctx)
	}
	if r.mcp != nil {
		err = errors.Join(err, r.mcp.Shutdown(ctx))
	}
	return err
}

// declareHTTPService is the whole of a command that only listens.
func declareHTTPService(flags *pflag.FlagSet, protocols httpFlags) action {
	s := &service{http: protocols}
	s.http.declare(flags)
	s.declare(flags)
	return s.run
}
