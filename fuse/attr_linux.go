package fuse

import (
	"io/fs"
	"slices"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/skills-fs/skills-fs/vfs"
)

// cached is how long the kernel may keep a name or fixed attributes.
const cached = time.Second

var modeBits = [...]struct {
	mode fs.FileMode
	unix uint32
}{
	{fs.ModeSetuid, syscall.S_ISUID}, {fs.ModeSetgid, syscall.S_ISGID}, {fs.ModeSticky, syscall.S_ISVTX},
}

func unixMode(mode fs.FileMode) uint32 {
	bits := uint32(mode.Perm())
	for _, m := range modeBits {
		if mode&m.mode != 0 {
			bits |= m.unix
		}
	}
	switch mode.Type() {
	case fs.ModeDir:
		return bits | syscall.S_IFDIR
	case fs.ModeSymlink:
		return bits | syscall.S_IFLNK
	case fs.ModeNamedPipe:
		return bits | syscall.S_IFIFO
	case fs.ModeSocket:
		return bits | syscall.S_IFSOCK
	case fs.ModeDevice:
		return bits | syscall.S_IFBLK
	case fs.ModeDevice | fs.ModeCharDevice:
		return bits | syscall.S_IFCHR
	}
	return bits | syscall.S_IFREG
}

func goPerm(bits uint32) fs.FileMode {
	mode := fs.FileMode(bits).Perm()
	for _, m := range modeBits {
		if bits&m.unix != 0 {
			mode |= m.mode
		}
	}
	return mode
}

// mark is a number by which a node can be told from the others of its file,
// from outside. It is shown as the nanoseconds of its access time.
func (n *node) mark() uint32 { return uint32(n.id % 1e9) }

// describe fills in attributes, and returns how long the kernel may keep them.
func (n *node) describe(info *vfs.Info, out *fuse.Attr) time.Duration {
	*out = fuse.Attr{
		Ino: n.ino, Mode: unixMode(info.Mode), Nlink: info.Links, Owner: fuse.Owner{Uid: info.UID, Gid: info.GID},
		Size: uint64(info.Size), Blksize: 64 << 10,
	}
	out.SetTimes(&info.AccessTime, &info.ModTime, &info.ChangeTime)
	keep := cached
	n.mode.Store(out.Mode)
	if info.Content == vfs.ContentStored {
		keep = 0
	} else if n.identity.perOpen() {
		out.Atimensec = n.mark()
		if n.private || info.Content == vfs.ContentFlow {
			keep = 0 // it is about to be opened, or must be asked at each seek
		}
		n.mu.Lock()
		for _, f := range slices.Backward(n.files) {
			if f.isSnapshot {
				out.Size, keep = uint64(len(f.snapshot)), 0
				break
			}
		}
		n.attrsCached = n.attrsCached || keep > 0
		n.mu.Unlock()
	}
	// Fewer blocks than the size needs would make cp and tar look for holes.
	out.Blocks = (out.Size + 511) / 512
	return keep
}

// anyOpen returns one of the node's open files, or nil.
func (n *node) anyOpen() *openFile {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.files) == 0 {
		return nil
	}
	return n.files[len(n.files)-1]
}

// current describes a node by its path. It gives ESTALE if that now leads
// elsewhere, upon which the kernel looks the name up again.
func (r *request) current(n *node, path string) (vfs.Info, fuse.Status) {
	if path == "" {
		return vfs.Info{}, stale
	}
	info, err := r.Lstat(r, path)
	code := vfs.Code(err)
	if code == syscall.ENOENT || code == syscall.ENOTDIR || err == nil && identityOf(&info) != n.identity && n.id != fuse.FUSE_ROOT_ID {
		return info, stale
	}
	return info, status(err)
}

func (b *bridge) GetAttr(interrupt <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	f := b.file(in.Fh())
	// Of a stream, only a seek to its end asks this with a handle. Refusing tells
	// tac and tail to read it as a pipe.
	if f != nil && f.node.identity.content == vfs.ContentFlow {
		return fuse.Status(syscall.ESPIPE)
	}
	r := b.begin(interrupt, &in.InHeader)
	defer r.end()
	return b.getAttr(r, in.NodeId, f, out)
}

