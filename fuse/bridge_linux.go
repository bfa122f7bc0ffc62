package fuse

import (
	"cmp"
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/skills-fs/skills-fs/vfs"
)

// bridge answers the kernel's requests. It uses go-fuse's raw interface, as the
// node interface cannot give one name several inodes.
type bridge struct {
	fuse.RawFileSystem // ENOSYS for the rest

	fs      *vfs.FileSystem
	root    vfs.Client // for the bridge's own looks at the tree
	log     *slog.Logger
	kernel  *fuse.Server
	device  uint64
	options Options
	callers callers
	nodes   *nodeTable
	relay   relay

	files      sync.Map // each file handle number, to its *openFile
	dirs       sync.Map // each folder handle number, to its *openDir
	lastDir    atomic.Uint64
	retries    retries
	writing    atomic.Int64 // the writes and commits under way
	generation atomic.Uint64
	noPassing  atomic.Bool // the kernel will not move bytes directly
}

func newBridge(fs *vfs.FileSystem, options Options) (*bridge, error) {
	origin := cmp.Or(options.Origin, "fuse")
	b := &bridge{
		RawFileSystem: fuse.NewDefaultRawFileSystem(),
		fs:            fs, root: fs.As(vfs.Caller{Origin: origin}), log: fs.Config().Logger, options: options,
	}
	b.callers.fs, b.callers.origin = fs, origin
	info, err := b.root.Lstat(context.Background(), "/")
	b.nodes = newNodeTable(&info)
	return b, err
}

func (b *bridge) String() string { return "skills-fs" }

func (b *bridge) Init(kernel *fuse.Server) { b.kernel = kernel }

func (b *bridge) panicked(fault any) fuse.Status {
	b.log.Error("a request crashed", "panic", fault, "stack", string(debug.Stack()))
	return fuse.EIO
}

const stale = fuse.Status(syscall.ESTALE)

func status(err error) fuse.Status {
	code := vfs.Code(err)
	// To the kernel these are orders: never send this request again, and send it again.
	if code == syscall.ENOSYS || code == syscall.ESTALE {
		return fuse.EIO
	}
	return fuse.Status(code)
}

// reloaded drops what the kernel has cached of the old table. Names that are
// still right are left alone, as a process may be standing in one.
func (b *bridge) reloaded() {
	b.generation.Add(1)
	noWaiting, cancel := context.WithCancel(context.Background())
	cancel()
	for _, known := range b.nodes.ofTable() {
		info, err := b.root.Lstat(noWaiting, known.path)
		if code := vfs.Code(err); code == syscall.ENOENT || code == syscall.ENOTDIR || err == nil && identityOf(&info) != known.node.identity {
			b.kernel.EntryNotify(known.parent, known.name)
		} else {
			b.kernel.InodeNotify(known.node.id, -1, 0)
		}
	}
}

func (b *bridge) StatFs(interrupt <-chan struct{}, in *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	const block = 4096
	r := b.begin(interrupt, in)
	defer r.end()
	_, path := b.nodes.find(in.NodeId)
	total, free, _ := r.Space(r, path) // zero where nothing is stored
	*out = fuse.StatfsOut{
		Bsize: block, Frsize: block, NameLen: 255,
		Blocks: uint64(total / block), Bfree: uint64(free / block), Bavail: uint64(free / block),
	}
	return fuse.OK
}
