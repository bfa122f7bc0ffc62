package jq

import (
	"math"
	"runtime/metrics"
	"sync"
	"time"
)

// heapNoise is growth that the rest of a process can cause at any time.
const heapNoise = 64 << 20

// WatchHeap calls exceeded once the heap has grown by more than limit, unless
// stop is called first. gojq cannot count its own memory, so this watches the
// whole process, from a moment after it starts.
func WatchHeap(limit int64, exceeded func()) (stop func()) {
	const interval = 10 * time.Millisecond
	limit = max(limit, heapNoise)
	var mu sync.Mutex
	var timer *time.Timer
	lowest := int64(math.MaxInt64)
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(interval, func() {
		mu.Lock()
		defer mu.Unlock()
		if timer == nil {
			return
		}
		// Garbage counts until it is collected, and there may be as much again.
		live, held := heapMetric("/gc/heap/live:bytes"), heapMetric("/memory/classes/heap/objects:bytes")
		if lowest = min(lowest, held); live-lowest > limit || (held-2*lowest)/4 > limit {
			exceeded()
			return
		}
		timer.Reset(interval)
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		timer.Stop()
		timer = nil
	}
}

func heapMetric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
