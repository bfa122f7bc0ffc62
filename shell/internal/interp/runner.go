package interp

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

const shellName = "sh"

// maxNesting bounds how deep statements and expressions go, whatever the limit
// on calls, since Go cannot recover from a stack that overflows.
const maxNesting = 50_000

// flow is why a runner skips statements.
type flow uint8

const (
	flowOn flow = iota
	flowContinue
	flowBreak
	flowReturn
	flowAbandon // an expansion failed: bash drops the rest of the line
	flowExit
	flowDied // the shell ends against its will
)

// inherited is what a subshell gets a copy of.
type inherited struct {
	State
	ctx          context.Context
	fs           vfs.Client
	name         string // $0
	params       []string
	quotedParams bool
	options      option
	status       int
	pipeStatus   []int
	lastJob      int
	dirStack     []string
	calls        []string // the functions that are running
	optionChar   int      // where getopts is in a group of letters

	depth, nesting int
	testing        bool // a failure is being tested for, so it is no error
	canReturn      bool
}

// runner is a shell or a subshell. One goroutine uses it at a time.
type runner struct {
	inherited
	session *Session

	// parent waits for this runner; it is nil if that goes on beside it.
	parent *runner
	// generation marks the maps and variables that no other runner can see, which
	// are changed in place.
	generation        atomic.Uint64
	ownVars, ownFuncs uint64
	charged           int

	fds              []*descriptor
	inheritedActions []mark
	undo             *[]displaced // how the statement under way restores fds
	scopes           []*scope
	jobs             []*job
	traps            map[string]string
	inTrap           bool
	lostWrite        bool // a write or a close has failed
	flow             flow
	loops            int // the loops that are running
	levels           int // the loops that break or continue has yet to leave
	captured         int // the status of the last command substitution
	// failure, if it is set, takes the next error of an expansion.
	failure *error
}

// mark is how much had been written to an action file when a subshell began.
type mark struct {
	file    *proc.File
	written int64
}

var lastGeneration atomic.Uint64

func (r *runner) renew() { r.generation.Store(lastGeneration.Add(1)) }

// subshell returns a copy that runs while r waits.
func (r *runner) subshell() *runner {
	child := &runner{inherited: r.inherited, session: r.session, parent: r, fds: slices.Clone(r.fds)}
	child.renew()
	if len(r.calls) > 0 {
		child.scopes = []*scope{{function: true}}
	}
	for _, d := range child.fds {
		if f := d.retain().file(); f != nil && f.Info.Action {
			child.inheritedActions = append(child.inheritedActions, mark{f, f.Written()})
		}
	}
	return child
}

// ownResults makes r a results session below its parent's, for when it runs
// beside others: what it reads back is the result of its own action.
func (r *runner) ownResults() {
	caller := r.fs.Caller()
	r.fs = r.fs.FileSystem().As(NewResults(caller))
}

// NewResults returns caller with a results session of its own, nearest.
func NewResults(caller vfs.Caller) vfs.Caller {
	own, outer := vfs.NewSession(), caller.Sessions
	if caller.Sessions = own; outer != nil {
		caller.Sessions = func() []uint64 { return slices.Concat(own(), outer()) }
	}
	return caller
}

// live runs f as the whole life of a subshell, and returns its status.
func (r *runner) live(f func()) int {
	r.guarded(f)
	r.guarded(r.exit)
	r.session.budget.Take(-r.charged)
	return r.status
}

// exit runs the exit trap and closes the descriptors.
func (r *runner) exit() {
	r.trap("EXIT")
	if r.ctx.Err() != nil {
		r.status = proc.StatusTerminated
	}
	killed := r.killed()
	if killed {
		proc.Cut(r.output(1))
		for _, m := range r.inheritedActions {
			if m.file.Written() > m.written {
				proc.Cut(m.file)
			}
		}
	}
	for n := len(r.fds) - 1; n >= 0; n-- {
		r.release(r.swap(n, nil), killed)
	}
}

// killed reports whether what r has written may be cut short.
func (r *runner) killed() bool {
	return r.flow == flowDied || r.flow == flowAbandon || r.ctx.Err() != nil || r.input(0).WasCut()
}

// stopped reports whether the next statement must be skipped.
func (r *runner) stopped() bool {
	if r.ctx.Err() != nil {
		r.flow, r.status = flowDied, proc.StatusTerminated
	}
	return r.flow != flowOn
}

// kill ends the whole script.
func (r *runner) kill(cause error) {
	r.session.budget.Kill(cause)
	r.flow, r.status = flowDied, proc.StatusTerminated
}

// deeper runs f as one more call.
func (r *runner) deeper(f func()) {
	if r.depth >= r.session.config.Depth {
		r.kill(ErrDepth)
		return
	}
	r.depth++
	f()
	r.depth--
}

// nest counts one level of syntax. The caller takes it off again.
func (r *runner) nest() bool {
	if r.nesting++; r.nesting > maxNesting {
		r.kill(ErrDepth)
	}
	return !r.stopped()
}

func (r *runner) charge(n int) {
	r.charged += n
	r.session.budget.Take(n)
}

func (r *runner) printError(text string) {
	_ = r.output(2).Write(r.ctx, []byte(text))
}

// warn reports an error that fails the statement.
func (r *runner) warn(err error) {
	if r.status = 1; r.ctx.Err() == nil {
		r.printError(shellName + ": " + proc.Describe(err) + "\n")
	}
}

// abandon reports an expansion that failed, so that its command does not run.
func (r *runner) abandon(format string, args ...any) {
	if r.flow != flowOn {
		return
	}
	if err := fmt.Errorf(format, args...); r.failure != nil {
		*r.failure = err
	} else {
		r.warn(err)
	}
	r.flow = flowAbandon
}

// attempt runs f, and returns the error with which it would abandon the line.
func (r *runner) attempt(f func()) (err error) {
	outer := r.failure
	r.failure = &err
	f()
	if r.failure = outer; err != nil && r.flow == flowAbandon {
		r.flow = flowOn
	}
	return err
}

// die reports an error that ends the shell.
func (r *runner) die(format string, args ...any) {
	if r.flow != flowOn {
		return
	}
	r.warn(fmt.Errorf(format, args...))
	if r.flow = flowDied; r == r.session.root && !r.has(optErrExit) {
		r.status = proc.StatusNotFound // as bash -c has it
	}
}

func statusOf(ok bool) int {
	if ok {
		return 0
	}
	return 1
}
