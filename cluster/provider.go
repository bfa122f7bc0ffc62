package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	providerhttp "github.com/skills-fs/skills-fs/provider-http"
	"github.com/skills-fs/skills-fs/vfs"
)

// ProviderConfig describes workers that answer on a subject. Only Subject is
// required. The rest is as in [providerhttp.Config].
type ProviderConfig struct {
	Subject  string
	Timeout  time.Duration
	Retry    providerhttp.Retry
	Breaker  providerhttp.Breaker
	ErrorKey *string
}

// Provider calls workers by request and reply. A request is the JSON of the HTTP
// provider, and a reply is the result, unless its header
// Nats-Service-Error-Code holds the HTTP status of a failure.
//
// Workers must share a queue group, or each of them would perform every action.
type Provider struct {
	cluster *Cluster
	subject string
	calls   *providerhttp.Provider
}

var (
	_ vfs.Provider       = (*Provider)(nil)
	_ vfs.HealthReporter = (*Provider)(nil)
	_ vfs.TimeLimiter    = (*Provider)(nil)
)

// NewProvider checks cfg and returns its provider, which works while c serves a
// filesystem.
func (c *Cluster) NewProvider(cfg ProviderConfig) (*Provider, error) {
	for part := range strings.SplitSeq(cfg.Subject, ".") {
		if part == "" || part == "*" || part == ">" || strings.ContainsFunc(part, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
			return nil, errors.New(`subject is not a plain NATS subject; write it like "workers.chat", with no spaces or wildcards`)
		}
	}
	p := &Provider{cluster: c, subject: cfg.Subject}
	var err error
	p.calls, err = providerhttp.NewCarried(p.carry, providerhttp.Config{Timeout: cfg.Timeout, Retry: cfg.Retry, Breaker: cfg.Breaker, ErrorKey: cfg.ErrorKey})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Call sends req to one worker, and returns its reply.
func (p *Provider) Call(ctx context.Context, req vfs.Request) ([]byte, error) {
	// An outage of NATS does not count against the workers, so calls resume with it.
	if err := p.cluster.connected(ctx); err != nil {
		return nil, err
	}
	return p.calls.Call(ctx, req)
}

// Health is EHOSTDOWN while NATS cannot be reached, or the breaker is open.
func (p *Provider) Health() error { return cmp.Or(p.cluster.link.health(), p.calls.Health()) }

// Timeout is the deadline for mounts that set none.
func (p *Provider) Timeout() time.Duration { return p.calls.Timeout() }

func (p *Provider) carry(ctx context.Context, idempotencyKey string, body []byte) (resp *http.Response, sent bool, err error) {
	c := p.cluster
	m := &nats.Msg{Subject: p.subject, Data: body}
	if idempotencyKey != "" {
		m.Header = nats.Header{"Idempotency-Key": {idempotencyKey}}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(c.outage(ctx)) }()

	reply, err := c.link.js.Conn().RequestMsgWithContext(ctx, m)
	switch {
	case errors.Is(err, nats.ErrMaxPayload):
		return response(http.StatusRequestEntityTooLarge, []byte("the request is larger than the max_payload of the NATS server, and was not sent")), true, nil
	case errors.Is(err, nats.ErrNoResponders):
		return nil, false, errors.New("no worker listens on " + p.subject)
	case errors.Is(err, nats.ErrReconnectBufExceeded):
		return nil, false, errors.New("the connection to NATS is down")
	case err != nil:
		return nil, true, cmp.Or(context.Cause(ctx), err)
	}
	code, message := reply.Header.Get(micro.ErrorCodeHeader), reply.Header.Get(micro.ErrorHeader)
	if code == "" && message == "" {
		return response(http.StatusOK, reply.Data), true, nil
	}
	// Whatever the code, the worker has said that it failed.
	status, _ := strconv.Atoi(code)
	if status < 400 || status > 599 {
		status, message = http.StatusInternalServerError, code+" "+message
	}
	return response(status, bytes.Join([][]byte{[]byte(message), reply.Data}, []byte(" "))), true, nil
}

// outage waits until NATS is out of reach, and says why, or until ctx ends.
func (c *Cluster) outage(ctx context.Context) error {
	for {
		state := c.link.state.Load()
		if err := c.connected(ctx); err != nil {
			return err
		}
		select {
		case <-state.changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func response(status int, body []byte) *http.Response {
	return &http.Response{StatusCode: status, ContentLength: int64(len(body)), Body: io.NopCloser(bytes.NewReader(body))}
}
