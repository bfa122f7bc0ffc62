package vfs

import (
	"maps"
	"syscall"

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
		if m.index == builtIn {
			return nil, Errorf(syscall.EPERM, "%s is a built-in file, which stays", path)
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
