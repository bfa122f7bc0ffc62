package providerhttp

import (
	"compress/gzip"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestRequestFollowsTheContract(t *testing.T) {
	type received struct {
		*http.Request
		body string
	}
	requests := make(chan received, 1)
	cfg := Config{URL: "/invoke?v=a b", Headers: map[string]string{"x-team": " blue\n", "Host": "app.invalid"}}
	s := serve(t, cfg, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- received{r, string(body)}
	})

	s.succeeds(t, read)
	got := <-requests
	assert.Equal(t, `{"action":"get","params":{}}`, got.body)
	assert.EqualValues(t, len(got.body), got.ContentLength)
	assert.Equal(t, "POST app.invalid/invoke?v=a%20b", got.Method+" "+got.Host+got.RequestURI)
	assert.Equal(t, "application/json", got.Header.Get("Content-Type"))
	assert.Equal(t, "blue", got.Header.Get("X-Team"))
	assert.NotContains(t, got.Header, "Idempotency-Key")

	keys := map[string]bool{"": true}
	for range 3 {
		s.succeeds(t, vfs.Request{Action: "send", Intent: vfs.IntentWrite, Params: []byte(`{"id":9007199254740993}`)})
		got = <-requests
		assert.Equal(t, `{"action":"send","params":{"id":9007199254740993}}`, got.body)
		assert.NotContains(t, keys, got.Header.Get("Idempotency-Key"))
		keys[got.Header.Get("Idempotency-Key")] = true
	}
}

func TestAny2xxBodyIsTheResult(t *testing.T) {
	for status, body := range map[int]string{200: "\x00\xff\r\n \uFEFF", 201: strings.Repeat("é", 1<<20), 202: "", 204: ""} {
		s := serve(t, Config{}, reply(status, body))
		assert.True(t, body == s.succeeds(t, read), status)
		assert.True(t, body == s.succeeds(t, write), status)
	}
}

func TestStatusTable(t *testing.T) {
	for code, statuses := range map[syscall.Errno][]int{
		syscall.EINVAL: {400, 422}, syscall.EACCES: {401, 403}, syscall.ENOENT: {404, 410},
		syscall.EBUSY: {409, 429}, syscall.EFBIG: {413}, syscall.ETIMEDOUT: {408, 504},
		syscall.EIO: {300, 402, 405, 418, 500, 501, 502, 503, 599},
	} {
		for _, status := range statuses {
			s := serve(t, Config{Retry: once}, reply(status, `{"message": "\u4e0d <ok>"}`))
			assert.Contains(t, s.fails(t, read, code), answered(status)+": 不 <ok>")
			assert.Equal(t, status >= 500 && status != 501, strings.Contains(s.fails(t, write, code), "outcome is unknown"), status)
		}
	}
}

func TestErrorKeyFailsWritesAndListingsOnly(t *testing.T) {
	const body = `{"error":"muted","fault":"","until":5}`
	s := serve(t, Config{}, reply(200, body))
	assert.Contains(t, s.fails(t, write, syscall.EIO), body)
	assert.Contains(t, s.fails(t, list, syscall.EIO), "muted")
	assert.Equal(t, body, s.succeeds(t, read))
	assert.EqualValues(t, 3, s.requests.Load())

	for _, key := range []string{"", "fault"} {
		assert.Equal(t, body, serve(t, Config{ErrorKey: &key}, reply(200, body)).succeeds(t, write))
	}
	serve(t, Config{ErrorKey: new("until")}, reply(200, body)).fails(t, write, syscall.EIO)
}

func TestResponseLimit(t *testing.T) {
	body := strings.Repeat("x", 10_000)
	for name, handler := range map[string]http.HandlerFunc{
		"with a length": reply(200, body, "Content-Length", "10000"),
		"chunked":       reply(200, body),
		"compressed": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			_, _ = io.WriteString(packed, body)
			_ = packed.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := serveInMemory(t, Config{}, handler)
			assert.Equal(t, body, s.succeeds(t, vfs.Request{MaxResponse: 10_000}))
			assert.Contains(t, s.fails(t, vfs.Request{MaxResponse: 9999}, syscall.EFBIG), "9999 bytes")
			assert.EqualValues(t, 2, s.requests.Load())
		})
	}
}

func TestEndlessReplyIsRefused(t *testing.T) {
	for status, code := range map[int]syscall.Errno{200: syscall.EFBIG, 400: syscall.EINVAL} {
		s := serve(t, Config{}, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, strings.Repeat("x", 4096))
			}
		})
		assert.Less(t, len(s.fails(t, vfs.Request{MaxResponse: 1 << 20}, code)), 2*maxQuote)
	}
}

func TestDeadline(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"before the headers": hang,
		"in the body": func(w http.ResponseWriter, r *http.Request) {
			w.(http.Flusher).Flush()
			hang(w, r)
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := serveInMemory(t, Config{}, handler)
				start := time.Now()
				assert.Contains(t, s.fails(t, write, syscall.ETIMEDOUT), "outcome is unknown")
				assert.Equal(t, 15*time.Second, time.Since(start))
				assert.Equal(t, 15*time.Second, s.Timeout())

				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				_, err := s.Call(ctx, read)
				assert.ErrorIs(t, err, context.DeadlineExceeded)
				assert.Equal(t, 75*time.Second, time.Since(start), "a mount's longer deadline holds")
				assert.EqualValues(t, 2, s.requests.Load())
			})
		})
	}
}

