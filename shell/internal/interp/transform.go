package interp

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/glob"
)

// transformer returns what ${x#pattern}, ${x^^}, ${x@Q} and their kin do to x.
func (r *runner) transformer(exp *syntax.Expansion, o operand) func(string) string {
	op, pat := exp.Op.String(), r.pattern(exp.Word)
	if op == "@" {
		switch pat {
		case "Q":
			return format.Single
		case "E":
			return func(s string) string { out, _ := format.Unescape(nil, s, format.Dollar); return string(out) }
		case "a":
			return func(string) string { return o.variable.letters() }
		}
		if op = map[string]string{"U": "^^", "u": "^", "L": ",,"}[pat]; op == "" {
			r.abandon("${%s@%s} is not supported", o.name, pat)
			return strings.Clone
		}
		pat = ""
	}
	switch longest := len(op) == 2; op[0] {
	case '#':
		find := r.affix(pat, true, longest)
		return func(s string) string { _, end := find(s); return s[max(end, 0):] }
	case '%':
		find := r.affix(pat, false, longest)
		return func(s string) string {
			if start, _ := find(s); start >= 0 {
				return s[:start]
			}
			return s
		}
	case '^':
		return caseChanger(unicode.ToUpper, pat, longest)
	default:
		return caseChanger(unicode.ToLower, pat, longest)
	}
}

func caseChanger(change func(rune) rune, pat string, all bool) func(string) string {
	match := glob.Compile(pat, glob.Extended)
	return func(s string) string {
		var out []byte
		for first := true; s != "" && (first || all); first = false {
			c, size := utf8.DecodeRuneInString(s)
			if c != utf8.RuneError && (pat == "" || match(s[:size])) {
				out = utf8.AppendRune(out, change(c))
			} else {
				out = append(out, s[:size]...)
			}
			s = s[size:]
		}
		return string(out) + s
	}
}

// affix returns what finds a pattern at the start or the end of a string; -1
// says that it is not there.
func (r *runner) affix(pat string, atStart, longest bool) func(string) (start, end int) {
	if text, ok := glob.Literal(pat); ok {
		return func(s string) (int, int) {
			switch {
			case atStart && strings.HasPrefix(s, text):
				return 0, len(text)
			case !atStart && strings.HasSuffix(s, text):
				return len(s) - len(text), len(s)
			}
			return -1, -1
		}
	}
	mode, before, after := glob.Extended, "^", ""
	if !atStart {
		before, after = "", "$"
	}
	if !longest {
		if mode |= pattern.Shortest; !atStart {
			before = "^.*"
		}
	}
	re, err := glob.Regexp(pat, mode, before, after)
	if err != nil {
		r.abandon("%s: unsupported pattern", pat)
	}
	return func(s string) (int, int) {
		if err == nil {
			if m := re.FindStringSubmatchIndex(s); m != nil {
				return m[2], m[3]
			}
		}
		return -1, -1
	}
}

// replacer returns what ${x/pattern/text} does to x.
func (r *runner) replacer(repl *syntax.Replace) func(string) string {
	pat := r.pattern(repl.Orig)
	find := r.finder(pat, repl)
	with := expansion{r: r}
	if repl.With != nil {
		with.parts(repl.With.Parts, inWord)
	}
	return func(s string) string {
		var out strings.Builder
		last := 0
		for _, m := range find(s) {
			out.WriteString(s[last:m[0]])
			for _, p := range with.pieces {
				if !p.quoted {
					p.text = strings.ReplaceAll(p.text, "&", s[m[0]:m[1]])
				}
				out.WriteString(p.text)
			}
			if last = m[1]; !r.session.budget.Fits(out.Len()) {
				break
			}
		}
		return out.String() + s[last:]
	}
}

func (r *runner) finder(pat string, repl *syntax.Replace) func(string) [][]int {
	if pat != "" && !repl.All && (pat[0] == '#' || pat[0] == '%') && startsWithLiteral(repl.Orig, pat[:1]) {
		find := r.affix(pat[1:], pat[0] == '#', true)
		return func(s string) [][]int {
			if start, end := find(s); start >= 0 {
				return [][]int{{start, end}}
			}
			return nil
		}
	}
	re, err := glob.Regexp(pat, glob.Extended, "", "")
	if err != nil {
		re, err = glob.Regexp(glob.Quote(pat), 0, "", "")
	}
	return func(s string) [][]int {
		const matchWeight = 64
		most := 1
		if repl.All {
			most = int(r.session.budget.Memory/matchWeight) + 1
		}
		if err != nil || pat == "" {
			return nil
		}
		found := re.FindAllStringIndex(s, most)
		r.session.budget.Fits(matchWeight * len(found))
		return found
	}
}

func startsWithLiteral(word *syntax.Word, prefix string) bool {
	lit, ok := word.Parts[0].(*syntax.Lit)
	return ok && strings.HasPrefix(lit.Value, prefix)
}
