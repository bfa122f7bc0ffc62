// Package sed parses and runs the scripts of GNU sed, except its e command.
package sed

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/regex"
)

// Script is a parsed script. It holds the state of its ranges, so it runs once.
type Script struct {
	commands []*command
	quiet    bool
}

type command struct {
	from, to *address
	negated  bool
	name     byte
	text     string // of a, i and c; a label; or the name of a file
	jump     int    // where a branch goes, or the command after a block
	status   int
	subst    *substitution
	table    map[rune]rune

	active bool
	last   int // the line that ends a counted range
}

type address struct {
	kind       byte // '#' a line, '$', '/', or for the end of a range '+' or '~'
	line, step int
	re         *regex.Regexp // nil for the last one used
}

type substitution struct {
	re            *regex.Regexp
	replacement   []segment
	global, print bool
	nth           int
}

// segment is text, a group, or a change of case.
type segment struct {
	text   string
	group  int // -1 for none
	casing byte
}

type parser struct {
	rest   string
	syntax regex.Syntax
	err    error
}

// Parse reads a script whose patterns are in the given syntax.
func Parse(source string, syntax regex.Syntax) (*Script, error) {
	p := &parser{rest: source, syntax: syntax}
	s := &Script{quiet: strings.HasPrefix(source+"\n", "#n\n")}
	labels := map[string]int{"": math.MaxInt}
	var blocks []*command
	for p.skip(" \t\r\n;"); p.rest != ""; p.skip(" \t\r\n;") {
		c := p.command()
		s.commands = append(s.commands, c)
		switch last := len(blocks) - 1; {
		case p.err != nil:
			return nil, p.err
		case c.name == ':':
			labels[c.text] = len(s.commands)
		case c.name == '{':
			blocks = append(blocks, c)
		case c.name == '}' && last < 0:
			return nil, errors.New("unexpected `}'")
		case c.name == '}':
			blocks[last].jump, blocks = len(s.commands), blocks[:last]
		}
	}
	if len(blocks) > 0 {
		return nil, errors.New("unmatched `{'")
	}
	for _, c := range s.commands {
		if c.name == 'b' || c.name == 't' || c.name == 'T' {
			if c.jump = labels[c.text]; c.jump == 0 {
				return nil, fmt.Errorf("can't find label for jump to `%s'", c.text)
			}
		}
	}
	return s, nil
}

func (p *parser) fail(layout string, args ...any) {
	p.err, p.rest = cmp.Or(p.err, fmt.Errorf(layout, args...)), ""
}

func (p *parser) skip(set string) { p.rest = strings.TrimLeft(p.rest, set) }

// take returns the next byte if it is in the set, and otherwise 0.
func (p *parser) take(set string) (c byte) {
	if p.rest != "" && strings.IndexByte(set, p.rest[0]) >= 0 {
		c, p.rest = p.rest[0], p.rest[1:]
	}
	return c
}

func (p *parser) until(set string) (text string) {
	p.skip(" \t")
	end := strings.IndexAny(p.rest, set)
	if end < 0 {
		end = len(p.rest)
	}
	text, p.rest = p.rest[:end], p.rest[end:]
	return text
}

func (p *parser) number() (n int, ok bool) {
	before := len(p.rest)
	n, p.rest = format.Digits(p.rest, 10, 9)
	return n, len(p.rest) < before
}

func (p *parser) command() *command {
	c := &command{from: p.address()}
	if p.skip(" \t"); c.from != nil && p.take(",") != 0 {
		p.skip(" \t")
		if kind := p.take("+~"); kind != 0 {
			c.to = &address{kind: kind}
			c.to.line, _ = p.number()
		} else if c.to = p.address(); c.to == nil {
			p.fail("unexpected `,'")
		}
	}
	if a := c.from; a != nil && a.kind == '#' && a.line == 0 && a.step == 0 {
		if c.active = true; c.to == nil || c.to.kind != '/' {
			p.fail("invalid usage of line address 0")
		}
	}
	p.skip(" \t")
	c.negated = p.take("!") != 0
	if p.skip(" \t!"); p.rest == "" {
		p.fail("missing command")
		return c
	}
	c.name, p.rest = p.rest[0], p.rest[1:]
	switch c.name {
	case '{':
		return c
	case '#':
		p.until("\n")
	case ':':
		if c.text = p.until(" \t\n;"); c.text == "" {
			p.fail(`":" lacks a label`)
		}
		return c
	case 'b', 't', 'T':
		c.text = p.until(" \t\n;}")
	case 'a', 'i', 'c':
		c.text = p.text()
		return c
	case 'r', 'w':
		c.text = p.fileName()
	case 'q', 'Q':
		p.skip(" \t")
		c.status, _ = p.number()
	case 's':
		p.substitution(c)
	case 'y':
		p.transliteration(c)
	case '}', '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'l', 'n', 'N', 'p', 'P', 'x', 'z':
	default:
		p.fail("unknown or unsupported command: `%c'", c.name)
	}
	if p.skip(" \t\r"); p.rest != "" && !strings.Contains(";\n}#", p.rest[:1]) {
		p.fail("extra characters after command `%c'", c.name)
	}
	return c
}

func (p *parser) fileName() string {
	name := p.until("\n")
	if name == "" {
		p.fail("missing filename in r/w commands")
	}
	return name
}

