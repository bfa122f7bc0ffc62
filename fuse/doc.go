// Package fuse serves a [vfs.FileSystem] as a kernel mount, on Linux. Root
// mounts directly, and any other user through fusermount3.
//
// It translates requests and decides nothing about what a file means. What it
// does decide is who is calling, and what the kernel may cache.
//
// # Callers
//
// A caller's results are those of its process, else of its nearest ancestor
// with one, which is how "echo > file; cat file" finds its own answer. A raw
// payload commits at the close that leaves no descriptor for it in its opener,
// its writers or the closer's ancestors, and never if one of its writers was
// killed. These facts come from /proc.
//
// A signal ends a wait only if it is meant to stop the process. The others,
// such as the Go runtime's SIGURG, are delivered when the call returns.
//
// # Caching
//
// Names and fixed attributes are cached for a second, and dropped at once by a
// reload. Attributes of stored files and provider content are never cached. Opens
// of an api file share an inode only if their snapshots are equal, so that the
// size and the pages that a reader gets are its own whatever others do.
//
// # Hazards
//
// The process that serves a mount should use the [vfs.FileSystem] instead: if it is
// killed during a call on the mount, it cannot end until the mount is forced off.
// The opens that make this certain or likely are refused; see [Options.AllowSelf].
package fuse
