package vfs

import (
	"io/fs"
	"sync/atomic"

	"github.com/skills-fs/skills-fs/radix"
)

// table is one immutable state of the tree.
type table struct {
	routes    radix.Table[*mount]
	providers map[string]*provider
	users     map[string]*account
	profiles  map[string]*profile

	implied     *mount // any folder that only leads to mounts
	unmounted   *mount // any listed file that no mount serves
	guide       *mount // any generated AGENTS.md or NAME.help
	guides      guideIndex
	index       atomic.Pointer[map[string]*mount]
	indexMisses atomic.Int64
}

// at returns what the cursor stands on, which is nil if it is not valid.
func (t *table) at(cursor *radix.Cursor[*mount]) *mount {
	if m, ok := cursor.Value(); ok {
		return m
	}
	if cursor.Valid() {
		return t.implied
	}
	return nil
}

// fixed finds, in one step, a mount that every caller reaches by this very path.
// It has no links, and may miss others; a walk gives the same answer.
func (t *table) fixed(path string) *mount {
	if index := t.index.Load(); index != nil {
		return (*index)[path]
	}
	// Indexing after each of many single mounts would take quadratic time, so it
	// waits until lookups have paid for it.
	if t.indexMisses.Add(1) == int64(t.routes.Len()) {
		t.buildIndex()
	}
	return nil
}

func (t *table) buildIndex() {
	index := make(map[string]*mount, t.routes.Len())
	var visit func(path string, cursor radix.Cursor[*mount])
	visit = func(path string, cursor radix.Cursor[*mount]) {
		m := t.at(&cursor)
		if m == nil || !m.pattern.Fixed() || m.content == ContentStored || m.perms.mode&fs.ModeSymlink != 0 {
			return
		}
		if m != t.implied {
			path = m.pattern.String() // the same text, and already in memory
		}
		index[path] = m
		const searchable = fs.ModeDir | 0o111
		if m.perms.mode&searchable != searchable {
			return
		}
		for name := range cursor.Children() {
			visit(join(path, name), cursor.StepFixed(name))
		}
	}
	visit("/", t.routes.Root())
	t.index.Store(&index)
}
