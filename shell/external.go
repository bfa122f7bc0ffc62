package shell

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

// ErrNotFound is how an [ExternalFunc] declines a command.
var ErrNotFound = errors.New("command not found")

// ExternalFunc runs a command that the shell does not have, and returns its exit
// status. It may be called concurrently, and must return soon after ctx ends.
//
// If it returns [ErrNotFound] the shell goes on as it would without it. Any other
// error is printed, and gives status 126.
type ExternalFunc func(ctx context.Context, call Call) (status int, err error)

// Call is a command that is offered to an [ExternalFunc].
type Call struct {
	// Args holds the name, as the script spelled it, and the expanded arguments.
	Args []string
	// Dir is the working directory, a path of the tree.
	Dir string
	// Env holds the exported variables, as sorted NAME=value.
	Env []string

	// Stdin takes from the command's input only when it is read. A read that still
	// waits when the function returns fails, and takes nothing.
	Stdin Input
	// Stdout and Stderr are unbuffered and safe for concurrent use. A write fails
	// once its reader has gone, and after the function has returned. They are equal
	// if they lead to one place.
	Stdout, Stderr io.Writer
}

// Input is a command's standard input, which later commands may share.
type Input interface {
	io.Reader
	// Next waits for some bytes, which must not be changed, until ctx ends.
	Next(ctx context.Context) ([]byte, error)
	// Unread puts back what was taken and not used, and keeps the slice.
	Unread(rest []byte)
}

func (f ExternalFunc) offer() func(*proc.Proc) (bool, error) {
	if f == nil {
		return nil
	}
	return func(p *proc.Proc) (taken bool, err error) {
		ctx, cancel := context.WithCancel(p.Ctx)
		stdout, stderr := &sinkWriter{ctx: ctx, sink: p.Stdout}, &sinkWriter{ctx: ctx, sink: p.Stderr}
		if p.Stderr == p.Stdout {
			stderr = stdout
		}
		status, err := f(p.Ctx, Call{
			Args: append([]string{p.Name}, p.Args...), Dir: p.Dir, Env: p.Shell.Environ(),
			Stdin: inputReader{ctx, p.Stdin}, Stdout: stdout, Stderr: stderr,
		})
		cancel()
		_ = stderr.end()
		switch failed := stdout.end(); {
		case errors.Is(err, ErrNotFound):
			return false, nil
		case errors.Is(failed, proc.ErrBrokenPipe):
			p.Status = proc.StatusBrokenPipe
			return true, nil
		case failed != nil:
			p.Trouble = 1
			return true, failed
		}
		// Past 128 a program was killed by a signal, perhaps in mid-payload.
		if p.Status = status & 0xff; err != nil || p.Status > 128 || p.Stdin.WasCut() {
			proc.Cut(p.Stdout)
		}
		return true, err
	}
}

type inputReader struct {
	ctx context.Context
	*proc.Input
}

func (r inputReader) Read(buf []byte) (int, error) {
	chunk, err := r.Next(r.ctx)
	n := copy(buf, chunk)
	r.Unread(chunk[n:])
	return n, err
}

type sinkWriter struct {
	ctx  context.Context
	sink proc.Sink

	mu  sync.Mutex // held through a write; guards err
	err error
}

func (w *sinkWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	if w.err == nil {
		w.err = w.sink.Write(w.ctx, p)
	}
	if w.err != nil {
		return 0, w.err
	}
	return len(p), nil
}

// end waits for a write that is under way, and returns the first failure.
func (w *sinkWriter) end() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}
