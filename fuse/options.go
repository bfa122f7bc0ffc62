package fuse

// Options configures a mount. The zero value is right for most uses.
type Options struct {
	// AllowOther lets other users in, under the permission bits. Unless the
	// process is root's, it needs user_allow_other in /etc/fuse.conf.
	AllowOther bool
	// Origin is the [vfs.Caller.Origin] of the mount's callers. Default "fuse".
	// Give each mount of one filesystem its own, so that it sees the others' changes.
	Origin string
	// AllowSelf lets this process open files of the mount for writing, and streams,
	// which is otherwise EDEADLK. It is for tests: a process that ends with such a
	// file open waits for itself, past any signal, until the mount is forced off.
	AllowSelf bool
	// Debug logs every request, with its data.
	Debug bool
}
