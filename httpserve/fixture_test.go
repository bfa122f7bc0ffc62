package httpserve_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skills-fs/skills-fs/httpserve"
	"github.com/skills-fs/skills-fs/vfs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	local  = "127.0.0.1:50000"
	remote = "192.0.2.7:50000"
)

var users = []vfs.User{{Name: "ann", Password: "ann's pässword:1"}, {Name: "bob", Password: "bob-token", Profile: "chat"}}

type site struct {
	*httpserve.Server
	t          testing.TB
	fs         *vfs.FileSystem
	log, audit text
}

// text is a buffer that may be read while it is written.
type text struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (t *text) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.buf.Write(p)
}

func (t *text) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.buf.String()
}

// newSite serves handler, or with nil one that reads the body and names the caller.
func newSite(t testing.TB, handler http.Handler, opts httpserve.Options, users ...vfs.User) *site {
	s := &site{t: t}
	config := vfs.Config{Logger: slog.New(slog.NewTextHandler(&s.log, nil)), Observers: []vfs.Observer{vfs.NewAuditLog(&s.audit, nil)}}
	if opts.Metrics != nil {
		config.Observers, config.WriteMetrics = append(config.Observers, opts.Metrics), opts.Metrics.WriteText
	}
	var err error
	s.fs, err = vfs.NewFileSystem(config)
	require.NoError(t, err)
	s.reload(users...)
	if handler == nil {
		handler = http.HandlerFunc(s.greet)
	}
	s.Server, err = httpserve.New(s.fs, handler, opts)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, s.Shutdown(context.Background()))
		assert.NoError(t, s.fs.Close())
	})
	return s
}

func (s *site) reload(users ...vfs.User) {
	echo := func(_ context.Context, req vfs.Request) ([]byte, error) { return req.Params, nil }
	require.NoError(s.t, s.fs.Reload(vfs.Tree{
		Users: users, Profiles: map[string]vfs.Profile{"chat": {Write: []string{"/chat/**"}}},
		Providers: map[string]vfs.Provider{"app": vfs.ProviderFunc(echo)},
		Mounts: []vfs.MountEntry{
			{Path: "/hello", Kind: vfs.KindBlob, BlobData: []byte("world")},
			{Path: "/jobs", Kind: vfs.KindStream},
			{Path: "/chat/:room/send", Kind: vfs.KindAPI, Provider: "app", Write: "send"},
		},
	}))
}

func (s *site) greet(w http.ResponseWriter, r *http.Request) {
	caller, err := s.fs.CallerOf(r.Context())
	var n int64
	if err == nil {
		n, err = io.Copy(io.Discard, r.Body)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	fmt.Fprintf(w, "served %q, %d bytes", caller.User, n)
}

// record passes a request to the server as if from peer. line is "METHOD TARGET",
// and each header "Name: value".
func (s *site) record(peer, line string, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(line, " ")
	r := httptest.NewRequest(method, target, nil)
	r.RemoteAddr, r.Host = peer, "localhost:8080"
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			r.Host = value
		} else {
			r.Header.Add(name, value)
		}
	}
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

// pipes is a listener in memory, which works in virtual time.
type pipes struct {
	t       testing.TB
	address net.Addr
	conns   chan net.Conn
	closed  chan struct{}
}

var loopback = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 50000}

type loopbackConn struct{ net.Conn }

func (loopbackConn) RemoteAddr() net.Addr { return loopback }

func (p *pipes) Addr() net.Addr { return p.address }
func (p *pipes) Close() error   { close(p.closed); return nil }

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case c := <-p.conns:
		return loopbackConn{c}, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (s *site) listen() *pipes { return s.listenAs(loopback) }

func (s *site) listenAs(address net.Addr) *pipes {
	p := &pipes{s.t, address, make(chan net.Conn), make(chan struct{})}
	go func() { assert.NoError(s.t, s.Serve(p)) }()
	return p
}

// peer is a client that spells out its requests.
type peer struct {
	t testing.TB
	net.Conn
	in *bufio.Reader
}

func (p *pipes) dial() *peer {
	near, far := net.Pipe()
	p.conns <- far
	p.t.Cleanup(func() { near.Close() })
	return &peer{p.t, near, bufio.NewReader(near)}
}

func (p *peer) send(line string, headers ...string) *peer {
	_, err := io.WriteString(p, strings.Join(append([]string{line + " HTTP/1.1", "Host: localhost"}, headers...), "\r\n")+"\r\n\r\n")
	require.NoError(p.t, err)
	return p
}

// answer is a response whose body is closed with its connection.
type answer struct {
	status int
	header http.Header
	body   io.Reader
	closes bool
}

func (p *peer) head() answer {
	p.t.Helper()
	response, err := http.ReadResponse(p.in, nil) //nolint:bodyclose // see answer
	require.NoError(p.t, err)
	return answer{response.StatusCode, response.Header, response.Body, response.Close}
}

func (p *peer) whole() (status int, body string) {
	p.t.Helper()
	a := p.head()
	data, err := io.ReadAll(a.body)
	require.NoError(p.t, err)
	return a.status, string(data)
}

func (p *peer) status() int {
	p.t.Helper()
	status, _ := p.whole()
	return status
}

func (p *peer) awaitClose() {
	_, err := io.Copy(io.Discard, p.in)
	require.NoError(p.t, err)
}
