package providerhttp

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	read  = vfs.Request{Action: "get"}
	list  = vfs.Request{Action: "list", Intent: vfs.IntentList}
	write = vfs.Request{Action: "send", Intent: vfs.IntentWrite, Params: []byte(`{"text":"hi"}`)}

	once  = Retry{Attempts: 1}
	quick = Retry{BaseDelay: time.Microsecond}
)

// site is a server, and a provider that calls it.
type site struct {
	*Provider
	requests, dials atomic.Int32
	down            atomic.Bool // refuses connections; only in memory
}

func (s *site) connect(t testing.TB, cfg Config) *site {
	t.Helper()
	var err error
	s.Provider, err = New(cfg)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func (s *site) counting(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handler(w, r)
	}
}

// serve runs handler on a loopback port. cfg.URL is what follows the port.
func serve(t testing.TB, cfg Config, handler http.HandlerFunc) *site {
	s := &site{}
	server := httptest.NewUnstartedServer(s.counting(handler))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.dials.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	cfg.URL = server.URL + cfg.URL
	return s.connect(t, cfg)
}

// serveRaw lets answer write the bytes of the reply to the nth request, from 1.
// The connection is closed when it returns false.
func serveRaw(t *testing.T, cfg Config, answer func(n int32, conn net.Conn) bool) *site {
	s := &site{}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var running sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	running.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			running.Go(func() {
				defer conn.Close()
				for in := bufio.NewReader(conn); ; {
					req, err := http.ReadRequest(in)
					if err != nil {
						return
					}
					_, _ = io.Copy(io.Discard, req.Body)
					if !answer(s.requests.Add(1), conn) {
						return
					}
				}
			})
		}
	})
	cfg.URL = "http://" + listener.Addr().String()
	return s.connect(t, cfg)
}

const rawOK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"

// serveInMemory opens no socket, so that it can run in a synctest bubble.
func serveInMemory(t *testing.T, cfg Config, handler http.HandlerFunc) *site {
	s := &site{}
	pipes := make(pipeListener)
	server := &http.Server{Handler: s.counting(handler)}
	go func() { _ = server.Serve(pipes) }()
	t.Cleanup(func() { _ = server.Close() })
	cfg.URL = "http://provider.invalid"
	s.connect(t, cfg).transport.Proxy = nil
	s.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		if s.dials.Add(1); s.down.Load() {
			return nil, syscall.ECONNREFUSED
		}
		ours, theirs := net.Pipe()
		pipes <- theirs
		return ours, nil
	}
	return s
}

type pipeListener chan net.Conn

func (l pipeListener) Addr() net.Addr { return &net.UnixAddr{} }

func (l pipeListener) Close() error {
	close(l)
	return nil
}

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // until then, the server does not notice a hang-up
	<-r.Context().Done()
}

func (s *site) succeeds(t *testing.T, req vfs.Request) string {
	t.Helper()
	result, err := s.Call(t.Context(), req)
	require.NoError(t, err)
	return string(result)
}

// fails returns the text of the error.
func (s *site) fails(t *testing.T, req vfs.Request, code syscall.Errno) string {
	t.Helper()
	result, err := s.Call(t.Context(), req)
	require.ErrorIs(t, err, code)
	require.Nil(t, result)
	return err.Error()
}
