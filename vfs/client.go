package vfs

import (
	"io/fs"
	"slices"
	"sync/atomic"
)

// Caller is who performs an operation.
type Caller struct {
	UID, GID uint32
	// Groups gives the supplementary groups. It may be nil, and is called only
	// when the answer matters.
	Groups func() []uint32

	// User is the name of a signed-in [User], whose profile then applies.
	User string
	// Profile limits the caller, beside the profile of its user.
	Profile string

	// Sessions says whose results are the caller's, the nearest first: for
	// example a process and then its ancestors, or a connection. A result is kept
	// for each session of its writer, and a reader gets that of its nearest
	// session with one, else the latest of its user. It may be nil.
	Sessions func() []uint64

	// Origin names the front end, in events and for observers.
	Origin string
	// Yields has the caller give up its core to a provider call before it prepares to
	// wait, which a quick call then spares it. That pays in a network server. It does
	// not among goroutines that block in system calls, as those of a kernel mount do.
	Yields bool
}

var lastSession atomic.Uint64

// NewSession returns a value for [Caller.Sessions] that no other caller has.
// Its id has the top bit set; front ends that make their own leave that clear.
func NewSession() func() []uint64 {
	ids := []uint64{1<<63 | lastSession.Add(1)}
	return func() []uint64 { return ids }
}

// Client is the tree as one caller sees it. It is a small value, safe for
// concurrent use.
//
// A path is slash-separated and taken from the root, with or without its
// leading slash. It resolves as on Linux: ".." applies after links.
type Client struct {
	fs  *FileSystem
	who *identity
}

type identity struct {
	Caller
	limited bool // a profile may apply
	offline bool // resolving calls no provider
}

// Owner returns the caller that owns the mounts.
func (f *FileSystem) Owner() Caller {
	return Caller{UID: f.config.DefaultUID, GID: f.config.DefaultGID}
}

// As returns the tree as caller sees it.
func (f *FileSystem) As(caller Caller) Client {
	return Client{f, &identity{Caller: caller, limited: caller.User != "" || caller.Profile != "" || f.config.Profile != ""}}
}

// Caller returns who the client is.
func (c Client) Caller() Caller { return c.who.Caller }

// FileSystem returns the filesystem that the client is a view of.
func (c Client) FileSystem() *FileSystem { return c.fs }

// Access is a set of the permissions that access(2) asks about.
type Access uint32

// The permissions.
const (
	AccessExecute Access = 1 << iota
	AccessWrite
	AccessRead
)

type perms struct {
	mode     fs.FileMode
	uid, gid uint32
}

// bitsAllow applies the permission bits to the caller.
func (who *identity) bitsAllow(p perms, want Access) bool {
	owner, group, other := Access(p.mode>>6), Access(p.mode>>3), Access(p.mode)
	switch {
	case who.UID == 0:
		return (owner|group|other)&want == want
	case who.UID == p.uid:
		return owner&want == want
	case group&want != other&want && who.inGroup(p.gid):
		return group&want == want
	}
	return other&want == want
}

func (who *identity) inGroup(gid uint32) bool {
	return who.GID == gid || who.Groups != nil && slices.Contains(who.Groups(), gid)
}
