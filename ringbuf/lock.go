package ringbuf

const (
	lockTries = 8
	lockPause = 128 // turns of an empty loop
)

// lock takes b.mu, which is held for nanoseconds. A sync.Mutex spins only on a
// core that has nothing else to run, so with many writers and readers nearly
// every collision would park a goroutine. The pause leaves the holder's cache
// line alone.
func (b *Buffer[T]) lock() {
	if !b.mu.TryLock() {
		b.lockContended()
	}
}

func (b *Buffer[T]) lockContended() {
	for try := range lockTries {
		for range lockPause * (try + 1) {
		}
		if b.mu.TryLock() {
			return
		}
	}
	b.mu.Lock()
}
