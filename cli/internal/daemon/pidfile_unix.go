//go:build unix

package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const pollInterval = 10 * time.Millisecond

// PIDFile is a file that holds a process's id, and that the process keeps locked
// for as long as it lives. The lock says whether it runs, never the number, which
// the system may have given to another process since.
type PIDFile struct{ file *os.File }

// Claim writes this process's id to path. It takes over a stale file, and refuses
// one that is in use or that holds anything else.
func Claim(path string) (*PIDFile, error) {
	// Stop holds the lock for a moment, and an owner removes the file as it leaves.
	for attempts := 10; ; attempts-- {
		p, err := openPIDFile(path, os.O_RDWR|os.O_CREATE)
		if err != nil {
			return nil, err
		}
		free, pid, err := p.inspect()
		switch {
		case err != nil:
		case free && p.inPlace():
			if err = p.write(); err == nil {
				return p, nil
			}
		case attempts == 0:
			err = fmt.Errorf("process %d is running with the pid file %s; stop it first, or choose another file", pid, path)
		}
		if err = errors.Join(err, p.file.Close()); err != nil {
			return nil, err
		}
		time.Sleep(pollInterval)
	}
}

func openPIDFile(path string, flag int) (*PIDFile, error) {
	// Such files often lie in shared folders, where a link could lead anywhere.
	file, err := os.OpenFile(path, flag|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0o644)
	if err != nil {
		return nil, fmt.Errorf("cannot use the pid file: %w", err)
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(fmt.Errorf("the pid file %s is not a regular file", path), err, file.Close())
	}
	return &PIDFile{file}, nil
}

// inspect takes the lock if it is free, and reads the id, which is 0 in an empty file.
func (p *PIDFile) inspect() (free bool, pid int, err error) {
	err = unix.Flock(int(p.file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if free = err == nil; !free && !errors.Is(err, unix.EWOULDBLOCK) {
		return false, 0, fmt.Errorf("cannot lock %s: %w", p.file.Name(), err)
	}
	const longest = 32
	data, err := io.ReadAll(io.NewSectionReader(p.file, 0, longest))
	if err != nil || len(data) == 0 {
		return free, 0, err
	}
	id, err := strconv.ParseUint(strings.TrimSpace(string(data)), 10, 31)
	if err != nil || len(data) == longest {
		return false, 0, fmt.Errorf("%s holds something other than a process id; choose another pid file", p.file.Name())
	}
	return free, int(id), nil
}

func (p *PIDFile) inPlace() bool {
	held, errHeld := p.file.Stat()
	named, errNamed := os.Lstat(p.file.Name())
	return errHeld == nil && errNamed == nil && os.SameFile(held, named)
}

func (p *PIDFile) write() error {
	if err := p.file.Truncate(0); err != nil {
		return err
	}
	_, err := fmt.Fprintln(p.file, os.Getpid())
	return err
}

// Release removes the file, unless another has taken its place.
func (p *PIDFile) Release() (err error) {
	if p.inPlace() {
		err = os.Remove(p.file.Name())
	}
	return errors.Join(err, p.file.Close())
}

// Stop sends SIGTERM to the process that holds the pid file at path, and waits
// until it has let go or ctx ends. It signals nobody for a stale file, which it
// removes.
func Stop(ctx context.Context, path string) error {
	p, err := openPIDFile(path, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("nothing is running: there is no pid file %s", path)
	} else if err != nil {
		return err
	}
	defer p.file.Close()
	for signalled := false; ; {
		free, pid, err := p.inspect()
		switch {
		case err != nil:
			return err
		case free && signalled:
			return p.Release()
		case free:
			return errors.Join(fmt.Errorf("nothing is running: the pid file %s was stale; "+
				"if its server left a mount behind, start it again or run 'fusermount3 -u DIR'", path), p.Release())
		case pid != 0 && !signalled:
			if err := syscall.Kill(pid, syscall.SIGTERM); err != nil {
				return fmt.Errorf("cannot stop process %d: %w", pid, err)
			}
			signalled = true
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("process %d is still finishing its actions; stop it again to cut them short", pid)
		case <-time.After(pollInterval):
		}
	}
}
