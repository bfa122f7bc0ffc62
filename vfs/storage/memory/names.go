package memory

import (
	"context"
	"io/fs"
	"strings"
	"syscall"
	"time"
)

// Mkdir makes one folder.
func (b *Backend) Mkdir(_ context.Context, name string, perm fs.FileMode) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	at, err := b.vacant(name)
	if err != nil {
		return err
	}
	if perm&0o100 == 0 {
		b.guarded.Store(true)
	}
	return b.create(at, b.newNode(fs.ModeDir, perm), 0)
}

// Symlink stores target under a new name.
func (b *Backend) Symlink(_ context.Context, target, name string) error {
	switch {
	case target == "":
		return syscall.ENOENT
	case len(target) > maxTarget:
		return syscall.ENAMETOOLONG
	case strings.IndexByte(target, 0) >= 0:
		return syscall.EINVAL
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	at, err := b.vacant(name)
	if err != nil {
		return err
	}
	n := b.newNode(fs.ModeSymlink, fs.ModePerm)
	n.target = strings.Clone(target)
	return b.create(at, n, 0)
}

// Link gives a file or a symbolic link another name.
func (b *Backend) Link(_ context.Context, oldName, newName string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	from, err := b.find(oldName)
	if err != nil {
		return err
	}
	to, err := b.vacant(newName)
	if err != nil {
		return err
	}
	if from.node.kind == fs.ModeDir {
		return syscall.EPERM
	}
	if err := b.quota.take(costOfName(to.base)); err != nil {
		return err
	}
	b.countLinks(from.node, +1)
	to.set(from.node)
	return nil
}

// Remove removes a file, a link or an empty folder.
func (b *Backend) Remove(_ context.Context, name string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	at, err := b.find(name)
	switch {
	case err != nil:
		return err
	case at.dir == nil:
		return syscall.EINVAL
	case at.node.entries > 0:
		return syscall.ENOTEMPTY
	}
	at.set(nil)
	b.quota.give(costOfName(at.base))
	b.countLinks(at.node, -1)
	return nil
}

// Rename moves an entry as rename(2) does.
func (b *Backend) Rename(_ context.Context, oldName, newName string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	from, err := b.locate(oldName)
	if err != nil {
		return err
	}
	to, err := b.locate(newName)
	switch {
	case err != nil:
		return err
	case from.dir == nil || to.dir == nil:
		return syscall.EBUSY
	case from.node == nil:
		return syscall.ENOENT
	case from.node == to.node:
		return nil
	case strings.HasPrefix(newName, oldName+"/"):
		return syscall.EINVAL
	case strings.HasPrefix(oldName, newName+"/"):
		return syscall.ENOTEMPTY
	}
	growth := -costOfName(from.base)
	switch {
	case to.node == nil:
		growth += costOfName(to.base)
	case from.node.kind == fs.ModeDir && to.node.kind != fs.ModeDir:
		return syscall.ENOTDIR
	case from.node.kind != fs.ModeDir && to.node.kind == fs.ModeDir:
		return syscall.EISDIR
	case to.node.entries > 0:
		return syscall.ENOTEMPTY
	}
	if err := b.quota.take(growth); err != nil {
		return err
	}
	// The new name comes first, so that a lookup never misses both.
	to.set(from.node)
	from.set(nil)
	b.countLinks(from.node, 0)
	if to.node != nil {
		b.countLinks(to.node, -1)
	}
	return nil
}

// vacant is locate for a name that must be free.
func (b *Backend) vacant(name string) (place, error) {
	at, err := b.locate(name)
	if at.node != nil {
		err = syscall.EEXIST
	}
	return at, err
}

// create gives a new node its first name; paid of its bytes are claimed
// already. It needs b.mu.
func (b *Backend) create(at place, n *node, paid int64) error {
	if err := b.quota.take(costOfName(at.base) + n.overhead() + n.content.size - paid); err != nil {
		return err
	}
	n.links = 1
	if n.kind == fs.ModeDir {
		n.links = 2
	}
	at.set(n)
	return nil
}

// countLinks records that n gained a name (+1), moved (0) or lost one (-1).
func (b *Backend) countLinks(n *node, change int32) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.kind == fs.ModeDir {
		change *= 2 // its own "." goes with it
	}
	n.links += uint32(change)
	n.ctime = time.Now()
	n.reclaim(&b.quota)
}

// set makes the name lead to n, or to nothing if n is nil. It needs Backend.mu.
func (at place) set(n *node) {
	dir := at.dir
	dir.mu.Lock()
	defer dir.mu.Unlock()
	if at.node != nil {
		dir.entries--
		if at.node.kind == fs.ModeDir {
			dir.links--
		}
	}
	if n == nil {
		dir.children.Delete(at.base)
	} else {
		// A clone does not keep the caller's whole path alive.
		dir.children.Store(strings.Clone(at.base), n)
		dir.entries++
		if n.kind == fs.ModeDir {
			dir.links++
		}
	}
	dir.modified()
}
