// Package glob matches shell patterns against strings.
package glob

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"mvdan.cc/sh/v3/pattern"
)

// Matcher reports whether a whole string matches. It is not safe for concurrent use.
type Matcher func(string) bool

// Mode says how a pattern is read.
type Mode = pattern.Mode

// The modes.
const (
	Fold     = pattern.NoGlobCase
	Extended = pattern.ExtendedOperators
)

const special = `*?[]\()|!@+`

// Quote makes a pattern that matches only text, whose bytes need not be UTF-8.
func Quote(text string) string {
	if !strings.ContainsAny(text, special) {
		return text
	}
	var quoted []byte
	for _, c := range []byte(text) {
		if strings.IndexByte(special, c) >= 0 {
			quoted = append(quoted, '\\')
		}
		quoted = append(quoted, c)
	}
	return string(quoted)
}

// Literal returns the one string that a pattern matches, if it has no wildcard.
func Literal(pat string) (text string, ok bool) {
	if !strings.ContainsAny(pat, `*?[\(`) {
		return pat, true
	}
	var out []byte
	for i := 0; i < len(pat); i++ {
		switch c := pat[i]; {
		case c == '\\' && i+1 < len(pat):
			i++
		case c == '*' || c == '?',
			c == '[' && strings.Contains(pat[i:], "]"),
			c == '(' && i > 0 && strings.IndexByte("!@+", pat[i-1]) >= 0:
			return "", false
		}
		out = append(out, pat[i])
	}
	return string(out), true
}

// Compile returns the matcher of a pattern. A malformed one matches only itself.
func Compile(pat string, mode Mode) Matcher {
	if mode&Fold == 0 {
		if m := simple(pat); m != nil {
			return m
		}
	}
	re, err := Regexp(pat, mode, "^", "$")
	if negation, ok := errors.AsType[*pattern.NegExtGlobError](err); ok {
		return negated(pat, mode, negation.Groups[0])
	}
	if err != nil {
		return func(s string) bool { return s == pat }
	}
	return re.MatchString
}

// simple serves the patterns that most scripts use without a regular expression.
func simple(pat string) Matcher {
	if text, ok := Literal(pat); ok {
		return func(s string) bool { return s == text }
	}
	before, after, _ := strings.Cut(pat, "*")
	prefix, plainPrefix := Literal(before)
	suffix, plainSuffix := Literal(after)
	if !plainPrefix || !plainSuffix || strings.HasSuffix(before, `\`) || strings.Contains(before, "[") || strings.HasPrefix(after, "(") {
		return nil
	}
	return func(s string) bool {
		return len(s) >= len(prefix)+len(suffix) && strings.HasPrefix(s, prefix) && strings.HasSuffix(s, suffix)
	}
}

// negated matches a pattern with !(...), which no regular expression can say.
func negated(pat string, mode Mode, group pattern.NegExtGlobGroup) Matcher {
	before, inner, after := Compile(pat[:group.Start], mode), Compile("@"+pat[group.Start+1:group.End], mode), Compile(pat[group.End:], mode)
	// Without this, each further !(...) would multiply the work.
	known := map[string]bool{}
	rest := func(s string) bool {
		if _, ok := known[s]; !ok {
			known[s] = after(s)
		}
		return known[s]
	}
	boundary := func(s string, i int) bool { return i == len(s) || utf8.RuneStart(s[i]) }
	return func(s string) bool {
		for i := range len(s) + 1 {
			if !boundary(s, i) || !before(s[:i]) {
				continue
			}
			for j := len(s); j >= i; j-- {
				if boundary(s, j) && rest(s[j:]) && !inner(s[i:j]) {
					return true
				}
			}
		}
		return false
	}
}

type cacheKey struct {
	pat, before, after string
	mode               Mode
}

// cache spares a loop the compiling of its patterns. It is emptied when full.
var cache struct {
	sync.Mutex
	compiled map[cacheKey]*regexp.Regexp
}

const cacheSize, longestCached = 256, 256

// Regexp compiles a pattern between two pieces of regular expression. The
// longest match wins, unless the mode is [pattern.Shortest].
func Regexp(pat string, mode Mode, before, after string) (*regexp.Regexp, error) {
	key := cacheKey{pat, before, after, mode}
	cache.Lock()
	re := cache.compiled[key]
	cache.Unlock()
	if re != nil {
		return re, nil
	}
	expr, err := pattern.Regexp(pat, mode)
	if err != nil {
		return nil, err
	}
	if re, err = regexp.Compile("(?s)" + before + "(" + expr + ")" + after); err != nil {
		return nil, err
	}
	if mode&pattern.Shortest == 0 {
		re.Longest()
	}
	cache.Lock()
	defer cache.Unlock()
	if cache.compiled == nil || len(cache.compiled) == cacheSize {
		cache.compiled = map[cacheKey]*regexp.Regexp{}
	}
	if len(pat) <= longestCached {
		cache.compiled[key] = re
	}
	return re, nil
}
