package vfs

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/skills-fs/skills-fs/radix"
)

// sight is something that guidance tells of. It is found in the table alone, so
// that no provider is called, and "{name}" in its path stands for a parameter.
type sight struct {
	place
	below  radix.Cursor[*mount]
	param  string // the parameter that its last segment is, if any
	listed bool   // a provider lists the values of that parameter
	vague  bool   // its path has a placeholder, so no command can name it
}

// sight finds a real path. Its mount is nil if the table has nothing there.
func (t *table) sight(path string) sight {
	s := sight{place: place{path: path, table: t}}
	s.below = s.cursor()
	s.mount = t.at(&s.below)
	return s
}

func (s sight) isDir() bool { return s.mount.perms.mode.IsDir() }

// survey returns what the caller sees below dir, the shallowest first, unless
// that is more than limit things.
func (c Client) survey(ctx context.Context, dir sight, limit int) (sights []sight, whole bool) {
	sights = c.sightsIn(ctx, dir)
	for i := 0; i < len(sights) && len(sights) <= limit; i++ {
		sights = append(sights, c.sightsIn(ctx, sights[i])...)
	}
	return sights, len(sights) <= limit
}

// sightsIn returns what the caller sees in one folder, less what only explains
// or reports on the tree.
func (c Client) sightsIn(ctx context.Context, dir sight) (sights []sight) {
	if dir.mount == nil || !dir.isDir() || !c.allowed(dir.place, AccessRead|AccessExecute) {
		return nil
	}
	add := func(name string, winner *radix.Cursor[*mount], s sight) bool {
		s.place = place{path: join(dir.path, name), mount: dir.table.at(winner), table: dir.table}
		s.vague = s.vague || dir.vague
		seen := s.mount.primary == nil && name != guideName && !s.builtIn() && c.sees(ctx, s.place)
		if seen {
			sights = append(sights, s)
		}
		return seen
	}
	if below := dir.below.StepParam(); below.Valid() {
		param := paramName(below, strings.Count(join(dir.path, "_"), "/"))
		if !add("{"+param+"}", &below, sight{below: below, param: param, listed: dir.mount.entry.Kind == KindDynamicDir, vague: true}) {
			for _, name := range c.namesGranted(dir.place) {
				if fixed := dir.below.StepFixed(name); !fixed.Valid() {
					add(name, &below, sight{below: below})
				}
			}
		}
	}
	for name := range dir.below.Children() {
		// Going on by the fixed segment alone tells of each mount once, and not
		// again under every name that its parameters could bind.
		winner := advance(&dir.below, name, false)
		add(name, &winner, sight{below: dir.below.StepFixed(name)})
	}
	return sights
}

// builtIn reports whether it is /sys or one of its files, with nothing of the
// user's there.
func (s sight) builtIn() bool {
	if !within(s.path, "/sys") || s.mount != s.table.implied {
		return within(s.path, "/sys") && s.mount.entry.Kind == KindRendered
	}
	for name := range s.below.Children() {
		if !s.table.sight(join(s.path, name)).builtIn() {
			return false
		}
	}
	param := s.below.StepParam()
	return !param.Valid()
}

// paramName is what the first mount at or below a cursor calls the parameter
// that is its segment number depth.
func paramName(cursor radix.Cursor[*mount], depth int) string {
	if m, ok := cursor.Value(); ok {
		return strings.Trim(strings.Split(m.pattern.String(), "/")[depth], ":{}")
	}
	for name := range cursor.Children() {
		return paramName(cursor.StepFixed(name), depth)
	}
	return paramName(cursor.StepParam(), depth)
}

// namesGranted returns the names in a folder that the caller's profiles may spell
// out. They are all that a parameter can be for a caller who may not use just any.
func (c Client) namesGranted(dir place) (names []string) {
	depth := strings.Count(join(dir.path, "_"), "/") - 1
	own := []string{c.fs.config.Profile, c.who.Profile}
	if user := dir.table.users[c.who.User]; user != nil {
		own = append(own, user.profile)
	}
	for _, name := range own {
		if p := dir.table.profiles[name]; p != nil {
			for _, g := range slices.Concat(p.read, p.write) {
				if depth < len(g) && !strings.ContainsAny(g[depth], `*?[\`) {
					names = append(names, g[depth])
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// sees is [Client.shows] that never asks a provider where a link leads. It leaves
// out a link whose end the table alone does not give.
func (c Client) sees(ctx context.Context, at place) bool {
	if !c.who.limited {
		return true
	}
	if at.mount.entry.Kind != KindLink {
		return c.shows(ctx, at)
	}
	target := at.table.sight(linkEnd(at))
	return c.permits(at, profileRead|profileWrite) &&
		target.mount != nil && target.mount.entry.Kind != KindLink && c.shows(ctx, target.place)
}

func linkEnd(at place) string {
	if to := at.mount.entry.Link; strings.HasPrefix(to, "/") {
		return path.Clean(to)
	}
	return path.Join(dirOf(at.path), at.mount.entry.Link)
}

// mayReadPath reports whether the caller could read a mount or a generated file
// in a folder that it has reached.
func (c Client) mayReadPath(t *table, path string) bool {
	at, dir := t.sight(path).place, t.sight(dirOf(path))
	if dir.mount != nil && c.generates(dir.place, &dir.below, nameOf(path)) {
		if at.mount = t.guide; nameOf(path) == guideName && c.mayRead(dir.place) != nil {
			return false
		}
	}
	return at.mount != nil && (!c.who.limited || c.permits(at, profileRead|profileWrite)) && c.mayRead(at) == nil
}
