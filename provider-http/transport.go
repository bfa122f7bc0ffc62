package providerhttp

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

const (
	maxIdleConns   = 256
	connectTimeout = 10 * time.Second
	// A write does not use a connection that has been idle for longer. Servers
	// close theirs after as little as two seconds, and a write that crosses that
	// close on the wire can be neither confirmed nor repeated.
	maxIdleBeforeWrite = time.Second
)

func newTransport(u *url.URL) *http.Transport {
	// net/http's HTTP/2 client sends a request again after a PROTOCOL_ERROR,
	// which does not promise that the first did nothing.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &http.Transport{
		Protocols:           &protocols,
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: maxIdleConns,
		IdleConnTimeout:     90 * time.Second,
		// On one machine, compressing takes longer than copying.
		DisableCompression: u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback(),
	}
}

// delivery follows one request, to learn whether any of it can have left.
// net/http calls both hooks on the goroutine of RoundTrip, before it writes.
type delivery struct {
	trace     httptrace.ClientTrace
	write     bool
	sought    bool // the request was well formed, so a connection was looked for
	connected bool // the request was given a live connection
	discarded bool // it was given a stale one, which was closed first
}

// seeking also runs when net/http starts over, which for a write it does only
// if it wrote nothing.
func (d *delivery) seeking(string) { d.sought, d.connected, d.discarded = true, false, false }

func (d *delivery) found(info httptrace.GotConnInfo) {
	if d.write && info.Reused {
		if conn := socketOf(info.Conn); info.IdleTime > maxIdleBeforeWrite || closedByPeer(conn) {
			_ = conn.Close() // it fails only if closed already
			d.discarded = true
			return
		}
	}
	d.connected = true
}

func socketOf(conn net.Conn) net.Conn {
	for {
		secure, ok := conn.(*tls.Conn)
		if !ok {
			return conn
		}
		conn = secure.NetConn()
	}
}

// send delivers x once and returns the reply, whatever its status.
func (p *Provider) send(ctx context.Context, x *Exchange, target *url.URL) (*http.Response, *failure) {
	for {
		d := &delivery{write: x.Intent == vfs.IntentWrite}
		d.trace.GetConn, d.trace.GotConn = d.seeking, d.found
		resp, err := p.transport.RoundTrip(p.request(httptrace.WithClientTrace(ctx, &d.trace), x, target))
		switch {
		case err == nil:
			return resp, nil
		case ctx.Err() != nil:
			return nil, interrupted(ctx, d.connected)
		case d.discarded:
			continue
		case d.connected:
			return nil, p.broken(ctx, "the connection ended before the provider answered", err)
		case !d.sought:
			return nil, &failure{code: syscall.EINVAL, reason: "the request cannot be sent: " + p.secrets.quote(err.Error()), sign: signNone}
		}
		return nil, &failure{
			code: syscall.EHOSTDOWN, sign: signDown, transient: true, effect: effectNone,
			reason: "cannot reach the provider: " + p.secrets.quote(err.Error()),
		}
	}
}
