package fuse

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/skills-fs/skills-fs/vfs"
	"golang.org/x/sys/unix"
)

// Server is a mount that is being served.
type Server struct {
	point  mountPoint
	bridge *bridge
	done   chan struct{}
}

// Mount serves fs at dir, and returns once it can be used. It clears a mount
// that a killed process left there, and refuses one that is alive.
func Mount(fs *vfs.FileSystem, dir string, opts Options) (*Server, error) {
	if err := Available(); err != nil {
		return nil, err
	}
	if err := checkAllowOther(opts); err != nil {
		return nil, err
	}
	point, unlock, err := claim(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot mount at %s: %w", dir, err)
	}
	defer unlock()
	b, err := newBridge(fs, opts)
	if err != nil {
		return nil, err
	}
	kernel, err := fuse.NewServer(b, point.path, &fuse.MountOptions{
		Name: "skills-fs", FsName: "skills-fs",
		AllowOther:        opts.AllowOther,
		DirectMount:       os.Geteuid() == 0,
		MaxWrite:          fuse.MAX_KERNEL_WRITE,
		MaxBackground:     256,
		MaxStackDepth:     2,    // so that a hostdir on overlayfs can pass through
		DisableSplice:     true, // it costs three more system calls for bytes that are in memory
		DisableXAttrs:     true,
		ExtraCapabilities: fuse.CAP_ATOMIC_O_TRUNC | fuse.CAP_FLOCK_LOCKS,
		Debug:             opts.Debug,
		Logger:            slog.NewLogLogger(b.log.Handler(), slog.LevelDebug),
		PanicHandler:      b.panicked,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot mount at %s: %w", dir, err)
	}
	// A direct mount leaves the device inheritable, and a child that held it
	// would keep a dead mount hanging.
	for fd, target := range descriptors("self") {
		if target == device {
			unix.CloseOnExec(fd)
		}
	}
	point.device, _ = deviceOf(unix.AT_FDCWD, point.path)
	b.device = point.device
	s := &Server{point: point, bridge: b, done: make(chan struct{})}
	stopReloads, stopEvents := fs.OnReload(b.reloaded), b.relayEvents(point)
	go func() {
		kernel.Serve()
		stopReloads()
		stopEvents()
		b.releaseAll()
		close(s.done)
	}()
	if err := kernel.WaitMount(); err != nil {
		_ = detach(point.path) // the first error is the cause
		return nil, fmt.Errorf("the mount at %s does not answer: %w", dir, err)
	}
	return s, nil
}

// Dir returns the real path of the mount point.
func (s *Server) Dir() string { return s.point.path }

// Done is closed once the kernel has let go of the mount, whoever unmounted it.
func (s *Server) Done() <-chan struct{} { return s.done }

// Unmount takes the mount out of the system's tree, and waits until the writes
// under way have their answers or ctx ends. A process that is still inside the
// mount does not stop it, and is served until it leaves or this process ends.
func (s *Server) Unmount(ctx context.Context) error {
	select {
	case <-s.done:
		return nil
	default:
	}
	if dev, err := deviceOf(unix.AT_FDCWD, s.point.path); err == nil && dev == s.point.device {
		if err := detach(s.point.path); err != nil {
			return fmt.Errorf("cannot unmount %s: %w", s.point.path, err)
		}
	}
	// A reply is written just after its handler returns, hence a whole quiet tick.
	tick := time.NewTicker(50 * time.Millisecond)
	defer tick.Stop()
	for quiet := false; ; quiet = s.bridge.writing.Load() == 0 {
		select {
		case <-s.done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-tick.C:
		}
		if quiet && s.bridge.writing.Load() == 0 {
			return nil
		}
	}
}
