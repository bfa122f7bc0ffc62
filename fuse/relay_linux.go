package fuse

import (
	"context"
	"io/fs"
	"path"
	"strings"
	"sync/atomic"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/skills-fs/skills-fs/vfs"
	"golang.org/x/sys/unix"
)

// relay shows changes that came from elsewhere to inotify. The kernel raises
// events only for system calls, so one thread makes the call that each change
// would have been, and the bridge answers that thread without doing anything.
type relay struct {
	thread atomic.Uint32
	change atomic.Pointer[vfs.Event] // the one that is being shown
}

// made reports whether a request is the relay's own.
func (r *relay) made(in *fuse.InHeader) bool { return in.Pid != 0 && in.Pid == r.thread.Load() }

// about returns the change that the relay is showing at path, if the request is for that.
func (r *relay) about(in *fuse.InHeader, path string) *vfs.Event {
	if change := r.change.Load(); r.made(in) && change.Path == path {
		return change
	}
	return nil
}

// pretend answers the relay that a name does or does not exist.
func (b *bridge) pretend(at named, change *vfs.Event, exists bool, out *fuse.EntryOut) fuse.Status {
	if !exists {
		return fuse.ENOENT
	}
	ghost := vfs.Info{Mode: 0o600, Links: 1, Content: vfs.ContentStored}
	if change.IsDir {
		ghost.Mode = fs.ModeDir | 0o700
	}
	b.enter(at, &ghost, true, out)
	return fuse.OK
}

func (b *bridge) relayEvents(point mountPoint) (stop func()) {
	events, _ := b.root.Subscribe(context.Background(), "/", vfs.SubscribeOptions{Buffer: 1 << 16, SkipOwnOrigin: true}) // "/" is a path
	go func() {
		defer events.Close()
		thread, err := startIsolatedThread()
		if err != nil {
			b.log.Warn("changes from elsewhere will not reach inotify", "error", err)
			return
		}
		defer thread.stop()
		b.relay.change.Store(&vfs.Event{})
		b.relay.thread.Store(thread.id)
		defer b.relay.thread.Store(0)
		for {
			change, err := events.Next(context.Background())
			switch {
			case err != nil:
				return
			case change.Kind == vfs.EventOverflow:
				b.log.Debug("changes came faster than they could be shown to inotify, and some were left out")
			case change.Path != "/":
				b.show(thread, point, change)
			}
		}
	}()
	return events.Close
}

func (b *bridge) show(thread *isolatedThread, point mountPoint, change vfs.Event) {
	dir, name := path.Split(change.Path)
	parent := b.nodes.at(dir)
	if parent == nil {
		return // a watch holds its inode, so a folder that the kernel does not know has none
	}
	ctx := context.Background()
	info, err := b.root.Lstat(ctx, change.Path)
	exists := err == nil
	// The call must not land on an inode whose lock a waiting writer holds, on that
	// of a file since replaced, or, to remove it, on that of a file that lives.
	if known := b.nodes.child(parent, name); known != nil && exists &&
		(known.inUse() || known.identity != identityOf(&info) || change.Kind == vfs.EventRemove) {
		b.kernel.EntryNotify(parent.id, name)
	}
	thread.run(func() {
		fd, err := openInside(point, dir)
		if err != nil {
			return // it has gone since
		}
		defer unix.Close(fd)
		b.relay.change.Store(&change)
		_ = mimic(fd, name, change) // if the name has changed again, that has its own event
		b.relay.change.Store(&vfs.Event{})
		if change.Kind != vfs.EventWrite && exists {
			// Looking it up again gives a process that stands in it its name back.
			_ = unix.Fstatat(fd, name, new(unix.Stat_t), unix.AT_SYMLINK_NOFOLLOW)
		}
	})
	// A watch on a link is a watch on its target.
	if change.Kind == vfs.EventWrite && info.Mode&fs.ModeSymlink != 0 && info.Content == vfs.ContentStatic {
		if target, err := b.root.RealPath(ctx, change.Path); err == nil {
			b.show(thread, point, vfs.Event{Kind: vfs.EventWrite, Path: target})
		}
	}
}

func mimic(dir int, name string, change vfs.Event) error {
	switch {
	case change.Kind == vfs.EventWrite:
		// Setting only the time of change is what inotify reports as a modification.
		return unix.UtimesNanoAt(dir, name, []unix.Timespec{{Nsec: unix.UTIME_OMIT}, {Nsec: unix.UTIME_NOW}}, unix.AT_SYMLINK_NOFOLLOW)
	case change.Kind == vfs.EventRemove && change.IsDir:
		return unix.Unlinkat(dir, name, unix.AT_REMOVEDIR)
	case change.Kind == vfs.EventRemove:
		return unix.Unlinkat(dir, name, 0)
	case change.IsDir:
		return unix.Mkdirat(dir, name, 0o700)
	}
	return unix.Mknodat(dir, name, unix.S_IFREG|0o600, 0)
}

// openInside opens a folder of the mount, and nothing else: on any other
// filesystem the relay's calls would be real.
func openInside(point mountPoint, dir string) (int, error) {
	const flags = unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC
	root, err := unix.Open(point.path, flags, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(root)
	if dev, err := deviceOf(root, ""); err != nil || dev != point.device {
		return -1, unix.EXDEV
	}
	return unix.Openat2(root, "."+strings.TrimSuffix(dir, "/"), &unix.OpenHow{
		Flags: flags, Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS | unix.RESOLVE_NO_XDEV,
	})
}
