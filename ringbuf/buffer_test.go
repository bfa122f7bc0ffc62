package ringbuf_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skills-fs/skills-fs/ringbuf"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func length(s string) int64 { return int64(len(s)) }

func TestZeroOptionsBlockAt1024Items(t *testing.T) {
	b := ringbuf.New(ringbuf.Options[int]{})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for i := range 1024 {
		require.NoError(t, b.Put(ended, i))
	}
	require.ErrorIs(t, b.Put(ended, 0), context.Canceled)
}

func TestUnknownModePanics(t *testing.T) {
	require.Panics(t, func() { ringbuf.New(ringbuf.Options[int]{Mode: 3}) })
	require.Panics(t, func() { ringbuf.New(ringbuf.Options[int]{}).Configure(1, -1) })
}

func TestOddWeightsStayBounded(t *testing.T) {
	b := ringbuf.New(ringbuf.Options[int64]{Capacity: 2, Mode: ringbuf.Error, Weight: func(n int64) int64 { return n }})
	require.NoError(t, b.Put(t.Context(), 0))
	require.NoError(t, b.Put(t.Context(), -5))
	require.ErrorIs(t, b.Put(t.Context(), 0), ringbuf.ErrFull)
	b.Configure(math.MaxInt64, ringbuf.Error)
	require.ErrorIs(t, b.Put(t.Context(), math.MaxInt64), ringbuf.ErrFull)
}

func TestLargeItemIsNotStarved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := ringbuf.New(ringbuf.Options[string]{Capacity: 5, Weight: length})
		items := []string{"a", "large", "b", "c"}
		for _, s := range items {
			go func() { assert.NoError(t, b.Put(context.Background(), s)) }()
			synctest.Wait()
		}
		require.Equal(t, []string{"a"}, b.Snapshot())
		for _, want := range items {
			got, err := b.Take(t.Context())
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	})
}

// hookedContext runs a function when it is asked for its error, which a call does
// between seeing that the context has ended and withdrawing.
type hookedContext struct {
	context.Context
	onErr func()
}

func (c hookedContext) Err() error {
	c.onErr()
	return c.Context.Err()
}

func TestCallCompletedWhileBeingCancelledSucceeds(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	b := ringbuf.New(ringbuf.Options[int]{Capacity: 1})

	got, err := b.Take(hookedContext{ended, func() { b.Unread(1) }})
	require.NoError(t, err)
	require.Equal(t, 1, got)

	b.Unread(2)
	require.NoError(t, b.Put(hookedContext{ended, func() { b.TryTake() }}, 3))
	require.Equal(t, []int{3}, b.Snapshot())
}

func TestContextIsConsultedOnlyToWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := ringbuf.New(ringbuf.Options[int]{})
		var untouchable struct{ context.Context } // any method panics
		require.NoError(t, b.Put(untouchable, 1))
		_, err := b.Take(untouchable)
		require.NoError(t, err)

		go func() {
			_, err := b.Take(hookedContext{t.Context(), func() { t.Error("Err before Done") }})
			assert.ErrorIs(t, err, ringbuf.ErrClosed)
		}()
		synctest.Wait()
		b.Close()
		synctest.Wait()
	})
}

func TestEachItemArrivesOnceAndInOrderDespiteCancellation(t *testing.T) {
	const writers, readers, each = 8, 8, 4000
	type item struct{ writer, seq int }
	var observed [writers]int
	b := ringbuf.New(ringbuf.Options[item]{Capacity: 4, OnPut: func(it item) {
		assert.Equal(t, observed[it.writer], it.seq)
		observed[it.writer]++
	}})
	// Every call races with the end of its own context.
	var cancels, writing, reading sync.WaitGroup
	doomed := func() context.Context {
		ctx, cancel := context.WithCancel(t.Context())
		cancels.Go(cancel)
		return ctx
	}
	for w := range writers {
		writing.Go(func() {
			for seq := 0; seq < each; {
				if b.Put(doomed(), item{w, seq}) == nil {
					seq++
				}
			}
		})
	}
	var taken [readers][]item
	for r := range readers {
		reading.Go(func() {
			for {
				it, err := b.Take(doomed())
				if err == nil {
					taken[r] = append(taken[r], it)
				} else if !errors.Is(err, context.Canceled) {
					return
				}
			}
		})
	}
	writing.Wait()
	b.Close()
	reading.Wait()
	cancels.Wait()

	seen := map[item]bool{}
	for _, items := range taken {
		var next [writers]int
		for _, it := range items {
			require.False(t, seen[it])
			require.GreaterOrEqual(t, it.seq, next[it.writer])
			seen[it], next[it.writer] = true, it.seq+1
		}
	}
	require.Equal(t, writers*each, len(seen))
}

func TestUnreadKeepsTheOrderForAReaderThatWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, first := ringbuf.New(ringbuf.Options[int]{Capacity: 1}), 0
		go func() { first, _ = b.Take(t.Context()) }()
		synctest.Wait()
		b.Unread(1, 2, 3)
		synctest.Wait()
		require.Equal(t, []int{1, 2, 3}, append([]int{first}, b.Snapshot()...))
	})
}

func TestPutAndTakeAllocateNothing(t *testing.T) {
	for _, mode := range []ringbuf.Mode{ringbuf.Block, ringbuf.Drop, ringbuf.Error} {
		b := ringbuf.New(ringbuf.Options[string]{Capacity: 600, Mode: mode, Weight: length})
		for range 99 {
			b.Unread("record")
		}
		ctx := t.Context()
		require.Zero(t, testing.AllocsPerRun(1000, func() {
			_ = b.Put(ctx, "record")
			_, _ = b.Take(ctx)
		}))
		require.Equal(t, 99, b.Len())
	}
}

func TestTakenItemIsNotKeptAlive(t *testing.T) {
	b := ringbuf.New(ringbuf.Options[*[64]byte]{})
	b.Unread(new([64]byte))
	item, _ := b.TryTake()
	ref := weak.Make(item)
	runtime.GC()
	require.Nil(t, ref.Value())
	runtime.KeepAlive(b)
}

func TestMemoryFollowsContent(t *testing.T) {
	heap := func() int64 {
		runtime.GC()
		runtime.GC() // a sync.Pool empties in two cycles
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const items, slack = 200_000, 256 << 10
	before := heap()
	b := ringbuf.New(ringbuf.Options[int]{Capacity: 1 << 40})
	for i := range items {
		require.NoError(t, b.Put(t.Context(), i))
	}
	require.Less(t, heap()-before, int64(items*20+slack))
	for range items {
		b.TryTake()
	}
	require.Less(t, heap()-before, int64(slack))
	runtime.KeepAlive(b)
}
