package providermcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// httpTransport also returns what ends all of its requests.
func httpTransport(cfg Config) (mcp.Transport, func()) {
	endpoint, _ := url.Parse(cfg.URL) // it was checked
	// net/http's HTTP/2 client can send a request twice.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	base := &http.Transport{
		Protocols:           &protocols,
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: 64,
		// A call that crosses the server's close of an idle connection could be
		// neither confirmed nor repeated, and servers close after as little as 2 s.
		IdleConnTimeout: time.Second,
	}
	life, end := context.WithCancel(context.Background())
	client := &http.Client{
		Transport: &carrier{base, endpoint, cfg.Headers, life},
		CheckRedirect: func(req *http.Request, via []*http.Request) error {
			if req.Method != via[0].Method || len(via) > 5 {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
	sever := func() {
		end()
		base.CloseIdleConnections()
	}
	if cfg.SSE {
		return tapped{&mcp.SSEClientTransport{Endpoint: cfg.URL, HTTPClient: client}}, sever
	}
	return &mcp.StreamableClientTransport{Endpoint: cfg.URL, HTTPClient: client, MaxEventSize: maxMessage}, sever
}

// carrier adds the headers and serves the taps. The SDK's streamable connection
// cannot be wrapped as others are, since it has methods that are not exported.
type carrier struct {
	base    http.RoundTripper
	origin  *url.URL
	headers map[string]string
	life    context.Context
}

func (c *carrier) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != c.origin.Scheme || !strings.EqualFold(req.URL.Host, c.origin.Host) {
		return nil, errors.New("it sends its clients to another origin, which gets no credentials or calls; use that address as the url")
	}
	ctx, cancel := context.WithCancel(req.Context())
	unhook := context.AfterFunc(c.life, cancel)
	done := func() { unhook(); cancel() }
	t := tapIn(ctx)
	if t == nil {
		t = newTap(0)
	}
	req = req.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { t.note(func(s *sighting) { s.sent = true }) },
	}))
	for name, value := range c.headers {
		if name = http.CanonicalHeaderKey(name); name == "Authorization" || req.Header[name] == nil {
			req.Header.Set(name, value)
		}
	}
	resp, err := c.base.RoundTrip(req)
	if err != nil {
		done()
		return nil, err
	}
	status := 0
	if resp.StatusCode >= 300 {
		status = resp.StatusCode
	}
	body := &tappedBody{
		ReadCloser: resp.Body, tap: t, done: done,
		events: strings.HasPrefix(strings.ToLower(resp.Header.Get("Content-Type")), "text/event-stream"),
		kept:   t == tapIn(ctx), status: status, inSession: req.Header.Get("Mcp-Session-Id") != "",
	}
	t.note(func(*sighting) { t.bodies = append(t.bodies, body) })
	resp.Body = body
	return resp, nil
}

var errTooLarge = errors.New("it sent a message that is larger than the limit")

// tappedBody keeps what the SDK reads of a reply.
type tappedBody struct {
	io.ReadCloser
	tap          *tap
	done         func()
	events, kept bool
	inSession    bool
	status, size int    // status is zero for 2xx
	data         []byte // guarded by the tap's lock
}

func (b *tappedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.events && !b.kept {
		return n, err // it may last for ever, and the SDK bounds each event
	}
	b.tap.note(func(s *sighting) {
		if b.size += n; b.size > b.tap.limit {
			s.tooLarge, b.data, n, err = true, nil, 0, errTooLarge
		} else if b.kept {
			b.data = append(b.data, p[:n]...)
		}
	})
	return n, err
}

func (b *tappedBody) Close() error {
	defer b.done()
	return b.ReadCloser.Close()
}

func (b *tappedBody) report(s *sighting) {
	if s.status = b.status; b.status == 0 && s.result == nil {
		s.result = b.result()
	}
	// The protocol says 404, but many servers say 400 and "No valid session ID".
	s.forgotten = b.inSession && (b.status == http.StatusNotFound ||
		b.status == http.StatusBadRequest && forgottenSession.Match(b.data))
}

var forgottenSession = regexp.MustCompile(`(?i)session|not initialized`)

func (b *tappedBody) result() json.RawMessage {
	if !b.events {
		return resultIn(b.data)
	}
	var event []byte
	for line := range bytes.Lines(b.data) {
		line = bytes.TrimRight(line, "\r\n")
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			event = append(append(event, data...), '\n')
		} else if len(line) == 0 {
			if result := resultIn(event); result != nil {
				return result
			}
			event = nil
		}
	}
	return resultIn(event)
}

func resultIn(message []byte) json.RawMessage {
	msg, _ := jsonrpc.DecodeMessage(message) // the SDK reports what is malformed
	if resp, ok := msg.(*jsonrpc.Response); ok && resp.Error == nil {
		return resp.Result
	}
	return nil
}
