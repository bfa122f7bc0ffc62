package toolkit

import (
	"context"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/skills-fs/skills-fs/vfs"
)

// CpInput is a copy. To is the new path itself, not a folder to copy into.
type CpInput struct {
	From      string `json:"from"`
	To        string `json:"to"`
	Recursive bool   `json:"recursive,omitempty"`
	Overwrite bool   `json:"overwrite,omitempty"`
}

// Cp copies to stored files, and so never performs an action or takes from a
// stream. Within a folder links are copied as links. It stops at the first failure.
func (t *Toolkit) Cp(ctx context.Context, in CpInput) (Change, error) {
	from, info, err := t.follow(ctx, in.From)
	if err != nil {
		return Change{}, err
	}
	to, err := t.locate(in.To)
	switch {
	case err != nil:
		return Change{}, err
	case info.Content == vfs.ContentFlow:
		return Change{}, errorf(InvalidInput, "%s is a stream, and copying would take its records; copy its .peek view", in.From)
	case info.IsDir() && !in.Recursive:
		return Change{}, errorf(InvalidInput, "%s is a folder; set recursive", in.From)
	case within(t.realPath(ctx, from), t.realPath(ctx, to)):
		return Change{}, errorf(InvalidInput, "cannot copy %s onto or into itself", in.From)
	}
	c := copier{client: t.client, overwrite: in.Overwrite}
	if err = t.makeParents(ctx, to); err == nil {
		err = c.copy(ctx, from, to, info)
	}
	if err != nil {
		return Change{}, coded(err)
	}
	return Change{Path: t.shown(to), Done: "copied", Skipped: c.skipped}, nil
}

// realPath resolves as much of a path as exists.
func (t *Toolkit) realPath(ctx context.Context, at string) string {
	if resolved, err := t.client.RealPath(ctx, at); err == nil {
		return resolved
	}
	dir, name := path.Split(strings.TrimRight(at, "/"))
	if dir == "" {
		return "/"
	}
	return path.Join(t.realPath(ctx, dir), name)
}

type copier struct {
	client    vfs.Client
	overwrite bool
	skipped   int
}

func (c *copier) copy(ctx context.Context, from, to string, info vfs.Info) error {
	there, err := c.client.Lstat(ctx, to)
	exists := err == nil
	switch {
	case !exists && !missing(err):
		return err
	case exists && there.Content != vfs.ContentStored && !there.IsDir():
		return errorf(InvalidInput, "%s is not a stored file; to perform an action or add to a stream, use write", to)
	case exists && !c.overwrite:
		return errTaken(to)
	case exists && there.IsDir() != info.IsDir():
		return errorf(FileExists, "%s exists, and a file and a folder cannot replace each other", to)
	case info.IsDir():
		return c.folder(ctx, from, to, info)
	}
	// A link is replaced and not written through, as it could lead to an action.
	link := info.Mode&fs.ModeSymlink != 0
	if exists && (link || there.Mode&fs.ModeSymlink != 0) {
		if err := c.client.Remove(ctx, to, vfs.RemoveOptions{}); err != nil {
			return err
		}
	}
	if link {
		target, err := c.client.Readlink(ctx, from)
		if err != nil {
			return err
		}
		return c.client.Symlink(ctx, target, to)
	}
	file, err := c.client.Open(ctx, from, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer file.Abort()
	opts := vfs.WriteOptions{Exclusive: !c.overwrite}
	if info.Content == vfs.ContentStored {
		opts.Mode = info.Mode.Perm()
	}
	_, err = c.client.WriteFrom(ctx, to, file.IO(ctx), opts)
	return err
}

func (c *copier) folder(ctx context.Context, from, to string, info vfs.Info) error {
	entries, err := c.client.ReadDir(ctx, from)
	if err != nil {
		return err
	}
	if err := c.client.MkdirAll(ctx, to, info.Mode.Perm()|0o700); err != nil {
		return err
	}
	for _, e := range entries {
		info := e.Info()
		if info.Action || info.Kind == vfs.KindStream || e.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			c.skipped++
		} else if err := c.copy(ctx, from+"/"+e.Name, to+"/"+e.Name, info); err != nil {
			return err
		}
	}
	return nil
}
