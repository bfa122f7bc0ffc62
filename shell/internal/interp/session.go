package interp

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

// The limits that end a script, beside [proc.ErrMemory].
var (
	ErrDepth = errors.New("recursion limit exceeded")
	ErrJobs  = errors.New("too many commands are running at once")
)

// Command is a command that needs nothing of the interpreter.
type Command struct {
	Run proc.Func
	// Trouble is the status of an error, if that is not 1.
	Trouble int
}

// Config is what a session runs with.
type Config struct {
	FS       vfs.Client
	Commands map[string]Command
	// External is offered any other command, and reports whether it took it.
	External func(p *proc.Proc) (taken bool, err error)
	// Locate gives the path of a command that External would take, or "".
	Locate func(name, dir string, env []string) string

	Depth, Jobs  int
	Memory, File int64

	Stdin          *proc.Input
	Stdout, Stderr proc.Sink

	// Args are the positional parameters, which are never split or globbed.
	Args []string
	// Holes are the texts for which [Hole] stands in a script.
	Holes []string
	// Dir and Env apply to this session alone.
	Dir string
	Env map[string]string
}

// Session is one life of a shell: a script, or the lines of a user.
type Session struct {
	config  Config
	budget  proc.Budget
	root    *runner
	started time.Time
	before  *State
	scope   scope

	life       context.Context
	background atomic.Pointer[background]

	running sync.WaitGroup
	jobs    atomic.Int64
	lastJob atomic.Int64
}

// background outlives one Run, so that a user's jobs go on between commands.
type background struct {
	ctx context.Context
	end context.CancelFunc
}

func (s *Session) endJobs() { s.background.Load().end() }

func (s *Session) allowJobs() {
	if b := s.background.Load(); b == nil || b.ctx.Err() != nil {
		ctx, end := context.WithCancel(s.life)
		s.background.Store(&background{ctx, end})
	}
}

// NewSession starts from state, and lasts no longer than ctx. kill must end the
// context that was last given to Run or End.
func NewSession(ctx context.Context, config Config, state *State, kill context.CancelCauseFunc) *Session {
	s := &Session{config: config, started: time.Now(), before: state, life: ctx}
	s.allowJobs()
	s.budget.Memory, s.budget.File = config.Memory, config.File
	s.budget.Kill = func(cause error) {
		kill(cause)
		s.endJobs()
	}
	r := &runner{session: s}
	r.State, r.fs, r.name, r.params, r.quotedParams = *state, config.FS, shellName, config.Args, true
	r.renew()
	r.fds = []*descriptor{{in: config.Stdin}, {out: config.Stdout}, {out: config.Stderr}}
	for _, v := range r.vars {
		r.charged += v.weight()
	}
	s.budget.Take(r.charged)
	for name, value := range config.Env {
		r.shadow(&s.scope, name, &variable{text: value, set: true, attrs: attrExported})
	}
	if config.Dir != "" {
		r.dir = config.Dir
		r.shadow(&s.scope, "PWD", &variable{text: r.dir, set: true, attrs: attrExported})
	}
	s.root = r
	return s
}

// Run runs a script, and reports whether it asked the shell to exit, or ended
// it by an error.
func (s *Session) Run(ctx context.Context, script string) (exited, died bool) {
	r := s.root
	r.ctx, r.flow = ctx, flowOn
	s.allowJobs()
	r.guarded(func() { r.source(script, s.config.Holes) })
	return r.flow == flowExit, r.flow == flowDied
}

// End runs the exit trap, closes what is still open, waits for background jobs
// (or, with hangUp, ends them) and returns the state to go on from.
func (s *Session) End(ctx context.Context, hangUp bool) (status int, state *State) {
	r := s.root
	r.ctx = ctx
	r.guarded(r.exit)
	if hangUp {
		s.endJobs()
	}
	unwatch := context.AfterFunc(ctx, s.endJobs)
	s.running.Wait()
	unwatch()
	s.endJobs()
	r.restore(&s.scope)
	after := r.State
	if s.config.Dir != "" {
		after.dir = s.before.dir
	}
	return r.status, &after
}

// Dir returns the working directory between two calls of Run.
func (s *Session) Dir() string { return s.root.dir }

// guarded turns a panic into the end of the script, not of the program.
func (r *runner) guarded(f func()) {
	defer func() {
		if cause := recover(); cause != nil {
			r.kill(fmt.Errorf("internal error: %v", cause))
		}
	}()
	f()
}
