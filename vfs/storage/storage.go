// Package storage is the interface between the filesystem and the place where
// a writable tree is kept.
//
// A [Backend] needs seven methods that work on whole files. The filesystem adds
// the rest: path cleaning, following links, permissions, open flags, recursion,
// locks and events. Optional interfaces add abilities: [Opener] for random
// access without buffering, [Symlinker], [HardLinker], [AttrSetter], [Sizer]
// and [Confiner]. Package vfstest checks an implementation.
//
// # Names
//
// A name is slash-separated, relative and clean, and "." is the root, as for
// [fs.ValidPath] except that it need not be UTF-8. Every folder on the way was
// a real folder, not a link, when the filesystem last looked. No method follows
// a link in the last segment.
//
// # Errors
//
// Return a [syscall.Errno] or an error such as [fs.ErrNotExist], wrapped or
// not. Before it calls, the filesystem checks that the parent exists and that
// the entry has the right type, so a simple backend need not. Methods are
// called concurrently.
package storage

import (
	"context"
	"io"
	"io/fs"
	"iter"
	"time"
)

// Backend stores a tree of files.
type Backend interface {
	// Lstat describes one entry, or fails with ENOENT.
	Lstat(ctx context.Context, name string) (Info, error)
	// ReadDir yields the entries of a folder in any order, and stops after an
	// error. The loop's body may call the backend.
	ReadDir(ctx context.Context, name string) iter.Seq2[Info, error]
	// ReadFile gives a file's content in a slice that the caller may keep and change.
	ReadFile(ctx context.Context, name string) ([]byte, error)
	// WriteFile creates a file with perm, or replaces the content of one and
	// keeps its mode. It is atomic: if it fails, or content does, nothing changes.
	WriteFile(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error
	// Mkdir makes one folder, or fails with EEXIST.
	Mkdir(ctx context.Context, name string, perm fs.FileMode) error
	// Remove removes a file, a link or an empty folder, or fails with ENOTEMPTY.
	Remove(ctx context.Context, name string) error
	// Rename moves an entry with all below it, replacing a file, a link or an
	// empty folder at newName, as rename(2) does.
	Rename(ctx context.Context, oldName, newName string) error
}

// Info describes an entry. Name, Mode, Size and ModTime are required.
type Info struct {
	Name    string // the last segment
	Mode    fs.FileMode
	Size    int64 // for a link, the length of its target
	ModTime time.Time

	AccessTime, ChangeTime time.Time // zero for ModTime
	// ID is the file's identity, like an inode number: it survives a rename, and
	// hard links share it. Zero if files have none but their name.
	ID uint64
	// Links counts the file's names. It is read only where ID is set.
	Links uint32
	// UID and GID count only if HasOwner is set; otherwise the mount's owner owns it.
	UID, GID uint32
	HasOwner bool
}

// Opener is a backend with random access. Without it an open file is held in
// memory, up to the payload limit, and stored whole when it is synced or closed.
type Opener interface {
	// OpenFile opens a regular file. flag is os.O_RDONLY, os.O_WRONLY or
	// os.O_RDWR with any of os.O_CREATE, os.O_EXCL, os.O_TRUNC and os.O_APPEND.
	// No umask applies to perm.
	OpenFile(ctx context.Context, name string, flag int, perm fs.FileMode) (File, error)
}

// File is an open file. It stays usable after its name is removed or replaced.
// One that is a file of the host may also have the method Fd() uintptr, which
// lets a kernel mount move its bytes directly.
type File interface {
	io.ReaderAt
	// WriteAt writes at off or, if the file was opened with os.O_APPEND,
	// atomically at its end.
	io.WriterAt
	Truncate(size int64) error
	Sync() error
	Stat() (Info, error)
	SetAttr(attr Attr) error
	io.Closer
}

// Symlinker is a backend that stores symbolic links.
type Symlinker interface {
	// Symlink stores target, as it is, under a new name.
	Symlink(ctx context.Context, target, name string) error
	Readlink(ctx context.Context, name string) (string, error)
}

// HardLinker is a backend that can give a file a second name. It must also be
// an [Opener], or the names would not share what is being written.
type HardLinker interface {
	Link(ctx context.Context, oldName, newName string) error
}

// AttrSetter is a backend that can change modes, owners and times. Without it a
// file is stored again to touch it or to change its mode, and any other change
// fails with ENOTSUP.
type AttrSetter interface {
	SetAttr(ctx context.Context, name string, attr Attr) error
}

// Attr is a change of attributes. What is nil or zero stays as it is.
type Attr struct {
	Mode                *fs.FileMode
	UID, GID            *uint32
	AccessTime, ModTime time.Time
}

// Sizer is a backend that knows how full it is.
type Sizer interface {
	Space(ctx context.Context) (total, free int64, err error)
}

// Confiner is a backend whose links must stay inside it. If Confined is true, a
// link that leaves it can be listed and removed but not made, read or followed.
type Confiner interface {
	Confined() bool
}
