package vfs

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// heldBackend opens the files of a backend that has only whole ones, by holding
// their content in memory. Whatever changes a name first claims it, so a store
// never lands on a name that its file has just lost.
type heldBackend struct {
	*customBackend
	maxFile int64
	used    atomic.Int64 // the bytes of all held content
	claims  nameClaims

	mu   sync.Mutex // taken before any content's
	open map[string]*heldContent
}

// heldFilesAtLimit is how many files of the largest size a mount holds at once.
const heldFilesAtLimit = 4

func (b *heldBackend) held(name string) *heldContent {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.open[name]
}

// shown corrects what the backend says of name by what is not stored yet.
func (b *heldBackend) shown(name string, info storage.Info) storage.Info {
	if c := b.held(name); c != nil && info.Mode.IsRegular() {
		c.mu.Lock()
		defer c.mu.Unlock()
		info = c.amend(info)
	}
	return info
}

// lstat drops the identity of a file where a change of its mode replaces it.
func (b *heldBackend) lstat(ctx context.Context, name string) (storage.Info, error) {
	info, err := b.customBackend.Lstat(ctx, name)
	return b.identified(info), err
}

func (b *heldBackend) identified(info storage.Info) storage.Info {
	if _, ok := b.impl.(storage.AttrSetter); !ok {
		info.ID = 0
	}
	return info
}

func (b *heldBackend) Lstat(ctx context.Context, name string) (storage.Info, error) {
	if strings.HasPrefix(path.Base(name), heldDraftPrefix) {
		return storage.Info{}, Errorf(syscall.EACCES, "names that start with %s are reserved", heldDraftPrefix)
	}
	// In this order, a store that ends meanwhile cannot make the file look older.
	if c := b.held(name); c != nil {
		if info, unstored := c.describe(); unstored {
			return info, nil
		}
	}
	return b.lstat(ctx, name)
}

func (b *heldBackend) ReadDir(ctx context.Context, name string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		for info, err := range b.customBackend.ReadDir(ctx, name) {
			if !strings.HasPrefix(info.Name, heldDraftPrefix) && !yield(b.shown(path.Join(name, info.Name), b.identified(info)), err) {
				return
			}
		}
	}
}

func (b *heldBackend) ReadFile(ctx context.Context, name string) ([]byte, error) {
	if c := b.held(name); c != nil {
		if data, unstored := c.unstored(); unstored {
			return data, nil
		}
	}
	return b.customBackend.ReadFile(ctx, name)
}

func (b *heldBackend) WriteFile(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	return b.claims.with(ctx, name, name, func() error {
		err := b.customBackend.WriteFile(ctx, name, content, perm)
		if c := b.held(name); err == nil && c != nil && b.load(context.WithoutCancel(ctx), name, c) != nil {
			b.forget(name) // its handles keep the old content, as after a rename over it
		}
		return err
	})
}

func (b *heldBackend) Remove(ctx context.Context, name string) error {
	return b.claims.with(ctx, name, name, func() error {
		err := b.despiteDrafts(ctx, name, func() error { return b.customBackend.Remove(ctx, name) })
		if err == nil {
			b.forget(name)
		}
		return err
	})
}

func (b *heldBackend) Rename(ctx context.Context, oldName, newName string) error {
	return b.claims.with(ctx, oldName, newName, func() error {
		// Or a file could be replaced by one whose content then fails to arrive.
		if err := b.store(ctx, oldName); err != nil {
			return err
		}
		if err := b.despiteDrafts(ctx, newName, func() error { return b.customBackend.Rename(ctx, oldName, newName) }); err != nil {
			return err
		}
		b.forget(newName)
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, name := range slices.Collect(maps.Keys(b.open)) {
			if c := b.open[name]; within(name, oldName) {
				delete(b.open, name)
				c.name = newName + name[len(oldName):]
				b.open[c.name] = c
			}
		}
		return nil
	})
}

