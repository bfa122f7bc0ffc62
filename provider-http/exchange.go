package providerhttp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// Exchange is one HTTP request to a provider's URL or to a path below it.
type Exchange struct {
	// Action names the operation, so that the breaker can tell one that hangs
	// from a provider that does.
	Action string
	// Intent says whether the request may be repeated, whatever its method.
	Intent vfs.Intent
	// Method is POST by default.
	Method string
	// Path, already escaped, is added to the URL's path. A segment "." or ".."
	// is EINVAL.
	Path string
	// Query is added to the URL's query.
	Query url.Values
	// Header is added to the configured headers, which win, except that it may
	// set the Content-Type.
	Header http.Header
	Body   []byte
	// MaxResponse is the size past which the reply is EFBIG. Zero sets no limit.
	MaxResponse int64
}

// Do performs x with the provider's headers, deadline, retries, breaker and
// error codes, and returns the body of a 2xx reply. Except for a read, one that
// has the ErrorKey is a failure.
func (p *Provider) Do(ctx context.Context, x Exchange) ([]byte, error) {
	target, err := p.target(&x)
	if err != nil {
		return nil, err
	}
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.timeout)
		defer cancel()
	}
	if ctx.Err() != nil {
		return nil, interrupted(ctx, false).forCaller(x.Intent)
	}
	done, err := p.breaker.admit()
	if err != nil {
		return nil, err
	}
	result, f := p.fetchWithRetries(ctx, &x, target)
	done(p.breaker.verdict(x.Action, f))
	if p.closed.Load() {
		p.transport.CloseIdleConnections()
	}
	if f != nil {
		return nil, f.forCaller(x.Intent)
	}
	if x.Intent == vfs.IntentRead {
		return result, nil
	}
	if report := reportedError(result, p.errorKey); report != nil {
		return nil, vfs.Errorf(syscall.EIO, "the provider reported an error: %s", p.secrets.quote(readable(report)))
	}
	return result, nil
}

func (p *Provider) target(x *Exchange) (*url.URL, error) {
	if x.Path == "" && len(x.Query) == 0 {
		return p.url, nil
	}
	u := *p.url
	if x.Path != "" {
		u.RawPath = strings.TrimSuffix(p.url.EscapedPath(), "/") + "/" + strings.TrimPrefix(x.Path, "/")
		var err error
		// EscapedPath drops a RawPath that is not fully escaped, and %2F with it.
		if u.Path, err = url.PathUnescape(u.RawPath); err != nil || u.EscapedPath() != u.RawPath {
			return nil, vfs.Errorf(syscall.EINVAL, "the request path %q is not escaped", x.Path)
		}
		if slices.ContainsFunc(strings.Split(u.Path, "/"), func(s string) bool { return s == "." || s == ".." }) {
			return nil, vfs.Errorf(syscall.EINVAL, "the request path %q has a . or .. segment", x.Path)
		}
	}
	u.RawQuery = strings.Trim(u.RawQuery+"&"+x.Query.Encode(), "&")
	return &u, nil
}

// net/http replays a request on a reused connection when its header map has
// the exact key "Idempotency-Key" or "X-Idempotency-Key". Reads have that key
// with no value, which is not sent. A write spells it in lower case: the same
// header to the provider, and no leave for net/http to send the write twice.
const (
	replayMark     = "Idempotency-Key"
	idempotencyKey = "idempotency-key"
)

// net/http replays these methods too, unless the body cannot be read again.
var replayedMethods = []string{http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace}

func (p *Provider) headerOf(x *Exchange) http.Header {
	write := x.Intent == vfs.IntentWrite
	if !write && len(x.Header) == 0 && len(x.Body) > 0 {
		return p.header
	}
	header := maps.Clone(p.header)
	if len(x.Body) == 0 {
		delete(header, "Content-Type")
	}
	for key, values := range x.Header {
		key = http.CanonicalHeaderKey(key)
		if (header[key] == nil || key == "Content-Type") && !slices.Contains(reservedHeaders, key) {
			header[key] = values
		}
	}
	if write {
		delete(header, replayMark)
		header[idempotencyKey] = []string{rand.Text()}
	}
	return header
}

func (p *Provider) request(ctx context.Context, x *Exchange, target *url.URL) *http.Request {
	req := http.Request{Method: cmp.Or(x.Method, http.MethodPost), URL: target, Host: p.host, Header: p.headerOf(x)}
	if body := x.Body; len(body) > 0 {
		req.ContentLength = int64(len(body))
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, _ = req.GetBody()
	}
	if x.Intent == vfs.IntentWrite && slices.Contains(replayedMethods, req.Method) {
		req.Body, req.GetBody = io.NopCloser(bytes.NewReader(x.Body)), nil
	}
	return req.WithContext(ctx)
}
