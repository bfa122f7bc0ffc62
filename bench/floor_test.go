//go:build linux

package bench

import (
	"context"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/skills-fs/skills-fs/vfs"
)

// floor is the least that a go-fuse server can do and still give every reader
// exact bytes: a flat folder on the raw interface, with no callers, permissions,
// deadlines, payload checks or results.
type floor struct {
	fuse.RawFileSystem
	kernel    *fuse.Server
	files     []*floorFile
	snapshots sync.Map
	handles   atomic.Uint64
}

type floorFile struct {
	entry       vfs.MountEntry
	provider    vfs.Provider
	open, size  atomic.Int64
	attrsCached atomic.Bool
}

const firstFile = 2

func serveFloor(dir string, tree vfs.Tree) error {
	f := &floor{RawFileSystem: fuse.NewDefaultRawFileSystem()}
	for _, entry := range tree.Mounts {
		f.files = append(f.files, &floorFile{entry: entry, provider: tree.Providers[entry.Provider]})
	}
	var err error
	if f.kernel, err = fuse.NewServer(f, dir, &fuse.MountOptions{
		MaxWrite: fuse.MAX_KERNEL_WRITE, MaxBackground: 256, DisableXAttrs: true, DisableSplice: true,
		ExtraCapabilities: fuse.CAP_ATOMIC_O_TRUNC,
	}); err != nil {
		return err
	}
	go f.kernel.Serve()
	return f.kernel.WaitMount()
}

func (f *floor) describe(id uint64, out *fuse.Attr) time.Duration {
	if *out = (fuse.Attr{Ino: id, Mode: syscall.S_IFDIR | 0o755, Nlink: 1}); id < firstFile {
		return time.Second
	}
	file := f.files[id-firstFile]
	out.Mode, out.Size = syscall.S_IFREG|0o644, uint64(len(file.entry.BlobData))
	if file.open.Load() > 0 {
		out.Size = uint64(file.size.Load())
		return 0
	}
	if file.provider != nil {
		out.Size = 4096
		file.attrsCached.Store(true)
	}
	return time.Second
}

func (f *floor) Lookup(_ <-chan struct{}, _ *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	for i, file := range f.files {
		if file.entry.Path[1:] == name {
			out.NodeId = uint64(i + firstFile)
			out.SetEntryTimeout(time.Second)
			out.SetAttrTimeout(f.describe(out.NodeId, &out.Attr))
			return fuse.OK
		}
	}
	return fuse.ENOENT
}

func (f *floor) GetAttr(_ <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	out.SetTimeout(f.describe(in.NodeId, &out.Attr))
	return fuse.OK
}

func (f *floor) Open(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	file := f.files[in.NodeId-firstFile]
	switch {
	case file.provider == nil:
		out.OpenFlags = fuse.FOPEN_KEEP_CACHE | fuse.FOPEN_NOFLUSH
	case in.Flags&syscall.O_ACCMODE != syscall.O_RDONLY:
		out.OpenFlags = fuse.FOPEN_DIRECT_IO
	default:
		data, err := file.provider.Call(context.Background(), vfs.Request{Action: file.entry.Read})
		if err != nil {
			return fuse.EIO
		}
		out.Fh, out.OpenFlags = f.handles.Add(1), fuse.FOPEN_DIRECT_IO|fuse.FOPEN_NOFLUSH
		f.snapshots.Store(out.Fh, data)
		file.size.Store(int64(len(data)))
		file.open.Add(1)
		if file.attrsCached.Swap(false) {
			f.kernel.InodeNotify(in.NodeId, -1, 0)
		}
	}
	return fuse.OK
}

func (f *floor) Read(_ <-chan struct{}, in *fuse.ReadIn, buf []byte) (fuse.ReadResult, fuse.Status) {
	data := f.files[in.NodeId-firstFile].entry.BlobData
	if snapshot, ok := f.snapshots.Load(in.Fh); ok {
		data = snapshot.([]byte)
	}
	data = data[min(in.Offset, uint64(len(data))):]
	return fuse.ReadResultData(data[:min(len(data), len(buf))]), fuse.OK
}

func (f *floor) Write(_ <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	file := f.files[in.NodeId-firstFile]
	if _, err := file.provider.Call(context.Background(), vfs.Request{Action: file.entry.Write, Params: data, Intent: vfs.IntentWrite}); err != nil {
		return 0, fuse.EIO
	}
	return uint32(len(data)), fuse.OK
}

// Flush is answered, as it is the only place where unfinished JSON can fail.
func (*floor) Flush(<-chan struct{}, *fuse.FlushIn) fuse.Status { return fuse.OK }

func (f *floor) Release(_ <-chan struct{}, in *fuse.ReleaseIn) {
	if _, ok := f.snapshots.LoadAndDelete(in.Fh); ok {
		f.files[in.NodeId-firstFile].open.Add(-1)
	}
}
