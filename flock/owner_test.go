package flock_test

import (
	"context"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skills-fs/skills-fs/flock"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// holder returns a new owner that holds "k".
func holder(t *testing.T, table *flock.Table[string], mode flock.Mode) *flock.Owner[string] {
	o := table.NewOwner()
	require.NoError(t, o.TryLock("k", mode))
	return o
}

// startLock returns once a Lock of "k" has returned or is waiting.
func startLock(t *testing.T, o *flock.Owner[string], mode flock.Mode) <-chan error {
	result := make(chan error, 1)
	go func() { result <- o.Lock(t.Context(), "k", mode) }()
	synctest.Wait()
	return result
}

func TestWriterHoldsBackLaterReadersUntilItTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := flock.New[string](flock.Options{Timeout: time.Minute})
		holder(t, table, flock.Shared)
		start := time.Now()
		writer := startLock(t, table.NewOwner(), flock.Exclusive)
		time.Sleep(time.Second)
		reader := startLock(t, table.NewOwner(), flock.Shared)
		require.Empty(t, reader)
		require.ErrorIs(t, table.NewOwner().TryLock("k", flock.Shared), flock.ErrWouldBlock)

		require.ErrorIs(t, <-writer, flock.ErrTimeout)
		require.NoError(t, <-reader)
		require.Equal(t, time.Minute, time.Since(start))
	})
}

func TestWithoutTimeoutTheContextEndsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := flock.New[string](flock.Options{})
		holder(t, table, flock.Exclusive)
		ctx, cancel := context.WithTimeout(t.Context(), 1000*time.Hour)
		defer cancel()
		require.ErrorIs(t, table.NewOwner().Lock(ctx, "k", flock.Shared), context.DeadlineExceeded)
	})
}

func TestTwoUpgradersDoNotDeadlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := flock.New[string](flock.Options{})
		a, b := holder(t, table, flock.Shared), holder(t, table, flock.Shared)
		require.ErrorIs(t, a.TryLock("k", flock.Exclusive), flock.ErrWouldBlock)
		_, holds := a.Holds("k")
		require.True(t, holds, "a failed TryLock keeps the lock")

		first := startLock(t, a, flock.Exclusive)
		require.NoError(t, b.Lock(t.Context(), "k", flock.Exclusive))
		require.Empty(t, first)
		require.True(t, b.Unlock("k"))
		require.NoError(t, <-first)
	})
}

func TestClosedOwnerCannotLock(t *testing.T) {
	table := flock.New[string](flock.Options{})
	o := holder(t, table, flock.Exclusive)
	o.Close()
	o.Close()
	require.ErrorIs(t, o.Lock(t.Context(), "k", flock.Shared), flock.ErrClosed)
	require.ErrorIs(t, o.TryLock("k", flock.Shared), flock.ErrClosed)
	require.Empty(t, table.Keys())
}

func TestTableCloseEndsEverything(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := flock.New[string](flock.Options{})
		o := holder(t, table, flock.Shared)
		writer, reader := startLock(t, table.NewOwner(), flock.Exclusive), startLock(t, table.NewOwner(), flock.Shared)
		table.Close()
		table.Close()
		require.ErrorIs(t, <-writer, flock.ErrClosed)
		require.ErrorIs(t, <-reader, flock.ErrClosed)
		require.ErrorIs(t, o.TryLock("k", flock.Shared), flock.ErrClosed)
		_, holds := o.Holds("k")
		require.False(t, holds)
		require.False(t, o.Unlock("k"))
		o.Close()
		require.Empty(t, table.Keys())
	})
}

func TestUnknownModeIsRefused(t *testing.T) {
	table := flock.New[string](flock.Options{})
	require.ErrorContains(t, table.NewOwner().TryLock("k", 2), "mode")
	require.ErrorContains(t, table.NewOwner().Lock(t.Context(), "k", -1), "mode")
	require.Empty(t, table.Keys())
	require.Equal(t, "Mode(2)", flock.Mode(2).String())
}

// lateContext has ended, and runs a function when it is asked why, which Lock does
// just before it withdraws.
type lateContext struct {
	context.Context
	onErr func()
}

func (c lateContext) Err() error {
	c.onErr()
	return c.Context.Err()
}

func TestLockGrantedWhileBeingCancelledSucceeds(t *testing.T) {
	table := flock.New[string](flock.Options{})
	first, second := holder(t, table, flock.Exclusive), table.NewOwner()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	require.NoError(t, second.Lock(lateContext{ended, first.Close}, "k", flock.Exclusive))
	require.True(t, second.Unlock("k"))
}

func TestUncontendedLockAllocatesNothingAndLeavesTheContextAlone(t *testing.T) {
	o := flock.New[string](flock.Options{Timeout: time.Minute}).NewOwner()
	var untouchable context.Context = struct{ context.Context }{} // any method panics
	keys := []string{"a", "b", "c"}
	require.Zero(t, testing.AllocsPerRun(100, func() {
		for _, key := range keys {
			_ = o.Lock(untouchable, key, flock.Exclusive)
		}
		for _, key := range keys {
			if !o.Unlock(key) {
				t.Error("not locked")
			}
		}
	}))
}

func TestReleasedKeysKeepNoMemory(t *testing.T) {
	heap := func() int64 {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const keys = 100_000
	o := flock.New[int](flock.Options{}).NewOwner()
	before := heap()
	for key := range keys {
		require.NoError(t, o.TryLock(key, flock.Shared))
	}
	for key := range keys {
		require.True(t, o.Unlock(key))
	}
	require.Less(t, heap()-before, int64(256<<10))
	runtime.KeepAlive(o)
}

func TestExcludesDespiteCancellation(t *testing.T) {
	table := flock.New[int](flock.Options{})
	var inside [2][flock.Exclusive + 1]atomic.Int32
	var wg sync.WaitGroup
	for seed := range uint64(8) {
		wg.Go(func() {
			random, o := rand.New(rand.NewPCG(seed, 0)), table.NewOwner()
			for range 3000 {
				key, mode := random.IntN(2), flock.Mode(random.IntN(2))
				ctx, cancel := context.WithCancel(t.Context())
				if random.IntN(4) == 0 {
					wg.Go(cancel)
				}
				err := o.Lock(ctx, key, mode)
				if err == nil {
					inside[key][mode].Add(1)
					runtime.Gosched()
					if mode == flock.Exclusive {
						assert.Zero(t, inside[key][flock.Shared].Load())
					}
					assert.EqualValues(t, mode, inside[key][flock.Exclusive].Load(), "exclusive holders")
					inside[key][mode].Add(-1)
				}
				assert.Equal(t, err == nil, o.Unlock(key))
				cancel()
			}
		})
	}
	wg.Wait()
	require.Empty(t, table.Keys())
}

func TestCloseRacingWithLocksLeavesNothingHeld(t *testing.T) {
	for round := range 1000 {
		table := flock.New[int](flock.Options{})
		var wg sync.WaitGroup
		for range 3 {
			o := table.NewOwner()
			for i := range 4 {
				wg.Go(func() {
					if err := o.Lock(t.Context(), i%2, flock.Mode(i/2)); err != nil {
						assert.ErrorIs(t, err, flock.ErrClosed)
					}
				})
			}
			wg.Go(o.Close)
		}
		if round%2 == 0 {
			wg.Go(table.Close)
		}
		wg.Wait()
		require.Empty(t, table.Keys())
	}
}
