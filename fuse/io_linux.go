package fuse

import (
	"errors"
	"io"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/skills-fs/skills-fs/vfs"
	"golang.org/x/sys/unix"
)

func (b *bridge) Read(interrupt <-chan struct{}, in *fuse.ReadIn, buf []byte) (fuse.ReadResult, fuse.Status) {
	f := b.file(in.Fh)
	if f.isSnapshot {
		rest := f.snapshot[min(in.Offset, uint64(len(f.snapshot))):]
		return fuse.ReadResultData(rest[:min(len(rest), len(buf))]), fuse.OK
	}
	r := b.begin(interrupt, &in.InHeader)
	defer r.end()
	n, err := f.handle.ReadAt(r, buf, int64(in.Offset))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, status(err)
	case n > 0 && f.node.identity.content == vfs.ContentFlow && r.abandoned():
		f.handle.Unread()
		return nil, fuse.EINTR
	}
	return fuse.ReadResultData(buf[:n]), fuse.OK
}

func (b *bridge) Write(interrupt <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	b.writing.Add(1)
	defer b.writing.Add(-1)
	r := b.begin(interrupt, &in.InHeader)
	defer r.end()
	f := b.file(in.Fh)
	if f.node.identity.perOpen() {
		f.writtenBy(r.caller)
	}
	n, err := f.handle.WriteAt(r, data, int64(in.Offset))
	if n > 0 {
		return uint32(n), fuse.OK // the writer meets the error when it writes the rest
	}
	return 0, status(err)
}

func (b *bridge) Fsync(_ <-chan struct{}, in *fuse.FsyncIn) fuse.Status {
	return status(b.file(in.Fh).handle.Sync())
}

func (b *bridge) Fallocate(_ <-chan struct{}, in *fuse.FallocateIn) fuse.Status {
	f := b.file(in.Fh)
	if fd, ok := f.handle.Fd(); ok {
		defer f.handle.Changed()
		return status(unix.Fallocate(int(fd), in.Mode, int64(in.Offset), int64(in.Length)))
	}
	if in.Mode&^unix.FALLOC_FL_KEEP_SIZE != 0 || f.node.identity.content != vfs.ContentStored {
		return fuse.ENOTSUP
	}
	// Room beyond the end is only a hint, which other storage has no use for.
	info, err := f.handle.Stat()
	if end := int64(in.Offset + in.Length); err == nil && end > info.Size && in.Mode == 0 {
		err = f.handle.Truncate(end)
	}
	return status(err)
}

// CopyFileRange copies nothing. For most files the kernel then does, but by the
// size that it last saw, so for made content the program is sent back to read.
func (b *bridge) CopyFileRange(_ <-chan struct{}, in *fuse.CopyFileRangeIn) (uint32, fuse.Status) {
	if b.file(in.FhIn).node.identity.perOpen() {
		return 0, fuse.EINVAL
	}
	return 0, fuse.ENOTSUP
}

// Only flock(2) comes here. The kernel keeps fcntl locks itself.

func (b *bridge) SetLk(interrupt <-chan struct{}, in *fuse.LkIn) fuse.Status {
	return b.lock(interrupt, in, true)
}

func (b *bridge) SetLkw(interrupt <-chan struct{}, in *fuse.LkIn) fuse.Status {
	return b.lock(interrupt, in, false)
}

func (b *bridge) lock(interrupt <-chan struct{}, in *fuse.LkIn, noWait bool) fuse.Status {
	h := b.file(in.Fh).handle
	if in.Lk.Typ == syscall.F_UNLCK {
		h.Unlock()
		return fuse.OK
	}
	r := b.begin(interrupt, &in.InHeader)
	defer r.end()
	return status(h.Lock(r, vfs.LockOptions{Shared: in.Lk.Typ == syscall.F_RDLCK, NoWait: noWait}))
}
