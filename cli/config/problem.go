package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Position is a place in a configuration file. Lines and columns count from 1,
// columns in characters; both are 0 for the file as a whole.
type Position struct {
	File         string
	Line, Column int
}

// String is "file:line:column", the form that editors follow.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Problem is one thing wrong with a configuration. It never holds a secret.
type Problem struct {
	Position
	Message string // the cause
	Remedy  string // what to do about it
}

// String is "file:line:column: message; remedy".
func (p Problem) String() string {
	return strings.TrimSuffix(p.Position.String()+": "+p.Message+"; "+p.Remedy, "; ")
}

// Problems is the error of [Load] and [Parse]: every problem of the run, file
// by file and in the order of their lines.
type Problems []Problem

// Error gives a line for each problem.
func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

func (ps *Problems) add(at Position, message, remedy string) {
	*ps = append(*ps, Problem{at, message, remedy})
}

func (ps Problems) sort() {
	slices.SortStableFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}

// quote keeps a user's text on one line, and short.
func quote(s string) string {
	const most = 200
	if len(s) > most {
		s = strings.ToValidUTF8(s[:most], "") + "…"
	}
	return strconv.Quote(s)
}

// alternatives gives `"a", "b" or "c"`.
func alternatives(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return `"` + names[0] + `"`
	}
	return `"` + strings.Join(names[:last], `", "`) + `" or "` + names[last] + `"`
}
