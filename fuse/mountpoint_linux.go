package fuse

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"golang.org/x/sys/unix"
)

const device = "/dev/fuse"

// Available reports why nothing can be mounted here, with what to install, or nil.
func Available() error {
	switch err := unix.Access(device, unix.R_OK|unix.W_OK); {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("there is no /dev/fuse; run `modprobe fuse`, or start the container with `--device /dev/fuse --cap-add SYS_ADMIN`")
	case err != nil:
		return fmt.Errorf("/dev/fuse cannot be used (%w); as root, run `chmod 666 /dev/fuse`", err)
	}
	if _, err := fusermount(); err != nil && os.Geteuid() != 0 {
		return err
	}
	return nil
}

func fusermount() (string, error) {
	for _, name := range []string{"fusermount3", "fusermount"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("fusermount3 is missing; install the fuse3 package (`apt install fuse3`, `dnf install fuse3`)")
}

var allowsOther = regexp.MustCompile(`(?m)^\s*user_allow_other\s*(#|$)`)

// checkAllowOther gives the reason that fusermount3 would only print.
func checkAllowOther(opts Options) error {
	if !opts.AllowOther || os.Geteuid() == 0 {
		return nil
	}
	if conf, err := os.ReadFile("/etc/fuse.conf"); !errors.Is(err, fs.ErrPermission) && !allowsOther.Match(conf) {
		return errors.New("only root may let other users in; add the line user_allow_other to /etc/fuse.conf, or do without")
	}
	return nil
}

type mountPoint struct {
	path   string
	device uint64
}

// cachedStat asks no FUSE server, so it is safe on a dead mount and on our own.
func cachedStat(dir int, path string) (st unix.Statx_t, err error) {
	err = unix.Statx(dir, path, unix.AT_STATX_DONT_SYNC|unix.AT_EMPTY_PATH, unix.STATX_BASIC_STATS, &st)
	return st, err
}

func deviceOf(dir int, path string) (uint64, error) {
	st, err := cachedStat(dir, path)
	return unix.Mkdev(st.Dev_major, st.Dev_minor), err
}

// claim makes dir ready to be mounted on, and keeps others from doing the same
// until unlock.
func claim(dir string) (point mountPoint, unlock func(), err error) {
	if point.path, err = realDir(dir); err != nil {
		return point, nil, err
	}
	if err := vacate(point.path); err != nil {
		return point, nil, err
	}
	under, err := os.Open(point.path)
	if err != nil {
		return point, nil, err
	}
	// Some network filesystems have no such lock; then the check alone must do.
	if err = unix.Flock(int(under.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		err = errors.New("another process is mounting there")
	} else {
		err = vacate(point.path)
	}
	if err != nil {
		return point, nil, errors.Join(err, under.Close())
	}
	return point, func() { _ = under.Close() }, nil
}

// Clear removes a mount that a killed process left at dir, as [Mount] does, for
// a caller that needs the folder underneath first. It refuses a live mount.
func Clear(dir string) error {
	path, err := realDir(dir)
	if err == nil {
		err = vacate(path)
	}
	if err != nil {
		return fmt.Errorf("cannot mount at %s: %w", dir, err)
	}
	return nil
}

// realDir resolves dir without entering it, which a dead mount would refuse.
func realDir(dir string) (string, error) {
	fd, err := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%w; make the folder first", err)
	} else if err != nil {
		return "", err
	}
	defer unix.Close(fd)
	return os.Readlink(fmt.Sprint("/proc/self/fd/", fd))
}

var errTaken = errors.New("something is already mounted and running there; stop it first, or choose another folder")

// vacate clears dead FUSE mounts from path, and refuses a live one.
func vacate(path string) error {
	for {
		inner, err := deviceOf(unix.AT_FDCWD, path)
		if outer, _ := deviceOf(unix.AT_FDCWD, filepath.Dir(path)); err == nil && inner == outer {
			return nil
		}
		answer := make(chan error, 1)
		go func() {
			var st unix.Statfs_t
			err := unix.Statfs(path, &st)
			if err == nil && st.Type == unix.FUSE_SUPER_MAGIC {
				err = errTaken
			}
			answer <- err
		}()
		select {
		case err = <-answer:
		case <-time.After(3 * time.Second):
			return errTaken // by a server that is stopped or stuck
		}
		if !errors.Is(err, unix.ENOTCONN) && !errors.Is(err, unix.ECONNABORTED) {
			return err
		}
		if err := detach(path); err != nil {
			return fmt.Errorf("a dead mount is there and cannot be cleared: %w", err)
		}
	}
}

func detach(path string) error {
	err := unix.Unmount(path, unix.MNT_DETACH)
	if !errors.Is(err, unix.EPERM) {
		return err
	}
	program, err := fusermount()
	if err != nil {
		return err
	}
	if out, err := exec.Command(program, "-u", "-z", "--", path).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w", bytes.TrimSpace(out), err)
	}
	return nil
}
