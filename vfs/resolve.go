package vfs

import (
	"context"
	"io/fs"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/skills-fs/skills-fs/radix"
)

// place is a path that has been resolved.
type place struct {
	path   string // with no link and no ".."
	mount  *mount
	table  *table
	stored *storedEntry // set in a backend's tree
}

func (at *place) perms() perms {
	if at.stored != nil {
		return at.stored.perms
	}
	return at.mount.perms
}

// subject is the path that events and profiles know the place by.
func (at place) subject() string {
	if at.mount.primary != nil {
		return at.mount.entry.Path
	}
	return at.path
}

var (
	errNotFound = &Error{Code: syscall.ENOENT}
	// errAbsent is errNotFound where only the last segment is missing. It comes
	// with a place: the new entry's in a backend's tree, else the folder's.
	errAbsent = &Error{Code: syscall.ENOENT}
	// errHidden is errNotFound for what a profile hides.
	errHidden = &Error{Code: syscall.ENOENT}
	// errUnseen is errNotFound where a profile would hide a file if there were one.
	// Only observers may tell it from errHidden.
	errUnseen  = &Error{Code: syscall.ENOENT}
	errNotDir  = &Error{Code: syscall.ENOTDIR}
	errIsDir   = &Error{Code: syscall.EISDIR}
	errExists  = &Error{Code: syscall.EEXIST}
	errTooLong = &Error{Code: syscall.ENAMETOOLONG}
)

// is compares err with one of this package's own values. errors.Is would not do,
// as it takes errors with one code for equal.
func is(err error, own *Error) bool { return err == error(own) } //nolint:errorlint // see above

// resolve finds path, following a link in its last segment only if follow is set.
func (c Client) resolve(ctx context.Context, path string, follow bool) (at place, err error) {
	err = c.resolveTo(ctx, &at, path, follow)
	return at, err
}

// resolveTo is for the hottest callers, as copying a place costs as much as finding it.
func (c Client) resolveTo(ctx context.Context, at *place, path string, follow bool) (err error) {
	t := c.fs.table.Load()
	if !c.who.limited {
		if m := t.fixed(path); m != nil {
			at.path, at.mount, at.table = path, m, t
			return nil
		}
	}
	*at, err = c.walk(ctx, t, path, follow, new(0))
	return err
}

// outOfSight reports whether err is for a path that is not the caller's to know of.
func outOfSight(err error) bool { return is(err, errHidden) || is(err, errUnseen) }

// walk counts the links that it follows in links.
func (c Client) walk(ctx context.Context, t *table, path string, follow bool, links *int) (place, error) {
	// A profile's checks look at other paths, and take a failure there for an answer.
	if c.who.limited {
		if err := mayWait(ctx); err != nil {
			return place{}, err
		}
	}
	limits := &c.fs.config.Limits
	wantDir := false
	for {
		normal, isDir, err := normalize(path, limits.Path)
		if err != nil {
			return place{}, err
		}
		wantDir = wantDir || isDir
		at, rest, err := c.descend(ctx, t, normal)
		mode := fs.FileMode(0)
		if err == nil {
			mode = at.perms().mode
		}
		switch {
		case is(err, errAbsent) && wantDir && at.stored != nil:
			at.stored.wantDir = true
			return at, err
		case err != nil:
			return at, err
		case mode&fs.ModeSymlink != 0 && (rest != "" || follow || wantDir):
			if *links++; *links > limits.Links {
				return place{}, Errorf(syscall.ELOOP, "more than %d links lead through this path, probably in a circle", limits.Links)
			}
			if c.who.limited && !c.permits(at, profileRead|profileWrite) {
				path, err = c.folderBehind(ctx, at, links)
			} else {
				path, err = c.destination(ctx, at)
			}
			if err != nil {
				return place{}, err
			}
			path += rest
		case c.who.limited && !c.shows(ctx, at):
			return place{}, errHidden
		case !mode.IsDir() && (rest != "" || wantDir):
			return place{}, errNotDir
		case rest == "":
			return at, nil
		case !c.allowed(at, AccessExecute):
			return place{}, errMode
		default:
			path = dirOf(at.path) + strings.TrimPrefix(rest, "/..")
		}
	}
}

