package config

import (
	"maps"
	"slices"

	"github.com/skills-fs/skills-fs/vfs"
)

// Own is what a running program has added to its configuration. It is served
// with that one and with each that replaces it.
type Own struct {
	Providers map[string]vfs.Provider
	Mounts    []vfs.MountEntry
}

// Own returns a copy of what [Config.SetOwn] last set.
func (c *Config) Own() Own {
	c.stage.mu.Lock()
	defer c.stage.mu.Unlock()
	return Own{maps.Clone(c.stage.own.Providers), slices.Clone(c.stage.own.Mounts)}
}

// SetOwn replaces the additions to c, which is being served, or changes nothing.
func (c *Config) SetOwn(own Own) error {
	s := c.stage
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.own
	s.own = own
	err := s.show(c, s.fsys)
	if err != nil {
		s.own = before
	}
	return err
}

func (o Own) addTo(tree vfs.Tree) vfs.Tree {
	if len(o.Providers)+len(o.Mounts) == 0 {
		return tree
	}
	providers := map[string]vfs.Provider{}
	maps.Copy(providers, tree.Providers)
	maps.Copy(providers, o.Providers)
	tree.Providers, tree.Mounts = providers, slices.Concat(tree.Mounts, o.Mounts)
	return tree
}
