package shell

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/skills-fs/skills-fs/shell/internal/command"
	"github.com/skills-fs/skills-fs/shell/internal/interp"
	"github.com/skills-fs/skills-fs/vfs"
)

// Options configures a shell. The zero value is right for most uses.
type Options struct {
	// Dir is the first working directory. Default "/".
	Dir string
	// Env holds the first exported variables. Nothing comes from the host.
	Env    map[string]string
	Limits Limits
	// External is offered every command that the shell does not have.
	External ExternalFunc
	// Locate tells which, type and command -v the path of a command that External
	// would run, or "" if there is none. Its dir and env are as in [Call].
	Locate func(name, dir string, env []string) string
}

// Shell runs scripts, and keeps their working directory, variables and
// functions. Options such as set -e, traps and descriptors last for one script.
//
// It is safe for concurrent use, and one script does not wait for another: each
// starts from the shell as it is, and what it changed is kept when it ends.
type Shell struct {
	client   vfs.Client
	limits   Limits
	external ExternalFunc
	locate   func(name, dir string, env []string) string

	mu    sync.Mutex
	state *interp.State // guarded by mu
}

// New returns a shell over the tree as client sees it. It fails only if
// Options.Dir is not a folder.
func New(ctx context.Context, client vfs.Client, opts Options) (*Shell, error) {
	caller := interp.NewResults(client.Caller())
	caller.Origin = cmp.Or(caller.Origin, "shell")
	s := &Shell{client: client.FileSystem().As(caller), limits: opts.Limits.withDefaults(), external: opts.External, locate: opts.Locate}
	dir, err := s.enter(ctx, "/", opts.Dir)
	if err != nil {
		return nil, err
	}
	s.state = interp.NewState(cmp.Or(dir, "/"), caller.UID, opts.Env)
	return s, nil
}

func (s *Shell) enter(ctx context.Context, from, dir string) (string, error) {
	if dir == "" {
		return "", nil
	}
	dir, err := interp.Enter(ctx, s.client, from, dir)
	if err != nil {
		return "", fmt.Errorf("working directory: %w", err)
	}
	return dir, nil
}

func (s *Shell) current() *interp.State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

func (s *Shell) keep(before, after *interp.State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state = s.state.Merge(before, after)
}

// Dir returns the working directory.
func (s *Shell) Dir() string { return s.current().Dir() }

// Var returns the value of a variable, and whether it is set.
func (s *Shell) Var(name string) (value string, set bool) { return s.current().Var(name) }

// Client returns the tree as the shell sees it, with its results.
func (s *Shell) Client() vfs.Client { return s.client }

// Commands lists the commands that every shell has, in order.
func Commands() []string { return interp.Names(command.All) }

func (s *Shell) config() interp.Config {
	return interp.Config{
		FS: s.client, Commands: command.All, External: s.external.offer(), Locate: s.locate,
		Depth: s.limits.Depth, Jobs: s.limits.Jobs, Memory: s.limits.Memory, File: s.limits.File,
	}
}
