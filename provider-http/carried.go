package providerhttp

import (
	"context"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
)

// Carrier takes one request to a provider by other means than HTTP, and gives
// the reply the form of an HTTP one. The key is empty unless it is a write.
// With an error, sent is false only if the request certainly reached nobody.
type Carrier func(ctx context.Context, idempotencyKey string, body []byte) (reply *http.Response, sent bool, err error)

// NewCarried returns a provider with the same contract, retries, breaker and
// errors, whose calls go by carry. It does not use cfg's URL or Headers.
func NewCarried(carry Carrier, cfg Config) (*Provider, error) {
	cfg.URL, cfg.Headers = "http://carried.invalid", nil
	p, err := New(cfg)
	if err == nil {
		p.transport.RegisterProtocol("http", carriedTransport(carry))
	}
	return p, err
}

type carriedTransport Carrier

// RoundTrip tells of its progress as net/http would, since delivery goes by that.
func (carry carriedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	defer req.Body.Close()
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	trace := httptrace.ContextClientTrace(req.Context())
	trace.GetConn("")
	reply, sent, err := carry(req.Context(), strings.Join(req.Header[idempotencyKey], ""), body) //nolint:staticcheck // the key is in lower case on purpose
	if sent {
		trace.GotConn(httptrace.GotConnInfo{})
	}
	return reply, err
}
