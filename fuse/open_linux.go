package fuse

import (
	"bytes"
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/skills-fs/skills-fs/vfs"
)

// openFile is one open(2), which any number of descriptors may share.
type openFile struct {
	handle     *vfs.Handle
	node       *node
	writable   bool
	passing    bool // the kernel moves its bytes directly
	isSnapshot bool
	snapshot   []byte

	mu      sync.Mutex
	writer  *caller  // the last one; guarded by mu
	writers []uint64 // the sessions of its opener and then its writers; guarded by mu
	parents []uint64 // those between its writers and its opener; guarded by mu
}

func (b *bridge) file(fh uint64) *openFile {
	f, _ := b.files.Load(fh)
	file, _ := f.(*openFile)
	return file
}

const openFlags = syscall.O_ACCMODE | syscall.O_APPEND | syscall.O_TRUNC

// Open answers ESTALE if the node cannot serve this open: it is another's, or no
// longer the file of that name. The kernel then looks the name up once more, and
// gets a private node, which is never refused. A reopening through /proc has no
// name to look up, so it comes back to the same node, and shares it.
func (b *bridge) Open(interrupt <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	n, path := b.nodes.find(in.NodeId)
	earlier := b.retries.take(in.Pid)
	// Threads that are out of sight all have the id 0, and cannot be told apart.
	share := n.private || earlier.node == n || in.Pid == 0
	f := &openFile{node: n, writable: in.Flags&syscall.O_ACCMODE != syscall.O_RDONLY, handle: earlier.reuse(path, in.Flags)}
	r := b.begin(interrupt, &in.InHeader)
	defer r.end()
	code := fuse.OK
	if path == "" {
		code = stale
	} else if (f.writable || n.identity.content == vfs.ContentFlow) && b.refusesSelf(r) {
		return deadlock
	} else if f.handle == nil {
		code = r.open(f, path, int(in.Flags&openFlags))
	}
	if code.Ok() && b.opened(r, f, int(in.Flags), share, out) {
		return fuse.OK
	}
	if code.Ok() {
		b.retries.put(in.Pid, retry{node: n, handle: f.handle, flags: in.Flags})
		return stale
	}
	return b.bounce(in.Pid, n, code, share && earlier.node != nil)
}

const deadlock = fuse.Status(syscall.EDEADLK)

var self = os.Getpid()

// refusesSelf keeps this process from a file whose close or read waits for an
// answer. Were it to end then, the thread that waits would keep the device open.
func (b *bridge) refusesSelf(r *request) bool {
	// Signal 0 only asks whether the thread is one of this process.
	return !b.options.AllowSelf && syscall.Tgkill(self, int(r.Pid), 0) == nil
}

// bounce notes that a thread is sent to look a name up again. If it has been
// once, the kernel would show it ESTALE, which no program expects.
func (b *bridge) bounce(thread uint32, n *node, code fuse.Status, second bool) fuse.Status {
	if code == stale && second {
		return fuse.ENOENT
	}
	if code == stale && thread != 0 {
		b.retries.put(thread, retry{node: n})
	}
	return code
}

// fits reports whether the file can have the same inode as those that are open
// on its node, which is locked. Readers can if their content is the same.
func (f *openFile) fits() bool {
	n := f.node
	if !n.identity.perOpen() || n.identity.content == vfs.ContentFlow && !f.writable {
		return true
	}
	if n.writers > 0 || f.writable && n.identity.content == vfs.ContentSnapshot && len(n.files) > 0 {
		return false
	}
	return f.writable || len(n.files) == 0 || bytes.Equal(n.files[0].snapshot, f.snapshot)
}

func (r *request) open(f *openFile, path string, flag int) fuse.Status {
	n := f.node
	h, err := r.Open(r, path, flag, 0)
	if err != nil {
		return r.explain(n, path, err)
	}
	info, err := h.Stat()
	code := status(err)
	// A private node that is not open has no pages, so it can be any stored file.
	fresh := n.private && n.identity.content == vfs.ContentStored && info.Content == vfs.ContentStored && n.anyOpen() == nil
	if err == nil && identityOf(&info) != n.identity && !fresh {
		code = stale
	}
	if !code.Ok() {
		h.Abort()
	}
	f.handle = h
	return code
}

