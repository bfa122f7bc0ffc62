package vfs

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// heldContent is the content of an open file of a [heldBackend], which all the
// handles on its name share.
type heldContent struct {
	backend *heldBackend

	// These are guarded by backend.mu.
	name             string // empty once it has lost its name
	handles, writers int

	mu   sync.Mutex // guards the rest
	data []byte
	// lent is how many bytes of data a store may be reading.
	lent           int
	info           storage.Info // as last stored
	loaded         bool
	version, saved uint64 // of data, and of what was last stored
	changed        time.Time
}

// amend needs c.mu.
func (c *heldContent) amend(info storage.Info) storage.Info {
	if c.version != c.saved {
		info.Size, info.ModTime, info.ChangeTime = int64(len(c.data)), c.changed, c.changed
	}
	return info
}

func (c *heldContent) describe() (info storage.Info, unstored bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.amend(c.info), c.version != c.saved
}

// unstored returns a copy of the content, if the backend does not have it.
func (c *heldContent) unstored() ([]byte, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.version == c.saved {
		return nil, false
	}
	return bytes.Clone(c.data), true
}

// current reports whether the content is no older than what info describes.
func (c *heldContent) current(info storage.Info) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.version != c.saved || c.loaded && c.info.Size == info.Size && c.info.ModTime.Equal(info.ModTime)
}

func (c *heldContent) replace(data []byte, info storage.Info) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.backend.resize(int64(len(c.data)), int64(len(data))); err != nil {
		return err
	}
	c.data, c.lent, c.info, c.loaded, c.saved = data, 0, info, true, c.version
	return nil
}

// lend returns content that no later write changes. Its version is zero if it
// is stored already.
func (c *heldContent) lend() (data []byte, info storage.Info, version uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.version == c.saved {
		return nil, info, 0
	}
	c.lent = len(c.data)
	return c.data, c.amend(c.info), c.version
}

// setStored records what the backend has, and ends the loan.
func (c *heldContent) setStored(info storage.Info, version uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.info, c.loaded, c.saved, c.lent = info, true, max(c.saved, version), 0
}

// change readies the content for a write from off on that leaves it size bytes
// long. It needs c.mu.
func (c *heldContent) change(off, size int64) error {
	was := int64(len(c.data))
	if err := c.backend.resize(was, size); err != nil {
		return err
	}
	if off < int64(c.lent) || size < was {
		c.data, c.lent = append([]byte(nil), c.data[:min(size, was)]...), 0
	}
	c.data = append(c.data, make([]byte, size-int64(len(c.data)))...)
	c.version++
	c.changed = time.Now()
	return nil
}

// heldFile is one handle on held content.
type heldFile struct {
	*heldContent
	flag   int
	closed bool // guarded by mu
}

func (f *heldFile) ReadAt(p []byte, off int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return snapshot(f.data).readAt(context.Background(), p, off)
}

func (f *heldFile) WriteAt(p []byte, off int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	size := int64(len(f.data))
	if f.flag&os.O_APPEND != 0 {
		off = size
	}
	switch {
	case f.closed:
		return 0, fs.ErrClosed
	case off > f.backend.maxFile-int64(len(p)):
		return 0, f.backend.errTooLarge()
	}
	if err := f.change(off, max(size, off+int64(len(p)))); err != nil {
		return 0, err
	}
	return copy(f.data[off:], p), nil
}

func (f *heldFile) Truncate(size int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return fs.ErrClosed
	}
	return f.change(size, size)
}

func (f *heldFile) Stat() (storage.Info, error) {
	info, _ := f.describe()
	return info, nil
}

// storeTimeout bounds a store. Its caller may set an earlier deadline but cannot
// cancel it: close(2) is never repeated, so a stray signal would lose the data.
const storeTimeout = time.Minute

// named runs do with the claim on the file's present name, which may be empty.
func (f *heldFile) named(ctx context.Context, do func(ctx context.Context, name string) error) error {
	timeout := storeTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline))
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	b := f.backend
	present := func() string {
		b.mu.Lock()
		defer b.mu.Unlock()
		return f.name
	}
	for {
		name, moved := present(), false
		err := b.claims.with(ctx, name, name, func() error {
			if moved = present() != name; moved {
				return nil
			}
			return do(ctx, name)
		})
		if !moved {
			return err
		}
	}
}

func (f *heldFile) Sync() error { return f.store(context.Background()) }

// store saves the content. After a failure it stays held, to be tried again.
func (f *heldFile) store(ctx context.Context) error {
	if _, unstored := f.describe(); !unstored {
		return nil
	}
	return f.named(ctx, f.backend.store)
}

func (f *heldFile) SetAttr(attr storage.Attr) error {
	return f.named(context.Background(), func(ctx context.Context, name string) error {
		if name != "" {
			return f.backend.setAttr(ctx, name, attr)
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		if attr.Mode != nil {
			f.info.Mode = *attr.Mode
		}
		f.info = f.amend(f.info)
		f.info.ModTime = cmp.Or(attr.ModTime, f.info.ModTime)
		f.changed = f.info.ModTime
		return nil
	})
}

// Close stores nothing. What the last writer leaves unstored is dropped, and
// the name shows what the backend has.
func (f *heldFile) Close() error {
	b := f.backend
	b.mu.Lock()
	defer b.mu.Unlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	if f.handles--; writes(f.flag) {
		f.writers--
	}
	if f.handles == 0 || f.writers == 0 && f.version != f.saved {
		b.drop(f.heldContent)
	}
	if f.handles == 0 {
		b.used.Add(-int64(len(f.data)))
	}
	return nil
}
