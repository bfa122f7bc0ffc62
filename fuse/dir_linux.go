package fuse

import (
	"sync"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/skills-fs/skills-fs/vfs"
)

// openDir is a folder that is being listed.
type openDir struct {
	mu      sync.Mutex // guards the rest
	entries []vfs.Entry
	listed  bool
	read    bool
}

// maxPlus is the length past which a listing gives only names, as an inode for
// each would cost far more memory than a plain ls or find deserves.
const maxPlus = 20_000

func (b *bridge) OpenDir(interrupt <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	r := b.begin(interrupt, &in.InHeader)
	defer r.end()
	n, path := b.nodes.find(in.NodeId)
	generation := b.generation.Load() + 1
	info, code := r.current(n, path)
	if !code.Ok() {
		return code
	}
	d := &openDir{}
	var err error
	if d.listed = info.Content == vfs.ContentSnapshot; d.listed {
		// The kernel locks a folder while it reads it, so a provider is asked now.
		d.entries, err = r.ReadDir(r, path)
	} else {
		err = r.Access(r, path, vfs.AccessRead)
	}
	if err != nil {
		return status(err)
	}
	if info.Content == vfs.ContentStatic {
		if out.OpenFlags = fuse.FOPEN_CACHE_DIR; n.listedIn.Swap(generation) == generation {
			out.OpenFlags |= fuse.FOPEN_KEEP_CACHE
		}
	}
	out.Fh = b.lastDir.Add(1)
	b.dirs.Store(out.Fh, d)
	return fuse.OK
}

func (b *bridge) ReleaseDir(in *fuse.ReleaseIn) { b.dirs.Delete(in.Fh) }

func (b *bridge) FsyncDir(<-chan struct{}, *fuse.FsyncIn) fuse.Status { return fuse.OK }

func (b *bridge) ReadDir(interrupt <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	return b.readDir(interrupt, in, out, false)
}

func (b *bridge) ReadDirPlus(interrupt <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	return b.readDir(interrupt, in, out, true)
}

func (b *bridge) readDir(interrupt <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList, plus bool) fuse.Status {
	r := b.begin(interrupt, &in.InHeader)
	defer r.end()
	n, path := b.nodes.find(in.NodeId)
	value, _ := b.dirs.Load(in.Fh)
	d := value.(*openDir)
	d.mu.Lock()
	defer d.mu.Unlock()
	if rewound := in.Offset == 0 && d.read; !d.listed || rewound {
		if path == "" {
			return fuse.ENOENT
		}
		entries, err := r.ReadDir(r, path)
		if err != nil {
			return status(err)
		}
		d.entries, d.listed = entries, true
	}
	d.read = true
	dots := [...]string{".", ".."}
	for i := in.Offset; i < uint64(len(dots)+len(d.entries)); i++ {
		entry := fuse.DirEntry{Mode: syscall.S_IFDIR, Ino: n.ino}
		var info vfs.Info
		if i < uint64(len(dots)) {
			entry.Name = dots[i]
		} else {
			listed := d.entries[i-uint64(len(dots))]
			info = listed.Info()
			entry = fuse.DirEntry{Name: listed.Name, Mode: unixMode(info.Mode), Ino: inoOf(listed.Path(), identityOf(&info))}
		}
		if !plus {
			if !out.AddDirEntry(entry) {
				break
			}
			continue
		}
		described := out.AddDirLookupEntry(entry)
		if described == nil {
			break
		}
		// The listing may be older than a node that is known by now.
		if known := b.nodes.child(n, entry.Name); info.Name != "" && len(d.entries) <= maxPlus && (known == nil || known.identity == identityOf(&info) && info.Content != vfs.ContentStored) {
			b.enter(named{parent: n, name: entry.Name}, &info, false, described)
		}
	}
	return fuse.OK
}
