package regex

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skills-fs/skills-fs/shell/internal/format"
)

const (
	wordChars = `\p{L}\p{Nd}_`
	wordChar  = `[` + wordChars + `]`
	otherChar = `[^` + wordChars + `]`
	wordStart = `(?<!` + wordChar + `)(?=` + wordChar + `)`
	wordEnd   = `(?<=` + wordChar + `)(?!` + wordChar + `)`
	// keepGroup marks where Perl's \K stood.
	keepGroup  = "keep"
	maxRepeat  = 32767
	maxNesting = 500
)

// translation is POSIX patterns rewritten for one of the engines.
type translation struct {
	Options
	backward bool // it is for the engine that backtracks

	out        source
	backtracks bool
	edges      bool
	groups     int

	rest       string
	firstGroup int   // the groups of earlier patterns
	open       []int // where each open group starts in out
	atom       int   // where the last thing that can be repeated starts, or -1
	repeated   bool
}

type source []byte

func (s source) String() string { return string(s) }

func translate(patterns []string, o Options, backward bool) (*translation, error) {
	t := &translation{Options: o, backward: backward}
	before, after := "", ""
	switch {
	case o.Line:
		before, after = `\A`, `\z`
	case o.Word && backward:
		before, after = `(?<!`+wordChar+`)`, `(?!`+wordChar+`)`
	case o.Word:
		before, after = `(?:\A|`+otherChar+`)`, `(?:\z|`+otherChar+`)`
	}
	if o.Fold {
		t.emit("(?i)")
	}
	if o.Multiline {
		t.emit("(?m)")
	} else if o.Syntax != Perl {
		t.emit("(?s)")
	}
	if t.emit(before + "(?:"); len(patterns) == 0 {
		t.emit(`\z.`)
	}
	size := 0
	for i, pattern := range patterns {
		if size += len(pattern) + 1; size > maxPattern {
			return nil, errors.New("regular expression too big")
		}
		if i > 0 {
			t.emit("|")
		}
		if err := t.pattern(pattern); err != nil {
			return nil, err
		}
	}
	t.emit(")" + after)
	return t, nil
}

func (t *translation) emit(s string) { t.out = append(t.out, s...) }

func (t *translation) pattern(pattern string) (err error) {
	if t.Escapes {
		pattern = unescape(pattern, t.Syntax)
	}
	if !utf8.ValidString(pattern) {
		return errors.New("a pattern must be UTF-8")
	}
	switch t.Syntax {
	case Fixed:
		t.emit(regexp.QuoteMeta(pattern))
		return nil
	case Perl:
		if strings.Count(pattern, "(") > maxNesting {
			return errors.New("regular expression too big")
		}
		t.edges = t.edges || strings.Contains(pattern, `\b`)
		t.emit(strings.NewReplacer(`\\`, `\\`, `\K`, `(?<=)(?<`+keepGroup+`>)`, `\h`, `[ \t]`).Replace(pattern))
		return nil
	}
	t.rest, t.firstGroup, t.atom = pattern, t.groups, -1
	for t.rest != "" && err == nil {
		err = t.token()
	}
	if err == nil && len(t.open) > 0 {
		return errors.New(`unmatched ( or \(`)
	}
	return err
}

