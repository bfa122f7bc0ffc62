package toolkit

import (
	"context"
	"path"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// RmInput names what to remove.
type RmInput struct {
	Path      string `json:"path"`
	Recursive bool   `json:"recursive,omitempty"`
	// Force makes a missing path no error.
	Force bool `json:"force,omitempty"`
}

// Rm removes a file, a link or a folder, and never the root.
func (t *Toolkit) Rm(ctx context.Context, in RmInput) (Change, error) {
	at, err := t.locateName(in.Path)
	if err != nil {
		return Change{}, err
	}
	switch err := t.client.Remove(ctx, at, vfs.RemoveOptions{Recursive: in.Recursive}); {
	case in.Force && missing(err):
		return Change{Path: t.shown(at), Done: "absent"}, nil
	case vfs.Code(err) == syscall.ENOTEMPTY:
		return Change{}, errorf(InvalidInput, "%w; set recursive to remove all in it", err)
	case err != nil:
		return Change{}, coded(err)
	}
	return Change{Path: t.shown(at), Done: "removed"}, nil
}

// locateName is locate for an entry that is about to lose its name.
func (t *Toolkit) locateName(name string) (string, error) {
	at, err := t.locate(name)
	if last := path.Base(at); err == nil && (path.Clean(at) == t.root || last == "." || last == "..") {
		err = errorf(PermissionDenied, "refusing to remove or move %q; name an entry below the root", name)
	}
	return at, err
}

// MkdirInput names a folder to make.
type MkdirInput struct {
	Path string `json:"path"`
}

// Mkdir makes a folder and its parents. One that exists is fine.
func (t *Toolkit) Mkdir(ctx context.Context, in MkdirInput) (Change, error) {
	at, info, err := t.follow(ctx, in.Path)
	switch {
	case err == nil && info.IsDir():
		return Change{Path: t.shown(at), Done: "exists"}, nil
	case err == nil:
		err = errorf(FileExists, "%s exists and is not a folder", in.Path)
	case missing(err):
		err = t.client.MkdirAll(ctx, at, 0o755)
	}
	if err != nil {
		return Change{}, coded(err)
	}
	return Change{Path: t.shown(at), Done: "made"}, nil
}

// MvInput is a move. To is the new path itself, not a folder to move into.
type MvInput struct {
	From      string `json:"from"`
	To        string `json:"to"`
	Overwrite bool   `json:"overwrite,omitempty"`
}

// Mv renames an entry within its mount, making the parents of its new path.
func (t *Toolkit) Mv(ctx context.Context, in MvInput) (Change, error) {
	from, err := t.locateName(in.From)
	if err != nil {
		return Change{}, err
	}
	to, err := t.locate(in.To)
	if err != nil {
		return Change{}, err
	}
	if _, err = t.client.Lstat(ctx, from); err == nil {
		err = t.makeParents(ctx, to)
	}
	if err == nil {
		err = t.client.Rename(ctx, from, to, vfs.RenameOptions{NoReplace: !in.Overwrite})
	}
	switch vfs.Code(err) {
	case 0:
		return Change{Path: t.shown(to), Done: "moved"}, nil
	case syscall.EEXIST:
		err = errTaken(in.To)
	case syscall.EXDEV:
		err = errorf(OperationFailed, "%w; use cp, then rm", err)
	}
	return Change{}, coded(err)
}

func errTaken(name string) error {
	return errorf(FileExists, "%s exists; give the whole new path, or set overwrite", name)
}
