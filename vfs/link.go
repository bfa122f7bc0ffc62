package vfs

import (
	"context"
	"io/fs"
	"path"
	"strings"
	"time"
)

var linkKind = kind{
	mode: fs.ModeSymlink | 0o777,
	check: func(c *entryCheck) {
		if _, _, err := normalize(c.Link, c.draft.config.Limits.Path); c.Link == "" || err != nil {
			c.fail("link", "a link needs a target: a path in this tree")
		}
	},
	build: func(_ builder, m *mount, _ node) (node, error) { return &link{m.entry.Link}, nil },
}

// link is a symbolic link to another path in the tree.
type link struct{ to string }

// spelled is relative and never climbs above the root, so it means the same
// wherever the tree is mounted.
func (l *link) spelled(at place) string {
	dir := dirOf(at.path)
	if strings.HasPrefix(l.to, "/") {
		return relative(dir, path.Clean(l.to))
	}
	return relative(dir, path.Join(dir, l.to))
}

func (l *link) describe(at place) (int64, time.Time) { return int64(len(l.spelled(at))), time.Time{} }

func (l *link) target(_ context.Context, at place) (string, error) { return l.spelled(at), nil }
