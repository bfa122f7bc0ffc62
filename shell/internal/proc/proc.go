// Package proc is what a command of the shell runs in: its arguments, its
// standard streams, its view of the tree and its share of the limits.
package proc

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skills-fs/skills-fs/vfs"
)

// Func is a command. An error that it returns is printed and fails it.
type Func func(p *Proc) error

// Shell is what a command can ask of the shell that runs it.
type Shell interface {
	// Descriptor returns the ends of an open descriptor, nil for one that it lacks.
	Descriptor(n int) (*Input, Sink)
	// Environ returns the exported variables as sorted NAME=value.
	Environ() []string
	// Getenv returns an exported variable.
	Getenv(name string) string
	// Spawn runs another command in a subshell. It may be called concurrently.
	Spawn(ctx context.Context, child Child) (status int)
	// Has reports whether name is one of the shell's own commands.
	Has(name string) bool
	// Locate returns the path of any other command that can be run, or "".
	Locate(name string) string
}

// Child is a command that another starts. What is nil is inherited.
type Child struct {
	Args  []string
	Stdin *Input
	Env   []string
}

// The statuses that bash gives a meaning.
const (
	StatusUsage      = 2
	StatusTimedOut   = 124
	StatusCannotRun  = 126
	StatusNotFound   = 127
	StatusBrokenPipe = 141
	StatusTerminated = 143
)

// Proc is one running command. It is also its buffered standard output.
type Proc struct {
	Ctx    context.Context
	Name   string
	Args   []string
	FS     vfs.Client
	Dir    string
	Shell  Shell
	Budget *Budget

	Stdin          *Input
	Stdout, Stderr Sink

	// Status is the exit status so far, and Trouble the one that an error gives.
	Status, Trouble int

	buf      []byte
	writeErr error
	held     int
	cut      bool // one of its inputs was cut short
	created  []*File
}

// Run runs f to its end and returns its exit status.
func (p *Proc) Run(f Func) int {
	err := f(p)
	p.Flush()
	p.Budget.Take(-p.held)
	switch {
	case p.Ctx.Err() != nil:
		return StatusTerminated
	case p.BrokenPipe():
		return StatusBrokenPipe
	case p.writeErr != nil:
		p.Warn("%s", Describe(p.writeErr))
		return p.Trouble
	case errors.Is(err, ErrDone):
	case err != nil:
		p.Fail(err)
	}
	return p.Status
}

// ErrDone ends a command early, silently and with its present status.
var ErrDone = errors.New("done")

// Err is why the command must stop: it was killed, or its output failed.
func (p *Proc) Err() error {
	if p.writeErr != nil {
		return p.writeErr
	}
	return p.Ctx.Err()
}

// BrokenPipe reports whether the reader of the command's output went away.
func (p *Proc) BrokenPipe() bool { return errors.Is(p.writeErr, ErrBrokenPipe) }

// Warn writes a line to standard error, after the command's name.
func (p *Proc) Warn(format string, args ...any) {
	p.Flush()
	_ = p.Stderr.Write(p.Ctx, fmt.Appendf(nil, "%s: %s\n", p.Name, fmt.Sprintf(format, args...)))
}

// Fail reports err, if it is one, and fails the command, which may go on.
func (p *Proc) Fail(err error) {
	if err == nil {
		return
	}
	p.Status = p.Trouble
	if p.Err() == nil {
		p.Warn("%s", Describe(err))
	}
}

// Hold counts n more bytes that the command keeps until it ends.
func (p *Proc) Hold(n int) error {
	p.held += n
	if !p.Budget.Take(n) {
		return ErrMemory
	}
	return nil
}

// Held is how many bytes the command holds.
func (p *Proc) Held() int { return p.held }

// Release gives back what has been held since [Proc.Held] was mark.
func (p *Proc) Release(mark int) { _ = p.Hold(mark - p.held) }

// Path makes a name absolute.
func (p *Proc) Path(name string) string { return Abs(p.Dir, name) }

// Abs makes name absolute without cleaning it, since ".." applies after links.
// The empty name, which the tree would take for its root, becomes one that
// nothing has: rm -r "$unset" must find nothing.
func Abs(dir, name string) string {
	switch {
	case name == "":
		return emptyName
	case path.IsAbs(name):
		return name
	}
	return Join(dir, name)
}

// Join puts one slash between a folder, as it was spelled, and a name.
func Join(dir, name string) string {
	if dir == "" || dir[len(dir)-1] == '/' {
		return dir + name
	}
	return dir + "/" + name
}

// IsFatalSignal reports whether name is a signal that is sent to end a command.
func IsFatalSignal(name string) bool {
	return slices.Contains([]string{"HUP", "INT", "QUIT", "KILL", "TERM", "1", "2", "3", "9", "15"}, strings.TrimPrefix(strings.ToUpper(name), "SIG"))
}
