//go:build unix

package hostdir

import (
	"errors"
	"io/fs"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// host does what os.Root cannot: it acts on a last segment without following
// it, and renames over an empty folder.
type host struct {
	root *os.Root
	top  *os.File // the same folder, for its descriptor
	fd   int      // top's
	// users counts the calls that use fd, and one for the host until it is closed.
	users  atomic.Int64
	closed atomic.Bool
	ids    identities
	// direct is set if the kernel can open a folder beneath another in one call.
	direct bool
}

func (h *host) init(root *os.Root) (err error) {
	h.root = root
	if h.top, err = root.Open("."); err != nil {
		return err
	}
	h.users.Store(1)
	err = control(h.top, func(fd int) error {
		h.fd = fd
		if dir, err := openBeneath(fd, "."); err == nil {
			h.direct = unix.Close(dir) == nil
		}
		var st unix.Stat_t
		err := retry(func() error { return unix.Fstat(fd, &st) })
		h.ids.home = uint64(st.Dev) //nolint:unconvert // narrower on macOS
		return err
	})
	if err != nil {
		return errors.Join(err, h.close())
	}
	return nil
}

func (h *host) close() error {
	if h.closed.Swap(true) {
		return nil
	}
	return h.leave()
}

// enter keeps fd open until leave. Unlike control it makes no closure escape,
// which would cost every lookup several allocations.
func (h *host) enter() bool {
	for {
		users := h.users.Load()
		if users == 0 || h.users.CompareAndSwap(users, users+1) {
			return users > 0
		}
	}
}

func (h *host) leave() error {
	if h.users.Add(-1) == 0 {
		return h.top.Close()
	}
	return nil
}

func (h *host) followsNoLinks() bool { return h.direct }

func sameDevice(a, b fs.FileInfo) bool {
	return a.Sys().(*syscall.Stat_t).Dev == b.Sys().(*syscall.Stat_t).Dev
}

// control lends f's descriptor, which a concurrent Close cannot then free for reuse.
func control(f *os.File, do func(fd int) error) error {
	conn, err := f.SyscallConn()
	if err != nil {
		return err
	}
	if conn.Control(func(fd uintptr) { err = do(int(fd)) }) != nil {
		return fs.ErrClosed
	}
	return err
}

// retry repeats a call that a signal cut short, as network filesystems allow.
func retry(call func() error) error {
	for {
		if err := call(); err != unix.EINTR { //nolint:errorlint // a bare code
			return err
		}
	}
}

// posix is for systems whose codes need translating.
func posix(err error) error { return err }

// in calls do with the folder name.
func (h *host) in(name string, do func(folder) error) error {
	if name != "." && !h.direct {
		dir, err := h.root.OpenFile(name, os.O_RDONLY|unix.O_DIRECTORY, 0)
		if err != nil {
			return err
		}
		defer dir.Close()
		return do(folder{h, int(dir.Fd())})
	}
	if !h.enter() {
		return fs.ErrClosed
	}
	defer h.leave() //nolint:errcheck // a folder has nothing to flush
	if name == "." {
		return do(folder{h, h.fd})
	}
	fd, err := openBeneath(h.fd, name)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return do(folder{h, fd})
}

func (h *host) space() (total, free int64, err error) {
	var st unix.Statfs_t
	err = control(h.top, func(fd int) error {
		return retry(func() error { return unix.Fstatfs(fd, &st) })
	})
	return int64(st.Blocks) * blockSize(&st), int64(st.Bavail) * blockSize(&st), err
}

func (h *host) stat(f *os.File, base string) (storage.Info, error) {
	var st unix.Stat_t
	err := control(f, func(fd int) error {
		return retry(func() error { return unix.Fstat(fd, &st) })
	})
	if err != nil {
		return storage.Info{}, err
	}
	return h.info(base, &st), nil
}

// fileTypes is indexed by the type bits of a mode.
var fileTypes = [16]fs.FileMode{
	unix.S_IFDIR >> 12: fs.ModeDir, unix.S_IFLNK >> 12: fs.ModeSymlink,
	unix.S_IFIFO >> 12: fs.ModeNamedPipe, unix.S_IFSOCK >> 12: fs.ModeSocket,
	unix.S_IFBLK >> 12: fs.ModeDevice, unix.S_IFCHR >> 12: fs.ModeDevice | fs.ModeCharDevice,
}

func (h *host) info(base string, st *unix.Stat_t) storage.Info {
	mode := fileTypes[st.Mode&unix.S_IFMT>>12] | fs.FileMode(st.Mode).Perm()
	if st.Mode&unix.S_ISUID != 0 {
		mode |= fs.ModeSetuid
	}
	if st.Mode&unix.S_ISGID != 0 {
		mode |= fs.ModeSetgid
	}
	if st.Mode&unix.S_ISVTX != 0 {
		mode |= fs.ModeSticky
	}
	return storage.Info{
		Name: base, Mode: mode, Size: st.Size,
		ModTime: time.Unix(st.Mtim.Unix()), AccessTime: time.Unix(st.Atim.Unix()), ChangeTime: time.Unix(st.Ctim.Unix()),
		ID: h.ids.of(uint64(st.Dev), st.Ino), Links: uint32(st.Nlink), //nolint:unconvert // the widths differ by system
		UID: st.Uid, GID: st.Gid, HasOwner: true,
	}
}

// folder is an open folder. Its methods take one segment, and follow no link.
type folder struct {
	host *host
	fd   int
}

func (d folder) lstat(base string) (storage.Info, error) {
	var st unix.Stat_t
	err := retry(func() error {
		if base == "." {
			return unix.Fstat(d.fd, &st) // which needs no lookup
		}
		return unix.Fstatat(d.fd, base, &st, unix.AT_SYMLINK_NOFOLLOW)
	})
	if err != nil {
		return storage.Info{}, err
	}
	return d.host.info(base, &st), nil
}

func (d folder) open(base string, flag int, perm fs.FileMode) (*os.File, error) {
	var fd int
	// O_NONBLOCK keeps a FIFO that has just taken the name from holding us.
	err := retry(func() (err error) {
		fd, err = unix.Openat(d.fd, base, flag|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, uint32(perm))
		return err
	})
	if err != nil {
		return nil, err
	}
	// Left on, it would make package os try to poll the file.
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_SETFL, flag&os.O_APPEND); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), base), nil
}

