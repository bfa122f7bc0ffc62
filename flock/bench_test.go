package flock_test

import (
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/skills-fs/skills-fs/flock"
)

// BenchmarkLockUnlock shows how locking scales when run with -cpu 1,2.
func BenchmarkLockUnlock(b *testing.B) {
	for _, bench := range []struct {
		name string
		mode flock.Mode
		step int64 // between the callers' keys
	}{
		{"different-keys", flock.Exclusive, 1},
		{"one-key-shared", flock.Shared, 0},
		{"one-key-exclusive", flock.Exclusive, 0},
	} {
		b.Run(bench.name, func(b *testing.B) {
			table, ctx := flock.New[string](flock.Options{}), b.Context()
			var id atomic.Int64
			b.ReportAllocs()
			b.RunParallel(func(pb *testing.PB) {
				o, key := table.NewOwner(), "/work/notes/"+strconv.FormatInt(id.Add(bench.step), 10)
				for pb.Next() {
					_ = o.Lock(ctx, key, bench.mode)
					o.Unlock(key)
				}
			})
		})
	}
}

func BenchmarkLockManyThenClose(b *testing.B) {
	for _, keys := range []int{1000, 100_000} {
		b.Run(strconv.Itoa(keys), func(b *testing.B) {
			table := flock.New[int](flock.Options{})
			for b.Loop() {
				o := table.NewOwner()
				for key := range keys {
					_ = o.TryLock(key, flock.Exclusive)
				}
				o.Close()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*keys), "ns/key")
		})
	}
}
