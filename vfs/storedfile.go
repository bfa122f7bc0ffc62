package vfs

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// storedFile is an open file of a backend.
type storedFile struct {
	storage.File
	client Client
	at     place
	// moved is its path since a rename, or empty since it lost its name.
	moved atomic.Pointer[string]
}

const (
	storageFlags = os.O_RDONLY | os.O_WRONLY | os.O_RDWR | os.O_TRUNC | os.O_APPEND
	// maxOpenRaces bounds the tries to open a name that others keep making and removing.
	maxOpenRaces = 100
)

func (s *stored) open(ctx context.Context, c Client, at place, flag int, perm fs.FileMode) (file, error) {
	return s.openFile(ctx, c, at, flag, perm)
}

// openFile makes a file only if the caller was checked for making one, and opens
// one only if it was checked for that file. If it loses a race it checks again.
func (s *stored) openFile(ctx context.Context, c Client, at place, flag int, perm fs.FileMode) (*storedFile, error) {
	for races := 0; ; races++ {
		how, lost := flag&storageFlags, syscall.ENOENT
		if at.stored.absent {
			how, lost = how|os.O_CREATE|os.O_EXCL, syscall.EEXIST
		}
		f, err := s.backend.OpenFile(ctx, at.stored.name, how, perm&permBits)
		if err == nil {
			if at.stored.absent {
				c.made(ctx, at, false)
			} else if flag&os.O_TRUNC != 0 {
				c.publish(EventWrite, at.path, false)
			}
			return &storedFile{File: f, client: c, at: at}, nil
		}
		if Code(err) != lost || flag&os.O_CREATE == 0 || races == maxOpenRaces {
			return nil, err
		}
		again, refusal := c.admit(ctx, at.path, flag)
		if refusal != nil || again.mount.node != node(s) {
			return nil, cmp.Or(refusal, err)
		}
		at = again
	}
}

func (s *stored) writeWhole(ctx context.Context, c Client, at place, in content, opts WriteOptions) ([]byte, error) {
	if opts.Append || opts.Exclusive {
		return nil, s.writeOpened(ctx, c, at, in, opts)
	}
	if err := s.backend.WriteFile(ctx, at.stored.name, in.reader(), opts.Mode&permBits); err != nil {
		return nil, err
	}
	if at.stored.absent {
		c.made(ctx, at, false)
	}
	c.publish(EventWrite, at.path, false)
	return nil, nil
}

func (s *stored) writeOpened(ctx context.Context, c Client, at place, in content, opts WriteOptions) error {
	source := in.reader()
	if in.from != nil && !opts.Exclusive {
		// Only a single write stays whole among other appends.
		limit := c.fs.config.Limits.Payload
		data, err := io.ReadAll(io.LimitReader(in.from, limit+1))
		if err != nil {
			return err
		}
		if int64(len(data)) > limit {
			return Errorf(syscall.EFBIG, "one append is limited to %d bytes, and nothing was written; append it in parts", limit)
		}
		source = bytes.NewReader(data)
	}
	f, err := s.openFile(ctx, c, at, opts.flag(), opts.Mode)
	if err != nil {
		return err
	}
	if _, err = io.Copy(io.NewOffsetWriter(f, 0), source); err == nil {
		err = f.commit(ctx)
	}
	if err = cmp.Or(err, f.Close()); err != nil && opts.Exclusive {
		_ = c.remove(context.WithoutCancel(ctx), at, false) // the first error is the cause
		return err
	}
	c.publish(EventWrite, f.at.path, false)
	return err
}

func (f *storedFile) readAt(_ context.Context, p []byte, off int64) (int, error) {
	return f.ReadAt(p, off)
}

func (f *storedFile) writeAt(_ context.Context, p []byte, off int64) (int, error) {
	n, err := f.WriteAt(p, off)
	if n > 0 {
		f.changed()
	}
	return n, err
}

func (f *storedFile) commit(ctx context.Context) error {
	if held, ok := f.File.(*heldFile); ok {
		return held.store(ctx)
	}
	return nil
}

func (f *storedFile) release() error { return f.Close() }

func (f *storedFile) path() string {
	if moved := f.moved.Load(); moved != nil {
		return *moved
	}
	return f.at.path
}

func (f *storedFile) changed() {
	if path := f.path(); path != "" {
		f.client.publish(EventWrite, path, false)
	}
}

// renamed tells the open files at from and below that they are now at to, or
// nowhere if that is empty, so that their later events name the right path.
func (f *FileSystem) renamed(from, to string) {
	if f.handles.open.Load() == 0 {
		return
	}
	for _, h := range f.handles.all() {
		file, ok := h.file.(*storedFile)
		if !ok {
			continue
		}
		switch path := file.path(); {
		case to != "" && within(path, from):
			file.moved.Store(new(to + path[len(from):]))
		case path == cmp.Or(to, from):
			file.moved.Store(new(""))
		}
	}
}

// refreshed returns the file's place with its present attributes.
func (f *storedFile) refreshed() (place, error) {
	at := f.at
	info, err := f.Stat()
	at.stored = at.storage().entryOf(at.path, info, at.stored.parent)
	return at, err
}

// Sync makes what was written to a stored file durable. On any other file it
// does nothing: a payload is not cut in two because its writer syncs.
func (h *Handle) Sync() error {
	start := h.client.begin()
	err := h.usable(true, 0)
	if f, ok := h.file.(*storedFile); ok && err == nil {
		err = f.Sync()
	}
	if err == nil {
		return nil
	}
	return h.client.end(OpWrite, h.at.path, h.at, start, err)
}

// Fd returns the descriptor of a file of the host, through which a kernel mount
// can move its bytes. Report such writes with [Handle.Changed].
func (h *Handle) Fd() (uintptr, bool) {
	if f, ok := h.file.(*storedFile); ok {
		file := f.File
		if custom, ok := file.(customFile); ok {
			file = custom.impl
		}
		if host, ok := file.(interface{ Fd() uintptr }); ok {
			return host.Fd(), true
		}
	}
	return 0, false
}

// Changed publishes a write that bypassed the handle.
func (h *Handle) Changed() {
	if f, ok := h.file.(*storedFile); ok {
		f.changed()
	}
}
