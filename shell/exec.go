package shell

import (
	"cmp"
	"context"
	"errors"
	"io"
	"reflect"
	"strings"
	"time"

	"github.com/skills-fs/skills-fs/shell/internal/interp"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

// Command is a script and how to run it.
type Command struct {
	Script string
	// Args are $1, $2 and so on. They are never split or globbed, even where the
	// script does not quote them.
	Args []string

	// Dir and Env apply to this script alone. A relative Dir starts at the shell's.
	Dir string
	Env map[string]string
	// Timeout replaces Limits.Time if it is not zero; a negative one is no limit.
	Timeout time.Duration

	// Stdin is read only as commands ask for it. Nil is empty.
	Stdin io.Reader
	// Stdout and Stderr get the output as it comes, and [Result] then does not.
	// No two writes overlap, so they may be one writer, and none follows the
	// return of [Shell.Exec]. A write that fails ends the script.
	Stdout, Stderr io.Writer

	// NoThrow makes a non-zero exit status no error. Being ended by a limit or by
	// the context still is one.
	NoThrow bool

	holes []string
}

// Template makes a command of the parts of a script and the values that stand
// between them, as a tagged template has them. A value stays text wherever it
// stands: bare, between quotes of either kind, or in a here-document. One with
// several strings gives that many words. Parts beyond the last value are joined.
func Template(parts []string, values ...[]string) Command {
	var c Command
	var script strings.Builder
	for i := range max(len(parts), len(values)) {
		if i < len(parts) {
			script.WriteString(parts[i])
		}
		if i >= len(values) {
			continue
		}
		for n, text := range values[i] {
			if n > 0 {
				script.WriteByte(' ')
			}
			script.WriteString(interp.Hole(len(c.holes)))
			c.holes = append(c.holes, text)
		}
	}
	c.Script = script.String()
	return c
}

// Run is [Shell.Exec] for a script and its arguments.
func (s *Shell) Run(ctx context.Context, script string, args ...string) (Result, error) {
	return s.Exec(ctx, Command{Script: script, Args: args})
}

// Exec runs a script and waits for it, and for its background jobs.
//
// The error is a [*ShellError] if the script ran, and the result is then valid
// too. When ctx ends, so does the script, without performing the action of any
// unfinished payload.
func (s *Shell) Exec(ctx context.Context, c Command) (Result, error) {
	before, config := s.current(), s.config()
	var err error
	if config.Dir, err = s.enter(ctx, before.Dir(), c.Dir); err != nil {
		return Result{ExitCode: 1}, err
	}
	ctx, kill := context.WithCancelCause(ctx)
	defer kill(nil)
	timer := time.AfterFunc(bound(c.Timeout, s.limits.Time, forever), func() { kill(ErrTime) })
	defer timer.Stop()

	out := newOutput(c.Stdout, c.Stderr, s.limits.Output, kill)
	config.Args, config.Holes, config.Env = c.Args, c.holes, c.Env
	config.Stdin, config.Stdout, config.Stderr = inputOf(c.Stdin), &out.stdout, &out.stderr
	if c.Stdout != nil && reflect.ValueOf(c.Stdout).Comparable() && c.Stdout == c.Stderr {
		config.Stderr = config.Stdout
	}
	session := interp.NewSession(ctx, config, before, kill)
	session.Run(ctx, c.Script)
	status, after := session.End(ctx, false)

	cause := context.Cause(ctx)
	// What passed the limit on memory would make every later script pass it too.
	if !errors.Is(cause, ErrMemory) {
		s.keep(before, after)
	}
	result := Result{ExitCode: cmp.Or(out.explain(cause), status), Stdout: out.stdout.kept, Stderr: out.stderr.kept}
	if cause != nil || status != 0 && !c.NoThrow {
		return result, &ShellError{Result: result, Err: cause}
	}
	return result, nil
}

const forever = time.Duration(1<<63 - 1)

func inputOf(r io.Reader) *proc.Input {
	if r == nil {
		return proc.Text(nil)
	}
	return proc.FromReader(r)
}
