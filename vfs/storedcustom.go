package vfs

import (
	"context"
	"io"
	"io/fs"
	"iter"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// fullBackend is a backend with every optional ability.
type fullBackend interface {
	storage.Backend
	storage.Opener
	storage.Symlinker
	storage.HardLinker
	storage.AttrSetter
	storage.Sizer
	storage.Confiner
}

// customBackend stands before an application's backend. It answers ENOTSUP for
// what that lacks, and turns its panics into EIO.
type customBackend struct {
	impl storage.Backend
	log  *slog.Logger
}

func completeBackend(impl storage.Backend, config *Config) fullBackend {
	b := &customBackend{impl, config.Logger}
	if _, opens := impl.(storage.Opener); opens {
		return b
	}
	return &heldBackend{customBackend: b, maxFile: config.Limits.Payload, open: map[string]*heldContent{}}
}

func errUnsupported(what string) error {
	return Errorf(syscall.ENOTSUP, "the storage behind this folder has no %s", what)
}

// survive must be deferred directly.
func (b *customBackend) survive(err *error) {
	if fault := recover(); fault != nil {
		*err = b.crashed(fault)
	}
}

func (b *customBackend) crashed(fault any) error {
	b.log.Error("backend panicked", "panic", fault, "stack", string(debug.Stack()))
	return Errorf(syscall.EIO, "the storage behind this folder crashed: %v", fault)
}

func (b *customBackend) Lstat(ctx context.Context, name string) (_ storage.Info, err error) {
	defer b.survive(&err)
	return b.impl.Lstat(ctx, name)
}

// ReadDir gathers the entries first, so that a panic of the loop's body is not
// taken for the backend's.
func (b *customBackend) ReadDir(ctx context.Context, name string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		entries, err := b.gather(ctx, name)
		if err != nil {
			yield(storage.Info{}, err)
			return
		}
		for _, info := range entries {
			if !yield(info, nil) {
				return
			}
		}
	}
}

func (b *customBackend) gather(ctx context.Context, name string) (entries []storage.Info, err error) {
	defer b.survive(&err)
	for info, err := range b.impl.ReadDir(ctx, name) {
		if err != nil {
			return nil, err
		}
		// A recursive removal would follow such a name out of its folder.
		if n := info.Name; n == "" || n == "." || n == ".." || strings.ContainsAny(n, "/\x00") {
			return nil, Errorf(syscall.EIO, "the storage behind this folder listed %q, which is not a name", info.Name)
		}
		entries = append(entries, info)
	}
	return entries, nil
}

func (b *customBackend) ReadFile(ctx context.Context, name string) (_ []byte, err error) {
	defer b.survive(&err)
	return b.impl.ReadFile(ctx, name)
}

func (b *customBackend) WriteFile(ctx context.Context, name string, content io.Reader, perm fs.FileMode) (err error) {
	defer b.survive(&err)
	return b.impl.WriteFile(ctx, name, content, perm)
}

func (b *customBackend) Mkdir(ctx context.Context, name string, perm fs.FileMode) (err error) {
	defer b.survive(&err)
	return b.impl.Mkdir(ctx, name, perm)
}

func (b *customBackend) Remove(ctx context.Context, name string) (err error) {
	defer b.survive(&err)
	return b.impl.Remove(ctx, name)
}

func (b *customBackend) Rename(ctx context.Context, oldName, newName string) (err error) {
	defer b.survive(&err)
	return b.impl.Rename(ctx, oldName, newName)
}

func (b *customBackend) OpenFile(ctx context.Context, name string, flag int, perm fs.FileMode) (_ storage.File, err error) {
	defer b.survive(&err)
	f, err := b.impl.(storage.Opener).OpenFile(ctx, name, flag, perm)
	if err != nil {
		return nil, err
	}
	return customFile{f, b}, nil
}

func (b *customBackend) Symlink(ctx context.Context, target, name string) (err error) {
	defer b.survive(&err)
	if links, ok := b.impl.(storage.Symlinker); ok {
		return links.Symlink(ctx, target, name)
	}
	return errUnsupported("symbolic links")
}

func (b *customBackend) Readlink(ctx context.Context, name string) (_ string, err error) {
	defer b.survive(&err)
	if links, ok := b.impl.(storage.Symlinker); ok {
		return links.Readlink(ctx, name)
	}
	return "", errUnsupported("symbolic links")
}

func (b *customBackend) Link(ctx context.Context, oldName, newName string) (err error) {
	defer b.survive(&err)
	if links, ok := b.impl.(storage.HardLinker); ok {
		return links.Link(ctx, oldName, newName)
	}
	return errUnsupported("hard links")
}

func (b *customBackend) SetAttr(ctx context.Context, name string, attr storage.Attr) (err error) {
	defer b.survive(&err)
	if attrs, ok := b.impl.(storage.AttrSetter); ok {
		return attrs.SetAttr(ctx, name, attr)
	}
	if err := b.needRegular(ctx, name); err != nil {
		return err
	}
	f, err := b.OpenFile(ctx, name, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.SetAttr(attr)
}

// needRegular admits what has attributes that can change without an AttrSetter.
func (b *customBackend) needRegular(ctx context.Context, name string) error {
	info, err := b.Lstat(ctx, name)
	if err == nil && !info.Mode.IsRegular() {
		err = errUnsupported("way to change the attributes of a folder or a link")
	}
	return err
}

func (b *customBackend) Space(ctx context.Context) (_, _ int64, err error) {
	defer b.survive(&err)
	if sizer, ok := b.impl.(storage.Sizer); ok {
		return sizer.Space(ctx)
	}
	return 0, 0, errUnsupported("size")
}

func (b *customBackend) Confined() (confined bool) {
	defer b.survive(new(error))
	c, confined := b.impl.(storage.Confiner) // which stands if it panics
	return confined && c.Confined()
}

// customFile is an open file of a [customBackend].
type customFile struct {
	impl    storage.File
	backend *customBackend
}

func (f customFile) ReadAt(p []byte, off int64) (_ int, err error) {
	defer f.backend.survive(&err)
	return f.impl.ReadAt(p, off)
}

func (f customFile) WriteAt(p []byte, off int64) (_ int, err error) {
	defer f.backend.survive(&err)
	return f.impl.WriteAt(p, off)
}

func (f customFile) Truncate(size int64) (err error) {
	defer f.backend.survive(&err)
	return f.impl.Truncate(size)
}

func (f customFile) Sync() (err error) {
	defer f.backend.survive(&err)
	return f.impl.Sync()
}

func (f customFile) Stat() (_ storage.Info, err error) {
	defer f.backend.survive(&err)
	return f.impl.Stat()
}

func (f customFile) SetAttr(attr storage.Attr) (err error) {
	defer f.backend.survive(&err)
	return f.impl.SetAttr(attr)
}

func (f customFile) Close() (err error) {
	defer f.backend.survive(&err)
	return f.impl.Close()
}
