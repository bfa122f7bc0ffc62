package vfs

import (
	"context"
	"path"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/radix"
	"github.com/skills-fs/skills-fs/vfs/storage/hostdir"
	"github.com/skills-fs/skills-fs/vfs/storage/memory"
)

// leap resolves a path from the root of a stored tree in one lookup, where no
// folder on the way needs a look of its own. It gives up at anything unusual,
// such as a link on the way; the walk then finds the answer step by step.
func (c Client) leap(ctx context.Context, root place, cursor *radix.Cursor[*mount], first, whole string) (at place, done bool, err error) {
	s := root.storage()
	if root.stored.name != "." || !s.searchable(c.who) || strings.Contains(whole, "/..") {
		return at, false, nil
	}
	if next := advance(cursor, first, false); next.Valid() {
		return at, false, nil // there are mounts below
	}
	at = root
	at.path = whole
	name := s.nameOf(whole)
	info, err := s.backend.Lstat(ctx, name)
	if err == nil {
		s.fill(at.stored, name, &info, perms{})
		at.stored.leapt = true
		return at, true, nil
	}
	if err != syscall.ENOENT { //nolint:errorlint // these backends give bare codes
		return at, false, nil
	}
	switch info, err = s.backend.Lstat(ctx, path.Dir(name)); {
	case err == syscall.ENOENT: //nolint:errorlint // as above
		return at, true, errNotFound
	case err != nil || !info.Mode.IsDir():
		return at, false, nil
	}
	*at.stored = storedEntry{name: name, parent: s.permsOf(path.Dir(name), &info), absent: true}
	return at, true, errAbsent
}

// searchable reports whether the backend's own Lstat refuses every way that who
// may not go: through a link, or through a folder that is closed to it.
func (s *stored) searchable(who *identity) bool {
	if who.limited || who.UID != 0 && who.UID != s.owner.uid {
		return false
	}
	switch b := s.backend.(type) {
	case *memory.Backend:
		return who.UID == 0 || b.Unguarded()
	case *hostdir.Backend:
		// The host checks a search as we would, for the user that this process is.
		return b.FollowsNoLinks() && (who.UID == 0 || processUID != 0 && who.GID == processGID && s.owner.gid == processGID)
	}
	return false
}

// withParent makes up for the look at its folder that a leap to at has saved.
func (at place) withParent(ctx context.Context) error {
	if at.stored == nil || !at.stored.leapt {
		return nil
	}
	s, dir := at.storage(), path.Dir(at.stored.name)
	info, err := s.backend.Lstat(ctx, dir)
	at.stored.parent = s.permsOf(dir, &info)
	return err
}
