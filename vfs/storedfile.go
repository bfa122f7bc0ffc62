package vfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// storedFile is an open file of a backend.
type storedFile struct {
	storage.File
	node   *stored
	client Client
	at     place
}

const storageFlags = os.O_RDONLY | os.O_WRONLY | os.O_RDWR | os.O_CREATE | os.O_EXCL | os.O_TRUNC | os.O_APPEND

func (s *stored) open(ctx context.Context, c Client, at place, flag int, perm fs.FileMode) (file, error) {
	return s.openFile(ctx, c, at, flag, perm)
}

func (s *stored) openFile(ctx context.Context, c Client, at place, flag int, perm fs.FileMode) (*storedFile, error) {
	opener, ok := s.backend.(storage.Opener)
	if !ok {
		return nil, errUnsupported("open files")
	}
	if !at.stored.absent && !writes(flag) {
		flag &^= os.O_CREATE // which a reader has not been checked for
	}
	f, err := opener.OpenFile(ctx, at.stored.name, flag&storageFlags, perm)
	switch {
	case err != nil:
		return nil, err
	case at.stored.absent:
		s.adopt(ctx, c, at)
		c.publish(EventCreate, at.path, false)
	case flag&os.O_TRUNC != 0:
		c.publish(EventWrite, at.path, false)
	}
	return &storedFile{f, s, c, at}, nil
}

func (s *stored) writeWhole(ctx context.Context, c Client, at place, in content, opts WriteOptions) ([]byte, error) {
	if opts.Append || opts.Exclusive {
		f, err := s.openFile(ctx, c, at, opts.flag(), opts.Mode)
		if err != nil {
			return nil, err
		}
		_, err = io.Copy(io.NewOffsetWriter(f, 0), in.reader())
		c.publish(EventWrite, at.path, false)
		return nil, errors.Join(err, f.Close())
	}
	if err := s.backend.WriteFile(ctx, at.stored.name, in.reader(), opts.Mode); err != nil {
		return nil, err
	}
	if at.stored.absent {
		s.adopt(ctx, c, at)
		c.publish(EventCreate, at.path, false)
	}
	c.publish(EventWrite, at.path, false)
	return nil, nil
}

func (f *storedFile) readAt(_ context.Context, p []byte, off int64) (int, error) {
	return f.ReadAt(p, off)
}

func (f *storedFile) writeAt(_ context.Context, p []byte, off int64) (int, error) {
	n, err := f.WriteAt(p, off)
	if n > 0 {
		f.client.publish(EventWrite, f.at.path, false)
	}
	return n, err
}

func (f *storedFile) commit(context.Context) error { return nil }

func (f *storedFile) release() error { return f.Close() }

// refreshed returns the file's place with its present attributes.
func (f *storedFile) refreshed() (place, error) {
	at := f.at
	info, err := f.Stat()
	at.stored = f.node.entryOf(at.path, info, at.stored.parent)
	return at, err
}

// Sync makes what was written to a stored file durable. On any other file it
// does nothing: a payload is not cut in two because its writer syncs.
func (h *Handle) Sync() error {
	err := h.usable(true, 0)
	if f, ok := h.file.(*storedFile); ok && err == nil {
		err = f.Sync()
	}
	return located("sync", h.at.path, err)
}

// Fd returns the descriptor of a file of the host, through which a kernel mount
// can move its bytes. Report such writes with [Handle.Changed].
func (h *Handle) Fd() (uintptr, bool) {
	if f, ok := h.file.(*storedFile); ok {
		if host, ok := f.File.(interface{ Fd() uintptr }); ok {
			return host.Fd(), true
		}
	}
	return 0, false
}

// Changed publishes a write that bypassed the handle.
func (h *Handle) Changed() { h.client.publish(EventWrite, h.at.path, false) }
