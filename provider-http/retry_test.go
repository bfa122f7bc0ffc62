package providerhttp

import (
	"context"
	"io"
	"net"
	"net/http"
	"runtime"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestOnlyReadsAreRetriedAndOnlyOnPassingFaults(t *testing.T) {
	for status, tries := range map[int]int{400: 1, 401: 1, 404: 1, 409: 1, 501: 1, 408: 3, 429: 3, 500: 3, 502: 3, 503: 3, 504: 3} {
		s := serve(t, Config{Retry: quick}, reply(status, ""))
		for _, req := range []vfs.Request{read, list, write} {
			_, err := s.Call(t.Context(), req)
			require.Error(t, err)
			if req.Intent == vfs.IntentWrite {
				tries = 1
			}
			assert.EqualValues(t, tries, s.requests.Swap(0), "%s, %d", req.Action, status)
		}
	}
}

func TestPausesDoubleWithJitter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		arrivals := make(chan time.Time, 4)
		s := serveInMemory(t, Config{Retry: Retry{Attempts: 4, BaseDelay: time.Second}}, func(w http.ResponseWriter, _ *http.Request) {
			if arrivals <- time.Now(); len(arrivals) < 4 {
				w.WriteHeader(http.StatusInternalServerError)
			}
		})
		pauses := map[time.Duration]bool{}
		for range 5 {
			s.succeeds(t, read)
			last := <-arrivals
			for _, seconds := range []float64{1, 2, 4} {
				next := <-arrivals
				assert.InEpsilon(t, seconds, next.Sub(last).Seconds(), 0.501)
				pauses[next.Sub(last)], last = true, next
			}
		}
		assert.Greater(t, len(pauses), 3)
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	for value, total := range map[string]time.Duration{
		"3":                             6 * time.Second,
		"Sat, 01 Jan 2000 00:00:04 GMT": 4 * time.Second, // a bubble starts at that midnight
		"3600":                          0,               // past the deadline, so there is no point
		"99999999999999999999999":       0,
	} {
		synctest.Test(t, func(t *testing.T) {
			s := serveInMemory(t, Config{Retry: quick}, reply(429, "", "Retry-After", value))
			start := time.Now()
			message := s.fails(t, read, syscall.EBUSY)
			assert.Equal(t, total, time.Since(start).Round(time.Millisecond), value)
			if total == 0 {
				assert.Contains(t, message, "asks for a pause of")
			}
		})
	}
}

func FuzzRetryAfter(f *testing.F) {
	for _, seed := range []string{"", "5", "-1", "1.5", "4294967296", "Fri, 31 Dec 9999 23:59:59 GMT", "Sun Nov  6 08:49:37 1994"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		require.GreaterOrEqual(t, retryAfter(value), time.Duration(0))
	})
}

func TestPauseCanBeInterrupted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serveInMemory(t, Config{}, reply(503, "", "Retry-After", "10"))
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		start := time.Now()
		_, err := s.Call(ctx, read)
		assert.ErrorIs(t, err, syscall.EINTR)
		assert.Equal(t, time.Second, time.Since(start))
	})
}

func TestWriteThatNeverLeftIsRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serveInMemory(t, Config{}, reply(200, "ok"))
		s.down.Store(true)
		assert.Contains(t, s.fails(t, write, syscall.EHOSTDOWN), "not sent")
		assert.EqualValues(t, 3, s.dials.Load())

		time.AfterFunc(time.Millisecond, func() { s.down.Store(false) })
		s.succeeds(t, write)
		assert.EqualValues(t, 1, s.requests.Load())
	})
}

// Left to itself, net/http sends each of these again when a reused connection
// ends without an answer.
func TestWriteIsNotReplayedOnAReusedConnection(t *testing.T) {
	for name, x := range map[string]Exchange{
		"contract":         exchangeOf(write),
		"no body":          {Method: http.MethodDelete},
		"own key":          {Header: http.Header{"Idempotency-Key": {"1"}, "x-idempotency-key": {"1"}}},
		"GET":              {Method: http.MethodGet},
		"GET with a body":  {Method: http.MethodGet, Body: []byte("{}")},
		"another safe one": {Method: http.MethodOptions},
	} {
		t.Run(name, func(t *testing.T) {
			s := serveRaw(t, Config{Retry: quick}, func(n int32, conn net.Conn) bool {
				if n != 2 {
					_, _ = io.WriteString(conn, rawOK)
				}
				return n != 2
			})
			s.succeeds(t, read)
			x.Intent = vfs.IntentWrite
			_, err := s.Do(t.Context(), x)
			assert.ErrorContains(t, err, "outcome is unknown")
			assert.EqualValues(t, 2, s.requests.Load())
		})
	}
}

func TestWriteAvoidsAConnectionThatTheServerClosed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs a close that reaches the peer before it returns")
	}
	conns := make(chan net.Conn, 1)
	s := serveRaw(t, Config{Retry: once}, func(_ int32, conn net.Conn) bool {
		_, _ = io.WriteString(conn, rawOK)
		conns <- conn
		return true
	})
	for range 200 {
		s.succeeds(t, write)
		require.NoError(t, (<-conns).Close())
	}
	assert.EqualValues(t, 200, s.requests.Load())
}

func TestWriteAvoidsAConnectionThatHasIdled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serveInMemory(t, Config{Retry: once}, reply(200, "ok"))
		for _, step := range []struct {
			idle  time.Duration
			req   vfs.Request
			dials int
		}{{0, write, 1}, {time.Second / 2, write, 1}, {time.Minute, read, 1}, {2 * time.Second, write, 2}} {
			time.Sleep(step.idle)
			s.succeeds(t, step.req)
			assert.EqualValues(t, step.dials, s.dials.Load())
			assert.EqualValues(t, 1, s.requests.Swap(0))
		}
	})
}
