package provideropenapi

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// selection applies Include and Exclude, and notes which patterns were of use.
type selection struct {
	include, exclude []string
	used             map[string]bool
}

func newSelection(include, exclude []string) (selection, error) {
	for _, pattern := range slices.Concat(include, exclude) {
		if _, err := path.Match(pattern, ""); err != nil {
			return selection{}, fmt.Errorf("%q, in include or exclude, is not a pattern; close its bracket", pattern)
		}
	}
	return selection{include, exclude, map[string]bool{}}, nil
}

func (s selection) has(name string, spec object) bool {
	names := []string{name, member[string](spec, "operationId")}
	for _, tag := range member[[]any](spec, "tags") {
		names = append(names, fmt.Sprint("tag:", tag))
	}
	included, excluded := s.matches(s.include, names), s.matches(s.exclude, names)
	return (included || s.include == nil) && !excluded
}

func (s selection) matches(patterns, names []string) (found bool) {
	// With its slashes hidden, a name is one segment for "*" to range over.
	flat := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	for _, pattern := range patterns {
		for _, name := range names {
			if ok, _ := path.Match(flat(pattern), flat(name)); ok {
				s.used[pattern], found = true, true
			}
		}
	}
	return found
}

func (s selection) warnings() (texts []string) {
	for _, pattern := range slices.Concat(s.include, s.exclude) {
		if !s.used[pattern] {
			texts = append(texts, fmt.Sprintf("%q, in include or exclude, matches no operation", pattern))
		}
	}
	return texts
}
