package ringbuf

const (
	lockTries = 4
	lockPause = 8192 // turns of an empty loop, about 2 µs
)

// lock takes b.mu, which is held for nanoseconds. A sync.Mutex spins only on a
// core that has nothing else to run, so with many writers and readers nearly
// every collision would park a goroutine. The pause is long, since moving the
// buffer between two cores' caches costs as much as dozens of calls.
func (b *Buffer[T]) lock() {
	if !b.mu.TryLock() {
		b.lockContended()
	}
}

func (b *Buffer[T]) lockContended() {
	for range lockTries {
		for range lockPause {
		}
		if b.mu.TryLock() {
			return
		}
	}
	b.mu.Lock()
}
