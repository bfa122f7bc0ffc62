package vfs

import (
	"errors"
	"math/bits"
	"path"
	"strings"

	"github.com/skills-fs/skills-fs/radix"
)

// glob is the segments of a pattern in a profile.
type glob []string

type globMatch uint8

const (
	globExact  globMatch = 1 << iota // the path matches
	globLeads                        // the path matches, or one below it could
	globCovers                       // the path and all below it match
)

func parseGlob(pattern string) (glob, error) {
	if !strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "**") {
		return nil, errors.New("it must start with a slash, as in /chat/**")
	}
	g := glob(strings.FieldsFunc(pattern, func(r rune) bool { return r == '/' }))
	if len(g) > 62 {
		return nil, errors.New("it has more than 62 segments")
	}
	for _, segment := range g {
		if _, err := path.Match(segment, ""); err != nil {
			return nil, errors.New("it has an unclosed [ or a stray backslash")
		}
		if segment == "." || segment == ".." || segment[0] == ':' || segment[0] == '{' {
			return nil, errors.New("no path has such a segment; use * for any one name")
		}
	}
	return g, nil
}

// anyName stands for a parameter where a glob is matched. No path can hold it.
const anyName = "\x00"

// wildcarded spells a pattern with anyName for each parameter.
func wildcarded(pattern radix.Pattern) string {
	if pattern.Fixed() {
		return pattern.String()
	}
	segments := strings.Split(pattern.String(), "/")
	for i, segment := range segments[1:] {
		if segment[0] == ':' || segment[0] == '{' {
			segments[1+i] = anyName
		}
	}
	return strings.Join(segments, "/")
}

// match tracks every position that the path could have reached as one bit, so
// that several "**" take linear time.
func (g glob) match(name string) (m globMatch) {
	reached := g.skipStars(1)
	for segment := range strings.SplitSeq(name, "/") {
		if segment == "" {
			continue
		}
		var next uint64
		for rest := reached &^ (1 << len(g)); rest != 0; rest &= rest - 1 {
			i := bits.TrailingZeros64(rest)
			if g[i] == "**" {
				next |= 1 << i
			} else if ok, _ := path.Match(g[i], segment); ok || segment == anyName {
				next |= 2 << i
			}
		}
		if reached = g.skipStars(next); reached == 0 {
			return 0
		}
	}
	if reached&(1<<len(g)) != 0 {
		m = globExact
	}
	if last := len(g) - 1; last >= 0 && g[last] == "**" && reached&(1<<last) != 0 {
		m |= globCovers
	}
	return m | globLeads
}

// skipStars adds the positions that are reached by letting "**" match nothing.
func (g glob) skipStars(reached uint64) uint64 {
	for i, segment := range g {
		if segment == "**" && reached&(1<<i) != 0 {
			reached |= 2 << i
		}
	}
	return reached
}
