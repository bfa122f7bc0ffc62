//go:build linux

package bench

import (
	"bytes"
	"path"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/skills-fs/skills-fs/vfs"
)

// fuseFloor is the least that a go-fuse server can do and still give a reader
// exact, fresh bytes. It is on the raw interface, with one inode for each file.
type fuseFloor struct {
	fuse.RawFileSystem
	kernel  *fuse.Server
	nodes   []*floorNode // by number
	byPath  map[string]*floorNode
	opens   sync.Map // each handle, to its *floorOpen
	handles atomic.Uint64
}

type floorNode struct {
	*bareFile
	id          uint64
	open, size  atomic.Int64
	attrsCached atomic.Bool
}

type floorOpen struct {
	snapshot bool
	data     []byte
	names    []string
}

func init() {
	servers["fuse-floor"] = func(v venue, dir string) {
		files := v.bare()
		f := &fuseFloor{RawFileSystem: fuse.NewDefaultRawFileSystem(), byPath: map[string]*floorNode{}}
		f.nodes = []*floorNode{nil, {bareFile: files["/"], id: fuse.FUSE_ROOT_ID}}
		for name, file := range files {
			f.byPath[name] = &floorNode{bareFile: file, id: uint64(len(f.nodes))}
			f.nodes = append(f.nodes, f.byPath[name])
		}
		f.kernel = must(fuse.NewServer(f, dir, &fuse.MountOptions{
			MaxWrite: fuse.MAX_KERNEL_WRITE, MaxBackground: 256, DisableXAttrs: true, DisableSplice: true,
			ExtraCapabilities: fuse.CAP_ATOMIC_O_TRUNC | fuse.CAP_FLOCK_LOCKS,
		}))
		go f.kernel.Serve()
		must(0, f.kernel.WaitMount())
		announce(dir)
	}
}

func (n *floorNode) describe(out *fuse.Attr) time.Duration {
	*out = fuse.Attr{Ino: n.id, Mode: syscall.S_IFREG | 0o644, Nlink: 1, Size: uint64(len(n.BlobData))}
	switch {
	case len(n.names) > 0:
		out.Mode = syscall.S_IFDIR | 0o755
	case n.Kind == vfs.KindMemory: // another interface may change it
		data, _ := n.read()
		out.Size = uint64(len(data))
		return 0
	case n.open.Load() > 0:
		out.Size = uint64(n.size.Load())
		return 0
	case n.Kind == vfs.KindAPI:
		out.Size = vfs.NominalSize
		n.attrsCached.Store(true)
	}
	return time.Second
}

func (f *fuseFloor) Lookup(_ <-chan struct{}, in *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	n := f.byPath[path.Join(f.nodes[in.NodeId].Path, name)]
	if n == nil {
		return fuse.ENOENT
	}
	out.NodeId = n.id
	out.SetEntryTimeout(time.Second)
	out.SetAttrTimeout(n.describe(&out.Attr))
	return fuse.OK
}

func (f *fuseFloor) GetAttr(_ <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	out.SetTimeout(f.nodes[in.NodeId].describe(&out.Attr))
	return fuse.OK
}

func (f *fuseFloor) opened(o *floorOpen, err error, out *fuse.OpenOut) fuse.Status {
	out.Fh = f.handles.Add(1)
	f.opens.Store(out.Fh, o)
	return fuse.ToStatus(err)
}

func (f *fuseFloor) handle(fh uint64) *floorOpen { o, _ := f.opens.Load(fh); return o.(*floorOpen) }

func (f *fuseFloor) OpenDir(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	names, err := f.nodes[in.NodeId].list()
	return f.opened(&floorOpen{names: names}, err, out)
}

func (f *fuseFloor) ReadDirPlus(_ <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	for _, name := range f.handle(in.Fh).names[in.Offset:] {
		described := out.AddDirLookupEntry(fuse.DirEntry{Name: name, Mode: syscall.S_IFREG})
		if described == nil {
			break
		}
		f.Lookup(nil, &in.InHeader, name, described)
	}
	return fuse.OK
}

func (f *fuseFloor) ReleaseDir(in *fuse.ReleaseIn) { f.opens.Delete(in.Fh) }

func (f *fuseFloor) Open(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	n, o := f.nodes[in.NodeId], &floorOpen{}
	switch n.Kind {
	case vfs.KindBlob:
		out.OpenFlags = fuse.FOPEN_KEEP_CACHE
	case vfs.KindAPI, vfs.KindStream:
		out.OpenFlags = fuse.FOPEN_DIRECT_IO
	}
	if in.Flags&syscall.O_ACCMODE != syscall.O_RDONLY {
		return f.opened(o, nil, out)
	}
	var err error
	out.OpenFlags |= fuse.FOPEN_NOFLUSH
	if o.data, err = n.read(); n.Kind == vfs.KindAPI {
		o.snapshot = true
		n.size.Store(int64(len(o.data)))
		n.open.Add(1)
		if n.attrsCached.Swap(false) {
			f.kernel.InodeNotify(n.id, -1, 0)
		}
	}
	return f.opened(o, err, out)
}

func (f *fuseFloor) Read(_ <-chan struct{}, in *fuse.ReadIn, buf []byte) (fuse.ReadResult, fuse.Status) {
	data := f.handle(in.Fh).data
	data = data[min(in.Offset, uint64(len(data))):]
	if f.nodes[in.NodeId].Kind == vfs.KindStream { // one record for each read
		data = data[:bytes.IndexByte(data, '\n')+1]
	}
	return fuse.ReadResultData(data[:min(len(data), len(buf))]), fuse.OK
}

// Write takes a newline for the end of a payload.
func (f *fuseFloor) Write(_ <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	n, o := f.nodes[in.NodeId], f.handle(in.Fh)
	var err error
	if o.data = append(o.data, data...); n.Kind != vfs.KindAPI || data[len(data)-1] == '\n' {
		_, err = n.write(o.data)
	}
	return uint32(len(data)), fuse.ToStatus(err)
}

// Flush is answered, as it is the only place where unfinished JSON can fail.
func (*fuseFloor) Flush(<-chan struct{}, *fuse.FlushIn) fuse.Status { return fuse.OK }

func (f *fuseFloor) SetLk(_ <-chan struct{}, in *fuse.LkIn) fuse.Status {
	if n := f.nodes[in.NodeId]; in.Lk.Typ == syscall.F_UNLCK {
		n.locked.Store(false)
	} else if !n.lock() {
		return fuse.EAGAIN
	}
	return fuse.OK
}

func (f *fuseFloor) SetLkw(_ <-chan struct{}, in *fuse.LkIn) fuse.Status { return f.SetLk(nil, in) }

func (f *fuseFloor) Release(_ <-chan struct{}, in *fuse.ReleaseIn) {
	if o, _ := f.opens.LoadAndDelete(in.Fh); o.(*floorOpen).snapshot {
		f.nodes[in.NodeId].open.Add(-1)
	}
}
