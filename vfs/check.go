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
func Check(tree Tree) []Problem { return draftOf(tree, Config{}.withDefaults()).problems }

// draft is a table that has been checked, and whose new mounts have no nodes yet.
type draft struct {
	table    *table
	config   Config
	edit     *radix.Edit[*mount]
	added    []*mount
	removed  []*mount
	indexOf  map[*mount]int // the place of each added mount among those given
	problems []Problem
	schemas  map[string]error // each inputSchema is compiled once
	whole    bool             // it replaces the table, and does not extend it
}

func extend(base *table, config Config) *draft {
	next := &table{
		routes: base.routes, providers: base.providers, users: base.users, profiles: base.profiles,
		implied: base.implied, unmounted: base.unmounted, guide: base.guide,
	}
	return &draft{
		table: next, config: config, edit: base.routes.Edit(),
		indexOf: map[*mount]int{}, schemas: map[string]error{},
	}
}

func draftOf(tree Tree, config Config) *draft {
	d := extend(&table{providers: map[string]*provider{}}, config)
	d.whole = true
	for id, impl := range tree.Providers {
		if impl != nil {
			d.table.providers[id] = &provider{id: id, impl: impl}
		}
	}
	if !config.NoSys {
		for _, entry := range sysEntries() {
			d.add(builtIn, entry)
		}
	}
	d.mount(tree.Mounts)
	d.admit(tree.Users, tree.Profiles)
	return d
}

// builtIn is the index of a mount that the caller did not give.
const builtIn = -1

func (d *draft) mount(entries []MountEntry) {
	for i, entry := range entries {
		d.add(i, entry)
	}
	d.table.routes = d.edit.Table()
	d.checkNesting()
}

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

func (d *draft) add(index int, entry MountEntry) {
	c := &entryCheck{MountEntry: &entry, draft: d, index: index}
	k := kinds[entry.Kind]
	if k == nil {
		c.fail("kind", "%q is not a kind of mount; use one of %s", entry.Kind, slices.Sorted(maps.Keys(kinds)))
	}
	var err error
	if c.pattern, err = radix.Parse(entry.Path); err != nil {
		c.fail("path", "the path cannot be used: %v", err)
	}
	if k == nil || err != nil {
		return
	}
	c.common(k)
	if k.check != nil {
		k.check(c)
	}
	entry.Path = c.pattern.String()
	m := newMount(&entry, c.pattern, k, d.config)
	if !c.claim(m) || entry.Path == "/" {
		return
	}
	for _, v := range k.views {
		if pattern, err := radix.Parse(v.path(entry.Path)); err == nil {
			shown := newMount(&entry, pattern, &kind{mode: 0o644, content: v.content}, d.config)
			shown.primary = m
			c.claim(shown)
		}
	}
}

func newMount(entry *MountEntry, pattern radix.Pattern, k *kind, config Config) *mount {
	mode := k.mode
	switch {
	case mode&fs.ModeSymlink != 0:
	case entry.Mode != 0:
		mode = mode.Type() | entry.Mode.Perm()
	case entry.Kind == KindAPI && entry.Write != "":
		mode |= 0o200
	}
	return &mount{entry: entry, pattern: pattern, content: k.content, perms: perms{mode, config.DefaultUID, config.DefaultGID}}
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
	taken, ok := d.edit.Add(m.pattern, m)
	switch other := taken.Value; {
	case ok:
		d.added, d.indexOf[m] = append(d.added, m), c.index
	case d.indexOf[other] == builtIn:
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

// checkNesting finds the mounts that lie below something that cannot hold them.
func (d *draft) checkNesting() {
	seen := map[*mount]bool{}
	examine := func(upper, added *mount) {
		if upper.perms.mode.IsDir() && upper.content != ContentStored || seen[upper] {
			return
		}
		seen[upper] = true
		index, isNew := d.indexOf[upper]
		if !isNew || index == builtIn {
			index = d.indexOf[added]
		}
		if problem, found := d.nesting(upper); found {
			problem.Section, problem.Index, problem.Name, problem.Key = "mounts", index, upper.entry.Path, "path"
			d.problems = append(d.problems, problem)
		}
	}
	for _, m := range d.added {
		if d.indexOf[m] == builtIn {
			continue
		}
		for upper := range d.table.routes.Above(m.pattern) {
			if _, isNew := d.indexOf[upper.Value]; !isNew || d.indexOf[upper.Value] == builtIn {
				examine(upper.Value, m)
			}
		}
		examine(m, m)
	}
}

func (d *draft) nesting(upper *mount) (Problem, bool) {
	var hidden []string
	for below := range d.table.routes.Below(upper.pattern) {
		rest := strings.TrimPrefix(below.Pattern.String()[min(len(upper.entry.Path), len(below.Pattern.String())):], "/")
		switch {
		case upper.content == ContentStored:
			if rest[0] == ':' || rest[0] == '{' {
				return Problem{Message: fmt.Sprintf("the parameter in %s would hide every file of %s; move one of them", below.Pattern, upper.pattern)}, true
			}
		case d.indexOf[below.Value] == builtIn:
			return Problem{Message: "it would hide the built-in files under /sys; choose another path"}, true
		case below.Value.primary == nil:
			hidden = append(hidden, below.Pattern.String())
		}
	}
	return Problem{Warning: true, Message: fmt.Sprintf(
		"%s is not a folder, so it hides %s; move it, or them, to use both", upper.pattern, few(hidden))}, len(hidden) > 0
}

// few lists some names, and counts the rest.
func few(names []string) string {
	const shown = 20
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
