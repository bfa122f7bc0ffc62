package ringbuf_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/skills-fs/skills-fs/ringbuf"
)

// pass times n records from each of pairs writers to as many readers.
func pass(pairs, n int, put, take func()) time.Duration {
	start := time.Now()
	var wg sync.WaitGroup
	for range pairs {
		for _, op := range []func(){put, take} {
			wg.Go(func() {
				for range n {
					op()
				}
			})
		}
	}
	wg.Wait()
	return time.Since(start)
}

// BenchmarkAgainstChannel reports the buffer's rate as a multiple of a channel's
// of the same capacity, as the median of alternating rounds. A cancellable context
// is matched by a select.
func BenchmarkAgainstChannel(b *testing.B) {
	for _, kind := range []string{"plain", "cancellable"} {
		for _, capacity := range []int{16, 1024} {
			for _, pairs := range []int{1, 8} {
				b.Run(fmt.Sprintf("%s/cap=%d/%d:%d", kind, capacity, pairs, pairs), func(b *testing.B) {
					const records = 1 << 14
					ctx, record := context.Background(), []byte("a record\n")
					ch := make(chan []byte, capacity)
					send, receive := func() { ch <- record }, func() { <-ch }
					if kind == "cancellable" {
						ctx = b.Context()
						send = func() {
							select {
							case ch <- record:
							case <-ctx.Done():
							}
						}
						receive = func() {
							select {
							case <-ch:
							case <-ctx.Done():
							}
						}
					}
					buf := ringbuf.New(ringbuf.Options[[]byte]{Capacity: int64(capacity)})
					var total time.Duration
					var ratios []float64
					for b.Loop() {
						ours := pass(pairs, records/pairs, func() { _ = buf.Put(ctx, record) }, func() { _, _ = buf.Take(ctx) })
						theirs := pass(pairs, records/pairs, send, receive)
						total, ratios = total+ours, append(ratios, float64(theirs)/float64(ours))
					}
					slices.Sort(ratios)
					b.ReportMetric(float64(total)/float64(b.N*records), "ns/op")
					b.ReportMetric(ratios[len(ratios)/2], "x-channel")
				})
			}
		}
	}
}

func BenchmarkPutDropping(b *testing.B) {
	buf := ringbuf.New(ringbuf.Options[string]{Capacity: 1 << 16, Mode: ringbuf.Drop, Weight: length})
	ctx := b.Context()
	b.ReportAllocs()
	for b.Loop() {
		_ = buf.Put(ctx, "a record\n")
	}
}
