package fuse

import (
	"os"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/skills-fs/skills-fs/vfs"
	"golang.org/x/sys/unix"
)

// named is a name in a folder that the kernel knows.
type named struct {
	parent     *node
	name, path string
}

func (b *bridge) name(parent uint64, name string) (named, bool) {
	n, dir := b.nodes.find(parent)
	return named{n, name, join(dir, name)}, dir != ""
}

// enter counts a lookup of a name, and describes it to the kernel. A private
// node is never cached, so that it reaches no other caller.
func (b *bridge) enter(at named, info *vfs.Info, private bool, out *fuse.EntryOut) (n *node) {
	if private {
		n = b.nodes.private(at.parent, at.name, identityOf(info))
	} else {
		n = b.nodes.share(at.parent, at.name, identityOf(info))
	}
	out.NodeId = n.id
	out.SetAttrTimeout(n.describe(info, &out.Attr))
	// The kernel checks no permission when it finds a name in its cache.
	if !private && (!b.options.AllowOther || !at.parent.guarded()) {
		out.SetEntryTimeout(cached)
	}
	return n
}

func (b *bridge) Lookup(interrupt <-chan struct{}, in *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	at, ok := b.name(in.NodeId, name)
	if !ok {
		return fuse.ENOENT
	}
	if change := b.relay.about(in, at.path); change != nil && change.Kind != vfs.EventWrite {
		return b.pretend(at, change, change.Kind == vfs.EventRemove, out)
	}
	r := b.begin(interrupt, in)
	defer r.end()
	info, err := r.Lstat(r, at.path)
	if err != nil {
		b.retries.take(in.Pid).drop()
		return status(err)
	}
	known := b.nodes.child(at.parent, name)
	if known == nil && info.Content != vfs.ContentStored && r.huntsForFreeName() {
		return fuse.EPERM
	}
	private := info.Mode.IsRegular() && (b.retries.has(in.Pid) || known != nil && known.inUse())
	b.enter(at, &info, private, out)
	return fuse.OK
}

func (b *bridge) Forget(id, count uint64) { b.nodes.forget(id, count) }

// create runs an operation that makes a name, and describes what it made.
func (b *bridge) create(interrupt <-chan struct{}, in *fuse.InHeader, name string, out *fuse.EntryOut, do func(r *request, path string) error) fuse.Status {
	at, ok := b.name(in.NodeId, name)
	if !ok {
		return fuse.ENOENT
	}
	if b.relay.made(in) {
		return b.pretend(at, b.relay.change.Load(), true, out)
	}
	r := b.begin(interrupt, in)
	defer r.end()
	if err := do(r, at.path); err != nil {
		return status(err)
	}
	info, err := r.Lstat(r, at.path)
	if err == nil {
		b.enter(at, &info, false, out)
	}
	return status(err)
}

func (b *bridge) Mkdir(interrupt <-chan struct{}, in *fuse.MkdirIn, name string, out *fuse.EntryOut) fuse.Status {
	return b.create(interrupt, &in.InHeader, name, out, func(r *request, path string) error {
		return r.Mkdir(r, path, goPerm(in.Mode))
	})
}

func (b *bridge) Mknod(interrupt <-chan struct{}, in *fuse.MknodIn, name string, out *fuse.EntryOut) fuse.Status {
	return b.create(interrupt, &in.InHeader, name, out, func(r *request, path string) error {
		if in.Mode&syscall.S_IFMT != syscall.S_IFREG {
			return syscall.EPERM
		}
		h, err := r.Open(r, path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, goPerm(in.Mode))
		if err != nil {
			return err
		}
		return h.Close(r)
	})
}

func (b *bridge) Symlink(interrupt <-chan struct{}, in *fuse.InHeader, target, name string, out *fuse.EntryOut) fuse.Status {
	return b.create(interrupt, in, name, out, func(r *request, path string) error { return r.Symlink(r, target, path) })
}

func (b *bridge) Link(interrupt <-chan struct{}, in *fuse.LinkIn, name string, out *fuse.EntryOut) fuse.Status {
	_, old := b.nodes.find(in.Oldnodeid)
	if old == "" {
		return fuse.ENOENT
	}
	return b.create(interrupt, &in.InHeader, name, out, func(r *request, path string) error { return r.Link(r, old, path) })
}

func (b *bridge) Unlink(interrupt <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	return b.remove(interrupt, in, name, false)
}

func (b *bridge) Rmdir(interrupt <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	return b.remove(interrupt, in, name, true)
}

func (b *bridge) remove(interrupt <-chan struct{}, in *fuse.InHeader, name string, isDir bool) fuse.Status {
	at, ok := b.name(in.NodeId, name)
	if !ok {
		return fuse.ENOENT
	}
	if b.relay.made(in) {
		if _, err := b.root.Lstat(b.begin(interrupt, in), at.path); err != nil {
			b.nodes.remove(at.parent, name)
		}
		return fuse.OK
	}
	r := b.begin(interrupt, in)
	defer r.end()
	path := at.path
	if isDir {
		path += "/"
	}
	err := r.Remove(r, path, vfs.RemoveOptions{})
	if err == nil {
		b.nodes.remove(at.parent, name)
	}
	return status(err)
}

func (b *bridge) Rename(interrupt <-chan struct{}, in *fuse.RenameIn, oldName, newName string) fuse.Status {
	from, fromOK := b.name(in.NodeId, oldName)
	to, toOK := b.name(in.Newdir, newName)
	switch {
	case !fromOK || !toOK:
		return fuse.ENOENT
	case in.Flags&^unix.RENAME_NOREPLACE != 0:
		return fuse.EINVAL
	}
	r := b.begin(interrupt, &in.InHeader)
	defer r.end()
	err := r.Rename(r, from.path, to.path, vfs.RenameOptions{NoReplace: in.Flags != 0})
	if err == nil {
		b.nodes.rename(from.parent, oldName, to.parent, newName)
	}
	return status(err)
}
