package hostdir

import (
	"errors"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const utimeOmit = unix.UTIME_OMIT

// openBeneath opens a folder at any depth in one call, through real folders
// only. It needs Linux 5.6.
func openBeneath(top int, name string) (fd int, err error) {
	how := unix.OpenHow{
		Flags:   unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS,
	}
	err = retry(func() (err error) {
		fd, err = unix.Openat2(top, name, &how)
		return err
	})
	// These are its words for a name that leaves top, and for a link.
	if errors.Is(err, unix.EXDEV) || errors.Is(err, unix.ELOOP) {
		err = unix.EACCES
	}
	return fd, err
}

func blockSize(st *unix.Statfs_t) int64 { return int64(st.Frsize) } //nolint:unconvert // narrower on 32 bits

// setFileTimes is futimens(3), which package unix lacks.
func setFileTimes(f *os.File, atime, mtime time.Time) error {
	times, err := timespecs(atime, mtime)
	if err != nil {
		return err
	}
	return control(f, func(fd int) error {
		return retry(func() error {
			if _, _, code := unix.Syscall6(unix.SYS_UTIMENSAT, uintptr(fd), 0, uintptr(unsafe.Pointer(&times)), 0, 0, 0); code != 0 {
				return code
			}
			return nil
		})
	})
}
