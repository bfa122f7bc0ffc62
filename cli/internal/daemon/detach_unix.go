//go:build unix

package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// marker tells a process that [Start] made it, and that readyFD leads back.
const (
	marker  = "SKILLS_FS_DETACHED"
	readyFD = 3
)

// Start runs this program again with argv, in a session of its own, and waits
// until that calls [Parent.Detach]. Until then it prints to this process's
// standard output and error. So if it exits instead it has said why, and the error
// is an [*exec.ExitError]. When ctx ends it is told to stop.
func Start(ctx context.Context, argv []string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	ready, childEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer ready.Close()
	child := &exec.Cmd{
		Path: program, Args: argv, Env: append(os.Environ(), marker+"=1"),
		Stdout: os.Stdout, Stderr: os.Stderr, ExtraFiles: []*os.File{childEnd},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := errors.Join(child.Start(), childEnd.Close()); err != nil {
		return err
	}
	keep := context.AfterFunc(ctx, func() { _ = child.Process.Signal(syscall.SIGTERM) }) // it may have gone
	if n, _ := ready.Read(make([]byte, 1)); n == 1 && keep() {
		return child.Process.Release()
	}
	if err := child.Wait(); err != nil {
		return fmt.Errorf("the daemon did not start: %w", err)
	}
	return errors.New("the daemon was stopped as it started")
}

// Parent is the process that waits in [Start].
type Parent struct{ ready *os.File }

// FindParent returns nil unless this process was made by [Start]. Call it once,
// before running any program, which must not take itself for the daemon.
func FindParent() *Parent {
	if os.Getenv(marker) == "" {
		return nil
	}
	_ = os.Unsetenv(marker) // the name is valid
	syscall.CloseOnExec(readyFD)
	return &Parent{os.NewFile(readyFD, "parent")}
}

// Detach lets go of the parent's output, which its caller may be reading to the
// end, and of its working folder, and then lets it return.
func (p *Parent) Detach() error {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	if err := errors.Join(os.Chdir("/"), unix.Dup2(int(null.Fd()), 1), unix.Dup2(int(null.Fd()), 2)); err != nil {
		return err
	}
	_, err = p.ready.Write([]byte{1})
	return errors.Join(err, p.ready.Close())
}