func (p *parser) address() *address {
	if line, ok := p.number(); ok {
		a := &address{kind: '#', line: line}
		if p.take("~") != 0 {
			a.step, _ = p.number()
		}
		return a
	}
	delim := p.take(`$/\`)
	switch delim {
	case 0:
		return nil
	case '$':
		return &address{kind: '$'}
	case '\\':
		delim = p.delimiter()
	}
	pattern, options := p.delimited(delim, true), ""
	for flag := p.take("IM"); flag != 0; flag = p.take("IM") {
		options += string(flag)
	}
	return &address{kind: '/', re: p.compile(pattern, options)}
}

func (p *parser) delimiter() (delim byte) {
	if p.rest == "" || p.rest[0] == '\n' || p.rest[0] == '\\' || p.rest[0] >= utf8.RuneSelf {
		p.fail("a delimiter must be one ASCII character")
		return 0
	}
	delim, p.rest = p.rest[0], p.rest[1:]
	return delim
}

var bracket = regexp.MustCompile(`^\[\^?\]?(\[:[a-z]+:\]|[^\]\n])*\]`)

// delimited reads up to delim, and takes the backslash from one that is escaped.
func (p *parser) delimited(delim byte, isPattern bool) string {
	var out []byte
	for p.rest != "" && (p.rest[0] != '\n' || !isPattern) {
		n := 1
		switch c := p.rest[0]; {
		case c == delim:
			p.rest = p.rest[1:]
			return string(out)
		case c == '[' && isPattern:
			if n = len(bracket.FindString(p.rest)); n == 0 {
				p.fail("unterminated [")
			}
		case c != '\\' || len(p.rest) == 1:
		case p.rest[1] == delim && (isPattern || delim != '&'), p.rest[1] == '\n':
			p.rest = p.rest[1:]
		default:
			n = 2
		}
		out, p.rest = append(out, p.rest[:n]...), p.rest[n:]
	}
	p.fail("unterminated command: no closing %c", delim)
	return ""
}

func (p *parser) compile(pattern, options string) *regex.Regexp {
	if pattern == "" {
		return nil
	}
	re, err := regex.Compile([]string{pattern}, regex.Options{
		Syntax: p.syntax, Escapes: true, Fold: strings.ContainsAny(options, "iI"), Multiline: strings.ContainsAny(options, "mM"),
	})
	if err != nil {
		p.fail("%w", err)
	}
	return re
}

// escaped reads what follows a backslash in text.
func escaped(s string) (c byte, rest string) {
	if c, rest, ok := format.SedEscape(s); ok {
		return c, rest
	}
	return s[0], s[1:]
}

func unescape(s string) string {
	var out []byte
	for s != "" {
		c := s[0]
		if s = s[1:]; c == '\\' && s != "" {
			c, s = escaped(s)
		}
		out = append(out, c)
	}
	return string(out)
}

// text reads the lines of a, i or c.
func (p *parser) text() string {
	if p.skip(" \t"); p.rest == "" {
		p.fail("expected \\ after `a', `c' or `i'")
	}
	if p.take(`\`) != 0 {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(p.rest, " \t"), "\n"); ok {
			p.rest = rest
		}
	}
	end := 0
	for ; end < len(p.rest) && p.rest[end] != '\n'; end++ {
		if p.rest[end] == '\\' && end+1 < len(p.rest) {
			end++
		}
	}
	if p.rest == "" {
		return ""
	}
	text := unescape(p.rest[:end])
	p.rest = p.rest[end:]
	return text + "\n"
}

func (p *parser) substitution(c *command) {
	delim := p.delimiter()
	pattern, replacement := p.delimited(delim, true), p.delimited(delim, false)
	s, options := new(substitution), ""
	for {
		if n, ok := p.number(); ok {
			if s.nth = n; n == 0 {
				p.fail("number option to `s' command may not be zero")
			}
		} else if flag := p.take("gpiImMw"); flag == 'w' {
			c.text = p.fileName()
		} else if flag != 0 {
			options += string(flag)
		} else {
			break
		}
	}
	s.re, s.global, s.print = p.compile(pattern, options), strings.Contains(options, "g"), strings.Contains(options, "p")
	for rest := replacement; rest != ""; {
		seg := segment{group: -1}
		switch plain := strings.IndexAny(rest, `&\`); {
		case plain < 0 || rest == `\`:
			seg.text, rest = rest, ""
		case plain > 0:
			seg.text, rest = rest[:plain], rest[plain:]
		case rest[0] == '&':
			seg.group, rest = 0, rest[1:]
		case rest[1] >= '0' && rest[1] <= '9':
			if seg.group, rest = int(rest[1]-'0'), rest[2:]; s.re != nil && seg.group > s.re.Groups() {
				p.fail("invalid reference \\%d on `s' command's RHS", seg.group)
			}
		case strings.Contains("LUluE", rest[1:2]):
			seg.casing, rest = rest[1], rest[2:]
		default:
			var c byte
			c, rest = escaped(rest[1:])
			seg.text = string([]byte{c})
		}
		s.replacement = append(s.replacement, seg)
	}
	c.subst = s
}

func (p *parser) transliteration(c *command) {
	delim := p.delimiter()
	from, to := []rune(unescape(p.delimited(delim, false))), []rune(unescape(p.delimited(delim, false)))
	if len(from) != len(to) {
		p.fail("strings for `y' command are different lengths")
		return
	}
	c.table = map[rune]rune{}
	for i, r := range slices.Backward(from) {
		c.table[r] = to[i]
	}
}
