package vfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"time"
)

// FS returns the tree as the caller sees it, for package io/fs. Every call uses
// ctx. The result is also an [fs.StatFS], an [fs.ReadDirFS], an [fs.ReadFileFS]
// and an [fs.ReadLinkFS], and the Sys method of its file infos gives an [Info].
//
// Walking it and reading every regular file performs no write action and takes
// from no stream: a stream is listed as a link.
func (c Client) FS(ctx context.Context) fs.FS { return ioFS{ctx, c} }

type ioFS struct {
	ctx    context.Context
	client Client
}

var _ interface {
	fs.StatFS
	fs.ReadDirFS
	fs.ReadFileFS
	fs.ReadLinkFS
} = ioFS{}

// ioCall runs do on a name of package io/fs, and fails in that package's way.
func ioCall[T any](f ioFS, op, name string, do func(context.Context, string) (T, error)) (result T, err error) {
	if !fs.ValidPath(name) {
		return result, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	result, err = do(f.ctx, "/"+name)
	if e, ok := errors.AsType[*Error](err); ok {
		var cause error = e.Code // which os.IsNotExist needs bare
		if e.Reason != "" {
			cause = &Error{Code: e.Code, Reason: e.Reason, Err: e.Err}
		}
		err = &fs.PathError{Op: op, Path: name, Err: cause}
	}
	return result, err
}

func (f ioFS) Open(name string) (fs.File, error) {
	return ioCall(f, "open", name, func(ctx context.Context, path string) (fs.File, error) {
		info, err := f.client.Stat(ctx, path)
		if err != nil {
			return nil, err
		}
		if info.IsDir() {
			return &ioDir{fsys: f, name: name, info: ioInfoOf(name, info)}, nil
		}
		h, err := f.client.Open(ctx, path, os.O_RDONLY, 0)
		if err != nil {
			return nil, err
		}
		return ioFile{h.IO(ctx), name}, nil
	})
}

func (f ioFS) Stat(name string) (fs.FileInfo, error)  { return f.stat("stat", name, f.client.Stat) }
func (f ioFS) Lstat(name string) (fs.FileInfo, error) { return f.stat("lstat", name, f.client.Lstat) }

func (f ioFS) stat(op, name string, stat func(context.Context, string) (Info, error)) (fs.FileInfo, error) {
	info, err := ioCall(f, op, name, stat)
	if err != nil {
		return nil, err
	}
	return ioInfoOf(name, info), nil
}

func (f ioFS) ReadFile(name string) ([]byte, error) {
	return ioCall(f, "read", name, f.client.ReadFile)
}

func (f ioFS) ReadLink(name string) (string, error) {
	return ioCall(f, "readlink", name, f.client.Readlink)
}

func (f ioFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := ioCall(f, "readdir", name, f.client.ReadDir)
	list := make([]fs.DirEntry, len(entries))
	for i, e := range entries {
		list[i] = fs.FileInfoToDirEntry(ioInfo{e.Info()})
	}
	return list, err
}

type ioInfo struct{ info Info }

// ioInfoOf keeps the name that was asked for, even if a link led elsewhere.
func ioInfoOf(name string, info Info) ioInfo {
	info.Name = path.Base(name)
	return ioInfo{info}
}

func (i ioInfo) Name() string       { return i.info.Name }
func (i ioInfo) Size() int64        { return i.info.Size }
func (i ioInfo) Mode() fs.FileMode  { return i.info.Mode }
func (i ioInfo) ModTime() time.Time { return i.info.ModTime }
func (i ioInfo) IsDir() bool        { return i.info.IsDir() }
func (i ioInfo) Sys() any           { return i.info }

type ioFile struct {
	cursor *Cursor
	name   string
}

func (f ioFile) Read(p []byte) (int, error)                   { return f.cursor.Read(p) }
func (f ioFile) Seek(offset int64, whence int) (int64, error) { return f.cursor.Seek(offset, whence) }
func (f ioFile) Close() error                                 { return f.cursor.handle.Close(f.cursor.ctx) }

func (f ioFile) ReadAt(p []byte, off int64) (int, error) {
	h := f.cursor.handle
	if h.at.mount.content == ContentFlow {
		return 0, located(string(OpRead), h.at.path, errNotSeeking)
	}
	return h.ReadAt(f.cursor.ctx, p, off)
}

func (f ioFile) Stat() (fs.FileInfo, error) {
	info, err := f.cursor.handle.Stat()
	if err != nil {
		return nil, err
	}
	return ioInfoOf(f.name, info), nil
}

// ioDir is an open folder. It is listed at its first ReadDir.
type ioDir struct {
	fsys   ioFS
	name   string
	info   ioInfo
	listed bool
	rest   []fs.DirEntry
}

func (d *ioDir) Stat() (fs.FileInfo, error) { return d.info, nil }
func (*ioDir) Close() error                 { return nil }

func (d *ioDir) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.name, Err: errIsDir.Code}
}

func (d *ioDir) ReadDir(n int) (entries []fs.DirEntry, err error) {
	if !d.listed {
		if d.rest, err = d.fsys.ReadDir(d.name); err != nil {
			return nil, err
		}
		d.listed = true
	}
	switch {
	case n > 0 && len(d.rest) == 0:
		return nil, io.EOF
	case n <= 0 || n > len(d.rest):
		n = len(d.rest)
	}
	entries, d.rest = d.rest[:n:n], d.rest[n:]
	return entries, nil
}
