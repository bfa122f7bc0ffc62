package providerhttp

import (
	"context"
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

var touchy = Config{Retry: once, Breaker: Breaker{Failures: 2}}

const pastCooldown = 5*time.Second + time.Millisecond

func TestBreakerOpensOnAnOutageAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serveInMemory(t, Config{Retry: once}, reply(200, "ok"))
		s.down.Store(true)
		for range 5 {
			require.NoError(t, s.Health())
			s.fails(t, read, syscall.EHOSTDOWN)
		}
		assert.ErrorIs(t, s.Health(), syscall.EHOSTDOWN)
		assert.Regexp(t, "connection refused.*nothing was sent", s.fails(t, write, syscall.EHOSTDOWN))
		assert.EqualValues(t, 5, s.dials.Load())

		time.Sleep(pastCooldown)
		require.NoError(t, s.Health())
		s.fails(t, read, syscall.EHOSTDOWN)
		require.Error(t, s.Health(), "one failed probe is enough")

		s.down.Store(false)
		time.Sleep(pastCooldown)
		s.succeeds(t, write)
		assert.NoError(t, s.Health())
	})
}

func TestOnlyOutagesTripTheBreaker(t *testing.T) {
	for status, trips := range map[int]bool{200: false, 400: false, 401: false, 404: false, 408: false, 429: false, 500: false, 502: true, 503: true, 504: true} {
		s := serve(t, touchy, reply(status, `{"error":"no"}`))
		for _, req := range []vfs.Request{list, write} {
			_, err := s.Call(t.Context(), req)
			require.Error(t, err)
		}
		assert.Equal(t, trips, s.Health() != nil, status)
	}
}

func TestOneStuckActionDoesNotTakeTheOthersDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serveInMemory(t, touchy, hang)
		for range 10 {
			s.fails(t, read, syscall.ETIMEDOUT)
		}
		require.NoError(t, s.Health())
		s.fails(t, list, syscall.ETIMEDOUT)
		assert.Error(t, s.Health())
	})
}

func TestCallersWhoGiveUpDoNotTripTheBreaker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serveInMemory(t, touchy, hang)
		for _, req := range []vfs.Request{read, list, write} {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(time.Second, cancel)
			_, err := s.Call(ctx, req)
			assert.ErrorIs(t, err, syscall.EINTR)
		}
		assert.NoError(t, s.Health())
	})
}

func TestSlowProbeDoesNotHoldUpOtherCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		s := serveInMemory(t, touchy, func(w http.ResponseWriter, r *http.Request) {
			[]http.HandlerFunc{reply(503, ""), reply(503, ""), hang, reply(200, "ok")}[calls.Add(1)-1](w, r)
		})
		s.fails(t, read, syscall.EIO)
		s.fails(t, read, syscall.EIO)
		time.Sleep(pastCooldown)
		go func() { _, _ = s.Call(t.Context(), read) }()
		synctest.Wait()
		assert.Equal(t, "ok", s.succeeds(t, write))
	})
}
