package vfs

import (
	"context"
	"io/fs"
	"syscall"
	"time"
)

// Content is how the content of a file or a folder comes about, which tells a
// front end what it may cache.
type Content uint8

const (
	// ContentStatic changes only when the table does.
	ContentStatic Content = iota
	// ContentStored lives in a backend, with an exact size.
	ContentStored
	// ContentSnapshot is made at each open. Until then its size is [NominalSize].
	ContentSnapshot
	// ContentFlow is a view of a stream that takes or waits. It cannot seek, and a
	// tool that walks the tree must not open it.
	ContentFlow
)

// fixedAtOpen reports whether a reader gets all of the content when it opens the file.
func (c Content) fixedAtOpen() bool { return c == ContentStatic || c == ContentSnapshot }

// Info describes a file.
type Info struct {
	Name     string
	Mode     fs.FileMode
	UID, GID uint32
	Links    uint32
	Size     int64

	ModTime, AccessTime, ChangeTime time.Time

	Kind    Kind
	Content Content
	// Action is whether writing the file calls a provider.
	Action bool
	// Mount changes when the mount is replaced. ID is a stored file's identity
	// within its mount, or zero if it has none but its path.
	Mount, ID uint64
}

// IsDir reports whether it is a folder.
func (i Info) IsDir() bool { return i.Mode.IsDir() }

// Stat describes path, following links. It never runs a read action.
func (c Client) Stat(ctx context.Context, path string) (Info, error) { return c.stat(ctx, path, true) }

// Lstat is like [Client.Stat], but describes a link itself.
func (c Client) Lstat(ctx context.Context, path string) (Info, error) {
	return c.stat(ctx, path, false)
}

func (c Client) stat(ctx context.Context, path string, follow bool) (info Info, err error) {
	start := c.begin()
	var at place
	if err = c.resolveTo(ctx, &at, path, follow); err == nil {
		at.fill(&info)
	}
	return info, c.end(OpStat, path, at, start, err)
}

func (at *place) fill(info *Info) {
	m, p := at.mount, at.perms()
	info.Name, info.Mode, info.UID, info.GID, info.Links = nameOf(at.path), p.mode, p.uid, p.gid, 1
	info.Kind, info.Content, info.Mount = m.entry.Kind, m.content, m.id
	info.Action = m.entry.Write != "" && m.entry.Kind == KindAPI
	if info.Size, info.ModTime = m.node.describe(*at); info.ModTime.IsZero() {
		info.ModTime = *m.since
	}
	info.AccessTime, info.ChangeTime = info.ModTime, info.ModTime
	if at.stored != nil {
		at.stored.complete(info)
	}
}

// Exists reports whether path leads to something. Its error is for a failure to
// find out.
func (c Client) Exists(ctx context.Context, path string) (bool, error) {
	_, err := c.Stat(ctx, path)
	if code := Code(err); code == syscall.ENOENT || code == syscall.ENOTDIR {
		return false, nil
	}
	return err == nil, err
}

// RealPath returns path with every link and ".." resolved.
func (c Client) RealPath(ctx context.Context, path string) (string, error) {
	var at place
	if err := c.resolveTo(ctx, &at, path, true); err != nil {
		return "", located("realpath", path, err)
	}
	return at.path, nil
}

// Readlink returns the target of a link. That of a link mount is relative, so
// that it holds wherever the tree is mounted.
func (c Client) Readlink(ctx context.Context, path string) (target string, err error) {
	start := c.begin()
	at, err := c.resolve(ctx, path, false)
	switch {
	case err != nil:
	case at.perms().mode&fs.ModeSymlink == 0:
		err = Errorf(syscall.EINVAL, "this is not a link")
	default:
		target, err = c.target(ctx, at)
	}
	return target, c.end(OpReadlink, path, at, start, err)
}

// MountOf returns the entry of the mount that serves path, which must not be
// changed. A folder that is only implied has one with no Path.
func (c Client) MountOf(ctx context.Context, path string) (*MountEntry, error) {
	at, err := c.resolve(ctx, path, false)
	if err != nil {
		return nil, located("stat", path, err)
	}
	return at.mount.entry, nil
}
