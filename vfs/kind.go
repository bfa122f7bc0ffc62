package vfs

import (
	"context"
	"io/fs"
	"path"
	"time"

	"github.com/skills-fs/skills-fs/radix"
)

// kind is how the mounts of one [Kind] are checked and made.
type kind struct {
	// mode is the type and the default permissions.
	mode    fs.FileMode
	content Content
	// check reports what is wrong with an entry. It may be nil.
	check func(*entryCheck)
	// build makes the node. previous is the node that was at this path, if any;
	// it is still serving, so it must not be changed.
	build func(b builder, m *mount, previous node) (node, error)
	// views are further files that stand beside the mount.
	views []view
}

var kinds = map[Kind]*kind{
	KindBlob:       &blobKind,
	KindAPI:        &apiKind,
	KindDir:        &dirKind,
	KindDynamicDir: &dynamicDirKind,
	KindLink:       &linkKind,
	KindStream:     &streamKind,
	KindMemory:     &memoryKind,
	KindHostDir:    &hostDirKind,
	KindBackend:    &backendKind,
	KindRendered:   &renderedKind,
}

// view is a file that is named after its mount, and served from its node.
type view struct {
	prefix, suffix string
	content        Content
	of             func(primary node) node
}

func (v view) path(primary string) string {
	dir, name := path.Split(primary)
	return dir + v.prefix + name + v.suffix
}

// builder is what a kind builds a node from.
type builder struct {
	fs        *FileSystem
	providers map[string]*provider
}

// mount is one route of the table. It does not change once the table is served.
type mount struct {
	entry   *MountEntry
	pattern radix.Pattern
	node    node
	perms   perms
	index   int32 // its place among the entries that it was given with, or builtIn
	content Content
	primary *mount // for a view, the mount that it shows

	// These carry over a reload that leaves the mount as it was.
	id    uint64
	since *time.Time // shared by the mounts of one change
}

// node serves one mount. What else it can do is discovered by assertion.
type node interface {
	// describe gives the size, and when the content last changed: zero if it has
	// not since it was mounted.
	describe(at place) (size int64, changed time.Time)
}

type (
	// viewer gives its whole content, which the caller must not change.
	viewer interface {
		view(ctx context.Context, c Client, at place) ([]byte, error)
	}
	// digester is a viewer that may know its content's digest. Zero means that it does not.
	digester interface {
		digested(ctx context.Context, c Client, at place) (data []byte, digest uint64, err error)
	}
	// opener makes its own open files, where a snapshot of its view will not do.
	opener interface {
		open(ctx context.Context, c Client, at place, flag int, perm fs.FileMode) (file, error)
	}
	// wholeWriter takes a whole content at once, and returns its result.
	wholeWriter interface {
		writeWhole(ctx context.Context, c Client, at place, in content, opts WriteOptions) ([]byte, error)
	}
	// linker is a symbolic link.
	linker interface {
		target(ctx context.Context, at place) (string, error)
	}
	// starter has work to do once its table is served.
	starter interface{ start() }
	// stopper holds something to release when it leaves the tree. successor is
	// the node that takes its path, if any, which may have kept a part of it.
	stopper interface{ stop(successor node) }
)

// file is what a handle reads and writes.
type file interface {
	readAt(ctx context.Context, p []byte, off int64) (int, error)
	writeAt(ctx context.Context, p []byte, off int64) (int, error)
	// commit completes what has been written.
	commit(ctx context.Context) error
	// release drops whatever has not been committed.
	release() error
}

// NominalSize is the size of a file whose content is made when it is opened.
// It is not zero, because some tools do not read an empty file.
const NominalSize = 4096
