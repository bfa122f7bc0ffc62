package vfs

import (
	"context"
	"syscall"
)

var (
	errReadOnly      = Errorf(syscall.EROFS, "this tree is served read-only, so nothing can be written or taken")
	errReadOnlyMount = Errorf(syscall.EROFS, "this folder is mounted read-only")
	errNotWritable   = Errorf(syscall.EACCES, "this file can only be read; it has no write action")
	errMode          = Errorf(syscall.EACCES, "the permission bits do not allow this; see ls -l")
	errProfile       = Errorf(syscall.EACCES, "your profile does not allow this here")
)

// Access reports why the caller could not use path as it wants, like access(2).
func (c Client) Access(ctx context.Context, path string, want Access) error {
	at, err := c.resolve(ctx, path, true)
	if err == nil && want&AccessRead != 0 {
		err = c.mayRead(at)
	}
	if err == nil && want&AccessWrite != 0 {
		err = c.mayWrite(at)
	}
	if err == nil && want&AccessExecute != 0 && !c.allowed(at, AccessExecute) {
		err = errMode
	}
	return located("access", path, err)
}

// allowed applies the permission bits. Root may do anything to a stored file,
// but to a mount only what its mode lets someone do: agents often run as root,
// and a mode is how an operator switches an action off.
func (c Client) allowed(at place, want Access) bool {
	p := at.perms()
	if c.who.UID == 0 && at.stored != nil && (want != AccessExecute || p.mode.IsDir()) {
		return true
	}
	return c.who.bitsAllow(p, want)
}

func (c Client) mayRead(at place) error {
	// Whoever may perform an action may read its result.
	showsResults := at.mount.entry.showsResults()
	switch {
	case !c.allowed(at, AccessRead) && (!showsResults || !c.allowed(at, AccessWrite)):
		return errMode
	case c.who.limited && !showsResults && !at.perms().mode.IsDir() && !c.permits(at, profileRead):
		return errProfile
	case c.fs.config.ReadOnly && at.takes():
		return errReadOnly
	}
	return nil
}

func (c Client) mayWrite(at place) error {
	if err := c.mayChange(at); err != nil {
		return err
	}
	if _, writable := at.mount.node.(wholeWriter); !writable || at.mount.entry.Kind == KindAPI && at.mount.entry.Write == "" {
		return errNotWritable
	}
	if !c.allowed(at, AccessWrite) {
		return errMode
	}
	return nil
}

// mayChange checks what applies to a change of any sort.
func (c Client) mayChange(at place) error {
	switch {
	case c.fs.config.ReadOnly:
		return errReadOnly
	case at.mount.entry.ReadOnly:
		return errReadOnlyMount
	case c.who.limited && !c.permits(at, profileWrite):
		return errProfile
	}
	return c.fenced(at.path)
}
