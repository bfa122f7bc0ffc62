package config

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// startGrace lets a provider that starts promptly be in the first tree that
// anyone sees, and keeps a slow one from holding up the rest.
const startGrace = 2 * time.Second

// stage is shared by a configuration and those that replace it, so that a change
// of a provider's mounts and a reload cannot undo each other.
type stage struct {
	mu     sync.Mutex // guards the rest, and is held while the tree is swapped
	config *Config    // nil unless one is being served
	fsys   *vfs.FileSystem
	warned map[[2]string]bool // by provider and text, for the tree being served
	own    Own
	watch  func() // may be nil
}

// Serve makes c the tree of fsys, in place of [vfs.FileSystem.Reload]: at once,
// or not at all. It first starts each [Starter] that is new, and gives them two
// seconds. Until c is replaced or closed, each change of their mounts swaps the
// tree again. What is skipped is logged once.
func (c *Config) Serve(ctx context.Context, fsys *vfs.FileSystem) error {
	s := c.stage
	for _, g := range c.starters {
		if p, ok := g.instance.(interface{ Conceal(map[string]string) }); ok {
			p.Conceal(c.credentials)
		}
		g.start.Do(func() {
			g.tried = g.instance.(Starter).Start(fsys.Config().Logger.With("provider", g.id), s.refresh)
		})
	}
	ctx, cancel := context.WithTimeout(ctx, startGrace)
	defer cancel()
	_ = c.Await(ctx) // a provider logs its own failures

	s.mu.Lock()
	defer s.mu.Unlock()
	return s.show(c, fsys)
}

// Await waits, after [Config.Serve], until each [Starter] has made its first
// attempt. Its error says which are not up, and why.
func (c *Config) Await(ctx context.Context) error {
	var errs []error
	for _, g := range c.starters {
		select {
		case <-g.tried:
		case <-ctx.Done():
		}
		if reporter, ok := g.instance.(vfs.HealthReporter); ok {
			if err := reporter.Health(); err != nil {
				errs = append(errs, fmt.Errorf("provider %s: %w", quote(g.id), err))
			}
		}
	}
	return errors.Join(errs...)
}

// OnChange has changed called each time a provider's new mounts have swapped the
// tree, under c or a configuration that replaces it. It must not wait.
func (c *Config) OnChange(changed func()) {
	c.stage.mu.Lock()
	defer c.stage.mu.Unlock()
	c.stage.watch = changed
}

func (s *stage) show(c *Config, fsys *vfs.FileSystem) error {
	tree, warned := s.own.addTo(c.Tree), map[[2]string]bool{}
	if len(c.starters) > 0 {
		tree = withGuests(tree, c.starters, func(g guest, text string) {
			key := [2]string{g.id, text}
			if warned[key] = true; !s.warned[key] {
				fsys.Config().Logger.Warn(text, "provider", g.id)
			}
		})
	}
	if err := fsys.Reload(tree); err != nil {
		return err
	}
	s.config, s.fsys, s.warned = c, fsys, warned
	return nil
}

func (s *stage) refresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.config == nil {
		return
	}
	if err := s.show(s.config, s.fsys); err != nil {
		s.fsys.Config().Logger.Warn("a provider's mounts changed, but the tree stays as it was", "error", err)
	} else if s.watch != nil {
		s.watch()
	}
}

func (s *stage) leave(c *Config) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.config == c {
		s.config = nil
	}
}
