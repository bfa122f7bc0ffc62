package radix

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Pattern is a checked path pattern, made by [Parse]. The zero value is "/".
type Pattern struct {
	text   string // with no trailing slash, so empty for the root
	params []param
}

type param struct {
	name    string
	segment int
}

// Parse checks a pattern. Empty segments are dropped, so "/a//b/" is "/a/b".
func Parse(text string) (Pattern, error) {
	switch {
	case !strings.HasPrefix(text, "/"):
		return Pattern{}, errors.New("it must start with a slash")
	case strings.Contains(text, "\x00"):
		return Pattern{}, errors.New("it must not contain a NUL byte")
	case strings.Contains(text, "//"):
		text = "/" + strings.Join(slices.Collect(segments(text)), "/")
	}
	p := Pattern{text: strings.TrimSuffix(text, "/")}
	index := 0
	for segment := range segments(text) {
		if segment == "." || segment == ".." {
			return Pattern{}, fmt.Errorf("it must not contain a %q segment", segment)
		}
		if isParam(segment) {
			name, err := paramName(segment)
			if err != nil {
				return Pattern{}, err
			}
			if slices.ContainsFunc(p.params, func(q param) bool { return q.name == name }) {
				return Pattern{}, fmt.Errorf("it has the parameter %q twice; rename one", name)
			}
			p.params = append(p.params, param{name, index})
		}
		index++
	}
	return p, nil
}

// MustParse is like [Parse], for a constant: it panics on a bad pattern.
func MustParse(text string) Pattern {
	p, err := Parse(text)
	if err != nil {
		panic(fmt.Sprintf("radix: bad pattern %q: %v", text, err))
	}
	return p
}

func isParam(segment string) bool { return segment[0] == ':' || segment[0] == '{' }

func paramName(segment string) (string, error) {
	name, closed := segment[1:], true
	if segment[0] == '{' {
		name, closed = strings.CutSuffix(name, "}")
	}
	if !closed || name == "" || strings.ContainsAny(name, "{}") {
		return "", fmt.Errorf("%q is not a parameter; write a whole segment as :name or {name}", segment)
	}
	return name, nil
}

// String returns the pattern without its empty segments.
func (p Pattern) String() string {
	if p.text == "" {
		return "/"
	}
	return p.text
}

// Fixed reports whether the pattern has no parameters.
func (p Pattern) Fixed() bool { return len(p.params) == 0 }

// Names returns the names of the parameters, in order.
func (p Pattern) Names() []string {
	names := make([]string, len(p.params))
	for i, q := range p.params {
		names[i] = q.name
	}
	return names
}

// Bind yields the name and the value of each parameter, in order, for a path
// that the pattern matches.
func (p Pattern) Bind(path string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		segment, rest, index := "", path, -1
		for _, q := range p.params {
			for ; index < q.segment; index++ {
				segment, rest = cut(rest)
			}
			if segment == "" || !yield(q.name, segment) {
				return
			}
		}
	}
}

// cut returns the first segment of path that is not empty, and what follows.
func cut(path string) (segment, rest string) {
	for path != "" && path[0] == '/' {
		path = path[1:]
	}
	if i := strings.IndexByte(path, '/'); i >= 0 {
		return path[:i], path[i:]
	}
	return path, ""
}

func segments(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for segment, rest := cut(path); segment != "" && yield(segment); {
			segment, rest = cut(rest)
		}
	}
}
