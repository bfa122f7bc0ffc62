package vfstest_test

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"iter"
	"maps"
	"path"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// mapBackend is the least that a backend can be: seven methods over a map.
type mapBackend struct {
	mu      sync.Mutex
	entries map[string]mapEntry
}

type mapEntry struct {
	data    []byte
	mode    fs.FileMode
	changed time.Time
}

func newMapBackend() *mapBackend {
	return &mapBackend{entries: map[string]mapEntry{".": {mode: fs.ModeDir | 0o755, changed: time.Now()}}}
}

func (e mapEntry) info(name string) storage.Info {
	return storage.Info{Name: path.Base(name), Mode: e.mode, Size: int64(len(e.data)), ModTime: e.changed}
}

func (b *mapBackend) find(name string) (mapEntry, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	e, ok := b.entries[name]
	if !ok {
		return e, fs.ErrNotExist
	}
	return e, nil
}

// children needs b.mu.
func (b *mapBackend) children(dir string) (infos []storage.Info) {
	for name, e := range b.entries {
		if name != "." && path.Dir(name) == dir {
			infos = append(infos, e.info(name))
		}
	}
	return infos
}

func (b *mapBackend) Lstat(_ context.Context, name string) (storage.Info, error) {
	e, err := b.find(name)
	return e.info(name), err
}

func (b *mapBackend) ReadDir(_ context.Context, name string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		b.mu.Lock()
		infos := b.children(name)
		b.mu.Unlock()
		for _, info := range infos {
			if !yield(info, nil) {
				return
			}
		}
	}
}

func (b *mapBackend) ReadFile(_ context.Context, name string) ([]byte, error) {
	e, err := b.find(name)
	return bytes.Clone(e.data), err
}

func (b *mapBackend) WriteFile(_ context.Context, name string, content io.Reader, perm fs.FileMode) error {
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if old, ok := b.entries[name]; ok {
		perm = old.mode
	}
	b.entries[name] = mapEntry{data, perm, time.Now()}
	return nil
}

func (b *mapBackend) Mkdir(_ context.Context, name string, perm fs.FileMode) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, ok := b.entries[name]; ok {
		return fs.ErrExist
	}
	b.entries[name] = mapEntry{mode: fs.ModeDir | perm, changed: time.Now()}
	return nil
}

func (b *mapBackend) Remove(_ context.Context, name string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.children(name) != nil {
		return syscall.ENOTEMPTY
	}
	delete(b.entries, name)
	return nil
}

func (b *mapBackend) Rename(_ context.Context, oldName, newName string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.children(newName) != nil {
		return syscall.ENOTEMPTY
	}
	for name, e := range maps.Clone(b.entries) {
		if name == oldName || strings.HasPrefix(name, oldName+"/") {
			delete(b.entries, name)
			b.entries[newName+name[len(oldName):]] = e
		}
	}
	return nil
}
