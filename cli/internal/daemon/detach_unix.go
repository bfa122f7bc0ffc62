//go:build unix

package daemon

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// marker tells a process that [Start] made it.
	marker = "SKILLS_FS_DETACHED"
	// ready ends what a daemon prints, on each stream, once it has started.
	ready = 0
)

// Start runs this program again with argv, in a session of its own, and waits
// until that calls [Parent.Detach]. What it prints until then goes to stdout and
// stderr. So if it exits instead it has said why, and the error is an
// [*exec.ExitError]. When ctx ends it is told to stop.
func Start(ctx context.Context, argv []string, stdout, stderr io.Writer) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	child := &exec.Cmd{
		Path: program, Args: argv, Env: append(os.Environ(), marker+"=1"),
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	// The daemon never gets this process's own output: a copy left open anywhere
	// would hang a caller that reads it to the end.
	out, errOut := child.StdoutPipe()
	problems, errProblems := child.StderrPipe()
	if err := errors.Join(errOut, errProblems); err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	keep := context.AfterFunc(ctx, func() { _ = child.Process.Signal(syscall.SIGTERM) }) // it may have gone
	relayed := make(chan bool)
	go func() { relayed <- relay(stderr, problems) }()
	started := relay(stdout, out)
	if <-relayed && started && keep() {
		return child.Process.Release()
	}
	if err := child.Wait(); err != nil {
		return fmt.Errorf("the daemon did not start: %w", err)
	}
	return errors.New("the daemon was stopped as it started")
}

// relay passes on what a daemon prints as it starts, and reports whether it has.
func relay(to io.Writer, from io.Reader) bool {
	text, err := bufio.NewReader(from).ReadBytes(ready)
	_, _ = to.Write(bytes.TrimSuffix(text, []byte{ready})) // the daemon runs whether or not anyone listens
	return err == nil
}

// Parent is the process that waits in [Start].
type Parent struct{}

// FindParent returns nil unless this process was made by [Start]. Call it once,
// before running any program, which must not take itself for the daemon.
func FindParent() *Parent {
	if os.Getenv(marker) == "" {
		return nil
	}
	_ = os.Unsetenv(marker) // the name is valid
	return &Parent{}
}

// Detach leaves the working folder, lets the parent return, and discards all
// that is printed from now on.
func (*Parent) Detach() error {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	if err := os.Chdir("/"); err != nil {
		return err
	}
	for _, fd := range []int{unix.Stdout, unix.Stderr} {
		if _, err := unix.Write(fd, []byte{ready}); err != nil {
			return fmt.Errorf("the command that started the daemon has gone: %w", err)
		}
		if err := unix.Dup2(int(null.Fd()), fd); err != nil {
			return err
		}
	}
	return nil
}
