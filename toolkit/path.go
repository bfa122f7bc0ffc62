package toolkit

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/skills-fs/skills-fs/vfs"
)

// locate gives the path in the tree of a tool's argument. It is not cleaned,
// because ".." applies after links.
func (t *Toolkit) locate(name string) (string, error) {
	if name == "" || strings.ContainsRune(name, 0) {
		return "", errorf(InvalidInput, "%q is not a path", name)
	}
	at := name
	if t.host != nil && filepath.IsAbs(name) {
		at = t.host.treePath(name)
	} else if !path.IsAbs(name) {
		at = strings.TrimSuffix(t.root, "/") + "/" + name
	}
	if !within(t.root, path.Clean(at)) {
		return "", errorf(PathOutOfBounds, "%s is outside the workspace %s; give a path relative to it", name, t.root)
	}
	return at, nil
}

// follow locates a path and describes what it leads to.
func (t *Toolkit) follow(ctx context.Context, name string) (string, vfs.Info, error) {
	at, err := t.locate(name)
	if err != nil {
		return "", vfs.Info{}, err
	}
	info, err := t.client.Stat(ctx, at)
	return at, info, coded(err)
}

// shown is a path as results give it: relative in a workspace, else absolute.
func (t *Toolkit) shown(at string) string {
	if strings.Contains(at, "/../") {
		return at
	}
	at = path.Clean(at)
	switch {
	case t.host == nil:
		return at
	case at == t.root:
		return "."
	}
	return strings.TrimPrefix(at, t.root+"/")
}

// within reports whether the clean path at is dir or below it.
func within(dir, at string) bool {
	return dir == "/" || at == dir || strings.HasPrefix(at, dir+"/")
}

// makeParents makes the missing folders above a path that does not exist.
func (t *Toolkit) makeParents(ctx context.Context, at string) error {
	dir, _ := path.Split(strings.TrimRight(at, "/"))
	if _, err := t.client.Stat(ctx, dir); !missing(err) {
		return nil
	}
	return coded(t.client.MkdirAll(ctx, dir, 0o755))
}
