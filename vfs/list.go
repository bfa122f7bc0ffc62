package vfs

import (
	"context"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"github.com/skills-fs/skills-fs/radix"
	"github.com/skills-fs/skills-fs/vfs/storage"
)

// Entry is one name in a folder.
type Entry struct {
	Name string

	folder *place
	mount  *mount
	stored *storage.Info
}

// listed is a name that a provider or a backend gives.
type listed struct {
	name   string
	mode   fs.FileMode // the type
	stored *storage.Info
}

// Path returns the entry's real path.
func (e Entry) Path() string { return join(e.folder.path, e.Name) }

// Type returns the type bits of the entry's mode.
func (e Entry) Type() fs.FileMode {
	if e.stored != nil {
		return e.stored.Mode.Type()
	}
	return e.mount.perms.mode.Type()
}

// IsDir reports whether it is a folder, and not a link to one.
func (e Entry) IsDir() bool { return e.Type().IsDir() }

// Info describes the entry as [Client.Lstat] would. It calls no provider and no
// backend, so it neither waits nor fails.
func (e Entry) Info() (info Info) {
	at := e.place()
	at.fill(&info)
	return info
}

func (e Entry) place() place {
	at := place{path: e.Path(), mount: e.mount, table: e.folder.table}
	if e.stored != nil {
		at.stored = e.mount.node.(*stored).entryOf(at.path, *e.stored, e.folder.perms())
	}
	return at
}

// ReadDir lists a folder in the byte order of its names. For a dynamic folder
// that is one provider call.
func (c Client) ReadDir(ctx context.Context, path string) (entries []Entry, err error) {
	start := c.begin()
	at, err := c.resolve(ctx, path, true)
	if err == nil {
		entries, err = c.readDir(ctx, at)
	}
	return entries, c.end(OpList, path, at, start, err)
}

func (c Client) readDir(ctx context.Context, at place) ([]Entry, error) {
	if !at.perms().mode.IsDir() {
		return nil, errNotDir
	}
	if err := c.mayRead(at); err != nil {
		return nil, err
	}
	cursor := at.cursor()
	entries, err := c.mountsIn(ctx, &at, &cursor)
	if err != nil {
		return nil, err
	}
	bound, unsorted := cursor.StepParam(), len(entries)
	add := func(item listed) {
		if next := cursor.StepFixed(item.name); next.Valid() || c.generates(at, &cursor, item.name) {
			return
		}
		entry := Entry{Name: item.name, folder: &at, mount: at.mount, stored: item.stored}
		if item.stored == nil {
			entry.mount = at.table.listedAt(&bound, item)
		}
		entries = append(entries, entry)
	}
	switch n := at.mount.node.(type) {
	case *stored:
		if err := n.list(ctx, c, at, add); err != nil {
			return nil, err
		}
		unsorted = len(entries)
	case *dynamicDir:
		listing, err := n.current(ctx, c, at)
		if err != nil {
			return nil, err
		}
		entries = slices.Grow(entries, len(listing.items))
		for _, item := range listing.items {
			add(listing.at(item))
		}
	}
	sortFront(entries, unsorted)
	if c.who.limited {
		entries = slices.DeleteFunc(entries, func(e Entry) bool { return !c.shows(ctx, e.place()) })
	}
	return entries, nil
}

// sortFront sorts entries that are in order but for the first n.
func sortFront(entries []Entry, n int) {
	slices.SortFunc(entries[:n], func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	if n == len(entries) {
		return
	}
	front, rest := slices.Clone(entries[:n]), entries[n:]
	for i := 0; len(front) > 0; i++ {
		if len(rest) > 0 && rest[0].Name < front[0].Name {
			entries[i], rest = rest[0], rest[1:]
		} else {
			entries[i], front = front[0], front[1:]
		}
	}
}

// mountsIn returns the part of a listing that the table alone gives.
func (c Client) mountsIn(ctx context.Context, dir *place, cursor *radix.Cursor[*mount]) (entries []Entry, _ error) {
	for name := range cursor.Children() {
		next := advance(cursor, name, false)
		entry := Entry{Name: name, folder: dir, mount: dir.table.at(&next)}
		if entry.mount.content == ContentFlow {
			continue
		}
		// A backend that is down is still listed, as its mount describes it.
		if _, isStored := entry.mount.node.(*stored); isStored {
			if root, err := entry.place().entered(ctx); err == nil {
				entry.stored = &root.stored.Info
			} else if is(err, errWouldWait) {
				return nil, err
			}
		}
		entries = append(entries, entry)
	}
	if c.guided(*dir, cursor) {
		entries = append(entries, Entry{Name: guideName, folder: dir, mount: dir.table.guide})
	}
	return entries, nil
}

// Walk yields everything below a folder, each folder before its content, as it
// goes. It follows no link below path. A folder that cannot be listed is
// reported by an error that names it, with no entry, and the walk goes on.
func (c Client) Walk(ctx context.Context, path string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) { c.walkBelow(ctx, path, yield) }
}

func (c Client) walkBelow(ctx context.Context, path string, yield func(Entry, error) bool) bool {
	if err := ctx.Err(); err != nil {
		yield(Entry{}, located(string(OpList), path, err))
		return false
	}
	entries, err := c.ReadDir(ctx, path)
	if err != nil {
		return yield(Entry{}, err)
	}
	for _, e := range entries {
		if !yield(e, nil) || e.IsDir() && !c.walkBelow(ctx, e.Path(), yield) {
			return false
		}
	}
	return true
}
