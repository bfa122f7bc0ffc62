package vfs

import (
	"fmt"
	"maps"
	"reflect"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/radix"
)

// Reload replaces the whole tree at once, or changes nothing. Streams, memory
// trees and serial queues carry over to a mount of the same kind and path. Open
// handles and locks stay valid. The old providers stay the caller's to close.
func (f *FileSystem) Reload(tree Tree) error {
	d := draftOf(tree, f.config)
	if _, known := tree.Profiles[f.config.Profile]; f.config.Profile != "" && !known {
		return located("reload", "", errNoProfile(f.config.Profile))
	}
	return f.edit("reload", func(*table) (*draft, error) { return d, nil })
}

// Mount adds mounts: all of them, or none.
func (f *FileSystem) Mount(entries ...MountEntry) error {
	return f.edit("mount", func(current *table) (*draft, error) {
		d := extend(current, f.config)
		d.mount(entries)
		return d, nil
	})
}

// Unmount removes the mount with this path, and not those below it.
func (f *FileSystem) Unmount(path string) error {
	return f.edit("unmount", func(current *table) (*draft, error) {
		pattern, err := radix.Parse(path)
		m, ok := current.routes.Get(pattern)
		if err != nil || !ok || m.primary != nil {
			return nil, Errorf(syscall.ENOENT, "nothing is mounted at %s", path)
		}
		d := extend(current, f.config)
		d.edit.Delete(pattern)
		d.removed = append(d.removed, m)
		for _, v := range kinds[m.entry.Kind].views {
			shown, _ := current.routes.Get(radix.MustParse(v.path(m.entry.Path)))
			d.edit.Delete(shown.pattern)
			d.removed = append(d.removed, shown)
		}
		d.mount(nil)
		return d, nil
	})
}

// AddProvider makes a provider known to later mounts by id.
func (f *FileSystem) AddProvider(id string, p Provider) error {
	return f.edit("mount", func(current *table) (*draft, error) {
		switch {
		case id == "" || p == nil:
			return nil, Errorf(syscall.EINVAL, "a provider needs an id and an implementation")
		case current.providers[id] != nil:
			return nil, Errorf(syscall.EEXIST, "there is already a provider %q; use Reload to replace it", id)
		}
		d := extend(current, f.config)
		d.table.providers = maps.Clone(current.providers)
		d.table.providers[id] = &provider{id: id, impl: p}
		return d, nil
	})
}

// OnReload calls changed after each change of the table, before that change
// returns, until stop is called. It must not change the table itself.
func (f *FileSystem) OnReload(changed func()) (stop func()) {
	f.editing.Lock()
	defer f.editing.Unlock()
	f.watchers[&changed] = struct{}{}
	return func() {
		f.editing.Lock()
		defer f.editing.Unlock()
		delete(f.watchers, &changed)
	}
}

func (f *FileSystem) edit(op string, plan func(current *table) (*draft, error)) error {
	f.editing.Lock()
	defer f.editing.Unlock()
	if f.stopped {
		return located(op, "", errShutdown)
	}
	d, err := plan(f.table.Load())
	if err == nil {
		err = f.install(d)
	}
	return located(op, "", err)
}

// install builds the nodes of a draft and serves it.
func (f *FileSystem) install(d *draft) error {
	if err := d.err(); err != nil {
		return err
	}
	old, next := f.table.Load(), d.table
	if d.whole {
		for route := range old.routes.All() {
			d.removed = append(d.removed, route.Value)
		}
	}
	inheritProviders(old, next)
	f.inheritSharedMounts(old, next)
	built, err := f.buildNodes(old, d)
	if err != nil {
		return err
	}
	if d.whole || len(d.added)*4 >= next.routes.Len() || next.routes.Len() < 64 {
		next.buildIndex()
	}
	f.table.Store(next)

	for _, m := range d.removed {
		if s, ok := m.node.(stopper); ok && next.nodeAt(m.pattern) != m.node {
			s.stop(next.nodeAt(m.pattern))
		}
	}
	for _, m := range built {
		if s, ok := m.node.(starter); ok {
			s.start()
		}
	}
	for _, p := range d.problems {
		f.config.Logger.Warn(p.Message, "mount", p.Name)
	}
	for changed := range f.watchers {
		(*changed)()
	}
	f.announce(old, d)
	return nil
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

func (t *table) nodeAt(pattern radix.Pattern) node {
	if m, ok := t.routes.Get(pattern); ok {
		return m.node
	}
	return nil
}

func inheritProviders(old, next *table) {
	for id, p := range next.providers {
		switch previous := old.providers[id]; {
		case p.state != nil:
		case previous == nil:
			p.state = &providerState{}
		case identical(previous.impl, p.impl):
			next.providers[id] = previous
		default:
			p.state = previous.state
		}
	}
}

func (f *FileSystem) inheritSharedMounts(old, next *table) {
	shared := func(previous *mount, entry MountEntry, k *kind, n node) *mount {
		if previous != nil {
			return previous
		}
		m := newMount(&entry, radix.Pattern{}, k, f.config)
		m.node = n
		f.number(m)
		return m
	}
	next.implied = shared(old.implied, MountEntry{Kind: KindDir}, &dirKind, dir{})
	next.unmounted = shared(old.unmounted, MountEntry{Kind: KindBlob}, &blobKind, &blob{})
	next.guide = shared(old.guide, MountEntry{Kind: KindRendered}, &renderedKind, &rendered{renderGuide})
}

func (f *FileSystem) number(m *mount) {
	f.lastMount++
	m.id, m.since = f.lastMount, time.Now()
}

// buildNodes gives each added mount its node, and returns those that are new.
func (f *FileSystem) buildNodes(old *table, d *draft) (built []*mount, err error) {
	b := builder{f, d.table.providers}
	for _, m := range d.added {
		previous, _ := old.routes.Get(m.pattern)
		if previous != nil && sameEntry(*previous.entry, *m.entry) && !outdated(previous.node) &&
			old.providers[m.entry.Provider] == b.providers[m.entry.Provider] {
			m.node, m.id, m.since = previous.node, previous.id, previous.since
			continue
		}
		f.number(m)
		if m.node, err = b.build(m, old.nodeAt(m.pattern)); err != nil {
			for _, undone := range built {
				if s, ok := undone.node.(stopper); ok {
					s.stop(old.nodeAt(undone.pattern))
				}
			}
			return nil, Errorf(Code(err), "%s cannot be mounted: %w", m.entry.Path, err)
		}
		if s, ok := m.node.(*stored); ok && previous != nil && s.sharesBackend(previous.node) {
			m.id = previous.id // its files are the same files
		}
		built = append(built, m)
	}
	return built, nil
}

func (b builder) build(m *mount, previous node) (node, error) {
	k := kinds[m.entry.Kind]
	for _, v := range k.views {
		if m.primary != nil && v.path(m.entry.Path) == m.pattern.String() {
			return v.of(m.primary.node), nil
		}
	}
	return k.build(b, m, previous)
}

func sameEntry(a, b MountEntry) bool {
	if !identical(a.Backend, b.Backend) {
		return false
	}
	a.Backend, b.Backend = nil, nil
	return reflect.DeepEqual(a, b)
}

// identical is == that does not panic on a function or a map.
func identical(a, b any) bool {
	return a == nil && b == nil || reflect.ValueOf(a).Comparable() && a == b
}
