package vfs

import (
	"fmt"
	"strings"
)

// nest is a mount that cannot hold any other mount, with some that lie below it.
type nest struct {
	upper  *mount
	below  []*mount
	blamed int // the entry that the problem is reported at
}

// checkNesting finds the mounts that lie below something that cannot hold them.
// It looks only at pairs with a new mount in them, so that adding mounts one by
// one takes linear time.
func (d *draft) checkNesting() {
	var nests []*nest
	byUpper := map[*mount]*nest{}
	note := func(upper, lower, blamed *mount) {
		if byUpper[upper] == nil {
			byUpper[upper] = &nest{upper: upper, blamed: int(blamed.index)}
			nests = append(nests, byUpper[upper])
		}
		byUpper[upper].below = append(byUpper[upper].below, lower)
	}
	for _, m := range d.added {
		if m.index == builtIn {
			continue
		}
		for upper := range d.table.routes.Above(m.pattern) {
			// One that has no node yet is new, and finds m below itself.
			if u := upper.Value; !u.holdsAny() && (u.node != nil || u.index == builtIn) {
				note(u, m, m)
			}
		}
		if !m.holdsAny() {
			for lower := range d.table.routes.Below(m.pattern) {
				note(m, lower.Value, m)
			}
		}
	}
	for _, n := range nests {
		if problem, found := n.problem(); found {
			problem.Section, problem.Index, problem.Name, problem.Key = "mounts", n.blamed, n.upper.entry.Path, "path"
			d.problems = append(d.problems, problem)
		}
	}
}

// holdsAny reports whether any mount may lie below m.
func (m *mount) holdsAny() bool { return m.perms.mode.IsDir() && m.content != ContentStored }

func (n *nest) problem() (Problem, bool) {
	var hidden []string
	for _, lower := range n.below {
		path := lower.pattern.String()
		switch {
		case n.upper.content == ContentStored:
			dir := strings.TrimSuffix(n.upper.entry.Path, "/")
			if strings.HasPrefix(path, dir+"/:") || strings.HasPrefix(path, dir+"/{") {
				return Problem{Message: fmt.Sprintf("the parameter in %s would hide every file of %s; move one of them", path, n.upper.pattern)}, true
			}
		case lower.index == builtIn:
			return Problem{Message: "it would hide the built-in files under /sys; choose another path"}, true
		case lower.primary == nil:
			hidden = append(hidden, path)
		}
	}
	return Problem{Warning: true, Message: fmt.Sprintf(
		"%s is not a folder, so it hides %s; move it, or them, to use both", n.upper.pattern, few(hidden))}, len(hidden) > 0
}
