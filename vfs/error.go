package vfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
)

// Error is the one error type of the filesystem. errors.Is matches it against
// its Code, and so against [fs.ErrNotExist], [fs.ErrExist] and
// [fs.ErrPermission].
type Error struct {
	Code   syscall.Errno
	Op     string // "read", "write", "list", ...
	Path   string
	Reason string // what went wrong and what to do next; may be empty
	Err    error  // the cause, if there is one
}

// Errorf makes an error with a code and a reason. Providers and backends use
// it; the filesystem fills in the operation and the path. %w keeps a cause.
func Errorf(code syscall.Errno, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Reason: err.Error(), Err: errors.Unwrap(err)}
}

func (e *Error) Error() string {
	where := strings.TrimSpace(e.Op + " " + e.Path)
	if e.Code == syscall.ENAMETOOLONG && len(where) > maxName {
		where = fmt.Sprintf("%.80s...", where) // or it would bury the reason
	}
	if where != "" {
		where += ": "
	}
	return where + CodeName(e.Code) + ": " + e.Message()
}

// Message is the reason, or the usual text of the code when there is none.
func (e *Error) Message() string {
	if e.Reason == "" {
		return e.Code.Error()
	}
	return e.Reason
}

// Is matches the code alone, so that a cause such as a provider's missing
// program does not pass for a missing file.
func (e *Error) Is(target error) bool {
	if target == error(e.Code) || e.Code.Is(target) || e.Code == syscall.EINVAL && target == fs.ErrInvalid {
		return true
	}
	if _, isCode := target.(syscall.Errno); isCode {
		return false
	}
	return codeOfSentinel(target) == 0 && errors.Is(e.Err, target)
}

// Code gives the POSIX code of any error: 0 for nil, EIO for one without a code.
func Code(err error) syscall.Errno {
	if err == nil {
		return 0
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	if code, ok := errors.AsType[syscall.Errno](err); ok && codeNames[code] != "" {
		return code
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return syscall.ETIMEDOUT
	case errors.Is(err, context.Canceled):
		return syscall.EINTR
	}
	for _, s := range sentinels {
		if errors.Is(err, s.err) {
			return s.code
		}
	}
	return syscall.EIO
}

var sentinels = []struct {
	err  error
	code syscall.Errno
}{
	{fs.ErrNotExist, syscall.ENOENT},
	{fs.ErrExist, syscall.EEXIST},
	{fs.ErrPermission, syscall.EACCES},
	{fs.ErrInvalid, syscall.EINVAL},
	{fs.ErrClosed, syscall.EBADF},
	{errors.ErrUnsupported, syscall.ENOTSUP},
}

func codeOfSentinel(target error) syscall.Errno {
	for _, s := range sentinels {
		if target == s.err { //nolint:errorlint // target is a sentinel, not a chain
			return s.code
		}
	}
	return 0
}

// finalCode reports whether a provider may fail with a code. EINTR and EAGAIN make
// a program repeat its call, and some that are not named here, such as ESTALE,
// make the kernel do so.
func finalCode(code syscall.Errno) bool {
	return codeNames[code] != "" && code != syscall.EINTR && code != syscall.EAGAIN
}

// CodeName gives the symbolic name of a code, such as "ENOENT".
func CodeName(code syscall.Errno) string {
	if name, ok := codeNames[code]; ok {
		return name
	}
	return fmt.Sprintf("errno %d", uintptr(code))
}

var codeNames = map[syscall.Errno]string{
	syscall.EACCES: "EACCES", syscall.EAGAIN: "EAGAIN", syscall.EBADF: "EBADF",
	syscall.EBUSY: "EBUSY", syscall.ECANCELED: "ECANCELED", syscall.EDQUOT: "EDQUOT",
	syscall.EEXIST: "EEXIST", syscall.EFBIG: "EFBIG", syscall.EHOSTDOWN: "EHOSTDOWN",
	syscall.EINTR: "EINTR", syscall.EINVAL: "EINVAL", syscall.EIO: "EIO",
	syscall.EISDIR: "EISDIR", syscall.ELOOP: "ELOOP", syscall.EMFILE: "EMFILE",
	syscall.EMLINK: "EMLINK", syscall.ENAMETOOLONG: "ENAMETOOLONG", syscall.ENOENT: "ENOENT",
	syscall.ENOSPC: "ENOSPC", syscall.ENOTDIR: "ENOTDIR", syscall.ENOTEMPTY: "ENOTEMPTY",
	syscall.ENOTSUP: "ENOTSUP", syscall.EPERM: "EPERM", syscall.EPIPE: "EPIPE",
	syscall.EROFS: "EROFS", syscall.ESHUTDOWN: "ESHUTDOWN", syscall.ESPIPE: "ESPIPE",
	syscall.ETIMEDOUT: "ETIMEDOUT", syscall.ETXTBSY: "ETXTBSY", syscall.EXDEV: "EXDEV",
}

// located turns any error into an *Error that names op and path.
func located(op, path string, err error) error {
	if err == nil {
		return nil
	}
	out := &Error{Code: Code(err), Op: op, Path: path, Err: err}
	if e, ok := errors.AsType[*Error](err); ok {
		out.Reason, out.Err = e.Reason, e.Err
		return out
	}
	// A backend's PathError names a place on the host, which callers must not see.
	cause := err
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		cause = pathErr.Err
	}
	if code, ok := errors.AsType[syscall.Errno](err); ok {
		if code != out.Code {
			out.Reason = code.Error()
		}
	} else if codeOfSentinel(cause) == 0 {
		out.Reason = cause.Error()
	}
	return out
}

// reasonOf gives what an error says, without its code or its place.
func reasonOf(err error) string {
	return located("", "", err).(*Error).Message() //nolint:errorlint // located makes nothing else
}
