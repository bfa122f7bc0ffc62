package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// The ways to open a file for writing.
const (
	Truncate = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	Append   = os.O_WRONLY | os.O_CREATE | os.O_APPEND
)

// File is an open file of the tree.
type File struct {
	// Info describes the file as it was opened.
	Info vfs.Info
	// Input reads it.
	Input Input

	handle  *vfs.Handle
	limit   int64
	offset  atomic.Int64
	written atomic.Int64
	cut     atomic.Bool
	failure atomic.Pointer[error] // of the first write that failed
	// retried is whether a write followed it, which may have been its report.
	retried atomic.Bool

	reading chan struct{} // a lock that a killed reader can stop waiting for; flows only
	mu      sync.Mutex    // the lock of any other file; either guards slab
	slab    []byte
}

// OpenFile opens a file of the tree, to which at most limit bytes can be written.
func OpenFile(ctx context.Context, client vfs.Client, path string, flag int, perm fs.FileMode, limit int64) (*File, error) {
	h, err := client.Open(ctx, path, flag, perm)
	if err != nil {
		return nil, err
	}
	f := &File{handle: h, limit: limit}
	f.Input.source = f
	if f.Info, err = h.Stat(); err != nil {
		h.Abort()
		return nil, err
	}
	if data, ok := h.Snapshot(); ok {
		f.Input.left = data
		f.offset.Store(int64(len(data)))
	}
	if f.Flows() {
		f.reading = make(chan struct{}, 1)
	}
	return f, nil
}

// Flows reports whether reading takes from a stream or waits for one.
func (f *File) Flows() bool { return f.Info.Content == vfs.ContentFlow }

// Stored reports whether the file lives in a backend, with an exact size.
func (f *File) Stored() bool { return f.Info.Content == vfs.ContentStored }

// Path returns the file's real path.
func (f *File) Path() string { return f.handle.Path() }

// Size returns the present size of a stored file.
func (f *File) Size() (int64, error) {
	info, err := f.handle.Stat()
	return info.Size, err
}

// Offset returns how far the file has been read.
func (f *File) Offset() int64 { return f.offset.Load() }

// MoveTo sets where a stored file is read next.
func (f *File) MoveTo(offset int64) { f.offset.Store(offset) }

// Next reads on. From a stream it takes no more than one record.
func (f *File) Next(ctx context.Context) ([]byte, error) {
	if f.Flows() {
		select {
		case f.reading <- struct{}{}:
			defer func() { <-f.reading }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	} else {
		f.mu.Lock()
		defer f.mu.Unlock()
	}
	offset := f.offset.Load()
	if len(f.slab) == 0 {
		size := int64(chunkSize)
		if left := f.Info.Size - offset; !f.Flows() && left >= 0 {
			size = min(left+1, 2*chunkSize) // the spare byte is for finding the end
		}
		f.slab = make([]byte, size)
	}
	n, err := f.handle.ReadAt(ctx, f.slab, offset)
	if n == 0 {
		return nil, err
	}
	f.offset.Add(int64(n))
	chunk := f.slab[:n:n]
	f.slab = f.slab[n:]
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return chunk, nil
}

func (f *File) Write(ctx context.Context, p []byte) (err error) {
	end := f.offset.Add(int64(len(p)))
	switch {
	case f.written.Add(int64(len(p))) > f.limit:
		err = PathError(f.Path(), syscall.EFBIG, fmt.Sprintf("the shell writes at most %d bytes to one open file", f.limit))
	case f.Info.Action && f.cut.Load():
		err = f.errCut()
	default:
		_, err = f.handle.WriteAt(ctx, p, end-int64(len(p)))
	}
	if err != nil && ctx.Err() == nil && !f.failure.CompareAndSwap(nil, new(err)) {
		f.retried.Store(true)
	}
	return err
}

func (f *File) cutShort() { f.cut.Store(true) }

func (f *File) errCut() error {
	return PathError(f.Path(), syscall.ECANCELED, "a writer was killed before its payload ended; that payload was not sent")
}

// Written returns how many bytes have been written.
func (f *File) Written() int64 { return f.written.Load() }

// ErrReported is the outcome of closing a file after a write to it failed,
// which its writer has already put into words.
var ErrReported = errors.New("a write failed")

// Close completes what was written, which may perform an action. If killed is
// set or any writer was killed, an unfinished payload is dropped instead.
func (f *File) Close(ctx context.Context, killed bool) error {
	defer f.handle.Abort()
	if len(f.Input.left) > 0 {
		f.handle.Unread()
	}
	switch {
	case f.retried.Load():
		return *f.failure.Load()
	case f.failure.Load() != nil:
		return ErrReported
	case ctx.Err() != nil:
		return ctx.Err()
	case (killed || f.cut.Load()) && f.handle.Pending():
		return f.errCut()
	}
	return f.handle.Close(ctx)
}

// SameFile reports whether two paths lead to one file.
func SameFile(ctx context.Context, client vfs.Client, a, b string) bool {
	x, errX := client.Stat(ctx, a)
	y, errY := client.Stat(ctx, b)
	if errX != nil || errY != nil || x.Mount != y.Mount || x.ID != y.ID {
		return false
	}
	if x.ID != 0 {
		return true
	}
	a, errX = client.RealPath(ctx, a)
	b, errY = client.RealPath(ctx, b)
	return errX == nil && errY == nil && a == b
}
