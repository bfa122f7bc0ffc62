// Package memory is a storage backend that keeps a tree of files in memory, up
// to a capacity.
//
// It behaves as a POSIX filesystem mounted with noatime does: it has hard and
// symbolic links, and a removed file lives until its last handle is closed.
//
// The capacity covers the size of every file, holes included, and a few hundred
// bytes for each entry, so empty files cannot exhaust memory either. A change
// that does not fit fails with ENOSPC and changes nothing.
package memory

import (
	"context"
	"io/fs"
	"iter"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

const (
	maxName   = 255
	maxTarget = 4095
)

// Backend is a tree of files in memory. Make one with [New].
type Backend struct {
	root  *node
	quota quota
	// guarded is set before any folder gets an owner, or a mode that stops its owner.
	guarded atomic.Bool

	// mu orders changes of names, and is taken before any node's lock. Lookups
	// do without it, so readers share no lock but that of their own file.
	mu     sync.Mutex
	lastID uint64 // guarded by mu
}

var _ interface {
	storage.Backend
	storage.Opener
	storage.Symlinker
	storage.HardLinker
	storage.AttrSetter
	storage.Sizer
	storage.Confiner
} = (*Backend)(nil)

// New makes an empty tree that holds up to capacity bytes.
func New(capacity int64) *Backend {
	b := &Backend{}
	b.root = b.newNode(fs.ModeDir, 0o755)
	b.root.links = 2
	b.SetCapacity(capacity)
	return b
}

// SetCapacity changes the capacity. A tree that is already larger loses
// nothing, and cannot grow until enough is removed.
func (b *Backend) SetCapacity(capacity int64) { b.quota.capacity.Store(max(capacity, 0)) }

// Space gives the capacity and how much of it is unused.
func (b *Backend) Space(context.Context) (total, free int64, err error) {
	total = b.quota.capacity.Load()
	return total, max(total-b.quota.used.Load(), 0), nil
}

// Confined is false: a link may lead to any other mount.
func (*Backend) Confined() bool { return false }

// Unguarded reports whether no folder has ever had an owner of its own, or a mode
// that keeps its owner out. The tree's owner then needs no check to reach a name.
func (b *Backend) Unguarded() bool { return !b.guarded.Load() }

// place is where a name leads.
type place struct {
	dir  *node // nil for the root
	base string
	node *node // nil if the name is free
}

// locate follows name to its last segment, which need not exist.
func (b *Backend) locate(name string) (place, error) {
	if name == "." {
		return place{base: name, node: b.root}, nil
	}
	for dir := b.root; ; {
		base, rest, more := strings.Cut(name, "/")
		n := dir.child(base)
		switch {
		case n == nil && len(base) > maxName:
			return place{}, syscall.ENAMETOOLONG
		case n == nil && (base == "" || base == "." || base == ".." || strings.IndexByte(base, 0) >= 0):
			return place{}, syscall.EINVAL
		case !more:
			return place{dir, base, n}, nil
		case n == nil:
			return place{}, syscall.ENOENT
		case n.kind != fs.ModeDir:
			return place{}, syscall.ENOTDIR
		}
		dir, name = n, rest
	}
}

// find is locate for an entry that must exist.
func (b *Backend) find(name string) (place, error) {
	at, err := b.locate(name)
	if err == nil && at.node == nil {
		err = syscall.ENOENT
	}
	return at, err
}

// Lstat describes one entry.
func (b *Backend) Lstat(_ context.Context, name string) (storage.Info, error) {
	at, err := b.find(name)
	if err != nil {
		return storage.Info{}, err
	}
	return at.node.info(at.base), nil
}

// ReadDir yields the entries of a folder in no particular order.
func (b *Backend) ReadDir(_ context.Context, name string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		at, err := b.find(name)
		if err == nil && at.node.kind != fs.ModeDir {
			err = syscall.ENOTDIR
		}
		if err != nil {
			yield(storage.Info{}, err)
			return
		}
		at.node.children.Range(func(base, child any) bool {
			return yield(child.(*node).info(base.(string)), nil)
		})
	}
}

// Readlink gives the target of a symbolic link.
func (b *Backend) Readlink(_ context.Context, name string) (string, error) {
	at, err := b.find(name)
	if err != nil {
		return "", err
	}
	if at.node.kind != fs.ModeSymlink {
		return "", syscall.EINVAL
	}
	return at.node.target, nil
}

// SetAttr changes an entry's mode, owner or times. If the first change of owner
// gives only one of UID and GID, the other is that of this process.
func (b *Backend) SetAttr(_ context.Context, name string, attr storage.Attr) error {
	at, err := b.find(name)
	if err != nil {
		return err
	}
	if at.node.kind == fs.ModeDir && (attr.UID != nil || attr.GID != nil || attr.Mode != nil && *attr.Mode&0o100 == 0) {
		b.guarded.Store(true)
	}
	return at.node.setAttr(attr)
}
