package bridge

import (
	"context"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// flow reads an open stream so that a call which is cancelled loses no record.
type flow struct {
	fs     *filesystem
	handle *vfs.Handle

	mu        sync.Mutex // guards the rest
	returned  []byte     // read by calls that were then cancelled
	reads     int        // of the handle, so far
	displaced bool       // the handle has been read since, and so cannot return it
	wake      func()     // ends the read of the handle that is under way
}

// read must not overlap another.
func (f *flow) read(ctx context.Context, size int64) ([]byte, error) {
	for {
		attempt, wake := context.WithCancel(ctx)
		f.mu.Lock()
		if data := f.returned[:min(size, int64(len(f.returned)))]; len(data) > 0 || size == 0 {
			f.returned = f.returned[len(data):]
			f.mu.Unlock()
			wake()
			return slices.Clip(data), nil
		}
		f.reads, f.displaced, f.wake = f.reads+1, false, wake
		f.mu.Unlock()
		data, err := readHandle(attempt, f.handle, min(size, chunk), 0)
		woken := attempt.Err() != nil && ctx.Err() == nil
		wake()
		if !woken || vfs.Code(err) != syscall.EINTR {
			return data, err
		}
	}
}

// undo returns a function that saves what has just been read for the next read.
func (f *flow) undo(data []byte) func() {
	f.mu.Lock()
	defer f.mu.Unlock()
	reads := f.reads
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if len(data) > 0 {
			f.returned, f.displaced = slices.Concat(data, f.returned), f.displaced || f.reads != reads
			f.wake()
		}
	}
}

// restoreTime bounds the wait for room in a shared stream.
const restoreTime = 5 * time.Second

// giveBack leaves what the host never got to the stream's other readers.
func (f *flow) giveBack() {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case len(f.returned) == 0:
	case f.displaced:
		ctx, cancel := context.WithTimeout(context.Background(), restoreTime)
		defer cancel()
		if err := f.handle.Restore(ctx, f.returned); err != nil {
			f.fs.tree.Config().Logger.Error("records were lost with a cancelled read", "error", err)
		}
	default:
		f.handle.Unread()
	}
}
