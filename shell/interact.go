package shell

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"sync"

	"github.com/skills-fs/skills-fs/shell/internal/interp"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

// Terminal is where [Shell.Interact] meets its user.
type Terminal struct {
	// Stdin gives the commands, and is also their input.
	Stdin io.Reader
	// Stdout and Stderr must be set.
	Stdout, Stderr io.Writer
	// Prompt is for a person: it shows a prompt on Stderr, and goes on after a
	// command that was stopped, which otherwise ends the loop.
	Prompt bool
	// Interrupts stops the running command or drops the unfinished one. Give it a
	// channel of [os/signal.Notify]. It may be nil.
	Interrupts <-chan os.Signal
}

// Interact runs commands as they are read, until exit or the end of the input,
// and returns the last status. Options, traps and background jobs last from one
// command to the next, and time and output have no limit.
//
// The error is for a failure to read, or the end of ctx.
func (s *Shell) Interact(ctx context.Context, t Terminal) (status int, err error) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	var turn turns
	out := newOutput(t.Stdout, t.Stderr, math.MaxInt64, turn.kill)
	before, config := s.current(), s.config()
	config.Stdin, config.Stdout, config.Stderr = inputOf(t.Stdin), &out.stdout, &out.stderr
	session := interp.NewSession(ctx, config, before, turn.kill)
	var watcher sync.WaitGroup
	watcher.Go(func() { turn.watch(ctx, t.Interrupts) })
	prompt := func(text string) {
		if t.Prompt {
			_ = out.stderr.Write(ctx, []byte(text))
		}
	}

	stopped := 0
	for exited := false; !exited && err == nil; {
		prompt(session.Dir() + " $ ")
		var script string
		reading := turn.next(ctx)
		script, err = readCommand(reading, config.Stdin, s.limits.Memory, prompt)
		switch {
		case reading.Err() != nil && t.Prompt:
			err = ctx.Err()
			prompt("\n")
		case reading.Err() != nil:
			stopped, err, exited = StatusInterrupted, ctx.Err(), true
		case len(bytes.TrimSpace([]byte(script))) > 0 && (err == nil || errors.Is(err, io.EOF)):
			running := turn.next(ctx)
			var died bool
			exited, died = session.Run(running, script)
			stopped = out.explain(context.Cause(running))
			exited = exited || died && !t.Prompt
		}
	}
	if errors.Is(err, io.EOF) {
		prompt("\n")
		err = nil
	}
	status, after := session.End(turn.next(ctx), t.Prompt || stopped != 0)
	s.keep(before, after)
	end()
	watcher.Wait()
	if stopped != 0 {
		status = stopped
	}
	return status, err
}

// readCommand reads lines until they make a whole command, and no further.
func readCommand(ctx context.Context, in *proc.Input, limit int64, prompt func(string)) (string, error) {
	var script []byte
	for int64(len(script)) < limit {
		chunk, err := in.Next(ctx)
		if err != nil {
			return string(script), err
		}
		line, rest, whole := bytes.Cut(chunk, []byte("\n"))
		in.Unread(rest)
		if script = append(script, line...); !whole {
			continue
		}
		if script = append(script, '\n'); !interp.Incomplete(string(script)) {
			return string(script), nil
		}
		prompt("> ")
	}
	return "", ErrMemory
}

// turns gives each wait and each command a context that can be ended by itself.
type turns struct {
	mu     sync.Mutex
	cancel context.CancelCauseFunc // guarded by mu
}

func (t *turns) next(ctx context.Context) context.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cancel != nil {
		t.cancel(nil)
	}
	ctx, t.cancel = context.WithCancelCause(ctx)
	return ctx
}

func (t *turns) kill(cause error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cancel != nil {
		t.cancel(cause)
	}
}

func (t *turns) watch(ctx context.Context, interrupts <-chan os.Signal) {
	for {
		select {
		case <-interrupts:
			t.kill(context.Canceled)
		case <-ctx.Done():
			return
		}
	}
}
