package vfs

import (
	"reflect"
	"time"

	"github.com/skills-fs/skills-fs/radix"
)

// install builds the nodes of a draft and serves it.
func (f *FileSystem) install(d *draft) error {
	if err := d.err(); err != nil {
		return err
	}
	old, next := f.table.Load(), d.table
	f.changedAt = new(time.Now())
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
	m.id, m.since = f.lastMount, f.changedAt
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
