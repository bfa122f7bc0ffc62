package httpserve_test

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/httpserve"
)

func TestBadOptionsAreAllNamed(t *testing.T) {
	fs := newSite(t, nil, httpserve.Options{}).fs
	_, err := httpserve.New(fs, nil, httpserve.Options{
		TLSKey: "key.pem", RateLimitRPS: math.NaN(), MaxConnections: -1, MaxRequestSize: -1,
		AllowedOrigins: []string{"app.example", "https://app.example/page"}, CORSOrigins: []string{"https://a*.example"},
	})
	for _, cause := range []string{"both files", "rate limit is NaN", "connection limit", "request size", `"app.example"`, "/page", "a*.example"} {
		assert.ErrorContains(t, err, cause)
	}
	_, err = httpserve.New(fs, nil, httpserve.Options{RateLimitBurst: 5})
	assert.ErrorContains(t, err, "without a rate")
}

func TestRateLimitIsForEachUser(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, nil, httpserve.Options{RateLimitRPS: 0.25, RateLimitBurst: 2}, users...)
		assert.Equal(t, 200, s.record(remote, "GET /", asAnn).Code)
		assert.Equal(t, 200, s.record(local, "GET /", asAnn).Code)
		got := s.record(remote, "GET /", asAnn)
		assert.Equal(t, 429, got.Code)
		assert.Equal(t, "4", got.Header().Get("Retry-After"))
		assert.Equal(t, 200, s.record(remote, "GET /", asBob).Code)
		assert.Equal(t, 200, s.record(remote, "GET /healthz", asAnn).Code)
		time.Sleep(4 * time.Second)
		assert.Equal(t, 200, s.record(remote, "GET /", asAnn).Code)
	})
}

func TestRateLimitIsForEachAddressWithNoUsers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, nil, httpserve.Options{RateLimitRPS: 0.5})
		assert.Equal(t, 200, s.record("127.0.0.1:1", "GET /").Code)
		assert.Equal(t, 429, s.record("127.0.0.1:2", "GET /").Code)
		assert.Equal(t, 200, s.record("127.0.0.2:1", "GET /").Code)
	})
}

func TestConnectionLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newSite(t, nil, httpserve.Options{MaxConnections: 2}).listen()
		first, second := l.dial(), l.dial()
		for line, status := range map[string]int{"PUT /f": 503, "GET /healthz": 200} {
			extra := l.dial()
			assert.Equal(t, status, extra.send(line).status())
			extra.awaitClose()
		}
		assert.Equal(t, 200, first.send("GET /").status())
		second.Close()
		synctest.Wait()
		assert.Equal(t, 200, l.dial().send("GET /").status())

		for range 64 {
			l.dial()
		}
		start := time.Now()
		l.dial().awaitClose()
		assert.Zero(t, time.Since(start), "far past the limit a connection is not kept")
		time.Sleep(time.Minute)
	})
}

func TestRequestSize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newSite(t, nil, httpserve.Options{MaxRequestSize: 10}).listen()
		status, body := l.dial().send("PUT /f", "Content-Length: 11").whole()
		assert.Equal(t, 413, status, "it does not wait for the body")
		assert.Contains(t, body, "limit of 10 bytes")

		long := l.dial()
		go fmt.Fprintf(long, "GET / HTTP/1.1\r\nHost: localhost\r\nCookie: %s\r\n\r\n", strings.Repeat("x", 80<<10))
		assert.Equal(t, 431, long.status())

		for size, want := range map[int]int{10: 200, 11: 413} {
			p := l.dial().send("PUT /f", "Transfer-Encoding: chunked")
			fmt.Fprintf(p, "%x\r\n%s\r\n0\r\n\r\n", size, strings.Repeat("x", size))
			assert.Equal(t, want, p.status())
		}
		time.Sleep(time.Minute)
	})
}

func TestSlowRequests(t *testing.T) {
	for name, test := range map[string]struct {
		header, piece, end string
		pause              time.Duration
		status             int
	}{
		"a body that stops":        {"Content-Length: 50", "x", "", time.Minute, 408},
		"a body that drips":        {"Content-Length: 50", "x", "", 10 * time.Second, 408},
		"a long, steady body":      {"Content-Length: 500000", strings.Repeat("x", 10_000), "", 10 * time.Second, 200},
		"a live feed":              {"Transfer-Encoding: chunked", "1\r\nx\r\n", "0\r\n\r\n", 10 * time.Second, 200},
		"a feed that falls silent": {"Transfer-Encoding: chunked", "1\r\nx\r\n", "0\r\n\r\n", time.Minute, 408},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := newSite(t, nil, httpserve.Options{}).listen().dial().send("PUT /f", test.header)
				go func() {
					for range 50 {
						fmt.Fprint(p, test.piece)
						time.Sleep(test.pause)
					}
					fmt.Fprint(p, test.end)
				}()
				assert.Equal(t, test.status, p.status())
				time.Sleep(time.Hour)
			})
		})
	}
}

func TestConnectionsThatSayNothingAreClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newSite(t, nil, httpserve.Options{}, users...).listen()
		unfinished, idle, refused := l.dial(), l.dial(), l.dial()
		start := time.Now()
		fmt.Fprint(unfinished, "GET / HTTP/1.1\r\nHost: loc")
		assert.Equal(t, 200, idle.send("GET /", asAnn).status())
		assert.Equal(t, 401, refused.send("PUT /", "Content-Length: 5").status())
		unfinished.awaitClose()
		assert.Equal(t, 10*time.Second, time.Since(start))
		refused.awaitClose()
		idle.awaitClose()
		assert.Equal(t, 2*time.Minute, time.Since(start))
	})
}

func TestSlowHandlerIsNotTheClientsFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Hour)
			body, err := io.ReadAll(r.Body)
			assert.NoError(t, err)
			_, err = r.Body.Read(make([]byte, 1))
			assert.Equal(t, io.EOF, err)
			for range 3 {
				time.Sleep(24 * time.Hour)
				_, _ = w.Write(body)
				w.(http.Flusher).Flush()
			}
			assert.NoError(t, r.Context().Err())
		}), httpserve.Options{}).listen().dial().send("POST /f", "Content-Length: 2")
		fmt.Fprint(p, "ab")
		_, body := p.whole()
		assert.Equal(t, "ababab", body)
	})
}

func TestSlowReaders(t *testing.T) {
	for name, test := range map[string]struct {
		bytesPerSecond int
		deadline       time.Duration
		err            error
	}{
		"one that stops":             {0, 0, os.ErrDeadlineExceeded},
		"one that drips":             {10, 0, os.ErrDeadlineExceeded},
		"one that is steady":         {4096, 0, nil},
		"the handler's own deadline": {4096, time.Minute, os.ErrDeadlineExceeded},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				outcome := make(chan error, 1)
				p := newSite(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
					if test.deadline > 0 {
						assert.NoError(t, http.NewResponseController(w).SetWriteDeadline(time.Now().Add(test.deadline)))
					}
					_, err := w.Write(make([]byte, 1<<20))
					outcome <- err
				}), httpserve.Options{}).listen().dial().send("GET /f")
				for len(outcome) == 0 {
					_, _ = io.CopyN(io.Discard, p, int64(test.bytesPerSecond))
					time.Sleep(time.Second)
				}
				require.ErrorIs(t, <-outcome, test.err)
			})
		})
	}
}
