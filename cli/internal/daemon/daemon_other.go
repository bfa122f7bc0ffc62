//go:build !unix

package daemon

import (
	"context"
	"errors"
	"io"
)

var errUnsupported = errors.New("daemons and pid files need a Unix system; run in the foreground, under a service manager")

// Start fails, as this is not Unix.
func Start(context.Context, []string, io.Writer, io.Writer) error { return errUnsupported }

// Parent is the process that waits in [Start].
type Parent struct{}

// FindParent returns nil, as this is not Unix.
func FindParent() *Parent { return nil }

// Detach fails, as this is not Unix.
func (*Parent) Detach() error { return errUnsupported }

// PIDFile is a file that holds a process's id.
type PIDFile struct{}

// Claim fails, as this is not Unix.
func Claim(string) (*PIDFile, error) { return nil, errUnsupported }

// Release fails, as this is not Unix.
func (*PIDFile) Release() error { return errUnsupported }

// Stop fails, as this is not Unix.
func Stop(context.Context, string) error { return errUnsupported }
