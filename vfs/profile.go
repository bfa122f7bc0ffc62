package vfs

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// profile is a compiled [Profile].
type profile struct{ read, write []glob }

type profileRight uint8

const (
	profileRead profileRight = 1 << iota
	profileWrite
)

func compileProfile(p Profile, fail func(key, message string)) *profile {
	compile := func(key string, patterns []string) (globs []glob) {
		for _, pattern := range patterns {
			g, err := parseGlob(pattern)
			if err != nil {
				fail(key, fmt.Sprintf("%q cannot be used: %v", pattern, err))
			}
			globs = append(globs, g)
		}
		return globs
	}
	return &profile{compile("read", p.Read), compile("write", p.Write)}
}

func (p *profile) match(path string, rights profileRight) (m globMatch) {
	for i, globs := range [...][]glob{p.read, p.write} {
		if rights&(1<<i) != 0 {
			for _, g := range globs {
				m |= g.match(path)
			}
		}
	}
	return m
}

// granted is what every profile of the caller makes of path. A profile or a
// user that the table lacks grants nothing.
func (c Client) granted(t *table, path string, rights profileRight) globMatch {
	names := [...]string{c.fs.config.Profile, c.who.Profile, ""}
	if c.who.User != "" {
		user := t.users[c.who.User]
		if user == nil {
			return 0
		}
		names[2] = user.profile
	}
	granted := globExact | globLeads | globCovers
	for _, name := range names {
		if p := t.profiles[name]; p != nil {
			granted &= p.match(path, rights) | ownResults(path, rights)
		} else if name != "" {
			return 0
		}
	}
	return granted
}

// ownResults keeps a caller's own outcomes in its sight: they are the only way
// to learn of some failures.
func ownResults(path string, rights profileRight) globMatch {
	switch {
	case rights&profileRead == 0:
	case path == "/" || path == "/sys":
		return globLeads
	case path == sysResult || path == sysError:
		return globExact | globLeads
	}
	return 0
}

// grantedAt also counts, for a view of a stream, what is granted on the stream.
func (c Client) grantedAt(at place, rights profileRight) globMatch {
	if file, ok := at.explained(); ok {
		return c.granted(at.table, file, profileRead|profileWrite)
	}
	m := c.granted(at.table, at.path, rights)
	if at.mount != nil && at.mount.primary != nil {
		m |= c.granted(at.table, at.subject(), rights)
	}
	return m
}

func (c Client) permits(at place, right profileRight) bool {
	return c.grantedAt(at, right)&globExact != 0
}

// reaches reports whether at could be, or lead to, something that the caller sees.
func (c Client) reaches(at place) bool { return c.grantedAt(at, profileRead|profileWrite) != 0 }

// readsAll reports whether no profile hides anything from the caller.
func (c Client) readsAll() bool {
	return c.granted(c.fs.table.Load(), "/", profileRead)&globCovers != 0
}

func (c Client) seesPath(path string, isDir bool) bool {
	m := c.granted(c.fs.table.Load(), path, profileRead|profileWrite)
	return m&globExact != 0 || isDir && m != 0
}

// shows reports whether at exists for the caller. A link to what is hidden
// would give its name away, so it is hidden too.
func (c Client) shows(ctx context.Context, at place) bool {
	mode, m := at.perms().mode, c.grantedAt(at, profileRead|profileWrite)
	if mode&fs.ModeSymlink == 0 || m == 0 {
		return m&globExact != 0 || mode.IsDir() && m != 0
	}
	// A folder whose provider hangs must not stall the listing of a link into it.
	offline := *c.who
	offline.offline = true
	_, err := Client{c.fs, &offline}.walk(ctx, at.table, at.path, true, new(0))
	if err == nil || outOfSight(err) {
		return err == nil
	}
	// It dangles, or only a provider knows, and it may still name a hidden place.
	named, err := c.destination(ctx, at)
	return m&globExact != 0 && (err != nil || c.seesPath(path.Clean(named), false))
}

// folderBehind follows a link that no glob matches. Like a folder, it is shown
// for what may lie below it, so it is hidden unless it leads to one.
func (c Client) folderBehind(ctx context.Context, link place, links *int) (string, error) {
	named, err := c.destination(ctx, link)
	var dir place
	if err == nil {
		dir, err = c.walk(ctx, link.table, named, true, links)
	}
	switch {
	case err == nil && dir.perms().mode.IsDir():
		return dir.path, nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	}
	return "", errHidden
}

// climbsBlindly reports whether a link on the host has a ".." that leaves a hidden
// name. Such a link is allowed only if the name is a folder, which would give it away.
func (c Client) climbsBlindly(link place, target string) bool {
	if !c.who.limited || link.stored == nil || !link.storage().backend.Confined() {
		return false
	}
	reached := dirOf(link.path)
	for segment := range strings.SplitSeq(target, "/") {
		if segment == ".." && !c.seesPath(reached, true) {
			return true
		}
		reached = path.Join(reached, segment)
	}
	return false
}

// seesAllIn reports whether nothing below a folder can be hidden from the caller.
func (c Client) seesAllIn(dir place) bool {
	return !c.who.limited || c.grantedAt(dir, profileRead|profileWrite)&globCovers != 0
}
