package proc

import (
	"errors"
	"path"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// emptyName stands for "" in a call to the tree, which refuses a NUL in a path.
const emptyName = "/\x00"

// messages are glibc's, on every platform.
var messages = map[syscall.Errno]string{
	syscall.EACCES:       "Permission denied",
	syscall.EAGAIN:       "Resource temporarily unavailable",
	syscall.EBADF:        "Bad file descriptor",
	syscall.EBUSY:        "Device or resource busy",
	syscall.ECANCELED:    "Operation canceled",
	syscall.EDQUOT:       "Disk quota exceeded",
	syscall.EEXIST:       "File exists",
	syscall.EFBIG:        "File too large",
	syscall.EHOSTDOWN:    "Host is down",
	syscall.EINTR:        "Interrupted system call",
	syscall.EINVAL:       "Invalid argument",
	syscall.EIO:          "Input/output error",
	syscall.EISDIR:       "Is a directory",
	syscall.ELOOP:        "Too many levels of symbolic links",
	syscall.EMFILE:       "Too many open files",
	syscall.EMLINK:       "Too many links",
	syscall.ENAMETOOLONG: "File name too long",
	syscall.ENOENT:       "No such file or directory",
	syscall.ENOSPC:       "No space left on device",
	syscall.ENOTDIR:      "Not a directory",
	syscall.ENOTEMPTY:    "Directory not empty",
	syscall.ENOTSUP:      "Operation not supported",
	syscall.EPERM:        "Operation not permitted",
	syscall.EPIPE:        "Broken pipe",
	syscall.EROFS:        "Read-only file system",
	syscall.ESHUTDOWN:    "Cannot send after transport endpoint shutdown",
	syscall.ESPIPE:       "Illegal seek",
	syscall.ETIMEDOUT:    "Connection timed out",
	syscall.ETXTBSY:      "Text file busy",
	syscall.EXDEV:        "Invalid cross-device link",
}

// Describe words an error. One of the tree is its path, the fixed message of
// its code and, if it has one, its reason.
func Describe(err error) string {
	e, ok := errors.AsType[*vfs.Error](err)
	if !ok {
		return err.Error()
	}
	if e.Path == emptyName {
		return "'': " + messages[syscall.ENOENT]
	}
	text, ok := messages[e.Code]
	if !ok {
		text = vfs.CodeName(e.Code)
	}
	if e.Reason != "" && !strings.EqualFold(e.Reason, text) {
		text += ": " + e.Reason
	}
	if e.Path == "" {
		return text
	}
	return path.Clean(e.Path) + ": " + text
}

// PathError is an error of the tree that a command finds by itself.
func PathError(path string, code syscall.Errno, reason string) error {
	return &vfs.Error{Code: code, Path: path, Reason: reason}
}

// Missing reports whether err says that a path leads nowhere.
func Missing(err error) bool {
	e, ok := errors.AsType[*vfs.Error](err)
	return ok && (e.Code == syscall.ENOENT || e.Code == syscall.ENOTDIR || e.Path == emptyName)
}

// Unreachable reports whether err is an answer about a path (it is missing,
// forbidden or a loop), and not a failure to find out.
func Unreachable(err error) bool {
	code := vfs.Code(err)
	return Missing(err) || code == syscall.EACCES || code == syscall.ELOOP || code == syscall.ENAMETOOLONG
}
