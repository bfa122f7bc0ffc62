package eventbus_test

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skills-fs/skills-fs/eventbus"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	options = eventbus.Options[int]
	event   = eventbus.Event[int]
)

func TestPrefixMatchesWholeSegments(t *testing.T) {
	for _, c := range []struct {
		prefix, path string
		match        bool
	}{
		{"/a", "/a", true}, {"/a", "/a/b", true}, {"/a/", "/a", true}, {"a", "//a/b", true},
		{"", "/a", true}, {"/", "/a", true}, {"/", "", true}, {"/é", "/é/b", true},
		{"/a", "/ab", false}, {"/a/b", "/a", false}, {"/a", "/A", false}, {"/a", "/", false},
		{"/a", "/b/a", false}, {"/a", "/b/../a", false}, {"/*", "/a", false},
	} {
		bus := eventbus.New[int]()
		sub := bus.Subscribe(c.prefix, options{})
		bus.Publish(c.path, 1)
		_, ok := sub.TryNext()
		assert.Equal(t, c.match, ok, "%+v", c)
	}
}

func TestZeroOptionsQueue1024Events(t *testing.T) {
	bus := eventbus.New[int]()
	sub := bus.Subscribe("/a/", options{})
	for i := range 1030 {
		bus.Publish("/a", i)
	}
	bus.Close()
	var untouchable struct{ context.Context } // any method panics, and Next need not wait
	for i := range 1025 {
		want := event{Path: "/a", Value: i}
		if i == 1024 {
			want = event{Path: "/a/", Lost: 6}
		}
		got, err := sub.Next(untouchable)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err := sub.Next(untouchable)
	require.ErrorIs(t, err, eventbus.ErrClosed)
}

func TestCancelledNextTakesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bus := eventbus.New[int]()
		sub := bus.Subscribe("", options{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := sub.Next(ctx)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		bus.Publish("/a", 1)
		got, err := sub.Next(ctx)
		require.NoError(t, err)
		require.Equal(t, 1, got.Value)
	})
}

func TestEveryWaitingReaderIsWoken(t *testing.T) {
	for _, closed := range []string{"bus", "subscription"} {
		synctest.Test(t, func(t *testing.T) {
			bus := eventbus.New[int]()
			sub := bus.Subscribe("", options{})
			results := make(chan error, 10)
			for range 10 {
				go func() {
					_, err := sub.Next(t.Context())
					results <- err
				}()
			}
			synctest.Wait()
			for i := range 5 {
				bus.Publish("/a", i)
			}
			for range 5 {
				require.NoError(t, <-results)
			}
			if closed == "bus" {
				bus.Close()
			} else {
				sub.Close()
			}
			for range 5 {
				require.ErrorIs(t, <-results, eventbus.ErrClosed)
			}
		})
	}
}

func TestClosedBusGivesClosedSubscriptions(t *testing.T) {
	bus := eventbus.New[int]()
	bus.Close()
	bus.Close()
	sub := bus.Subscribe("", options{})
	bus.Publish("/a", 1)
	_, err := sub.Next(t.Context())
	require.ErrorIs(t, err, eventbus.ErrClosed)
	sub.Close()
	require.Zero(t, bus.Subscribers())
}

func TestFilterMayUseTheBus(t *testing.T) {
	bus := eventbus.New[int]()
	older := bus.Subscribe("/a", options{})
	var once *eventbus.Subscription[int]
	once = bus.Subscribe("/a", options{Filter: func(string, int) bool {
		once.Close()
		bus.Publish("/a", 1)
		return true
	}})
	bus.Publish("/a", 2)
	_, ok := once.TryNext()
	require.False(t, ok)
	for _, want := range []int{1, 2} {
		got, _ := older.TryNext()
		require.Equal(t, want, got.Value)
	}
}

func TestEveryEventIsDeliveredOrReportedWhileOthersComeAndGo(t *testing.T) {
	const publishers, each = 4, 10_000
	bus := eventbus.New[int]()
	var busy, reading sync.WaitGroup
	var lost [publishers]uint64
	for p := range publishers {
		path := fmt.Sprintf("/p/%d", p)
		sub := bus.Subscribe(path, options{Buffer: 8})
		reading.Go(func() {
			next := 0
			for e, err := sub.Next(t.Context()); err == nil; e, err = sub.Next(t.Context()) {
				if e.Lost == 0 {
					assert.Equal(t, next, e.Value)
					next++
				}
				next += int(e.Lost)
				lost[p] += e.Lost
			}
			assert.Equal(t, each, next)
		})
		busy.Go(func() {
			for i := range each {
				bus.Publish(path, i)
				if i%16 == 0 {
					runtime.Gosched()
				}
			}
		})
		busy.Go(func() {
			for range each / 10 {
				bus.Subscribe(path, options{Buffer: each}).Close()

				// Others prune and regrow this branch all the time.
				sub := bus.Subscribe("/churn/a/b", options{Filter: func(_ string, n int) bool { return n == p }})
				bus.Publish("/churn/a/b", p)
				_, ok := sub.TryNext()
				assert.True(t, ok)
				sub.Close()
			}
		})
	}
	busy.Wait()
	bus.Close()
	reading.Wait()
	require.Equal(t, lost[0]+lost[1]+lost[2]+lost[3], bus.Dropped())
}

func TestPublishAllocatesNothing(t *testing.T) {
	bus := eventbus.New[int]()
	sub := bus.Subscribe("/api/users", options{})
	bus.Subscribe("/api", options{Buffer: 1})
	require.Zero(t, testing.AllocsPerRun(100, func() {
		bus.Publish("/api/users/7", 1)
		bus.Publish("/api/other", 1)
		if _, ok := sub.TryNext(); !ok {
			t.Error("no event")
		}
	}))
}

func TestMemoryFollowsUse(t *testing.T) {
	heap := func() int64 {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	bus := eventbus.New[int]()
	subs := make([]*eventbus.Subscription[int], 10_000)
	before := heap()
	for i := range subs {
		path := fmt.Sprintf("/users/%d", i)
		subs[i] = bus.Subscribe(path, options{Buffer: 1 << 30})
		bus.Publish(path, i)
	}
	require.Less(t, heap()-before, int64(len(subs)<<10))
	for _, sub := range subs {
		sub.Close()
	}
	clear(subs)
	require.Less(t, heap()-before, int64(128<<10))
	runtime.KeepAlive(bus)
}
