package vfs_test

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestAnErrorMatchesItsCodeAlone(t *testing.T) {
	err := newRig(t).readErr("/none")
	assert.ErrorIs(t, err, os.ErrNotExist)
	assert.ErrorIs(t, err, syscall.ENOENT)
	assert.EqualError(t, err, "read /none: ENOENT: "+syscall.ENOENT.Error())

	cause := errors.New("cause")
	err = vfs.Errorf(syscall.EIO, "cannot start: %w", errors.Join(cause, syscall.ENOENT))
	assert.ErrorIs(t, err, cause)
	assert.NotErrorIs(t, err, os.ErrNotExist)
	assert.NotErrorIs(t, err, syscall.ENOENT)
	assert.ErrorIs(t, vfs.Errorf(syscall.EINVAL, "x"), os.ErrInvalid)
}

func TestAnyErrorHasACode(t *testing.T) {
	for err, want := range map[error]string{
		context.Canceled: "EINTR", context.DeadlineExceeded: "ETIMEDOUT", os.ErrPermission: "EACCES", errors.ErrUnsupported: "ENOTSUP",
		&os.PathError{Err: syscall.EXDEV}: "EXDEV", syscall.ENOEXEC: "EIO", io.ErrShortWrite: "EIO", nil: "errno 0",
	} {
		assert.Equal(t, want, vfs.CodeName(vfs.Code(err)), err)
	}
}