// Link is refused because content is held by name: two names would not share it.
func (*heldBackend) Link(context.Context, string, string) error { return errUnsupported("hard links") }

// forget parts the open file at name, if any, from that name.
func (b *heldBackend) forget(name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.drop(b.open[name])
}

// drop needs b.mu.
func (b *heldBackend) drop(c *heldContent) {
	if c != nil {
		delete(b.open, c.name)
		c.name = ""
	}
}

func (b *heldBackend) OpenFile(ctx context.Context, name string, flag int, perm fs.FileMode) (storage.File, error) {
	var f *heldFile
	err := b.claims.with(ctx, name, name, func() error {
		info, err := b.lstat(ctx, name)
		switch {
		case Code(err) == syscall.ENOENT && flag&os.O_CREATE != 0:
			// The name is stored at once, so that a refusal comes from open.
			b.forget(name)
			if err = b.customBackend.WriteFile(ctx, name, bytes.NewReader(nil), perm); err == nil {
				info, err = b.lstat(ctx, name)
			}
			flag &^= os.O_TRUNC
		case err == nil && flag&os.O_CREATE != 0 && flag&os.O_EXCL != 0:
			err = errExists
		case err == nil && info.Mode.IsDir():
			err = errIsDir
		}
		if err != nil {
			return err
		}
		f = b.attach(name, flag)
		if err = b.prepare(ctx, name, f, info); err != nil {
			_ = f.Close() // which cannot fail the first time
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (b *heldBackend) attach(name string, flag int) *heldFile {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.open[name]
	if c == nil {
		c = &heldContent{backend: b, name: name}
		b.open[name] = c
	}
	if c.handles++; writes(flag) {
		c.writers++
	}
	return &heldFile{heldContent: c, flag: flag}
}

// prepare gives a new handle its content. info is what is stored at name.
func (b *heldBackend) prepare(ctx context.Context, name string, f *heldFile, info storage.Info) error {
	if f.flag&os.O_TRUNC == 0 {
		if f.current(info) {
			return nil
		}
		return b.fetch(ctx, name, f.heldContent, info)
	}
	f.setStored(info, 0)
	if err := f.Truncate(0); err != nil || writes(f.flag) {
		return err
	}
	return b.store(ctx, name) // a reader never commits
}

func (b *heldBackend) load(ctx context.Context, name string, c *heldContent) error {
	info, err := b.lstat(ctx, name)
	if err != nil {
		return err
	}
	return b.fetch(ctx, name, c, info)
}

func (b *heldBackend) fetch(ctx context.Context, name string, c *heldContent, info storage.Info) error {
	if info.Size > b.maxFile {
		return b.errTooLarge()
	}
	data, err := b.customBackend.ReadFile(ctx, name)
	if err != nil {
		return err
	}
	return c.replace(data, info)
}

func (b *heldBackend) errTooLarge() error {
	return Errorf(syscall.EFBIG, "this storage holds an open file in memory, up to the payload limit of %d bytes; use a smaller file", b.maxFile)
}

// resize accounts for held content that goes from one size to another.
func (b *heldBackend) resize(from, to int64) error {
	if to > b.maxFile {
		return b.errTooLarge()
	}
	if used := b.used.Add(to - from); to > from && (used-1)/heldFilesAtLimit >= b.maxFile {
		b.used.Add(from - to)
		return Errorf(syscall.ENOSPC, "the open files of this storage fill the memory that it may use; close some")
	}
	return nil
}

// store saves what is held of name, if that has changed. It needs the claim.
func (b *heldBackend) store(ctx context.Context, name string) error {
	c := b.held(name)
	if c == nil {
		return nil
	}
	data, info, version := c.lend()
	if version == 0 {
		return nil
	}
	if err := b.customBackend.WriteFile(ctx, name, bytes.NewReader(data), info.Mode); err != nil {
		return err
	}
	if stored, err := b.lstat(ctx, name); err == nil {
		info = stored
	}
	c.setStored(info, version)
	return nil
}
