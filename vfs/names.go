package vfs

import (
	"context"
	"io/fs"
	"strings"
	"syscall"
)

var errFixedNames = Errorf(syscall.EPERM, "nothing can be created, removed or renamed here; these files stand for an application, and only reading and writing them has a meaning")

// mayChangeName checks that the caller may add or remove the name of at.
func (c Client) mayChangeName(at place) error {
	e := at.stored
	if e == nil || e.name == "." {
		return errFixedNames
	}
	if err := c.mayChange(at); err != nil {
		return err
	}
	switch uid := c.who.UID; {
	case uid == 0:
	case !c.who.bitsAllow(e.parent, AccessWrite|AccessExecute):
		return errMode
	case e.parent.mode&fs.ModeSticky != 0 && !e.absent && uid != e.parent.uid && uid != e.perms.uid:
		return errNotOwner
	}
	return nil
}

// vacant resolves the path of an entry that is about to be made. Only that of a
// folder may end in a slash.
func (c Client) vacant(ctx context.Context, path string, isDir bool) (place, error) {
	trimmed := strings.TrimRight(path, "/")
	at, err := c.resolve(ctx, trimmed, false)
	switch {
	case err == nil:
		return at, errExists
	case !is(err, errAbsent):
		return at, err
	case strings.HasSuffix(trimmed, "/."), trimmed != path && !isDir:
		return at, errNotFound
	}
	return at, c.mayChangeName(at)
}

// named resolves the path of an entry that is about to lose its name.
func (c Client) named(ctx context.Context, path string) (place, error) {
	trimmed := strings.TrimRight(path, "/")
	if last := trimmed[strings.LastIndexByte(trimmed, '/')+1:]; last == "." || last == ".." {
		return place{}, Errorf(syscall.EINVAL, `"." and ".." cannot be removed or renamed; name the folder itself`)
	}
	at, err := c.resolve(ctx, trimmed, false)
	switch {
	case err != nil:
		return at, err
	case trimmed != path && !at.perms().mode.IsDir():
		return at, errNotDir
	}
	if err := at.withParent(ctx); err != nil {
		return at, err
	}
	return at, c.mayChangeName(at)
}

func (at place) storage() *stored { return at.mount.node.(*stored) }

// Mkdir makes one folder.
func (c Client) Mkdir(ctx context.Context, path string, perm fs.FileMode) error {
	start := c.begin()
	at, err := c.vacant(ctx, path, true)
	if err == nil {
		err = at.storage().backend.Mkdir(ctx, at.stored.name, perm&permBits|at.stored.parent.mode&fs.ModeSetgid)
	}
	if err == nil {
		c.made(ctx, at, true)
	}
	return c.end(OpMkdir, path, at, start, err)
}

func (c Client) made(ctx context.Context, at place, isDir bool) {
	at.storage().adopt(ctx, c, at)
	c.publish(EventCreate, at.path, isDir)
}

// MkdirAll makes a folder and the missing ones above it. One that exists is fine.
func (c Client) MkdirAll(ctx context.Context, path string, perm fs.FileMode) error {
	normal, _, err := normalize(path, c.fs.config.Limits.Path)
	if err != nil {
		return located(string(OpMkdir), path, err)
	}
	if _, err := c.resolve(ctx, dirOf(normal), true); Code(err) == syscall.ENOENT && normal != "/" {
		if err := c.MkdirAll(ctx, dirOf(normal), perm|0o300); err != nil {
			return err
		}
	}
	isDir := func() bool {
		at, err := c.resolve(ctx, normal, true)
		return err == nil && at.perms().mode.IsDir()
	}
	if isDir() {
		return nil
	}
	if err := c.Mkdir(ctx, normal, perm); err != nil && !isDir() {
		return err
	}
	return nil
}

// Symlink makes a symbolic link at path.
func (c Client) Symlink(ctx context.Context, target, path string) error {
	start := c.begin()
	at, err := c.vacant(ctx, path, false)
	if err == nil {
		err = c.symlink(ctx, target, at)
	}
	return c.end(OpSymlink, path, at, start, err)
}

func (c Client) symlink(ctx context.Context, target string, at place) error {
	s := at.storage()
	if target == "" {
		return errNotFound
	}
	if _, _, err := normalize(target, c.fs.config.Limits.Path); err != nil {
		return err
	}
	if err := s.confine(ctx, at.stored.name, target); err != nil {
		return err
	}
	if c.climbsBlindly(at, target) {
		return errEscapes
	}
	err := s.backend.Symlink(ctx, target, at.stored.name)
	if err == nil {
		c.made(ctx, at, false)
	}
	return err
}

var errOtherMount = Errorf(syscall.EXDEV, "the two paths are in different mounts; copy, and then remove")

// Link gives the file at oldPath the further name newPath.
func (c Client) Link(ctx context.Context, oldPath, newPath string) error {
	start := c.begin()
	var to place
	from, err := c.resolve(ctx, oldPath, false)
	if err == nil {
		to, err = c.vacant(ctx, newPath, false)
	}
	if err == nil {
		err = c.link(ctx, from, to)
	}
	return c.end(OpLink, newPath, to, start, err)
}

