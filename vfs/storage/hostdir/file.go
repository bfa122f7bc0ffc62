package hostdir

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// OpenFile opens a regular file. The result also has the method Fd() uintptr.
func (b *Backend) OpenFile(_ context.Context, name string, flag int, perm fs.FileMode) (storage.File, error) {
	f, info, err := b.open(name, flag, perm)
	if err != nil {
		return nil, err
	}
	if flag&(os.O_WRONLY|os.O_RDWR) != 0 {
		if err := f.dropSetID(info); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	return f, nil
}

// ReadFile gives a file's content.
func (b *Backend) ReadFile(_ context.Context, name string) ([]byte, error) {
	f, info, err := b.open(name, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// One read that stops short at the expected size has found the end.
	first := make([]byte, info.Size+1)
	n, err := f.os.Read(first)
	if int64(n) == info.Size && (n > 0 || errors.Is(err, io.EOF)) {
		return first[:n], nil
	}
	data := bytes.NewBuffer(first[:n])
	if _, err := data.ReadFrom(f.os); err != nil {
		return nil, bare(err)
	}
	return data.Bytes(), nil
}

func (b *Backend) open(name string, flag int, perm fs.FileMode) (f *file, info storage.Info, err error) {
	err = b.at(name, func(dir folder, base string) error {
		f, info, err = b.openIn(dir, base, flag, perm)
		return err
	})
	return f, info, err
}

// openIn tells making a file from opening one, since only a new file gets perm.
func (b *Backend) openIn(dir folder, base string, flag int, perm fs.FileMode) (*file, storage.Info, error) {
	const exclusive = os.O_CREATE | os.O_EXCL
	for {
		if flag&exclusive != exclusive {
			f, info, err := b.openExisting(dir, base, flag&^exclusive)
			if flag&os.O_CREATE == 0 || !errors.Is(err, fs.ErrNotExist) {
				return f, info, err
			}
		}
		f, info, err := b.openRegular(dir, base, flag|exclusive, perm.Perm())
		if errors.Is(err, fs.ErrExist) && flag&os.O_EXCL == 0 {
			continue // somebody else made it first
		}
		if err == nil && info.Mode != perm&fileBits {
			if err := unlessModeless(f.os.Chmod(perm & fileBits)); err != nil {
				return nil, info, errors.Join(bare(err), f.Close())
			}
		}
		return f, info, err
	}
}

// openExisting looks before it opens, because merely opening a device acts on
// it, and opening a FIFO wakes its other end.
func (b *Backend) openExisting(dir folder, base string, flag int) (*file, storage.Info, error) {
	info, err := dir.lstat(base)
	if err == nil {
		err = regular(info)
	}
	if err != nil {
		return nil, info, err
	}
	return b.openRegular(dir, base, flag, 0)
}

// openRegular checks what it has opened, which may not be what was there a
// moment before.
func (b *Backend) openRegular(dir folder, base string, flag int, perm fs.FileMode) (*file, storage.Info, error) {
	opened, err := dir.open(base, flag, perm)
	if err != nil {
		return nil, storage.Info{}, err
	}
	f := &file{os: opened, host: &b.host, base: base, appends: flag&os.O_APPEND != 0}
	info, err := f.Stat()
	if err == nil {
		err = regular(info)
	}
	if err != nil {
		return nil, info, errors.Join(err, f.Close())
	}
	return f, info, nil
}

// regular is the error of treating an entry as a file, if any.
func regular(info storage.Info) error {
	switch info.Mode.Type() {
	case 0:
		return nil
	case fs.ModeDir:
		return syscall.EISDIR
	case fs.ModeSymlink:
		return syscall.ELOOP
	}
	return syscall.EACCES
}

// file is an open file of the host, whose errors name no path.
type file struct {
	os      *os.File
	host    *host
	base    string
	appends bool
}

// dropSetID keeps new content from running with its owner's rights. The kernel
// sees to that for every writer but root, who is never refused here.
func (f *file) dropSetID(info storage.Info) error {
	if info.Mode&setID == 0 {
		return nil
	}
	if err := f.os.Chmod(info.Mode & fileBits); !errors.Is(err, syscall.EPERM) {
		return bare(err)
	}
	return nil
}

func (f *file) ReadAt(p []byte, off int64) (int, error) {
	if off < 0 {
		return 0, syscall.EINVAL
	}
	n, err := f.os.ReadAt(p, off)
	return n, bare(err)
}

func (f *file) WriteAt(p []byte, off int64) (n int, err error) {
	switch {
	case f.appends:
		n, err = f.os.Write(p)
	case off < 0:
		err = syscall.EINVAL
	default:
		n, err = f.os.WriteAt(p, off)
	}
	return n, bare(err)
}

func (f *file) Stat() (storage.Info, error) {
	info, err := f.host.stat(f.os, f.base)
	return info, bare(err)
}

func (f *file) Truncate(size int64) error { return bare(f.os.Truncate(size)) }
func (f *file) Sync() error               { return bare(f.os.Sync()) }
func (f *file) Close() error              { return bare(f.os.Close()) }

// Fd gives the descriptor, which is valid until Close.
func (f *file) Fd() uintptr { return f.os.Fd() }
