package fuse

import (
	"context"
	"io/fs"
	"math"
	"path"
	"runtime"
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
		// The thread is changed for good, so it is left locked, to end with this.
		runtime.LockOSThread()
		defer events.Close()
		for ready := false; ; {
			change, err := events.Next(context.Background())
			if err != nil {
				return
			}
			if change.Kind == vfs.EventOverflow {
				b.log.Warn("changes came faster than they could be shown to inotify, and some were left out")
				continue
			}
			// A watch holds its inode, so a folder that the kernel does not know has none.
			if parent := b.nodes.at(path.Dir(change.Path)); parent != nil && change.Path != "/" {
				if !ready {
					if err := isolateThread(); err != nil {
						b.log.Warn("changes from elsewhere will not reach inotify", "error", err)
						return
					}
					ready = true
					b.relay.change.Store(&change)
					b.relay.thread.Store(uint32(unix.Gettid()))
					defer b.relay.thread.Store(0)
				}
				b.show(point, parent, change)
			}
		}
	}()
	return events.Close
}

// isolateThread gives the thread a descriptor table without the FUSE device.
// Otherwise a kill that found it waiting for its own process would leave the
// device open, and the thread waiting for ever. It keeps only what the Go
// runtime may use on any thread.
func isolateThread() error {
	keep := map[int]bool{unix.Stderr: true}
	highest := unix.Stderr
	for fd, target := range descriptors("self") {
		if target == "anon_inode:[eventpoll]" || target == "anon_inode:[eventfd]" {
			keep[fd], highest = true, max(highest, fd)
		}
	}
	if err := unix.CloseRange(uint(highest+1), math.MaxUint32, unix.CLOSE_RANGE_UNSHARE); err != nil {
		return err
	}
	for fd := range highest {
		if !keep[fd] {
			_ = unix.Close(fd) // it need not be open
		}
	}
	return nil
}

func (b *bridge) show(point mountPoint, parent *node, change vfs.Event) {
	dir, name := path.Split(change.Path)
	fd, err := openInside(point, dir)
	if err != nil {
		return // it has gone since
	}
	defer unix.Close(fd)
	b.relay.change.Store(&change)
	info, missing := b.root.Stat(context.Background(), change.Path)
	// Errors mean that the name has changed again, and that has its own event.
	switch known := b.nodes.child(parent, name); {
	case change.Kind == vfs.EventWrite:
		// A waiting writer holds its inode's lock, and a replaced file has a new inode.
		if known != nil && (known.inUse() || info.Content == vfs.ContentStored && known.identity.typ.IsRegular() && known.identity != identityOf(&info)) {
			b.kernel.EntryNotify(parent.id, name)
		}
		touch(fd, name)
		if target, err := b.root.Readlink(context.Background(), change.Path); info.Content == vfs.ContentFlow && err == nil {
			b.show(point, parent, vfs.Event{Kind: vfs.EventWrite, Path: dir + target})
		}
	case change.Kind == vfs.EventRemove:
		if missing == nil {
			b.kernel.EntryNotify(parent.id, name) // it is another file by now, which must live
		}
		_ = unix.Unlinkat(fd, name, map[bool]int{true: unix.AT_REMOVEDIR}[change.IsDir])
	case change.IsDir:
		_ = unix.Mkdirat(fd, name, 0o700)
	default:
		_ = unix.Mknodat(fd, name, unix.S_IFREG|0o600, 0)
	}
	if change.Kind != vfs.EventWrite && missing == nil {
		// Looking it up again gives a process that stands in it its name back.
		b.relay.change.Store(&vfs.Event{})
		_ = unix.Fstatat(fd, name, new(unix.Stat_t), unix.AT_SYMLINK_NOFOLLOW)
	}
}

// touch sets only the time of change, which inotify reports as a modification.
func touch(dir int, name string) {
	_ = unix.UtimesNanoAt(dir, name, []unix.Timespec{{Nsec: unix.UTIME_OMIT}, {Nsec: unix.UTIME_NOW}}, unix.AT_SYMLINK_NOFOLLOW)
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
