package hostdir

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/windows"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// host leaves everything to os.Root. Entries have no ID and no owner.
type host struct{ root *os.Root }

func (h *host) init(root *os.Root) error {
	h.root = root
	return nil
}

func (*host) followsNoLinks() bool { return false }

func sameDevice(_, _ fs.FileInfo) bool { return true }

func (*host) close() error { return nil }

var posixCodes = map[syscall.Errno]syscall.Errno{
	windows.ERROR_DIR_NOT_EMPTY: syscall.ENOTEMPTY, windows.ERROR_DIRECTORY: syscall.ENOTDIR,
	windows.ERROR_DISK_FULL: syscall.ENOSPC, windows.ERROR_HANDLE_DISK_FULL: syscall.ENOSPC,
	windows.ERROR_FILENAME_EXCED_RANGE: syscall.ENAMETOOLONG, windows.ERROR_INVALID_NAME: syscall.EINVAL,
	windows.ERROR_NOT_A_REPARSE_POINT: syscall.EINVAL, windows.ERROR_NOT_SAME_DEVICE: syscall.EXDEV,
	windows.ERROR_PRIVILEGE_NOT_HELD: syscall.EPERM, windows.ERROR_SHARING_VIOLATION: syscall.EBUSY,
}

// posix translates the codes that errors.Is does not know.
func posix(err error) error {
	if code, ok := errors.AsType[syscall.Errno](err); ok && posixCodes[code] != 0 {
		return posixCodes[code]
	}
	return err
}

// in calls do with the folder name.
func (h *host) in(name string, do func(folder) error) error {
	if strings.Contains(name, `\`) {
		return syscall.EINVAL
	}
	return do(folder{h.root, name})
}

func (h *host) space() (total, free int64, err error) {
	top, err := h.root.Open(".")
	if err != nil {
		return 0, 0, err
	}
	defer top.Close()
	// Windows asks for a path, so take the one that the folder has now.
	where := make([]uint16, windows.MAX_LONG_PATH)
	if _, err := windows.GetFinalPathNameByHandle(windows.Handle(top.Fd()), &where[0], uint32(len(where)), 0); err != nil {
		return 0, 0, err
	}
	var available, size uint64
	err = windows.GetDiskFreeSpaceEx(&where[0], &available, &size, nil)
	return int64(size), int64(available), err
}

func (*host) stat(f *os.File, base string) (storage.Info, error) {
	fi, err := f.Stat()
	return describe(base, fi, err)
}

func describe(base string, fi fs.FileInfo, err error) (storage.Info, error) {
	if err != nil {
		return storage.Info{}, err
	}
	return storage.Info{Name: base, Mode: fi.Mode(), Size: fi.Size(), ModTime: fi.ModTime()}, nil
}

func setFileTimes(f *os.File, atime, mtime time.Time) error {
	filetime := func(t time.Time) *windows.Filetime {
		if t.IsZero() {
			return nil
		}
		return new(windows.NsecToFiletime(t.UnixNano()))
	}
	return windows.SetFileTime(windows.Handle(f.Fd()), nil, filetime(atime), filetime(mtime))
}

// folder is a folder of the root. Its methods take one segment.
type folder struct {
	root *os.Root
	name string
}

// join turns a segment with a backslash, which would be several here, into a
// name that is refused.
func (d folder) join(base string) string {
	return path.Join(d.name, strings.ReplaceAll(base, `\`, "\x00"))
}

func (d folder) lstat(base string) (storage.Info, error) {
	fi, err := d.root.Lstat(d.join(base))
	return describe(base, fi, err)
}

func (d folder) open(base string, flag int, perm fs.FileMode) (*os.File, error) {
	return d.root.OpenFile(d.join(base), flag, perm)
}

func (d folder) remove(base string) error { return d.root.Remove(d.join(base)) }

func (d folder) rename(oldBase string, to folder, newBase string) error {
	return d.root.Rename(d.join(oldBase), to.join(newBase))
}

func (d folder) setTimes(base string, atime, mtime time.Time) error {
	return d.root.Chtimes(d.join(base), atime, mtime)
}