// unescape replaces sed's escapes for characters.
func unescape(pattern string, syntax Syntax) string {
	var out []byte
	for {
		plain, rest, _ := strings.Cut(pattern, `\`)
		if rest == "" {
			return string(out) + pattern
		}
		out = append(out, plain...)
		c, after, ok := format.SedEscape(rest)
		if !ok {
			out, pattern = append(out, '\\', rest[0]), rest[1:]
			continue
		}
		if strings.IndexByte(`\.*[^$`, c) >= 0 || syntax == Extended && strings.IndexByte("+?(){}|", c) >= 0 {
			out = append(out, '\\')
		}
		out, pattern = append(out, c), after
	}
}

func (t *translation) take() string {
	_, size := utf8.DecodeRuneInString(t.rest)
	c := t.rest[:size]
	t.rest = t.rest[size:]
	return c
}

func (t *translation) item(s string) {
	t.atom, t.repeated = len(t.out), false
	t.emit(s)
}

func (t *translation) token() error {
	c := t.take()
	escaped := c == `\`
	if escaped {
		if c = t.take(); c == "" {
			return errors.New("trailing backslash")
		}
	}
	basic := t.Syntax == Basic
	switch {
	case strings.Contains("(){|+?", c) && escaped == basic, c == "*" && !escaped:
		return t.operator(c)
	case escaped:
		return t.escape(c)
	case c == "[":
		return t.bracket()
	case c == ".":
		t.item(c)
	case c == "^" && (!basic || t.atom < 0):
		t.emit(c)
		t.atom = -1
	case c == "$" && (!basic || t.rest == "" || strings.HasPrefix(t.rest, `\)`) || strings.HasPrefix(t.rest, `\|`)):
		t.item(c)
	default:
		t.item(regexp.QuoteMeta(c))
	}
	return nil
}

func (t *translation) operator(c string) error {
	switch c {
	case "(":
		if t.open = append(t.open, len(t.out)); len(t.open) > maxNesting {
			return errors.New("regular expression too big")
		}
		t.groups++
		fallthrough
	case "|":
		t.emit(c)
		t.atom = -1
	case ")":
		if last := len(t.open) - 1; last >= 0 {
			t.emit(c)
			t.atom, t.open, t.repeated = t.open[last], t.open[:last], false
		} else if t.Syntax == Basic {
			return errors.New(`unmatched ) or \)`)
		} else {
			t.item(`\)`)
		}
	case "{":
		return t.interval()
	default:
		t.repeat(c)
	}
	return nil
}

func (t *translation) repeat(op string) {
	switch {
	case t.atom < 0 && t.Syntax == Basic:
		t.item(regexp.QuoteMeta(op))
		return
	case t.atom < 0:
		return
	case t.repeated && bytes.HasSuffix(t.out, []byte("*")): // which more cannot change
		return
	case t.repeated: // in POSIX a+? repeats a+, and is not lazy
		t.out = append(slices.Insert(t.out, t.atom, []byte("(?:")...), ')')
	}
	t.emit(op)
	t.repeated = true
}

var bounds = regexp.MustCompile(`^([0-9]*)(,?)([0-9]*)(\\?)\}`)

func (t *translation) interval() error {
	m := bounds.FindStringSubmatch(t.rest)
	if m == nil || m[1]+m[2] == "" || (m[4] != "") != (t.Syntax == Basic) {
		if t.Syntax == Basic && t.atom >= 0 {
			return errors.New(`invalid content of \{\}`)
		}
		t.item(`\{`)
		return nil
	}
	least, _ := strconv.Atoi(m[1])
	most, _ := strconv.Atoi(m[3])
	switch {
	case max(least, most) > maxRepeat:
		return errors.New("regular expression too big")
	case m[3] != "" && most < least:
		return errors.New(`invalid content of \{\}`)
	case m[3] != "":
		m[3] = strconv.Itoa(most)
	}
	t.rest = t.rest[len(m[0]):]
	if t.repeated {
		t.out, t.repeated = append(slices.Insert(t.out, t.atom, []byte("(?:")...), ')'), false
	}
	t.repeat("{" + strconv.Itoa(least) + m[2] + m[3] + "}")
	return nil
}

func (t *translation) escape(c string) error {
	switch c {
	case "w":
		t.item(wordChar)
	case "W":
		t.item(otherChar)
	case "s":
		t.item("[" + classes["space"] + "]")
	case "S":
		t.item("[^" + classes["space"] + "]")
	case "`":
		t.item(`\A`)
	case "'":
		t.item(`\z`)
	case "b", "B", "<", ">":
		t.edge(c)
	case "1", "2", "3", "4", "5", "6", "7", "8", "9":
		n := t.firstGroup + int(c[0]-'0')
		if n > t.groups {
			return errors.New("invalid back reference")
		}
		t.backtracks = true
		t.item(`(?:\` + strconv.Itoa(n) + `)`)
	default:
		t.item(regexp.QuoteMeta(c))
	}
	return nil
}

var startsWord = regexp.MustCompile(`^[0-9A-Za-z_]($|[^*?{\\])`)

// edge writes \b, \B, \< or \>. The last two are \b beside a word's character.
func (t *translation) edge(c string) {
	t.edges = true
	switch {
	case t.backward:
		t.item(map[string]string{
			"<": "(?:" + wordStart + ")", ">": "(?:" + wordEnd + ")",
			"b": "(?:" + wordStart + "|" + wordEnd + ")", "B": "(?!" + wordStart + "|" + wordEnd + ")",
		}[c])
		return
	case c == "<" && !startsWord.MatchString(t.rest), c == ">" && (t.atom != len(t.out)-1 || !startsWord.Match(t.out[t.atom:])):
		t.backtracks = true
	}
	if c != "B" {
		c = "b"
	}
	t.item(`\` + c)
}
