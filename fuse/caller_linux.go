package fuse

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/skills-fs/skills-fs/vfs"
)

// caller is a thread that makes requests. What takes /proc to learn is looked
// up only when it is needed.
type caller struct {
	fuse.Caller
	client  vfs.Client
	expires time.Time
	// freshNames counts its lookups of names that the kernel did not know.
	freshNames atomic.Uint32
	// lineage is its process and then the ancestors of that. Each is a session:
	// a process id with the start time that tells it from an earlier holder.
	lineage func() []uint64
}

const (
	pidBits = 22
	// maxLineage is far more than the distance from a command to its shell.
	maxLineage = 16
	// remembered is how long a thread id is taken to mean the same thread.
	remembered = 250 * time.Millisecond
)

func sessionOf(pid uint32, stat procStat) uint64 { return stat.started<<pidBits | uint64(pid) }

func pidOf(session uint64) uint32 { return uint32(session & (1<<pidBits - 1)) }

// process returns the caller's own session, or zero if it is not known.
func (c *caller) process() uint64 {
	if lineage := c.lineage(); len(lineage) > 0 {
		return lineage[0]
	}
	return 0
}

// callers remembers the recent ones. A collision only costs a fresh look.
type callers struct {
	fs       *vfs.FileSystem
	origin   string
	recent   [256]atomic.Pointer[caller]
	lineages [256]atomic.Pointer[knownLineage]
}

type knownLineage struct {
	sessions []uint64
	expires  time.Time
}

func (cs *callers) of(who fuse.Caller) *caller {
	slot := &cs.recent[who.Pid%uint32(len(cs.recent))]
	now := time.Now()
	if c := slot.Load(); c != nil && c.Caller == who && now.Before(c.expires) {
		return c
	}
	status := sync.OnceValue(func() procStatus { return statusOf(who.Pid) })
	c := &caller{Caller: who, expires: now.Add(remembered)}
	c.lineage = sync.OnceValue(func() []uint64 { return cs.lineage(uint32(number(status().field("Tgid"), 10)), maxLineage) })
	c.client = cs.fs.As(vfs.Caller{
		UID: who.Uid, GID: who.Gid, Origin: cs.origin,
		Groups:   func() []uint32 { return status().groups() },
		Sessions: c.lineage,
	})
	slot.Store(c)
	return c
}

func (cs *callers) lineage(pid uint32, depth int) []uint64 {
	if pid == 0 || depth == 0 {
		return nil
	}
	slot := &cs.lineages[pid%uint32(len(cs.lineages))]
	if known := slot.Load(); known != nil && pidOf(known.sessions[0]) == pid && time.Now().Before(known.expires) {
		return known.sessions[:min(depth, len(known.sessions))]
	}
	stat, ok := statOf(pid)
	if !ok {
		return nil
	}
	sessions := append([]uint64{sessionOf(pid, stat)}, cs.lineage(stat.parent, depth-1)...)
	slot.Store(&knownLineage{sessions, time.Now().Add(remembered)})
	return sessions
}
