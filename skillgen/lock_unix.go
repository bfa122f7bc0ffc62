//go:build unix && !aix && !solaris

package skillgen

import (
	"os"
	"syscall"
)

// lock makes writers of one root take turns, until dir is closed. Some network
// filesystems cannot lock a folder, which is no reason to write nothing.
func lock(dir *os.File) {
	for syscall.Flock(int(dir.Fd()), syscall.LOCK_EX) == syscall.EINTR {
	}
}
