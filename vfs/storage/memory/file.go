package memory

import (
	"context"
	"io"
	"io/fs"
	"math"
	"os"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// OpenFile opens a regular file.
func (b *Backend) OpenFile(_ context.Context, name string, flag int, perm fs.FileMode) (storage.File, error) {
	create := flag&os.O_CREATE != 0
	if create {
		b.mu.Lock()
		defer b.mu.Unlock()
	}
	for {
		at, err := b.locate(name)
		switch {
		case err != nil:
		case at.node == nil && create:
			n := b.newNode(0, perm)
			err = b.create(at, n, 0)
			at.node, flag = n, flag&^os.O_TRUNC
		case at.node == nil:
			err = syscall.ENOENT
		case create && flag&os.O_EXCL != 0:
			err = syscall.EEXIST
		default:
			err = at.node.regular()
		}
		if err != nil {
			return nil, err
		}
		f := &file{node: at.node, quota: &b.quota, base: at.base, flag: flag}
		if f.attach() {
			return f, nil
		}
		// The name was removed or replaced after the lookup.
	}
}

// file is a handle on a node.
type file struct {
	node   *node
	quota  *quota
	base   string
	flag   int
	closed bool // guarded by node.mu
}

// attach counts the handle, unless the node is gone.
func (f *file) attach() bool {
	n := f.node
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.gone() {
		return false
	}
	n.handles++
	if f.flag&os.O_TRUNC != 0 {
		f.quota.give(n.content.size)
		n.content = content{}
		n.modified()
	}
	return true
}

func (f *file) readable() bool { return f.flag&os.O_WRONLY == 0 }
func (f *file) writable() bool { return f.flag&(os.O_WRONLY|os.O_RDWR) != 0 }

func (f *file) ReadAt(p []byte, off int64) (int, error) {
	n := f.node
	n.mu.RLock()
	defer n.mu.RUnlock()
	switch {
	case f.closed:
		return 0, fs.ErrClosed
	case off < 0:
		return 0, syscall.EINVAL
	case !f.readable():
		return 0, syscall.EBADF
	}
	if got := n.content.readAt(p, off); got < len(p) {
		return got, io.EOF
	}
	return len(p), nil
}

func (f *file) WriteAt(p []byte, off int64) (int, error) {
	n := f.node
	n.mu.Lock()
	defer n.mu.Unlock()
	if f.flag&os.O_APPEND != 0 {
		off = n.content.size
	}
	switch {
	case f.closed:
		return 0, fs.ErrClosed
	case off < 0:
		return 0, syscall.EINVAL
	case !f.writable():
		return 0, syscall.EBADF
	case len(p) == 0:
		return 0, nil
	case off > math.MaxInt64-int64(len(p)):
		return 0, syscall.EFBIG
	}
	if err := f.quota.take(max(off+int64(len(p))-n.content.size, 0)); err != nil {
		return 0, err
	}
	n.content.writeAt(p, off)
	n.modified()
	return len(p), nil
}

func (f *file) Truncate(size int64) error {
	n := f.node
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case f.closed:
		return fs.ErrClosed
	case size < 0 || !f.writable():
		return syscall.EINVAL
	}
	if err := f.quota.take(size - n.content.size); err != nil {
		return err
	}
	n.content.truncate(size)
	n.modified()
	return nil
}

func (f *file) checkOpen() error {
	f.node.mu.RLock()
	defer f.node.mu.RUnlock()
	if f.closed {
		return fs.ErrClosed
	}
	return nil
}

func (f *file) Sync() error { return f.checkOpen() }

func (f *file) Stat() (storage.Info, error) {
	if err := f.checkOpen(); err != nil {
		return storage.Info{}, err
	}
	return f.node.info(f.base), nil
}

func (f *file) SetAttr(attr storage.Attr) error {
	if err := f.checkOpen(); err != nil {
		return err
	}
	return f.node.setAttr(attr)
}

func (f *file) Close() error {
	n := f.node
	n.mu.Lock()
	defer n.mu.Unlock()
	if f.closed {
		return fs.ErrClosed
	}
	f.closed = true
	n.handles--
	n.reclaim(f.quota)
	return nil
}