func (c Client) link(ctx context.Context, from, to place) error {
	switch {
	case from.mount.id != to.mount.id:
		return errOtherMount
	case from.perms().mode.IsDir():
		return Errorf(syscall.EPERM, "a folder cannot have a second name")
	case c.who.UID != from.perms().uid && !c.allowed(from, AccessRead|AccessWrite):
		return errNotOwner
	}
	if err := c.mayCarry(from, to); err != nil {
		return err
	}
	err := to.storage().backend.Link(ctx, from.stored.name, to.stored.name)
	if err == nil {
		c.publish(EventCreate, to.path, false)
	}
	return err
}

// mayCarry checks that the new name to would show or open nothing of from that the
// caller's profile keeps from it.
func (c Client) mayCarry(from, to place) error {
	all, some := globExact, globExact
	if from.perms().mode.IsDir() {
		all, some = globCovers, globLeads
	}
	if c.who.limited && (c.grantedAt(from, profileWrite)&all == 0 ||
		c.grantedAt(to, profileRead)&some != 0 && c.grantedAt(from, profileRead)&all == 0) {
		return errProfile
	}
	return nil
}

// RenameOptions says how an entry is moved. The zero value is rename(2).
type RenameOptions struct {
	// NoReplace fails with EEXIST if the new path exists.
	NoReplace bool
}

// Rename moves an entry within its mount.
func (c Client) Rename(ctx context.Context, oldPath, newPath string, opts RenameOptions) error {
	start := c.begin()
	from, err := c.named(ctx, oldPath)
	if err == nil {
		err = c.rename(ctx, from, newPath, opts)
	}
	return c.end(OpRename, oldPath, from, start, err)
}

func (c Client) rename(ctx context.Context, from place, newPath string, opts RenameOptions) error {
	to, err := c.named(ctx, newPath)
	if is(err, errAbsent) {
		err = c.mayChangeName(to)
	}
	isDir := from.perms().mode.IsDir()
	switch {
	case err != nil:
		return err
	case to.mount.id != from.mount.id:
		return errOtherMount
	case !to.stored.absent && opts.NoReplace:
		return errExists
	case to.path == from.path, from.stored.ID != 0 && to.stored.ID == from.stored.ID && from.stored.Links > 1 && !isDir:
		return nil
	case within(to.path, from.path):
		return Errorf(syscall.EINVAL, "a folder cannot be moved into itself")
	case within(from.path, to.path):
		return &Error{Code: syscall.ENOTEMPTY}
	case !isDir && strings.HasSuffix(newPath, "/"), isDir && !to.stored.absent && !to.perms().mode.IsDir():
		return errNotDir
	case !isDir && to.perms().mode.IsDir():
		return errIsDir
	case c.who.limited && isDir && c.grantedAt(to, profileWrite)&globCovers == 0:
		return errProfile
	}
	if err := c.mayCarry(from, to); err != nil {
		return err
	}
	if err := from.storage().backend.Rename(ctx, from.stored.name, to.stored.name); err != nil {
		return err
	}
	c.fs.renamed(from.path, to.path)
	c.publish(EventRemove, from.path, isDir)
	c.publish(EventCreate, to.path, isDir)
	return nil
}

// RemoveOptions says how an entry is removed. The zero value removes a file, a
// link or an empty folder.
type RemoveOptions struct {
	// Recursive removes a folder with all in it. It follows no link.
	Recursive bool
	// Force makes a missing path no error.
	Force bool
}

// Remove removes an entry.
func (c Client) Remove(ctx context.Context, path string, opts RemoveOptions) error {
	start := c.begin()
	at, err := c.named(ctx, path)
	if err == nil {
		err = c.remove(ctx, at, opts.Recursive)
	}
	if opts.Force && Code(err) == syscall.ENOENT {
		err = nil
	}
	return c.end(OpRemove, path, at, start, err)
}

func (c Client) remove(ctx context.Context, at place, recursive bool) error {
	isDir := at.perms().mode.IsDir()
	if isDir && !c.seesAllIn(at) {
		return errProfile // ENOTEMPTY would tell of what is hidden in it
	}
	if isDir && recursive {
		entries, err := c.readDir(ctx, at)
		for i := 0; err == nil && i < len(entries); i++ {
			child := entries[i].place()
			if err = ctx.Err(); err == nil {
				err = c.mayChangeName(child)
			}
			if err == nil {
				err = c.remove(ctx, child, true)
			}
			if Code(err) == syscall.ENOENT {
				err = nil // someone else was quicker
			}
		}
		if err != nil {
			return err
		}
	}
	err := at.storage().backend.Remove(ctx, at.stored.name)
	if err == nil {
		c.fs.renamed(at.path, "")
		c.publish(EventRemove, at.path, isDir)
	}
	return err
}
