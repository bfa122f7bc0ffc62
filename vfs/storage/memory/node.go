package memory

import (
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

const permBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// node is a file, a folder or a link, whatever names it has.
type node struct {
	// These never change once the node has a name.
	id       uint64
	target   string
	children *sync.Map // name to *node; changed under Backend.mu
	kind     fs.FileMode

	replacing atomic.Bool // a WriteFile counts on the room of the present content
	entries   int         // guarded by Backend.mu

	mu                  sync.RWMutex // guards the rest
	perm                fs.FileMode
	links, handles      uint32
	uid, gid            uint32
	hasOwner            bool
	atime, mtime, ctime time.Time
	content             content
}

// newNode needs b.mu.
func (b *Backend) newNode(kind, perm fs.FileMode) *node {
	b.lastID++
	now := time.Now()
	n := &node{id: b.lastID, kind: kind, perm: perm & permBits, atime: now, mtime: now, ctime: now}
	if kind == fs.ModeDir {
		n.children = new(sync.Map)
	}
	return n
}

func (n *node) child(base string) *node {
	found, _ := n.children.Load(base)
	child, _ := found.(*node)
	return child
}

// size needs n.mu.
func (n *node) size() int64 { return n.content.size + int64(len(n.target)) }

// overhead is what the node costs beside its names and its content.
func (n *node) overhead() int64 {
	if n.kind == fs.ModeDir {
		return nodeCost + folderCost
	}
	return nodeCost + int64(len(n.target))
}

// gone reports whether nothing leads to the node any more. It needs n.mu.
func (n *node) gone() bool { return n.links == 0 && n.handles == 0 }

// reclaim returns the room of a node that has just lost a name or a handle, if
// that was its last. It needs n.mu.
func (n *node) reclaim(q *quota) {
	if n.gone() {
		q.give(n.overhead() + n.content.size)
		n.content = content{}
	}
}

// modified needs n.mu.
func (n *node) modified() {
	n.mtime = time.Now()
	n.ctime = n.mtime
}

// regular is the error of treating the node as a file, if any.
func (n *node) regular() error {
	switch n.kind {
	case fs.ModeDir:
		return syscall.EISDIR
	case fs.ModeSymlink:
		return syscall.ELOOP
	}
	return nil
}

func (n *node) info(base string) storage.Info {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return storage.Info{
		Name: base, Mode: n.kind | n.perm, Size: n.size(),
		ModTime: n.mtime, AccessTime: n.atime, ChangeTime: n.ctime,
		ID: n.id, Links: n.links, UID: n.uid, GID: n.gid, HasOwner: n.hasOwner,
	}
}

func (n *node) setAttr(attr storage.Attr) error {
	if attr.Mode != nil && n.kind == fs.ModeSymlink {
		return syscall.ENOTSUP
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if attr.Mode != nil {
		n.perm = *attr.Mode & permBits
	}
	if !n.hasOwner && (attr.UID != nil || attr.GID != nil) {
		n.uid, n.gid, n.hasOwner = uint32(os.Getuid()), uint32(os.Getgid()), true
	}
	if attr.UID != nil {
		n.uid = *attr.UID
	}
	if attr.GID != nil {
		n.gid = *attr.GID
	}
	if !attr.AccessTime.IsZero() {
		n.atime = attr.AccessTime
	}
	if !attr.ModTime.IsZero() {
		n.mtime = attr.ModTime
	}
	n.ctime = time.Now()
	return nil
}
