// Package httpstatus gives the HTTP status of a filesystem error, so that every
// front end on HTTP answers alike.
package httpstatus

import (
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// These are numbers so that importing the package does not link net/http.
var statuses = map[syscall.Errno]int{
	0:                    200,
	syscall.EINVAL:       400,
	syscall.EBADF:        400,
	syscall.ESPIPE:       400,
	syscall.EACCES:       403,
	syscall.EPERM:        403,
	syscall.EROFS:        403,
	syscall.ENOENT:       404,
	syscall.EISDIR:       405,
	syscall.EEXIST:       409,
	syscall.ENOTDIR:      409,
	syscall.ENOTEMPTY:    409,
	syscall.EXDEV:        409,
	syscall.EBUSY:        409,
	syscall.ELOOP:        409,
	syscall.EPIPE:        410,
	syscall.EFBIG:        413,
	syscall.ENAMETOOLONG: 414,
	syscall.EAGAIN:       423,
	syscall.EINTR:        499,
	syscall.ECANCELED:    499,
	syscall.ENOTSUP:      501,
	syscall.EIO:          502,
	syscall.EHOSTDOWN:    503,
	syscall.EMFILE:       503,
	syscall.ESHUTDOWN:    503,
	syscall.ETIMEDOUT:    504,
	syscall.ENOSPC:       507,
	syscall.EDQUOT:       507,
}

// Of returns 200 for nil, and 500 for a code that has no better status.
func Of(err error) int {
	if status, ok := statuses[vfs.Code(err)]; ok {
		return status
	}
	return 500
}