// destination is the path that a link names, as it is spelled.
func (c Client) destination(ctx context.Context, link place) (string, error) {
	target, err := c.target(ctx, link)
	if !strings.HasPrefix(target, "/") {
		target = join(dirOf(link.path), target)
	}
	return target, err
}

// target is the text of a link.
func (c Client) target(ctx context.Context, link place) (string, error) {
	target, err := link.mount.node.(linker).target(ctx, link)
	if err == nil && c.climbsBlindly(link, target) {
		return "", errEscapes
	}
	return target, err
}

// descend follows a normal path until it ends, or until what comes next is not
// a plain step into a folder. It returns the part that it has not followed.
func (c Client) descend(ctx context.Context, t *table, path string) (at place, rest string, err error) {
	cursor := t.routes.Root()
	at = place{path: "/", mount: t.at(&cursor), table: t}
	if at.mount == nil {
		at.mount = t.implied
	}
	if at.mount.content == ContentStored {
		at, err = at.entered(ctx)
	}
	if err != nil || path == "/" {
		return at, "", err
	}
	for end := 0; end < len(path); {
		rest = path[end:]
		name, _, more := strings.Cut(rest[1:], "/")
		if name == ".." || !at.perms().mode.IsDir() {
			return at, rest, nil
		}
		end += 1 + len(name)
		switch {
		case !c.allowed(at, AccessExecute):
			return place{}, "", errMode
		case len(name) > maxName:
			return place{}, "", errTooLong
		}
		if more && at.stored != nil {
			if leapt, done, err := c.leap(ctx, at, &cursor, name, path); done {
				return leapt, "", err
			}
		}
		if at, err = c.step(ctx, at, &cursor, path[:end]); err != nil {
			if is(err, errAbsent) && c.who.limited && !c.seesPath(path[:end], false) {
				return place{}, "", errUnseen
			}
			if more && is(err, errAbsent) {
				err = errNotFound
			}
			return at, "", err
		}
	}
	return at, "", nil
}

// advance moves a cursor by one name. A name that starts with a dot matches a
// parameter only if listed is set, because tools probe for such names.
func advance(cursor *radix.Cursor[*mount], name string, listed bool) radix.Cursor[*mount] {
	if name[0] != '.' && utf8.ValidString(name) {
		return cursor.Step(name)
	}
	if next := cursor.StepFixed(name); next.Valid() || !listed {
		return next
	}
	return cursor.Step(name)
}

// step goes from a folder to its child at path, and moves the cursor along.
func (c Client) step(ctx context.Context, dir place, cursor *radix.Cursor[*mount], path string) (place, error) {
	t, name := dir.table, nameOf(path)
	next := advance(cursor, name, false)
	child := place{path: path, mount: t.at(&next), table: t}
	if c.generates(dir, cursor, name) {
		child.mount, next = t.guide, radix.Cursor[*mount]{}
	}
	if c.who.limited && !c.reaches(child) {
		return place{}, errHidden
	}
	if child.mount != nil {
		if *cursor = next; child.mount.content != ContentStored {
			return child, nil
		}
		return child.entered(ctx)
	}
	switch n := dir.mount.node.(type) {
	case *stored:
		*cursor = next
		return n.child(ctx, dir, path)
	case *dynamicDir:
		if c.who.offline {
			return place{}, errNotFound
		}
		entry, found, err := n.find(ctx, c, dir, name)
		if err != nil {
			return place{}, err
		}
		if found {
			*cursor = advance(cursor, name, true)
			child.mount = t.listedAt(cursor, entry)
			return child, nil
		}
	}
	return dir, errAbsent
}

// listedAt is what a name from a provider's listing stands for: its mount if it
// has one, else an empty file or folder.
func (t *table) listedAt(cursor *radix.Cursor[*mount], entry listed) *mount {
	switch m := t.at(cursor); {
	case m != nil:
		return m
	case entry.mode.IsDir():
		return t.implied
	}
	return t.unmounted
}

// entered completes the place of a mount.
func (at place) entered(ctx context.Context) (place, error) {
	if s, ok := at.mount.node.(*stored); ok {
		return s.root(ctx, at)
	}
	return at, nil
}

// cursor returns the position of a resolved place among the mounts.
func (at place) cursor() radix.Cursor[*mount] {
	cursor := at.table.routes.Root()
	for name := range strings.SplitSeq(at.path, "/") {
		if name != "" {
			cursor = advance(&cursor, name, true)
		}
	}
	return cursor
}
