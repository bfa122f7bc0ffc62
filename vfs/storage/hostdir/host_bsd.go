//go:build darwin || freebsd

package hostdir

import (
	"cmp"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// utimeOmit is UTIME_OMIT of <sys/stat.h>.
const utimeOmit = -2

func openBeneath(int, string) (int, error) { return -1, errors.ErrUnsupported }

func blockSize(st *unix.Statfs_t) int64 { return int64(st.Bsize) }

// setFileTimes uses futimes(2), which must be given both times.
func setFileTimes(f *os.File, atime, mtime time.Time) error {
	return control(f, func(fd int) error {
		var st unix.Stat_t
		if err := unix.Fstat(fd, &st); err != nil {
			return err
		}
		return unix.Futimes(fd, []unix.Timeval{
			unix.NsecToTimeval(cmp.Or(atime.UTC(), time.Unix(st.Atim.Unix())).UnixNano()),
			unix.NsecToTimeval(cmp.Or(mtime.UTC(), time.Unix(st.Mtim.Unix())).UnixNano()),
		})
	})
}
