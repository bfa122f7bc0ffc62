package httpserve_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/httpserve"
)

// patient answers after a minute, or says that it was cancelled.
type patient struct{ stopped bool }

func (*patient) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/late" {
		time.Sleep(time.Second)
	}
	if r.URL.Query().Has("flush") {
		w.(http.Flusher).Flush()
	}
	select {
	case <-r.Context().Done():
		fmt.Fprint(w, "cancelled")
	case <-time.After(time.Minute):
		fmt.Fprint(w, "finished")
	}
}

func (p *patient) Shutdown(context.Context) error {
	p.stopped = true
	return nil
}

func TestShutdownEndsStreamsAndFinishesTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := new(patient)
		s := newSite(t, handler, httpserve.Options{})
		l := s.listen()
		for line, want := range map[string]string{
			"PUT /jobs": "finished", "POST /mcp?flush": "finished", "GET /hello": "finished",
			"GET /jobs.wait": "cancelled", "GET /mcp?flush": "cancelled", "GET /late?flush": "cancelled",
		} {
			p := l.dial().send(line)
			go func() {
				_, body := p.whole()
				assert.Equal(t, want, body, line)
			}()
		}
		synctest.Wait()
		require.NoError(t, s.Shutdown(t.Context()))
		assert.True(t, handler.stopped)
		assert.Equal(t, 503, s.record(local, "GET /healthz").Code)
		assert.Equal(t, 503, s.record(local, "PUT /f").Code)
		synctest.Wait()
	})
}

func TestShutdownOutOfTimeCutsConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, new(patient), httpserve.Options{})
		p := s.listen().dial().send("PUT /f")
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.ErrorIs(t, s.Shutdown(ctx), context.DeadlineExceeded)
		rest, _ := io.ReadAll(p)
		assert.Empty(t, rest)
	})
}

func TestUpgradedConnectionIsLeftAloneButCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newSite(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusSwitchingProtocols)
			c, _, err := w.(http.Hijacker).Hijack()
			require.NoError(t, err)
			defer c.Close()
			_, _ = io.Copy(c, c)
		}), httpserve.Options{Gzip: true, MaxConnections: 1}).listen()
		p := l.dial().send("GET /", "Connection: Upgrade", "Upgrade: echo", "Accept-Encoding: gzip")
		assert.Equal(t, 101, p.head().status)
		time.Sleep(24 * time.Hour)
		fmt.Fprintln(p, "hello")
		line, err := p.in.ReadString('\n')
		require.NoError(t, err)
		assert.Equal(t, "hello\n", line)
		assert.Equal(t, 503, l.dial().send("GET /").status())
	})
}

// issue writes a new key pair, and returns a client that trusts only it.
func issue(t *testing.T, opts httpserve.Options) *http.Client {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{loopback.IP}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	require.NoError(t, os.WriteFile(opts.TLSCert, cert, 0o600))
	require.NoError(t, os.WriteFile(opts.TLSKey, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(cert))
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true, ForceAttemptHTTP2: true}}
}

func (s *site) listenTCP() string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s.t, err)
	go func() { assert.NoError(s.t, s.Serve(l)) }()
	return l.Addr().String()
}

func TestTLSAndItsRenewal(t *testing.T) {
	dir := t.TempDir()
	opts := httpserve.Options{TLSCert: filepath.Join(dir, "cert.pem"), TLSKey: filepath.Join(dir, "key.pem")}
	_, err := httpserve.New(newSite(t, nil, httpserve.Options{}).fs, nil, opts)
	assert.ErrorContains(t, err, opts.TLSCert)

	first := issue(t, opts)
	s := newSite(t, nil, opts)
	address := s.listenTCP()
	served := func(c *http.Client) bool {
		response, err := c.Get("https://" + address)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}
	assert.True(t, served(first))

	second := issue(t, opts)
	s.reload()
	assert.True(t, served(second))
	assert.False(t, served(first))

	require.NoError(t, os.WriteFile(opts.TLSKey, []byte("half a key"), 0o600))
	s.reload()
	assert.True(t, served(second))
	assert.Contains(t, s.log.String(), "keeping the old certificate")
}

func TestRefusalReachesAClientThatIsStillSending(t *testing.T) {
	address := newSite(t, nil, httpserve.Options{MaxRequestSize: 1000}).listenTCP()
	response, err := http.Post("http://"+address, "text/plain", strings.NewReader(strings.Repeat("x", 16<<20)))
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, 413, response.StatusCode)
}

func TestProfilesAreServedOnlyForDebug(t *testing.T) {
	assert.Contains(t, newSite(t, nil, httpserve.Options{}).record(local, "GET /debug/pprof/heap").Body.String(), "served")
	s := newSite(t, nil, httpserve.Options{Debug: true})
	assert.Contains(t, s.record(local, "GET /debug/pprof/").Body.String(), "\nheap\n")
	assert.Contains(t, s.record(local, "GET /debug/pprof/goroutine?debug=1").Body.String(), t.Name())
	assert.True(t, strings.HasPrefix(s.record(local, "GET /debug/pprof/profile?seconds=0.01").Body.String(), "\x1f\x8b"))
	assert.Equal(t, 400, s.record(local, "GET /debug/pprof/profile?seconds=soon").Code)
	assert.Equal(t, 404, s.record(local, "GET /debug/pprof/cmdline").Code)
}
