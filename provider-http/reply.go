package providerhttp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

const (
	maxRedirects = 5
	// A Content-Length is believed up to this size. Past it, memory is taken
	// only as the bytes arrive.
	maxPrealloc = 64 << 20
)

// fetch makes one try at x.
func (p *Provider) fetch(ctx context.Context, x *Exchange, target *url.URL) ([]byte, *failure) {
	resp, f := p.open(ctx, x, target)
	if f != nil {
		return nil, f
	}
	defer resp.Body.Close()

	limit := limitOf(x.MaxResponse)
	var body []byte
	var err error
	switch size := resp.ContentLength; {
	case resp.Body == http.NoBody:
		return []byte{}, nil
	case size > limit:
		return nil, tooLarge("the reply", limit)
	case size >= 0 && size <= maxPrealloc:
		body = make([]byte, size)
		_, err = io.ReadFull(resp.Body, body)
	default:
		body, err = io.ReadAll(io.LimitReader(resp.Body, limit+1))
	}
	if int64(len(body)) > limit {
		return nil, tooLarge("the reply", limit)
	}
	if err == nil && endsMidJSON(resp, body) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, p.broken(ctx, "the reply was cut short", err)
	}
	return body, nil
}

// endsMidJSON is the one sign that a reply which only its connection's end
// delimits was cut short.
func endsMidJSON(resp *http.Response, body []byte) bool {
	if resp.ContentLength >= 0 || len(resp.TransferEncoding) > 0 {
		return false
	}
	if kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")); !strings.HasSuffix(kind, "json") {
		return false
	}
	return errors.Is(json.NewDecoder(bytes.NewReader(body)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

// limitOf leaves room to add to the limit without overflow.
func limitOf(maxResponse int64) int64 {
	const none = math.MaxInt64 / 2
	if maxResponse <= 0 {
		return none
	}
	return min(maxResponse, none)
}

func tooLarge(what string, limit int64) *failure {
	return &failure{code: syscall.EFBIG, effect: effectUnknown, reason: fmt.Sprintf("%s is larger than the limit of %d bytes", what, limit)}
}

// open returns a 2xx reply, whose body the caller closes.
func (p *Provider) open(ctx context.Context, x *Exchange, target *url.URL) (*http.Response, *failure) {
	for hops := 0; ; hops++ {
		resp, f := p.send(ctx, x, target)
		if f != nil || resp.StatusCode/100 == 2 {
			return resp, f
		}
		if next, err := resp.Location(); resp.StatusCode/100 == 3 && err == nil {
			target, f = next, p.refuseRedirect(x, resp.StatusCode, next, hops)
		} else {
			f = p.refused(resp)
		}
		_ = resp.Body.Close()
		if f != nil {
			return nil, f
		}
	}
}

// refuseRedirect is nil for a redirect that can be followed. The new address is
// never shown whole, since it may be signed.
func (p *Provider) refuseRedirect(x *Exchange, status int, next *url.URL, hops int) *failure {
	keepsMethod := status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect ||
		x.Method == http.MethodGet || x.Method == http.MethodHead
	var why string
	switch {
	case next.Scheme != p.url.Scheme || !strings.EqualFold(next.Host, p.url.Host):
		why = "it leads to another origin, " + p.secrets.quote(next.Scheme+"://"+next.Host)
	case x.Intent == vfs.IntentWrite:
		why = "a write is never sent twice"
	case !keepsMethod:
		why = "it would turn the request into a GET"
	case hops == maxRedirects:
		why = "there were too many"
	default:
		return nil
	}
	return &failure{
		code: syscall.EIO, effect: effectUnknown,
		reason: answered(status) + ", and the redirect was not followed because " + why + "; configure the final URL",
	}
}
