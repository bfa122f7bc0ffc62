package proc

import (
	"context"
	"errors"
	"sync/atomic"
)

// ErrMemory ends a script that holds more than its budget.
var ErrMemory = errors.New("memory limit exceeded")

// Budget is what all the commands of one script share.
type Budget struct {
	// Memory bounds the bytes held at once, and File those written to one open file.
	Memory, File int64
	// Kill ends the script.
	Kill context.CancelCauseFunc

	used atomic.Int64
}

// Take counts n bytes, or returns them if n is negative. Past the limit it ends
// the script and reports false.
func (b *Budget) Take(n int) bool {
	if n == 0 {
		return true
	}
	b.used.Add(int64(n))
	return n < 0 || b.Fits(0)
}

// Fits is like Take for bytes that are about to be made and are not kept.
func (b *Budget) Fits(n int) bool {
	if n < 0 || int64(n) > b.Memory-b.used.Load() {
		b.Kill(ErrMemory)
		return false
	}
	return true
}
