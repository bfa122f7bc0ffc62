// Package regex matches the regular expressions of grep, sed and bash: POSIX
// basic and extended ones with GNU's additions, and Perl's.
//
// Whether a text matches is decided by an automaton, and where by Go's
// linear-time engine. Only what those cannot express, such as a back-reference,
// backtracks, under a deadline.
package regex

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// Syntax is a language of patterns.
type Syntax int

// The languages.
const (
	Basic Syntax = iota
	Extended
	Perl
	Fixed
)

// Options says how patterns are read.
type Options struct {
	Syntax Syntax
	Fold   bool
	// Word and Line let a match be only a whole word, or the whole text.
	Word, Line bool
	// Multiline lets ^ and $ match at each line.
	Multiline bool
	// Escapes makes \n, \t, \xHH and their kin characters, as in sed.
	Escapes bool
}

const (
	backtrackTime = 2 * time.Second // for one match
	maxPattern    = 1 << 20         // bytes in all patterns together
	maxMatches    = 4 << 20         // in one text
)

// Regexp matches any of several patterns. It is not safe for concurrent use.
type Regexp struct {
	patterns []string
	options  Options
	groups   int
	err      error

	automaton *automaton // nil if it always backtracks
	linear    *regexp.Regexp
	edges     bool   // it tests for the edge of a word, which Go knows only in ASCII
	required  []byte // is in every match
	literal   bool   // and is all of it
	backward  *regexp2.Regexp
}

// Compile returns a Regexp that matches where any of the patterns does.
func Compile(patterns []string, o Options) (*Regexp, error) {
	t, err := translate(patterns, o, false)
	if err != nil {
		return nil, err
	}
	re := &Regexp{patterns: patterns, options: o, edges: t.edges}
	if t.backtracks || !re.compileLinear(t.out.String()) {
		if err := re.compileBackward(); err != nil {
			return nil, err
		}
	}
	return re, nil
}

func (re *Regexp) compileLinear(source string) bool {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return false
	}
	re.groups, tree = tree.MaxCap(), tree.Simplify()
	program, err := syntax.Compile(tree)
	if err != nil {
		return false
	}
	re.automaton, re.required = newAutomaton(program), []byte(required(tree))
	re.literal = tree.Op == syntax.OpLiteral && len(re.required) > 0
	if !re.literal && !re.options.Word {
		if re.linear, err = regexp.Compile(source); err == nil && re.options.Syntax != Perl {
			re.linear.Longest()
		}
	}
	return err == nil
}

func (re *Regexp) compileBackward() error {
	t, err := translate(re.patterns, re.options, true)
	if err != nil {
		return err
	}
	if re.backward, err = regexp2.Compile(t.out.String(), regexp2.RE2); err != nil {
		return fmt.Errorf("invalid regular expression: %w", err)
	}
	re.backward.MatchTimeout = backtrackTime
	re.groups = len(re.backward.GetGroupNumbers()) - 1
	return nil
}

// required returns the longest text that it finds to be in every match.
func required(tree *syntax.Regexp) (longest string) {
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase == 0 && !slices.Contains(tree.Rune, utf8.RuneError) {
			return string(tree.Rune)
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range tree.Sub {
			if text := required(sub); len(text) > len(longest) {
				longest = text
			}
		}
	}
	return longest
}

// Groups is the number of the pattern's groups.
func (re *Regexp) Groups() int { return re.groups }

// Err reports a match that was given up. Until it is checked, no match means nothing.
func (re *Regexp) Err() error { return re.err }

// Candidate returns a place in the first line of text that could match, or -1.
func (re *Regexp) Candidate(text []byte) int { return index(text, re.required) }

func (re *Regexp) backtracks(text []byte) bool {
	return re.automaton == nil || re.edges && slices.ContainsFunc(text, func(c byte) bool { return c >= utf8.RuneSelf })
}

// Match reports whether text holds a match.
func (re *Regexp) Match(text []byte) bool {
	switch {
	case re.literal:
		return bytes.Contains(text, re.required)
	case re.backtracks(text):
		found := false
		re.backtrack(text, func([]int) bool { found = true; return false })
		return found
	}
	return bytes.Contains(text, re.required) && re.automaton.match(text)
}

// All yields the matches in text, as [regexp.Regexp.FindSubmatchIndex] gives them.
func (re *Regexp) All(text []byte) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		switch {
		case re.literal:
			for m := []int{0, 0}; ; {
				i := bytes.Index(text[m[1]:], re.required)
				if m[0], m[1] = m[1]+i, m[1]+i+len(re.required); i < 0 || !yield(m) {
					return
				}
			}
		case re.linear == nil || re.backtracks(text):
			re.backtrack(text, yield)
		case re.Match(text) && yield(re.linear.FindSubmatchIndex(text)):
			all := re.linear.FindAllSubmatchIndex(text, maxMatches)
			if len(all) == maxMatches {
				re.err = errors.New("too many matches in one line")
			}
			for _, m := range all[1:] {
				if !yield(m) {
					return
				}
			}
		}
	}
}

func (re *Regexp) backtrack(text []byte, yield func([]int) bool) {
	if re.backward == nil && re.err == nil {
		re.err = re.compileBackward()
	}
	if re.err != nil {
		return
	}
	lastEnd := -1
	m, err := re.backward.FindStringMatch(string(text))
	for ; m != nil; m, err = re.backward.FindNextMatch(m) {
		var spans []int
		for _, g := range m.Groups() {
			start, length := -1, 0
			if len(g.Captures) > 0 {
				start, length = g.ByteRange()
			}
			if spans = append(spans, start, start+length); g.Name == keepGroup && start >= 0 {
				spans[0] = start
			}
		}
		// As in POSIX, no empty match follows right after another match.
		if spans[1] != lastEnd && !yield(spans) {
			return
		}
		lastEnd = spans[1]
	}
	if err != nil {
		re.err = errors.New("the regular expression backtracks too much")
	}
}
