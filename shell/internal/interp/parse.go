package interp

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

// treeWeight is about how many bytes of syntax tree a byte of script can become.
const treeWeight = 32

// shallowReader fails once the parser, which recurses without a bound and reads
// a kilobyte at a time, has gone too deep.
type shallowReader struct{ *strings.Reader }

var errNested = errors.New("the script is nested too deeply")

func (s shallowReader) Read(p []byte) (int, error) {
	const maxFrames = 4 * maxNesting
	if s.Size() > int64(s.Len()) && s.Len() > 0 && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errNested
	}
	return s.Reader.Read(p)
}

func parse(script string) (*syntax.File, error) {
	return syntax.NewParser().Parse(shallowReader{strings.NewReader(script)}, "")
}

// Incomplete reports whether more lines could finish a script.
func Incomplete(script string) bool {
	line := strings.TrimSuffix(script, "\n")
	if (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 {
		return true
	}
	_, err := parse(script)
	return syntax.IsIncomplete(err)
}

// source runs a script in r. One with a syntax error does not run at all, so
// that no half of it acts.
func (r *runner) source(script string, holes []string) {
	weight := treeWeight * len(script)
	r.charge(weight)
	defer r.charge(-weight)
	if r.stopped() {
		return
	}
	file, err := parse(script)
	if err == nil && len(holes) > 0 {
		err = fill(file, holes)
	}
	if err != nil {
		r.warn(fmt.Errorf("syntax error: %w", err))
		r.status = proc.StatusUsage
		return
	}
	if len(file.Stmts) == 0 {
		r.status = 0
	}
	var abandoned uint
	for _, stmt := range file.Stmts {
		if stmt.Pos().Line() == abandoned {
			continue
		}
		if r.stmt(stmt); r.flow == flowAbandon && len(r.calls) == 0 && !r.has(optErrExit) {
			r.flow, abandoned = flowOn, stmt.End().Line()
		}
	}
}

// The marks of a hole are noncharacters, which no text is meant to hold.
const holeStart, holeEnd = "\ufdd0", "\ufdd1"

// Hole is what stands in a script for the nth of [Config.Holes]. The text is put
// in after parsing, so it stays text between any quotes and in a here-document.
func Hole(n int) string { return holeStart + strconv.Itoa(n) + holeEnd }

func fill(file *syntax.File, holes []string) error {
	filled := 0
	// cut gives the text before the first hole of s, the hole's own, and the rest.
	cut := func(s string) (before, text, after string, found bool) {
		before, after, _ = strings.Cut(s, holeStart)
		number, after, _ := strings.Cut(after, holeEnd)
		n, err := strconv.Atoi(number)
		if err != nil || n < 0 || n >= len(holes) {
			return s, "", "", false
		}
		filled++
		return before, holes[n], after, true
	}
	split := func(parts []syntax.WordPart) (out []syntax.WordPart) {
		for _, part := range parts {
			var rest string
			var like func(string) syntax.WordPart
			switch part := part.(type) {
			case *syntax.Lit:
				rest, like = part.Value, func(s string) syntax.WordPart { c := *part; c.Value = s; return &c }
			case *syntax.SglQuoted:
				rest, like = part.Value, func(s string) syntax.WordPart { c := *part; c.Value = s; return &c }
			}
			if !strings.Contains(rest, holeStart) {
				out = append(out, part)
				continue
			}
			for rest != "" {
				before, text, after, found := cut(rest)
				if rest = after; before != "" {
					out = append(out, like(before))
				}
				if found {
					out = append(out, &syntax.SglQuoted{Value: text})
				}
			}
		}
		return out
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Word:
			node.Parts = split(node.Parts)
		case *syntax.DblQuoted:
			node.Parts = split(node.Parts)
		}
		return true
	})
	if filled != len(holes) {
		return errors.New("an argument stands where text cannot, such as in a comment or a name")
	}
	return nil
}

// isHole reports whether a part was put in by fill.
func isHole(q *syntax.SglQuoted) bool { return !q.Left.IsValid() }
