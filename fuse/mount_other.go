//go:build !linux

package fuse

import (
	"context"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// Server is a mount that is being served.
type Server struct{}

// Available reports why nothing can be mounted here, or nil.
func Available() error {
	return vfs.Errorf(syscall.ENOTSUP, "kernel mounts work only on Linux; serve WebDAV and mount that with the system's own client")
}

// Mount fails, as this is not Linux.
func Mount(*vfs.FileSystem, string, Options) (*Server, error) { return nil, Available() }

// Clear fails, as this is not Linux.
func Clear(string) error { return Available() }

// Dir returns the real path of the mount point.
func (*Server) Dir() string { return "" }

// Done is closed once the kernel has let go of the mount.
func (*Server) Done() <-chan struct{} { return nil }

// Unmount takes the mount out of the system's tree.
func (*Server) Unmount(context.Context) error { return Available() }