func (d folder) remove(base string) error {
	err := retry(func() error { return unix.Unlinkat(d.fd, base, 0) })
	// Linux says the first of a folder, and POSIX the second.
	if errors.Is(err, syscall.EISDIR) || errors.Is(err, syscall.EPERM) {
		dirErr := retry(func() error { return unix.Unlinkat(d.fd, base, unix.AT_REMOVEDIR) })
		if !errors.Is(dirErr, syscall.ENOTDIR) {
			return notEmpty(dirErr)
		}
	}
	return err
}

func (d folder) rename(oldBase string, to folder, newBase string) error {
	return notEmpty(retry(func() error { return unix.Renameat(d.fd, oldBase, to.fd, newBase) }))
}

// notEmpty settles on one of the two codes that POSIX allows for a folder in the way.
func notEmpty(err error) error {
	if errors.Is(err, syscall.EEXIST) {
		return syscall.ENOTEMPTY
	}
	return err
}

func (d folder) setTimes(base string, atime, mtime time.Time) error {
	times, err := timespecs(atime, mtime)
	if err != nil {
		return err
	}
	return retry(func() error { return unix.UtimesNanoAt(d.fd, base, times[:], unix.AT_SYMLINK_NOFOLLOW) })
}

// timespecs gives the argument of utimensat(2), where a zero time stays as it is.
func timespecs(atime, mtime time.Time) (times [2]unix.Timespec, err error) {
	for i, t := range [...]time.Time{atime, mtime} {
		if t.IsZero() {
			times[i].Nsec = utimeOmit
		} else if times[i], err = unix.TimeToTimespec(t); err != nil {
			break
		}
	}
	return times, err
}
