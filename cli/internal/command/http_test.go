package command

import (
	"bufio"
	"context"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// listening runs a command on a free port until the test ends, and returns its URL.
func listening(t *testing.T, line string) string {
	ctx, stop := context.WithCancel(context.Background())
	argv := words(t, line+" --addr 127.0.0.1:0")
	out, printed := io.Pipe()
	status := make(chan int)
	go func() {
		code := Run(ctx, argv, Stdio{nil, printed, t.Output()})
		_ = printed.Close()
		status <- code
	}()
	t.Cleanup(func() {
		stop()
		assert.Zero(t, <-status)
	})
	first, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(strings.TrimPrefix(first, "Listening at"))
}

type reply struct {
	status int
	header http.Header
	body   string
}

func send(t *testing.T, method, url, body string, header ...string) reply {
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return reply{response.StatusCode, response.Header, string(data)}
}

func TestHTTPFlagsTakeEffect(t *testing.T) {
	url := listening(t, "serve -gzip -debug -max-request-size 1KiB -cors-origins https://a.example -allowed-origins https://b.example,https://c.example")
	assert.Equal(t, "gzip", send(t, "GET", url+"/SKILL.md", "", "Accept-Encoding", "gzip").header.Get("Content-Encoding"))
	assert.Equal(t, 200, send(t, "GET", url+"/debug/pprof/", "").status)
	assert.Equal(t, 413, send(t, "PUT", url+"/scratch/big", strings.Repeat("x", 1025)).status)
	assert.Equal(t, "https://a.example", send(t, "GET", url+"/status", "", "Origin", "https://a.example").header.Get("Access-Control-Allow-Origin"))
	assert.Equal(t, 200, send(t, "GET", url+"/status", "", "Origin", "https://c.example").status)
	assert.Equal(t, 403, send(t, "GET", url+"/status", "", "Origin", "https://d.example").status)

	url = listening(t, "webdav -readonly -rate-limit-rps 0.001 -rate-limit-burst 1")
	assert.Contains(t, send(t, "POST", url+"/general/say", "hello").body, "EROFS")
	assert.Equal(t, 429, send(t, "GET", url+"/status", "").status)
}

func TestUsersAndProfileApply(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "fs.json", `{"users": [{"name": "agent", "password": "a-long-secret"}], "profiles": {"p": {"read": ["/a"]}},
		"mounts": [{"path": "/a", "kind": "blob", "data": "a"}, {"path": "/b", "kind": "blob", "data": "b"}]}`)
	url := listening(t, "webdav --config fs.json --profile p")
	assert.Equal(t, 401, send(t, "GET", url+"/a", "").status)
	assert.Equal(t, 200, send(t, "GET", url+"/a", "", "Authorization", "Bearer a-long-secret").status)
	assert.Equal(t, 404, send(t, "GET", url+"/b", "", "Authorization", "Bearer a-long-secret").status)
	assert.Equal(t, "ok\n", succeeds(t, "health --addr "+url))
}

func TestHealth(t *testing.T) {
	t.Chdir(t.TempDir())
	other := httptest.NewTLSServer(http.RedirectHandler("/login", http.StatusFound))
	defer other.Close()
	key, err := x509.MarshalPKCS8PrivateKey(other.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	save(t, "key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	save(t, "cert", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: other.Certificate().Raw})))

	url := listening(t, "websocket --tls-cert cert --tls-key key")
	port, secure := strings.CutPrefix(url, "wss://127.0.0.1")
	require.True(t, secure, url)
	succeeds(t, "health --tls-cert cert --addr "+url)
	succeeds(t, "health --tls-cert cert --addr "+port)
	fails(t, "health --addr "+url, exitFailure, "certificate")
	fails(t, "health --tls-cert key --addr "+url, exitFailure, "no PEM certificate")
	fails(t, "health --tls-cert cert --addr "+other.URL, exitFailure, "302")
	fails(t, "webdav --addr 127.0.0.1:0 --tls-cert cert", exitFailure, "key")
}
