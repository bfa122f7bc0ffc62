package fuse

import (
	"cmp"
	"hash/maphash"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/skills-fs/skills-fs/vfs"
)

// identity is what must stay the same for the kernel to keep an inode.
type identity struct {
	typ       fs.FileMode
	content   vfs.Content
	mount, id uint64
}

func identityOf(info *vfs.Info) identity {
	id := identity{typ: info.Mode.Type(), content: info.Content}
	switch {
	case info.Content == vfs.ContentStored:
		id.mount, id.id = info.Mount, info.ID
	case info.IsDir():
		id.content = vfs.ContentStatic // a process may be standing in it, whatever lists it
	case info.Content == vfs.ContentStatic:
		id.mount = info.Mount
	}
	return id
}

// perOpen reports whether an open may need an inode to itself. The kernel keeps
// one size and one page cache for an inode, and lets one writer in at a time.
func (id identity) perOpen() bool {
	return id.content == vfs.ContentSnapshot || id.content == vfs.ContentFlow
}

var inoSeed = maphash.MakeSeed()

// inoOf is the same for every inode of one file, as cp and tar compare it.
func inoOf(path string, id identity) uint64 {
	if id.id != 0 {
		return maphash.Comparable(inoSeed, id)>>1 | 2
	}
	return maphash.String(inoSeed, path)>>1 | 2
}

// node is an inode that the kernel knows.
type node struct {
	id, ino  uint64
	identity identity
	private  bool          // no lookup finds it again
	mode     atomic.Uint32 // as the kernel was last told
	listedIn atomic.Uint64 // for a folder, one more than the generation of its cached listing

	// These are guarded by the table's lock.
	path     string // empty once the name is gone
	lastPath string // what it was then
	parent   *node  // nil unless it is among that one's children
	children map[string]*node
	lookups  uint64

	mu          sync.Mutex // guards the rest
	files       []*openFile
	writers     int  // the files that write a payload or records
	contended   bool // an open did not fit beside those files
	attrsCached bool
	backing     int32
}

// inUse reports whether a further open would probably need a node of its own.
func (n *node) inUse() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.writers > 0 || n.contended
}

// nodeTable holds the nodes, by number and by name.
type nodeTable struct {
	mu     sync.RWMutex
	byID   map[uint64]*node // guarded by mu
	lastID uint64           // guarded by mu
}

func newNodeTable(root *vfs.Info) *nodeTable {
	n := &node{id: fuse.FUSE_ROOT_ID, ino: fuse.FUSE_ROOT_ID, identity: identityOf(root), path: "/", lookups: 1}
	n.mode.Store(unixMode(root.Mode))
	return &nodeTable{byID: map[uint64]*node{n.id: n}, lastID: n.id}
}

// guarded reports whether it is a folder that not everyone may search.
func (n *node) guarded() bool { return n.mode.Load()&0o111 != 0o111 }

func join(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

func nameOf(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// find returns a node that the kernel holds, and its path if it still has one.
func (t *nodeTable) find(id uint64) (*node, string) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	n := t.byID[id]
	return n, n.path
}

// lastPathOf is where a node was last seen, whether or not it is still there.
func (t *nodeTable) lastPathOf(n *node) string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return cmp.Or(n.path, n.lastPath)
}

// at returns the node that has this path, if the kernel knows it.
func (t *nodeTable) at(path string) *node {
	t.mu.RLock()
	defer t.mu.RUnlock()
	n := t.byID[fuse.FUSE_ROOT_ID]
	for name := range strings.SplitSeq(path, "/") {
		if n != nil && name != "" {
			n = n.children[name]
		}
	}
	return n
}

func (t *nodeTable) child(parent *node, name string) *node {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return parent.children[name]
}

// share counts one lookup of the node that stands for a name, replacing one of
// another identity.
func (t *nodeTable) share(parent *node, name string, id identity) *node {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := parent.children[name]; n != nil && n.identity == id {
		n.lookups++
		return n
	}
	n := t.add(parent, name, id)
	t.attach(n, parent, name)
	return n
}

// private makes a node that no later lookup finds.
func (t *nodeTable) private(parent *node, name string, id identity) *node {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.add(parent, name, id)
	n.private = true
	return n
}

func (t *nodeTable) add(parent *node, name string, id identity) *node {
	t.lastID++
	n := &node{id: t.lastID, identity: id, lookups: 1}
	if parent.path != "" {
		n.path = join(parent.path, name)
	}
	n.ino = inoOf(n.path, id)
	t.byID[n.id] = n
	return n
}

func (t *nodeTable) attach(n, parent *node, name string) {
	t.detach(parent, name)
	if parent.children == nil {
		parent.children = map[string]*node{}
	}
	parent.children[name], n.parent = n, parent
}

func (t *nodeTable) detach(parent *node, name string) {
	if old := parent.children[name]; old != nil {
		delete(parent.children, name)
		old.parent = nil
		old.moveTo("")
	}
}

func (n *node) moveTo(path string) {
	n.path, n.lastPath = path, cmp.Or(n.path, n.lastPath)
	for name, child := range n.children {
		if path == "" {
			child.moveTo("")
		} else {
			child.moveTo(join(path, name))
		}
	}
}

func (t *nodeTable) remove(parent *node, name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.detach(parent, name)
}

func (t *nodeTable) rename(from *node, oldName string, to *node, newName string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := from.children[oldName]
	if n == nil || to.path == "" {
		t.detach(from, oldName)
		t.detach(to, newName)
		return
	}
	delete(from.children, oldName)
	t.attach(n, to, newName)
	n.moveTo(join(to.path, newName))
}

func (t *nodeTable) forget(id, count uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.byID[id]
	if n == nil || id == fuse.FUSE_ROOT_ID {
		return
	}
	if n.lookups -= count; n.lookups > 0 {
		return
	}
	delete(t.byID, id)
	if n.parent == nil {
		return
	}
	if name := nameOf(n.path); n.parent.children[name] == n {
		delete(n.parent.children, name)
	}
}

type knownName struct {
	node       *node
	parent     uint64
	name, path string
}

// ofTable returns the nodes that a reload can change: all but those inside a
// stored tree.
func (t *nodeTable) ofTable() (known []knownName) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	var visit func(n *node, parent uint64, name string)
	visit = func(n *node, parent uint64, name string) {
		known = append(known, knownName{n, parent, name, n.path})
		for name, child := range n.children {
			if child.identity.content != vfs.ContentStored || child.identity.mount != n.identity.mount {
				visit(child, n.id, name)
			}
		}
	}
	visit(t.byID[fuse.FUSE_ROOT_ID], 0, "")
	return known
}
