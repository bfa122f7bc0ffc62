package vfs

import (
	"cmp"
	"context"
	"os"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// Attr is a change of attributes. What is nil or zero stays as it is.
type Attr = storage.Attr

var errNotOwner = Errorf(syscall.EPERM, "only the file's owner may do this")

// SetAttr changes the mode, owner or times of path, and does not follow a link
// in its last segment. Outside a stored tree times are accepted and ignored,
// so that touch succeeds and does nothing.
func (c Client) SetAttr(ctx context.Context, path string, attr Attr) error {
	start := c.begin()
	at, err := c.resolve(ctx, path, false)
	if err == nil {
		err = c.setAttr(at, attr, at.path, func(attr Attr) error { return at.storage().backend.SetAttr(ctx, at.stored.name, attr) })
	}
	return c.end(OpSetAttr, path, at, start, err)
}

// SetAttr is [Client.SetAttr] for the open file.
func (h *Handle) SetAttr(attr Attr) error {
	start := h.client.begin()
	at, path, err := h.at, h.at.path, h.usable(true, 0)
	f, isStored := h.file.(*storedFile)
	if err == nil && isStored {
		at, err = f.refreshed()
		path = f.path()
	}
	if err == nil {
		err = h.client.setAttr(at, attr, path, func(attr Attr) error { return f.SetAttr(attr) })
	}
	return h.client.end(OpSetAttr, h.at.path, h.at, start, err)
}

// setAttr checks a change and applies it. path is for its event, and is empty
// for a file that has lost its name.
func (c Client) setAttr(at place, attr Attr, path string, apply func(Attr) error) error {
	p, who := at.perms(), c.who
	if attr.Mode != nil {
		attr.Mode = new(*attr.Mode & permBits)
	}
	if attr.UID != nil && *attr.UID == p.uid {
		attr.UID = nil
	}
	if attr.GID != nil && *attr.GID == p.gid {
		attr.GID = nil
	}
	if attr.Mode != nil && *attr.Mode == p.mode&^p.mode.Type() {
		attr.Mode = nil
	}
	if attr == (Attr{}) {
		return nil
	}
	if err := c.mayChange(at); err != nil {
		return err
	}
	onlyTimes := attr.Mode == nil && attr.UID == nil && attr.GID == nil
	switch {
	case at.stored == nil && onlyTimes:
		return nil
	case at.stored == nil, attr.Mode != nil && at.storage().configures(at.stored.name):
		return Errorf(syscall.EPERM, "the mode and the owner of this file are set in the configuration")
	case who.UID == 0:
	case who.UID != p.uid && (!onlyTimes || !c.allowed(at, AccessWrite)), attr.UID != nil, attr.GID != nil && !who.inGroup(*attr.GID):
		return errNotOwner
	}
	if !at.stored.HasOwner && (attr.UID != nil || attr.GID != nil) {
		// The backend does not know the half that stays.
		attr.UID, attr.GID = cmp.Or(attr.UID, new(p.uid)), cmp.Or(attr.GID, new(p.gid))
	}
	err := apply(attr)
	if err == nil && path != "" {
		c.publish(EventWrite, path, p.mode.IsDir())
	}
	return err
}

// Truncate sets the size of a stored file. On an action file or a stream it does
// nothing, as a shell truncates whatever it redirects to.
func (c Client) Truncate(ctx context.Context, path string, size int64) error {
	h, err := c.Open(ctx, path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer h.Abort()
	if err := h.Truncate(size); err != nil {
		return err
	}
	return h.Close(ctx)
}

// Truncate is [Client.Truncate] for the open file.
func (h *Handle) Truncate(size int64) error {
	start := h.client.begin()
	err := h.writable(size)
	if f, ok := h.file.(*storedFile); ok && err == nil {
		if err = f.Truncate(size); err == nil {
			h.Changed()
		}
	}
	return h.client.end(OpSetAttr, h.at.path, h.at, start, err)
}

// Space returns the size of the storage at path and the room left in it, in
// bytes. It fails with ENOTSUP where they are not known.
func (c Client) Space(ctx context.Context, path string) (total, free int64, err error) {
	at, err := c.resolve(ctx, path, true)
	if err == nil {
		err = errUnsupported("size")
		if s, ok := at.mount.node.(*stored); ok {
			total, free, err = s.backend.Space(ctx)
		}
	}
	return total, free, located("statfs", path, err)
}
