package interp

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/glob"
)

// place is the quoting around a part of a word.
type place uint8

const (
	inWord    place = iota
	inDefault       // the word of an unquoted ${x:-word}, whose literals are split too
	inQuotes
	inDocument
)

// piece is a run of a field. Only what is not quoted can be a pattern.
type piece struct {
	text   string
	quoted bool
}

// expansion builds the fields of words, or one string.
type expansion struct {
	r         *runner
	splitting bool
	assigning bool // a ~ also counts after a colon
	braced    bool // it is in the word of a ${x:-word}, where } is escaped
	done      []string
	pieces    []piece
	size      int
	// afterSpace is whether white space ended the last field, which a delimiter
	// that follows it then does not end again.
	afterSpace bool
	// vanished is whether an empty "$@" stood in the present quotes.
	vanished bool
}

// fields expands words to the arguments of a command.
func (r *runner) fields(words ...*syntax.Word) []string {
	e := expansion{r: r, splitting: true, done: make([]string, 0, len(words))}
	for _, word := range words {
		if lit, ok := plain(word); ok {
			e.done = append(e.done, lit)
			continue
		}
		r.braces(word, func(parts []syntax.WordPart) {
			e.parts(parts, inWord)
			e.endField()
			e.afterSpace = false
		})
	}
	return e.done
}

// plain returns a word that no expansion changes.
func plain(word *syntax.Word) (string, bool) {
	if len(word.Parts) == 1 {
		if lit, ok := word.Parts[0].(*syntax.Lit); ok && !strings.ContainsAny(lit.Value, `\*?[{~`) {
			return lit.Value, true
		}
	}
	return "", false
}

// expandOne expands a word without splitting it; quote, if it is not nil,
// protects its quoted pieces.
func (r *runner) expandOne(word *syntax.Word, assigning bool, quote func(string) string) string {
	if word == nil {
		return ""
	}
	if lit, ok := plain(word); ok {
		return lit
	}
	e := expansion{r: r, assigning: assigning}
	e.parts(word.Parts, inWord)
	return e.join(quote)
}

func (r *runner) text(word *syntax.Word) string         { return r.expandOne(word, false, nil) }
func (r *runner) assignedText(word *syntax.Word) string { return r.expandOne(word, true, nil) }
func (r *runner) pattern(word *syntax.Word) string      { return r.expandOne(word, false, glob.Quote) }
func (r *runner) regex(word *syntax.Word) string        { return r.expandOne(word, false, regexp.QuoteMeta) }

func (r *runner) matches(pattern *syntax.Word, s string) bool {
	mode := glob.Extended
	if r.has(optNoCaseMatch) {
		mode |= glob.Fold
	}
	return glob.Compile(r.pattern(pattern), mode)(s)
}

// grow counts bytes of the result, and reports whether the expansion may go on.
func (e *expansion) grow(n int) bool {
	e.size += n
	return e.r.session.budget.Fits(e.size) && !e.r.stopped()
}

func (e *expansion) add(text string, quoted bool) {
	if (text != "" || quoted) && e.grow(len(text)) {
		e.pieces, e.afterSpace = append(e.pieces, piece{text, quoted}), false
	}
}

func (e *expansion) join(quote func(string) string) string {
	if len(e.pieces) == 1 && (quote == nil || !e.pieces[0].quoted) {
		return e.pieces[0].text
	}
	var joined strings.Builder
	for _, p := range e.pieces {
		if p.quoted && quote != nil {
			p.text = quote(p.text)
		}
		joined.WriteString(p.text)
	}
	return joined.String()
}

// endField finishes the present field, if one has begun.
func (e *expansion) endField() {
	if len(e.pieces) == 0 || !e.grow(stringWeight) {
		return
	}
	wild := false
	for _, p := range e.pieces {
		wild = wild || !p.quoted && strings.ContainsAny(p.text, "*?[(")
	}
	var paths []string
	if wild && !e.r.has(optNoGlob) {
		paths, wild = e.r.glob(e.join(glob.Quote))
		e.grow(weightOf(paths))
	}
	switch {
	case len(paths) > 0:
		e.done = append(e.done, paths...)
	case wild && e.r.has(optFailGlob):
		e.r.abandon("no match: %s", e.join(nil))
	case !wild || !e.r.has(optNullGlob):
		e.done = append(e.done, e.join(nil))
	}
	e.pieces = e.pieces[:0]
}

