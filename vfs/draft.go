package vfs

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"syscall"

	"github.com/skills-fs/skills-fs/radix"
)

// draft is a table that has been checked, and whose new mounts have no nodes yet.
type draft struct {
	table    *table
	config   Config
	edit     *radix.Edit[*mount]
	added    []*mount
	removed  []*mount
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
		schemas: map[string]error{},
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

func (d *draft) err() error {
	var messages []string
	for _, p := range d.problems {
		if !p.Warning {
			messages = append(messages, fmt.Sprintf("[%s: %s]", p.Name, p.Message))
		}
	}
	if messages == nil {
		return nil
	}
	return Errorf(syscall.EINVAL, "%s", few(messages))
}
