package providerlocal

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// linger is how long a child that the program left behind may hold a pipe whose
// content is no result: standard error, and the output of a failure. A result
// is read to its end, as by a shell's $(...), since the child may be writing it.
const linger = 250 * time.Millisecond

// process is one run of a program. Reading it reads its standard output.
type process struct {
	cmd    *exec.Cmd
	stdout *os.File
	exited chan struct{} // closed once the fields below may be read
	stderr *tail
	err    error
}

// run starts the program, lets consume read its output, and waits for it.
func (c *Command) run(ctx context.Context, req vfs.Request, consume func(stdout io.Reader) error) error {
	name := filepath.Base(c.argv[0])
	if err := ctx.Err(); err != nil {
		return vfs.Errorf(vfs.Code(err), "%s was not started: %w", name, err)
	}
	p, err := c.start(req)
	if err != nil {
		return vfs.Errorf(syscall.EHOSTDOWN, "cannot start %s: %v", name, err)
	}
	defer p.stdout.Close()
	defer context.AfterFunc(ctx, p.kill)()

	if err = consume(p); err == nil {
		err = p.wait(ctx)
	}
	if err == nil {
		if p.err == nil {
			return nil
		}
		if message := p.stderr.quote(); message != "" {
			return vfs.Errorf(syscall.EIO, "%s failed (%v): %s", name, p.err, message)
		}
		return vfs.Errorf(syscall.EIO, "%s failed (%v) and wrote nothing to its standard error", name, p.err)
	}

	p.kill()
	late := "did not finish in time and was killed"
	select {
	case <-p.exited:
		if p.err == nil {
			late = "exited, but left a child that kept its standard output open (redirect that), and the child was killed"
		}
	case <-time.After(2 * linger): // a program that changed its user cannot be killed
	}
	switch cause := ctx.Err(); {
	case errors.Is(cause, context.DeadlineExceeded):
		err = vfs.Errorf(syscall.ETIMEDOUT, "%s %s: %w", name, late, cause)
	case cause != nil:
		err = vfs.Errorf(syscall.EINTR, "%s was killed: %w", name, cause)
	}
	if e, ok := errors.AsType[*vfs.Error](err); ok && req.Intent == vfs.IntentWrite {
		return &vfs.Error{Code: e.Code, Err: e.Err, Reason: e.Reason + "; the outcome is unknown: the action may have run, so check before repeating it"}
	}
	return err
}

func (c *Command) start(req vfs.Request) (*process, error) {
	// The pipe is ours, since exec would close its own a fixed time after the
	// exit, losing what a feed that is held up has yet to read.
	stdout, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childEnd.Close()

	cmd := exec.Command(c.argv[0], c.argv[1:]...)
	p := &process{cmd: cmd, stdout: stdout, exited: make(chan struct{}), stderr: newTail(c.secrets)}
	cmd.Dir = c.dir
	cmd.Env = append(cmd.Environ(), c.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(append(req.Body(), '\n')), childEnd, p.stderr
	cmd.WaitDelay = linger
	leadGroup(cmd)
	if err := cmd.Start(); err != nil {
		_ = stdout.Close()
		// exec blames the program for a missing directory.
		if _, dirErr := os.Stat(c.dir); c.dir != "" && dirErr != nil {
			return nil, errors.New("its working directory does not exist")
		}
		// And the script for a missing interpreter.
		if errors.Is(err, fs.ErrNotExist) && c.exists(cmd.Path) {
			return nil, errors.New("its interpreter does not exist; check its #! line, and that its lines do not end in CRLF")
		}
		if cause := errors.Unwrap(err); cause != nil {
			err = cause // without the program's place on the host
		}
		return nil, err
	}
	go func() {
		if err := cmd.Wait(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
			p.err = err
			_ = stdout.SetReadDeadline(time.Now()) // wakes Read, which then lingers
		}
		close(p.exited)
	}()
	return p, nil
}

func (c *Command) exists(program string) bool {
	if !filepath.IsAbs(program) {
		program = filepath.Join(c.dir, program)
	}
	_, err := os.Stat(program)
	return err == nil
}

// Read ends at the end of the pipe, or when the pipe stays empty after a failure.
func (p *process) Read(b []byte) (int, error) {
	n, err := p.stdout.Read(b)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return n, err
	}
	_ = p.stdout.SetReadDeadline(time.Now().Add(linger))
	if n, err = p.stdout.Read(b); errors.Is(err, os.ErrDeadlineExceeded) {
		err = io.EOF
	}
	return n, err
}

func (p *process) wait(ctx context.Context) error {
	select {
	case <-p.exited:
		if p.err == nil {
			return nil
		}
	case <-ctx.Done():
	}
	return ctx.Err()
}

// kill closes the pipe too, which a child outside the group may hold open.
func (p *process) kill() {
	_ = p.stdout.Close()
	killGroup(p.cmd.Process)
}
