package vfs

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/skills-fs/skills-fs/radix"
)

// Check returns everything that is wrong with a tree, and changes nothing.
// It assumes the default [Config].
func Check(tree Tree) []Problem { return Config{}.Check(tree) }

// Check is [Check] for a filesystem with this configuration and its limits.
func (c Config) Check(tree Tree) []Problem { return draftOf(tree, c.withDefaults()).problems }

// entryCheck collects the problems of one entry.
type entryCheck struct {
	*MountEntry
	pattern radix.Pattern
	draft   *draft
	index   int
}

func (c *entryCheck) fail(key, format string, args ...any) {
	c.draft.problems = append(c.draft.problems, Problem{
		Section: "mounts", Index: c.index, Name: c.Path, Key: key, Message: fmt.Sprintf(format, args...),
	})
}

func (c *entryCheck) common(k *kind) {
	if len(c.Path) > c.draft.config.Limits.Path {
		c.fail("path", "the path is longer than the limit of %d bytes; shorten it", c.draft.config.Limits.Path)
	}
	if slices.ContainsFunc(strings.Split(c.Path, "/"), func(name string) bool { return len(name) > maxName }) {
		c.fail("path", "a name in the path is longer than %d bytes; shorten it", maxName)
	}
	if c.pattern.String() == "/" && !k.mode.IsDir() {
		c.fail("path", "the root must be a folder; give this %s a name", c.Kind)
	}
	if c.Mode&^(fs.ModePerm|fs.ModeDir) != 0 {
		c.fail("mode", "only the permission bits can be set; use a mode up to 0777")
	}
	if c.CacheTTL < 0 || c.Timeout < 0 || c.Capacity < 0 {
		c.fail("", "cacheTTL, timeout and capacity must not be negative")
	}
}

func (c *entryCheck) claim(m *mount) bool {
	d := c.draft
	m.index = int32(c.index)
	taken, ok := d.edit.Add(m.pattern, m)
	switch other := taken.Value; {
	case ok:
		d.added = append(d.added, m)
	case other.index == builtIn:
		c.fail("path", "%s is a built-in file; choose another path", m.pattern)
	case other.primary != nil || m.primary != nil:
		c.fail("path", "it conflicts with %s, as both need the name %s; rename one", other.entry.Path, m.pattern)
	default:
		c.fail("path", "it duplicates the mount %s; remove one or change its path", other.entry.Path)
	}
	return ok
}

func (c *entryCheck) needProvider() *provider {
	p := c.draft.table.providers[c.Provider]
	switch known := c.draft.table.providers; {
	case c.Provider == "":
		c.fail("provider", "a mount of kind %s needs a provider; name one", c.Kind)
	case p == nil && len(known) == 0:
		c.fail("provider", "unknown provider %q; define it under providers", c.Provider)
	case p == nil:
		c.fail("provider", "unknown provider %q; define it, or use one of: %s", c.Provider, few(slices.Sorted(maps.Keys(known))))
	}
	return p
}

func (c *entryCheck) needFixedPath() {
	if !c.pattern.Fixed() {
		c.fail("path", "a %s is one thing, so its path cannot have a parameter; use a fixed path", c.Kind)
	}
}

// few lists some names, and counts the rest.
func few(names []string) string {
	const shown = 20
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