func (b *bridge) getAttr(r *request, id uint64, f *openFile, out *fuse.AttrOut) fuse.Status {
	n, path := b.nodes.find(id)
	var info vfs.Info
	code := stale
	if f == nil {
		info, code = r.current(n, path)
	}
	// fstat names no handle, and must work on a file that has lost its name.
	if !code.Ok() && f == nil {
		f = n.anyOpen()
	}
	if !code.Ok() && f != nil {
		var err error
		if info, err = f.handle.Stat(); err == nil {
			code = fuse.OK
		}
	}
	switch {
	case code.Ok():
		out.SetTimeout(n.describe(&info, &out.Attr))
	case code == stale && n.identity.typ.IsDir() && path == "":
		out.Attr, code = fuse.Attr{Ino: n.ino, Mode: n.mode.Load()}, fuse.OK // a process is standing in it
	case code == stale && n.identity.typ.IsRegular():
		code = b.describeSuccessor(r, n, out)
	}
	return code
}

// describeSuccessor answers with the file that has replaced a node's. The kernel
// tries only twice, and a file may be replaced faster than that.
func (b *bridge) describeSuccessor(r *request, n *node, out *fuse.AttrOut) fuse.Status {
	path := b.nodes.lastPathOf(n)
	info, err := r.Lstat(r, path)
	if err != nil || !info.Mode.IsRegular() || info.Content != vfs.ContentStored {
		return stale
	}
	n.describe(&info, &out.Attr)
	out.Ino = inoOf(path, identityOf(&info))
	return fuse.OK
}

func (b *bridge) SetAttr(interrupt <-chan struct{}, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	r := b.begin(interrupt, &in.InHeader)
	defer r.end()
	fh, _ := in.GetFh()
	f := b.file(fh)
	if !b.relay.made(&in.InHeader) {
		if code := b.setAttr(r, in, f); !code.Ok() {
			return code
		}
	}
	return b.getAttr(r, in.NodeId, f, out)
}

func (b *bridge) setAttr(r *request, in *fuse.SetAttrIn, f *openFile) fuse.Status {
	n, path := b.nodes.find(in.NodeId)
	size, resize := in.GetSize()
	if f == nil {
		if _, code := r.current(n, path); code == stale && path == "" && !resize {
			if f = n.anyOpen(); f == nil {
				return code
			}
		} else if !code.Ok() {
			return code
		}
	}
	attr := attrOf(in)
	var err error
	switch {
	case resize && f != nil:
		err = f.handle.Truncate(int64(size))
	case resize:
		err = r.Truncate(r, path, int64(size))
	}
	switch {
	case err != nil || attr == vfs.Attr{}:
	case f != nil:
		err = f.handle.SetAttr(attr)
	default:
		err = r.SetAttr(r, path, attr)
	}
	return status(err)
}

func attrOf(in *fuse.SetAttrIn) (attr vfs.Attr) {
	if bits, ok := in.GetMode(); ok {
		attr.Mode = new(goPerm(bits))
	}
	if uid, ok := in.GetUID(); ok {
		attr.UID = &uid
	}
	if gid, ok := in.GetGID(); ok {
		attr.GID = &gid
	}
	if at, ok := in.GetATime(); ok {
		attr.AccessTime = at
	}
	if at, ok := in.GetMTime(); ok {
		attr.ModTime = at
	}
	return attr
}

func (b *bridge) Access(interrupt <-chan struct{}, in *fuse.AccessIn) fuse.Status {
	r := b.begin(interrupt, &in.InHeader)
	defer r.end()
	n, path := b.nodes.find(in.NodeId)
	if _, code := r.current(n, path); !code.Ok() {
		return code
	}
	return status(r.Access(r, path, vfs.Access(in.Mask)))
}

func (b *bridge) Readlink(interrupt <-chan struct{}, in *fuse.InHeader) ([]byte, fuse.Status) {
	r := b.begin(interrupt, in)
	defer r.end()
	n, _ := b.nodes.find(in.NodeId)
	path := b.nodes.lastPathOf(n) // a link that has just been replaced reads as the new one
	target, err := r.Readlink(r, path)
	return []byte(target), b.bounce(in.Pid, n, r.explain(n, path, err), b.retries.has(in.Pid))
}

// explain gives ESTALE for a failure that came of the kernel's using an old name.
func (r *request) explain(n *node, path string, err error) fuse.Status {
	switch vfs.Code(err) {
	case syscall.ENOENT, syscall.ENOTDIR, syscall.EISDIR, syscall.EINVAL:
		if _, code := r.current(n, path); code == stale {
			return stale
		}
	}
	return status(err)
}