func TestCancelledCallSendsNothing(t *testing.T) {
	s := serve(t, Config{}, reply(200, ""))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.Call(ctx, write)
	assert.ErrorIs(t, err, syscall.EINTR)
	assert.ErrorContains(t, err, "not sent")
	assert.Zero(t, s.dials.Load())
}

func TestConnectionsArePooled(t *testing.T) {
	const callers = 32
	var arrived sync.WaitGroup
	s := serve(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
		arrived.Done()
		arrived.Wait()
		reply(200, "ok")(w, r)
	})
	for range 4 {
		arrived.Add(callers)
		var calls sync.WaitGroup
		for range callers {
			calls.Go(func() {
				_, err := s.Call(t.Context(), read)
				assert.NoError(t, err)
			})
		}
		calls.Wait()
	}
	assert.EqualValues(t, callers, s.dials.Load())
}

func TestALateCallKeepsNoConnection(t *testing.T) {
	s := serve(t, Config{}, reply(200, "ok"))
	require.NoError(t, s.Close())
	for range 3 {
		s.succeeds(t, read)
	}
	assert.EqualValues(t, 3, s.dials.Load())
}

func TestTLSIsVerified(t *testing.T) {
	s := &site{}
	server := httptest.NewUnstartedServer(s.counting(func(w http.ResponseWriter, r *http.Request) { reply(200, r.Proto)(w, r) }))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()

	s.connect(t, Config{URL: server.URL, Retry: once})
	assert.Regexp(t, "certificate.*not sent", s.fails(t, write, syscall.EHOSTDOWN))

	s.connect(t, Config{URL: server.URL, Retry: once})
	s.transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	s.transport.TLSClientConfig.NextProtos = nil
	for range 2 {
		assert.Equal(t, "HTTP/1.1", s.succeeds(t, write))
	}
	assert.EqualValues(t, 2, s.requests.Load())
}

func TestReplyThatEndsWithItsConnectionIsAResult(t *testing.T) {
	for body, kind := range map[string]string{`{"a": 1}`: "application/json", "": "application/json", "sent": "application/json", "[1,": "text/plain"} {
		s := serveRaw(t, Config{}, func(_ int32, conn net.Conn) bool {
			_, _ = io.WriteString(conn, "HTTP/1.0 200 OK\r\nContent-Type: "+kind+"\r\n\r\n"+body)
			return false
		})
		assert.Equal(t, body, s.succeeds(t, write))
	}
}

func TestBrokenReplyIsNeverAResult(t *testing.T) {
	for name, raw := range map[string]string{
		"nothing":         "",
		"not HTTP":        "SSH-2.0-OpenSSH\r\n",
		"cut headers":     "HTTP/1.1 200 OK\r\nContent-Le",
		"cut body":        "HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nhalf",
		"no body":         "HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\n",
		"absurd length":   "HTTP/1.1 200 OK\r\nContent-Length: 999999999999999\r\n\r\nhalf",
		"no final chunk":  "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n",
		"cut JSON":        "HTTP/1.0 200 OK\r\nContent-Type: application/json; charset=utf-8\r\n\r\n{\"a\": [1,",
		"lengths at odds": "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 4\r\n\r\nhalf",
	} {
		t.Run(name, func(t *testing.T) {
			s := serveRaw(t, Config{Retry: quick}, func(_ int32, conn net.Conn) bool {
				_, _ = io.WriteString(conn, raw)
				return false
			})
			assert.Contains(t, s.fails(t, write, syscall.EIO), "outcome is unknown")
			assert.EqualValues(t, 1, s.requests.Load())
			s.fails(t, read, syscall.EIO)
			assert.EqualValues(t, 1+3, s.requests.Load())
		})
	}
}

func TestUnusualRepliesAreUnderstood(t *testing.T) {
	call := func(raw string, keepOpen bool) *site {
		return serveRaw(t, Config{}, func(_ int32, conn net.Conn) bool {
			_, _ = io.WriteString(conn, raw)
			return keepOpen
		})
	}
	assert.Equal(t, "ok", call("HTTP/1.0 200 OK\r\n\r\nok", false).succeeds(t, write))
	assert.Equal(t, "ok", call("HTTP/1.1 103 Early Hints\r\n\r\n"+rawOK, true).succeeds(t, write))
	call("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n", true).fails(t, read, syscall.EIO)
}

func TestRedirects(t *testing.T) {
	moved := func(status int, to string) *site {
		return serve(t, Config{URL: "/old"}, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/old" {
				reply(status, "", "Location", to)(w, r)
				return
			}
			_, _ = io.Copy(w, r.Body)
		})
	}
	for _, status := range []int{307, 308} {
		s := moved(status, "/new")
		assert.Equal(t, string(read.Body()), s.succeeds(t, read))
		assert.Contains(t, s.fails(t, write, syscall.EIO), "never sent twice")
		assert.EqualValues(t, 2+1, s.requests.Load())
	}
	for _, status := range []int{301, 302, 303} {
		s := moved(status, "/login")
		assert.Contains(t, s.fails(t, read, syscall.EIO), "configure the final URL")
		s.fails(t, write, syscall.EIO)
		assert.EqualValues(t, 2, s.requests.Load())
		_, err := s.Do(t.Context(), Exchange{Method: http.MethodGet})
		require.NoError(t, err)
	}
	assert.Contains(t, moved(307, "/old").fails(t, read, syscall.EIO), "too many")

	other := serve(t, Config{}, reply(200, ""))
	message := moved(307, other.url.String()+"/?signature=abcdef").fails(t, read, syscall.EIO)
	assert.Contains(t, message, "another origin")
	assert.NotContains(t, message, "abcdef")
	assert.Zero(t, other.dials.Load())
}
