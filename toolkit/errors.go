package toolkit

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// Code is the kind of a failure.
type Code string

// The codes.
const (
	PathOutOfBounds  Code = "PATH_OUT_OF_BOUNDS"
	FileNotFound     Code = "FILE_NOT_FOUND"
	FileExists       Code = "FILE_EXISTS"
	NotADirectory    Code = "NOT_A_DIRECTORY"
	InvalidInput     Code = "INVALID_INPUT"
	PermissionDenied Code = "PERMISSION_DENIED"
	OperationFailed  Code = "OPERATION_FAILED"
)

// Error is the failure of a tool. It wraps the [vfs.Error] behind it, if any.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	cause   error
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

func (e *Error) Unwrap() error { return e.cause }

// maxMessage bounds a message, which may quote a provider or the input.
const maxMessage = 4 << 10

func errorf(code Code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	message, cut := head(err.Error(), maxMessage)
	if cut {
		message += " [cut]"
	}
	return &Error{Code: code, Message: message, cause: errors.Unwrap(err)}
}

var codes = map[syscall.Errno]Code{
	syscall.ENOENT: FileNotFound, syscall.EEXIST: FileExists, syscall.ENOTDIR: NotADirectory,
	syscall.EINVAL: InvalidInput, syscall.EISDIR: InvalidInput, syscall.ENAMETOOLONG: InvalidInput, syscall.EFBIG: InvalidInput,
	syscall.EACCES: PermissionDenied, syscall.EPERM: PermissionDenied, syscall.EROFS: PermissionDenied,
}

// coded gives any error its code.
func coded(err error) error {
	if _, done := errors.AsType[*Error](err); done || err == nil {
		return err
	}
	code, known := codes[vfs.Code(err)]
	switch {
	case !known:
		code = OperationFailed
	case errors.Is(err, vfs.ErrLinkEscapes):
		code = PathOutOfBounds
	}
	return errorf(code, "%w", err)
}

func missing(err error) bool { return vfs.Code(err) == syscall.ENOENT }