func (b *bridge) Create(interrupt <-chan struct{}, in *fuse.CreateIn, name string, out *fuse.CreateOut) fuse.Status {
	at, ok := b.name(in.NodeId, name)
	if !ok {
		return fuse.ENOENT
	}
	r := b.begin(interrupt, &in.InHeader)
	defer r.end()
	if b.refusesSelf(r) {
		return deadlock
	}
	h, err := r.Open(r, at.path, int(in.Flags&(openFlags|syscall.O_EXCL))|os.O_CREATE, goPerm(in.Mode))
	if err != nil {
		return status(err)
	}
	info, err := h.Stat()
	if err != nil {
		h.Abort()
		return status(err)
	}
	n := b.enter(at, &info, identityOf(&info).perOpen(), &out.EntryOut)
	b.opened(r, &openFile{handle: h, node: n, writable: in.Flags&syscall.O_ACCMODE != syscall.O_RDONLY}, int(in.Flags), true, &out.OpenOut)
	return fuse.OK
}

// opened registers a file, and tells the kernel how to treat it, unless it does
// not fit its node and need not share it.
func (b *bridge) opened(r *request, f *openFile, flag int, share bool, out *fuse.OpenOut) bool {
	n := f.node
	f.snapshot, f.isSnapshot = f.handle.Snapshot()
	switch n.identity.content {
	case vfs.ContentStatic:
		out.OpenFlags = fuse.FOPEN_KEEP_CACHE
	case vfs.ContentSnapshot:
		// A payload has no positions, and a writer that skipped a hole would corrupt it.
		if out.OpenFlags = fuse.FOPEN_DIRECT_IO; flag&syscall.O_ACCMODE == syscall.O_WRONLY {
			out.OpenFlags |= fuse.FOPEN_NONSEEKABLE
		}
	case vfs.ContentFlow:
		// head complains of a regular file that cannot seek, so a reader may, to no effect.
		if out.OpenFlags = fuse.FOPEN_DIRECT_IO; f.writable {
			out.OpenFlags |= fuse.FOPEN_NONSEEKABLE | fuse.FOPEN_STREAM
		}
	}
	if !f.writable {
		out.OpenFlags |= fuse.FOPEN_NOFLUSH
	} else if n.identity.perOpen() {
		f.writer, f.writers = r.caller, []uint64{r.process()}
	}
	n.mu.Lock()
	if !share && !f.fits() {
		n.contended = true
		n.mu.Unlock()
		return false
	}
	if f.writable && n.identity.perOpen() {
		n.writers++
	}
	if f.passing = b.passThrough(f); f.passing {
		out.OpenFlags, out.BackingID = out.OpenFlags|fuse.FOPEN_PASSTHROUGH, n.backing
	}
	n.files = append(n.files, f)
	outdated := f.isSnapshot && n.attrsCached
	n.attrsCached = n.attrsCached && !outdated
	n.mu.Unlock()
	if outdated {
		b.kernel.InodeNotify(n.id, -1, 0)
	}
	out.Fh = f.handle.ID()
	b.files.Store(out.Fh, f)
	return true
}

// passThrough lets the kernel use a file of the host itself, which only root may
// ask. All the opens of an inode must agree, so the first decides. The node is locked.
func (b *bridge) passThrough(f *openFile) bool {
	n := f.node
	if fd, ok := f.handle.Fd(); ok && len(n.files) == 0 && !b.noPassing.Load() {
		id, errno := b.kernel.RegisterBackingFd(&fuse.BackingMap{Fd: int32(fd)})
		if errno == 0 {
			n.backing = id
		}
		b.noPassing.Store(errno == syscall.EPERM || errno == syscall.ENOTTY || errno == syscall.EOPNOTSUPP)
	}
	return n.backing != 0
}

func (b *bridge) forgetFile(f *openFile) {
	n := f.node
	n.mu.Lock()
	defer n.mu.Unlock()
	n.files = slices.DeleteFunc(n.files, func(other *openFile) bool { return other == f })
	if f.writable && n.identity.perOpen() {
		n.writers--
	}
	n.contended = n.contended && len(n.files) > 0
	if len(n.files) == 0 && n.backing != 0 {
		_ = b.kernel.UnregisterBackingFd(n.backing) // it fails only once the mount is gone
		n.backing = 0
	}
}
