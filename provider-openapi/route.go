package provideropenapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

var methods = []string{"get", "put", "post", "delete", "options", "head", "patch", "trace"}

// route is a path of the service: its segments, each made of pieces.
type route [][]piece

// piece is fixed text, or else a parameter.
type piece struct {
	text  string
	param *parameter
}

var (
	pieceSyntax = regexp.MustCompile(`\{[^{}]+\}|[^{}]+`)
	notInName   = regexp.MustCompile(`[^A-Za-z0-9_]`)
)

const maxName = 250 // a file's name has 255 bytes, and a mark may be added

func parseRoute(template string) (r route, err error) {
	rest, rooted := strings.CutPrefix(template, "/")
	if !rooted || strings.ContainsAny(rest, "?#\x00") || len(rest) > 2048 {
		return nil, errors.New("a path must start with a slash, have no query or fragment, and be at most 2048 bytes")
	}
	for segment := range strings.SplitSeq(rest, "/") {
		texts := pieceSyntax.FindAllString(segment, -1)
		if strings.Join(texts, "") != segment || segment == "." || segment == ".." || len(segment) > maxName {
			return nil, fmt.Errorf("the segment %.40q cannot be a folder", segment)
		}
		var pieces []piece
		for _, text := range texts {
			if text[0] == '{' {
				pieces = append(pieces, piece{param: &parameter{name: text[1 : len(text)-1], in: "path"}})
			} else {
				pieces = append(pieces, piece{text: text})
			}
		}
		r = append(r, pieces)
	}
	return r, nil
}

func (r route) params() (params []*parameter) {
	for _, p := range slices.Concat(r...) {
		if p.param != nil {
			params = append(params, p.param)
		}
	}
	return params
}

// file gives the mount's path, and its shape: the same without the parameters'
// names. Each piece is a folder, since vfs binds only whole names. A final slash
// is a folder too if markSlash is set, for a service that tells /a from /a/.
func (r route) file(at, method string, markSlash bool) (file, shape string) {
	file, shape = at, at
	for i, segment := range r {
		if markSlash && len(segment) == 0 && i == len(r)-1 {
			segment = []piece{{text: "+"}}
		}
		for _, p := range segment {
			name := p.text
			switch {
			case p.param != nil:
				file, shape = path.Join(file, "{"+p.param.key+"}"), path.Join(shape, "{}")
				continue
			case len(segment) > 1 || name[0] == ':':
				name = "+" + name
			case slices.Contains(methods, strings.TrimSuffix(name, ".help")) || name == "AGENTS.md",
				file == "/" && (name == "sys" || name == "skills" || name == "SKILL.md"):
				name += "_"
			}
			file, shape = path.Join(file, name), path.Join(shape, name)
		}
	}
	return path.Join(file, method), path.Join(shape, method)
}

// fill gives the escaped path, and takes its values out of input.
func (r route) fill(input object) (string, error) {
	var out strings.Builder
	for _, segment := range r {
		out.WriteByte('/')
		for _, p := range segment {
			if p.param == nil {
				out.WriteString((&url.URL{Path: unescaped(p.text)}).EscapedPath())
				continue
			}
			text, err := p.param.inPath(input[p.param.key])
			if err != nil {
				return "", err
			}
			out.WriteString(text)
			delete(input, p.param.key)
		}
	}
	return out.String(), nil
}

func unescaped(text string) string {
	plain, _ := url.PathUnescape(text)
	return cmp.Or(plain, text)
}

// takesFrom reports whether the service would give r a path that was filled in
// from other, as it gives /pets/all to that route and not to /pets/{id}.
func (r route) takesFrom(other route, filled string) bool {
	if len(r) != len(other) {
		return false
	}
	pattern, precedence := "(?s)^", 0
	for i, segment := range r {
		precedence = cmp.Or(precedence, fixedness(segment)-fixedness(other[i]))
		pattern += "/"
		for _, p := range segment {
			if p.param != nil {
				pattern += ".+"
			}
			pattern += regexp.QuoteMeta(strings.ToValidUTF8(unescaped(p.text), "?"))
		}
	}
	return precedence > 0 && regexp.MustCompile(pattern+"$").MatchString(unescaped(filled))
}

func fixedness(segment []piece) int {
	switch {
	case len(segment) > 1:
		return 1
	case len(segment) == 1 && segment[0].param != nil:
		return 0
	}
	return 2
}
