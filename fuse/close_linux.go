package fuse

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/skills-fs/skills-fs/vfs"
	"golang.org/x/sys/unix"
)

// maxWriters bounds what is remembered of a descriptor that a loop of commands shares.
const maxWriters = 64

func (f *openFile) writtenBy(c *caller) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.writer == c {
		return
	}
	f.writer = c
	f.handle.Attribute(c.client)
	f.writers = remember(f.writers, c.process())
	// The shell of a command that has come and gone may yet run another.
	for _, parent := range below(f.writers[0], c.lineage()) {
		if parent != c.process() {
			f.parents = remember(f.parents, parent)
		}
	}
}

// remember keeps the first process, and the latest of the others.
func remember(processes []uint64, process uint64) []uint64 {
	if slices.Contains(processes, process) {
		return processes
	}
	if len(processes) == maxWriters {
		processes = slices.Delete(processes, 1, 2)
	}
	return append(processes, process)
}

// below gives the part of a lineage that comes before the opener.
func below(opener uint64, lineage []uint64) []uint64 {
	if i := slices.Index(lineage, opener); i >= 0 {
		return lineage[:i]
	}
	return lineage
}

// Flush comes for each close of each copy of a descriptor, and its error is the
// one that close returns. Release comes for the last, but too late for anyone
// to hear. So a payload commits at the flush that looks like the last.
func (b *bridge) Flush(interrupt <-chan struct{}, in *fuse.FlushIn) fuse.Status {
	f := b.file(in.Fh)
	if !f.writable {
		return fuse.OK
	}
	if f.passing {
		f.handle.Changed()
	}
	isPayload := f.node.identity.perOpen()
	if isPayload && !f.handle.Pending() {
		return status(f.handle.Err())
	}
	b.writing.Add(1)
	defer b.writing.Add(-1)
	r := b.begin(interrupt, &in.InHeader)
	defer r.end()
	if isPayload {
		f.mu.Lock()
		writers, parents := slices.Clone(f.writers), slices.Clone(f.parents)
		f.mu.Unlock()
		closer, _ := statOf(in.Pid)
		writerKilled := closer.killed && slices.Contains(writers, r.process())
		if !writerKilled && b.stillHeld(f, r.lineage(), writers, parents) {
			return fuse.OK
		}
		// A process that is dying has let go already, though its own flush is yet to come.
		if closer.killed || slices.ContainsFunc(writers, killed) {
			f.handle.Abort()
			return fuse.OK
		}
	}
	err := f.handle.Commit(r)
	if r.Err() != nil && isPayload {
		f.handle.Abort() // or Release would start what its writer gave up on
	}
	return status(err)
}

func killed(process uint64) bool {
	stat, _ := statOf(pidOf(process))
	return stat.killed && sessionOf(pidOf(process), stat) == process
}

// stillHeld reports whether more may yet be written: the opener, a writer, or a
// process between the opener and a writer or the closer has a descriptor for the file.
func (b *bridge) stillHeld(f *openFile, closer, writers, parents []uint64) bool {
	if len(closer) == 0 {
		return true
	}
	opener := writers[0]
	closer = below(opener, closer)
	name := nameOf(f.handle.Path())
	for _, process := range slices.Concat(writers, closer, parents) {
		pid := pidOf(process)
		// A process that hides its descriptors is taken to hold on until it closes one.
		if process == opener && len(closer) > 0 && unix.Access(procPath(pid, "fd"), unix.R_OK) == unix.EACCES {
			return true
		}
		for fd, target := range descriptors(strconv.Itoa(int(pid))) {
			if nameOf(strings.TrimSuffix(target, " (deleted)")) != name {
				continue
			}
			st, err := cachedStat(unix.AT_FDCWD, procPath(pid, fmt.Sprint("fd/", fd)))
			if err == nil && unix.Mkdev(st.Dev_major, st.Dev_minor) == b.device && st.Atime.Nsec == f.node.mark() {
				return true
			}
		}
	}
	return false
}

func (b *bridge) Release(_ <-chan struct{}, in *fuse.ReleaseIn) {
	value, _ := b.files.LoadAndDelete(in.Fh)
	f := value.(*openFile)
	b.forgetFile(f)
	if !f.writable || f.node.identity.content != vfs.ContentStored && !f.handle.Pending() {
		f.handle.Abort()
		return
	}
	b.writing.Add(1)
	closeFile := func() {
		defer b.writing.Add(-1)
		if err := f.handle.Close(context.Background()); err != nil {
			b.log.Debug("a file failed after its last close", "error", err)
		}
	}
	if f.node.identity.perOpen() {
		go closeFile() // the kernel sends only so many releases at once
	} else {
		closeFile()
	}
}

// releaseAll drops the files that a mount which was forced off left open.
func (b *bridge) releaseAll() {
	for _, f := range b.files.Range {
		f.(*openFile).handle.Abort()
	}
}
