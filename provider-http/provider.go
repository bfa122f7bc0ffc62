// Package providerhttp serves api, dynamic_dir and stream mounts from an HTTP
// endpoint. Each call is a POST of {"action": "...", "params": {...}}, and any
// 2xx body is its result, byte for byte.
//
// Reads and listings are retried with backoff. A write is sent at most once:
// it is tried again only when none of it left, and when its outcome cannot be
// known its error says so. A circuit breaker refuses calls during an outage.
// Errors are [vfs.Error] values that hold the provider's own message, with the
// secrets of the URL and the headers taken out.
//
// [Provider.Do] gives the same guarantees to requests of any other shape, such
// as those of a REST API.
package providerhttp

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// Provider calls one HTTP endpoint. It is safe for concurrent use.
type Provider struct {
	url       *url.URL
	host      string      // the Host header, if one is configured
	header    http.Header // shared by requests, so never changed
	timeout   time.Duration
	retry     Retry
	errorKey  string
	secrets   secrets
	breaker   *breaker
	transport *http.Transport
	closed    atomic.Bool
}

var (
	_ vfs.Provider       = (*Provider)(nil)
	_ vfs.HealthReporter = (*Provider)(nil)
	_ vfs.TimeLimiter    = (*Provider)(nil)
	_ vfs.Feeder         = (*Provider)(nil)
	_ io.Closer          = (*Provider)(nil)
)

// New checks cfg and returns its provider. It makes no connection.
func New(cfg Config) (*Provider, error) {
	cfg, err := cfg.withDefaults()
	if err != nil {
		return nil, err
	}
	u, err := parseURL(cfg.URL)
	if err != nil {
		return nil, err
	}
	header, err := parseHeaders(cfg.Headers, u.User)
	if err != nil {
		return nil, err
	}
	p := &Provider{
		url:       u,
		host:      header.Get("Host"),
		header:    http.Header{"Content-Type": {"application/json"}, "User-Agent": {"skills-fs"}},
		timeout:   cfg.Timeout,
		retry:     cfg.Retry,
		errorKey:  *cfg.ErrorKey,
		secrets:   findSecrets(u, header),
		breaker:   newBreaker(cfg.Breaker),
		transport: newTransport(u),
	}
	maps.Copy(p.header, header)
	p.header[replayMark] = nil
	return p, nil
}

// Call posts req and returns the body of the reply.
func (p *Provider) Call(ctx context.Context, req vfs.Request) ([]byte, error) {
	return p.Do(ctx, exchangeOf(req))
}

func exchangeOf(req vfs.Request) Exchange {
	return Exchange{Action: req.Action, Intent: req.Intent, Body: req.Body(), MaxResponse: req.MaxResponse}
}

// Health is EHOSTDOWN while the breaker is open, and nil otherwise.
func (p *Provider) Health() error { return p.breaker.health() }

// Timeout is the deadline for mounts that set none.
func (p *Provider) Timeout() time.Duration { return p.timeout }

// Close drops the idle connections. Calls in flight and later ones still work,
// and leave none behind.
func (p *Provider) Close() error {
	p.closed.Store(true)
	p.transport.CloseIdleConnections()
	return nil
}