func (r *runner) ifs() string {
	if ifs, set := r.vars["IFS"].scalar(); set {
		return ifs
	}
	return defaultIFS.text
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

// value adds what an expansion gave, split unless it is quoted.
func (e *expansion) value(text string, at place) {
	if at >= inQuotes || !e.splitting {
		e.add(text, at >= inQuotes)
		return
	}
	for ifs := e.r.ifs(); e.r.flow == flowOn; {
		i := strings.IndexAny(text, ifs)
		if i < 0 {
			e.add(text, false)
			return
		}
		e.add(text[:i], false)
		begun, blank := len(e.pieces) > 0, isBlank(text[i])
		if !begun && !blank && !e.afterSpace {
			e.add("", true)
		}
		e.endField()
		e.afterSpace = blank && (begun || e.afterSpace)
		_, size := utf8.DecodeRuneInString(text[i:])
		text = text[i+size:]
	}
}

// list adds the elements of $@ or, with star, of $*.
func (e *expansion) list(items []string, star bool, at place) {
	if !e.splitting || star && at >= inQuotes {
		separator := " "
		if star {
			_, size := utf8.DecodeRuneInString(e.r.ifs())
			separator = e.r.ifs()[:size]
		}
		e.value(strings.Join(items, separator), at)
		return
	}
	e.vanished = e.vanished || len(items) == 0
	for i, item := range items {
		if i > 0 {
			e.endField()
		}
		e.value(item, at)
	}
}

func (e *expansion) parts(parts []syntax.WordPart, at place) {
	for i, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok && at < inQuotes && strings.Contains(lit.Value, "~") {
			e.tildes(lit.Value, at, i == 0, i == len(parts)-1)
		} else if e.r.flow == flowOn {
			e.part(part, at)
		}
	}
}

// tildes adds a literal in which a ~ may stand for the home folder. There are no
// other users, so ~name stays as it is.
func (e *expansion) tildes(text string, at place, first, last bool) {
	segments := []string{text}
	if name, value, _ := strings.Cut(text, "="); e.assigning {
		segments = strings.SplitAfter(text, ":")
	} else if first && e.splitting && syntax.ValidName(name) { // as in env A=~/x
		segments = append([]string{name + "="}, strings.SplitAfter(value, ":")...)
	}
	for i, segment := range segments {
		end := strings.IndexAny(segment, "/:")
		if end < 0 && last {
			end = len(segment)
		}
		if end > 0 && (first || i > 0) {
			name := map[string]string{"~": "HOME", "~+": "PWD", "~-": "OLDPWD"}[segment[:end]]
			if dir, set := e.r.vars[name].scalar(); set {
				e.add(dir, true)
				segment = segment[end:]
			}
		}
		e.literal(segment, at)
	}
}

func (e *expansion) literal(text string, at place) {
	for text != "" {
		before, after, _ := strings.Cut(text, `\`)
		if after == "" {
			before = text
		}
		if at == inWord {
			e.add(before, false)
		} else {
			e.value(before, at)
		}
		if after == "" {
			return
		}
		if c := after[0]; at >= inQuotes && c != '$' && c != '`' && c != '\\' && (c != '"' || at == inDocument) && (c != '}' || !e.braced) {
			e.add(`\`, true)
		}
		_, size := utf8.DecodeRuneInString(after)
		e.add(after[:size], true)
		text = after[size:]
	}
}

func (e *expansion) part(part syntax.WordPart, at place) {
	r := e.r
	switch part := part.(type) {
	case *syntax.Lit:
		e.literal(part.Value, at)
	case *syntax.SglQuoted:
		text := part.Value
		if part.Dollar {
			decoded, _ := format.Unescape(nil, text, format.Dollar)
			text, _, _ = strings.Cut(string(decoded), "\x00")
		} else if at >= inQuotes && !isHole(part) {
			text = "'" + text + "'"
		}
		e.add(text, true)
	case *syntax.DblQuoted:
		e.vanished = false
		if e.parts(part.Parts, inQuotes); !e.vanished {
			e.add("", true)
		}
	case *syntax.ParamExp:
		if r.nest() {
			e.parameter(part, at)
		}
		r.nesting--
	case *syntax.CmdSubst:
		out := r.capture(part.Stmts)
		if bytes.IndexByte(out, 0) >= 0 {
			r.printError(shellName + ": warning: command substitution: ignored null byte in input\n")
			out = bytes.ReplaceAll(out, []byte{0}, nil)
		}
		e.value(string(bytes.TrimRight(out, "\n")), at)
	case *syntax.ArithmExp:
		e.value(strconv.FormatInt(r.arithmetic(part.X), 10), at)
	case *syntax.ProcSubst:
		e.add(r.substituteProcess(part), true)
	case *syntax.ExtGlob:
		e.add(part.Op.String()+part.Pattern.Value+")", false)
	}
}
