package vfs

import (
	"context"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// Handle is an open file. It is safe for concurrent use.
type Handle struct {
	id     uint64
	client Client
	at     place
	flag   int
	file   file
	closed atomic.Bool

	mu     sync.Mutex
	locker *Locker // guarded by mu; made at the first lock
}

// Open opens a file, with the flags of [os.OpenFile]. No umask applies to perm.
// A file whose content is made for each reader is fetched now, if it is opened
// for reading alone.
func (c Client) Open(ctx context.Context, path string, flag int, perm fs.FileMode) (h *Handle, err error) {
	start := c.begin()
	at, err := c.admit(ctx, path, flag)
	if err == nil {
		err = c.fs.handles.reserve()
	}
	if err == nil {
		h = &Handle{client: c, at: at, flag: flag}
		if h.file, err = c.openFile(ctx, at, flag, perm); err == nil {
			c.fs.handles.add(h)
		} else {
			h = nil
			c.fs.handles.unreserve()
		}
	}
	return h, c.end(OpOpen, path, at, start, err)
}

func (c Client) openFile(ctx context.Context, at place, flag int, perm fs.FileMode) (file, error) {
	if writes(flag) || !at.mount.content.fixedAtOpen() {
		return at.mount.node.(opener).open(ctx, c, at, flag, perm)
	}
	data, err := at.mount.node.(viewer).view(ctx, c, at)
	return snapshot(data), err
}

// snapshot is an open file whose content was fixed when it was opened.
type snapshot []byte

func (s snapshot) readAt(_ context.Context, p []byte, off int64) (int, error) {
	n := copy(p, s[min(off, int64(len(s))):])
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (snapshot) writeAt(context.Context, []byte, int64) (int, error) { return 0, errNotWritable }
func (snapshot) commit(context.Context) error                        { return nil }
func (snapshot) release() error                                      { return nil }

// ID is a number for [FileSystem.Handle]. It is never zero, and never reused.
func (h *Handle) ID() uint64 { return h.id }

// Path returns the real path at which the file was opened.
func (h *Handle) Path() string { return h.at.path }

// Attribute gives the results of later actions on the handle to c, for when a
// descriptor has passed to another process. Permissions stay as they were at Open.
func (h *Handle) Attribute(c Client) {
	if a, ok := h.file.(*actionFile); ok {
		a.writer.Store(c.who)
	}
}

// Snapshot returns the whole content, which must not be changed, if it was fixed
// when the file was opened.
func (h *Handle) Snapshot() ([]byte, bool) {
	data, ok := h.file.(snapshot)
	return data, ok
}

var (
	errClosed     = Errorf(syscall.EBADF, "the file is closed")
	errWrongWay   = Errorf(syscall.EBADF, "the file was not opened for this")
	errBadOffset  = Errorf(syscall.EINVAL, "an offset or a size cannot be negative")
	errNotSeeking = Errorf(syscall.ESPIPE, "a stream has no positions")
)

func (h *Handle) usable(opened bool, off int64) error {
	switch {
	case h.closed.Load():
		return errClosed
	case !opened:
		return errWrongWay
	case off < 0:
		return errBadOffset
	}
	return nil
}

// ReadAt reads at an offset, as [io.ReaderAt] does. A stream ignores the offset
// and gives one record at a time. On a file that was also opened for writing,
// it gives the result of the handle's last action.
func (h *Handle) ReadAt(ctx context.Context, p []byte, off int64) (n int, err error) {
	start := h.client.begin()
	if err = h.usable(reads(h.flag), off); err == nil && len(p) > 0 {
		n, err = h.file.readAt(ctx, p, off)
	}
	return n, h.endRead(start, err)
}

// endRead finishes a read, to which the end of the file is no failure.
func (h *Handle) endRead(start time.Time, err error) error {
	if err == io.EOF { //nolint:errorlint // the end of a file is this very value
		_ = h.client.end(OpRead, h.at.path, h.at, start, nil)
		return err
	}
	return h.client.end(OpRead, h.at.path, h.at, start, err)
}

// WriteAt writes at an offset. An action file and a stream ignore the offset.
//
// A write to an action file that fails with EINTR may have started its action.
// Repeat it with the same bytes to get the outcome; the action is not repeated.
// After any other failure the handle accepts no more.
func (h *Handle) WriteAt(ctx context.Context, p []byte, off int64) (n int, err error) {
	start := h.client.begin()
	if err = h.writable(off); err == nil && len(p) > 0 {
		n, err = h.file.writeAt(ctx, p, off)
	}
	return n, h.client.end(OpWrite, h.at.path, h.at, start, err)
}

// Commit completes what has been written: it performs the action of a raw or
// base64 payload, fails on unfinished JSON, and ends a stream's last record.
// Later writes begin a new payload.
func (h *Handle) Commit(ctx context.Context) error {
	if !writes(h.flag) {
		return nil
	}
	start := h.client.begin()
	err := h.writable(0)
	if err == nil {
		err = h.file.commit(ctx)
	}
	return h.client.end(OpCommit, h.at.path, h.at, start, err)
}

// Pending reports whether [Handle.Commit] would complete a payload or a record.
func (h *Handle) Pending() bool {
	p, ok := h.file.(interface{ pending() bool })
	return ok && p.pending()
}

// Result returns the result of the handle's last action, if that succeeded.
func (h *Handle) Result() []byte {
	if a, ok := h.file.(*actionFile); ok {
		if r := a.last.Load(); r != nil && r.err == nil {
			return r.data
		}
	}
	return nil
}

// Err returns the failure of the handle's last action, or nil. It is how a front
// end learns, without committing, that a log's delayed action has failed.
func (h *Handle) Err() error {
	if a, ok := h.file.(*actionFile); ok {
		if r := a.last.Load(); r != nil {
			return r.err
		}
	}
	return nil
}

// Unread puts the record that the last read took from back in its stream, for a
// front end that could not deliver it. On any other file it does nothing.
func (h *Handle) Unread() {
	if s, ok := h.file.(*streamFile); ok {
		s.unread()
	}
}

// Close commits, and then releases the handle and its lock whatever came of it.
func (h *Handle) Close(ctx context.Context) error {
	err := h.Commit(ctx)
	if released := h.release(); err == nil {
		err = released
	}
	return err
}

// Abort releases the handle and drops an unfinished payload or record. It does
// nothing to a handle that is closed, so it can be deferred.
func (h *Handle) Abort() { _ = h.release() }

func (h *Handle) release() error {
	if h.closed.Swap(true) {
		return located("close", h.at.path, errClosed)
	}
	h.client.fs.handles.remove(h)
	err := h.file.release()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.locker != nil {
		h.locker.Close()
	}
	return located("close", h.at.path, err)
}

// Stat describes the open file. A snapshot has its exact size.
func (h *Handle) Stat() (info Info, err error) {
	at := h.at
	if f, ok := h.file.(*storedFile); ok {
		if at, err = f.refreshed(); err != nil {
			return info, located(string(OpStat), h.at.path, err)
		}
	}
	at.fill(&info)
	if data, ok := h.Snapshot(); ok {
		info.Size = int64(len(data))
	}
	return info, nil
}
