package sed

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/shell/internal/regex"
)

// Editor runs a script.
type Editor struct {
	p      *proc.Proc
	script *Script
	delim  byte
	quiet  bool

	in                  *input
	line                int
	pattern, hold, next []byte // next is where a change to pattern is made
	terminated          bool   // the line that was read had its delimiter
	holdTerminated      bool
	sink                proc.Sink // where the last line went
	owed                bool      // the last line that was written lacks one
	replaced            bool
	appended            []*command
	lastUsed            *regex.Regexp
	files               map[string]proc.Sink
	finishers           []func(error) error
	err                 error

	// Quit is whether the script has asked to stop.
	Quit bool
}

// NewEditor opens the files that the script writes. Close the editor whatever it returns.
func NewEditor(p *proc.Proc, script *Script, delim byte, quiet bool) (*Editor, error) {
	e := &Editor{p: p, script: script, delim: delim, quiet: quiet || script.quiet, files: map[string]proc.Sink{}}
	for _, c := range script.commands {
		if (c.name == 'w' || c.name == 's') && c.text != "" && e.files[c.text] == nil {
			sink, finish, err := p.Create(c.text, proc.Truncate, 0o644)
			if err != nil {
				return e, err
			}
			e.files[c.text], e.finishers = sink, append(e.finishers, finish)
		}
	}
	return e, nil
}

// Close completes the files that were written, unless it is given an error.
func (e *Editor) Close(err error) error {
	for _, finish := range e.finishers {
		err = finish(err)
	}
	return err
}

// Run edits some files, as one text, to standard output. whole is whether all
// of them could be read.
func (e *Editor) Run(names []string) (whole bool, err error) {
	e.in, e.line = &input{p: e.p, names: names, delim: e.delim}, 0
	e.hold, e.holdTerminated = nil, true
	e.owed, e.sink = e.owed && e.sink == e.p.Stdout, e.p.Stdout
	for _, c := range e.script.commands {
		c.active = c.from != nil && c.from.kind == '#' && c.from.line == 0 && c.from.step == 0
	}
	for again := false; !e.Quit && e.err == nil && (again || e.read(false)); {
		var prints bool
		if prints, again = e.cycle(); prints && !e.quiet && e.err == nil {
			e.put(e.pattern, e.terminated)
		}
		e.flushAppended()
		e.err = cmp.Or(e.err, e.p.Err())
	}
	e.in.close()
	return !e.in.failed, e.err
}

// read takes the next line into the pattern space.
func (e *Editor) read(appending bool) bool {
	line, terminated, ok := e.in.next()
	if !ok {
		return false
	}
	if e.line, e.terminated = e.line+1, terminated; appending {
		e.pattern = e.joined(e.pattern, line)
	} else {
		e.pattern, e.replaced = append(e.pattern[:0], line...), false
	}
	return true
}

func (e *Editor) fits(n int) bool {
	if !e.p.Budget.Fits(n + len(e.hold) + len(e.pattern)) {
		e.err = proc.ErrMemory
	}
	return e.err == nil
}

func (e *Editor) joined(space, line []byte) []byte {
	if !e.fits(len(line)) {
		return space
	}
	return append(append(space, e.delim), line...)
}

func (e *Editor) put(text []byte, terminated bool) {
	if e.owed {
		e.p.PutLine(nil, e.delim)
	}
	if e.owed = !terminated; terminated {
		e.p.PutLine(text, e.delim)
	} else {
		e.p.Put(text)
	}
}

func (e *Editor) putText(text string) {
	e.put([]byte(text), false)
	e.owed = false
}

func (e *Editor) flushAppended() {
	for _, c := range e.appended {
		if c.name == 'a' {
			e.putText(c.text)
			continue
		}
		e.putText("")
		if err := e.p.With(c.text, e.p.Copy); !proc.Missing(err) {
			e.err = cmp.Or(e.err, err)
		}
	}
	e.appended = e.appended[:0]
}

func (e *Editor) write(name string) {
	e.p.Flush()
	e.err = cmp.Or(e.err, e.files[name].Write(e.p.Ctx, append(slices.Clip(e.pattern), e.delim)))
}

// cycle runs the script once. again starts the next cycle without a new line.
func (e *Editor) cycle() (prints, again bool) {
	commands := e.script.commands
	for at := 0; at < len(commands) && e.err == nil; {
		c := commands[at]
		if at++; e.selects(c) == c.negated {
			if c.name == '{' {
				at = c.jump
			}
			continue
		}
		switch c.name {
		case 'b', 't', 'T':
			if c.name == 'b' || e.replaced == (c.name == 't') {
				at, e.err = c.jump, e.p.Err()
			}
			e.replaced = e.replaced && c.name == 'b'
		case 'c':
			if !c.active || c.negated {
				e.putText(c.text)
			}
			return false, false
		case 'd':
			return false, false
		case 'D':
			_, e.pattern, again = bytes.Cut(e.pattern, []byte{e.delim})
			return false, again
		case 'n', 'N':
			if !e.in.more() {
				return true, false
			}
			if c.name == 'n' && !e.quiet {
				e.put(e.pattern, e.terminated)
			}
			e.flushAppended()
			e.read(c.name == 'N')
		case 'q', 'Q':
			e.Quit, e.p.Status = true, cmp.Or(c.status&0xff, e.p.Status)
			return c.name == 'q', false
		default:
			e.edit(c)
		}
	}
	return true, false
}

// edit runs a command that leads on to the next.
func (e *Editor) edit(c *command) {
	switch c.name {
	case '=':
		e.putText(strconv.Itoa(e.line) + "\n")
	case 'F':
		e.putText(e.in.name + "\n")
	case 'a', 'r':
		if e.fits(8 * len(e.appended)) {
			e.appended = append(e.appended, c)
		}
	case 'i':
		e.putText(c.text)
	case 'g':
		e.pattern, e.terminated = append(e.pattern[:0], e.hold...), e.holdTerminated
	case 'G':
		e.pattern, e.terminated = e.joined(e.pattern, e.hold), e.holdTerminated
	case 'h':
		e.hold, e.holdTerminated = append(e.hold[:0], e.pattern...), e.terminated
	case 'H':
		e.hold, e.holdTerminated = e.joined(e.hold, e.pattern), e.terminated
	case 'x':
		e.pattern, e.hold = e.hold, e.pattern
		e.terminated, e.holdTerminated = e.holdTerminated, e.terminated
	case 'z':
		e.pattern = e.pattern[:0]
	case 'l':
		e.putText(listing(e.pattern))
	case 'p':
		e.put(e.pattern, e.terminated)
	case 'P':
		first, _, cut := bytes.Cut(e.pattern, []byte{e.delim})
		e.put(first, cut || e.terminated)
	case 'w':
		e.write(c.text)
	case 's':
		e.substitute(c)
	case 'y':
		e.pattern, e.next = appendMapped(e.next[:0], e.pattern, func(r rune) rune { return cmp.Or(c.table[r], r) }), e.pattern
	}
}

func (e *Editor) selects(c *command) bool {
	switch {
	case c.from == nil:
		return true
	case c.to == nil:
		return e.matches(c.from)
	case c.active && (c.to.kind == '/' || c.to.kind == '$'):
		c.active = !e.matches(c.to)
		return true
	case c.active:
		if c.active = e.line < c.last; e.line <= c.last {
			return true
		}
	}
	if !e.matches(c.from) {
		return false
	}
	switch c.last = c.to.line; c.to.kind {
	case '+':
		c.last += e.line
	case '~':
		step := max(c.to.line, 1)
		c.last = (e.line + step - 1) / step * step
	}
	c.active = c.to.kind == '/' || c.to.kind == '$' && e.in.more() || c.last > e.line
	return true
}

func (e *Editor) matches(a *address) bool {
	switch {
	case a.kind == '$':
		return !e.in.more()
	case a.kind == '#' && a.step > 0:
		return e.line >= a.line && (e.line-a.line)%a.step == 0
	case a.kind == '#':
		return e.line == a.line
	case !e.use(a.re):
		return false
	}
	matched := e.lastUsed.Match(e.pattern)
	e.err = cmp.Or(e.err, e.lastUsed.Err())
	return matched
}

// use makes re the last expression used, which is what an empty one stands for.
func (e *Editor) use(re *regex.Regexp) bool {
	if e.lastUsed = cmp.Or(re, e.lastUsed); e.lastUsed == nil {
		e.err = errors.New("no previous regular expression")
	}
	return e.lastUsed != nil
}

// listing is the l command's form of a text.
func listing(text []byte) string {
	const width = 69
	var out strings.Builder
	column := 0
	for _, c := range text {
		shown := string(c)
		if i := strings.IndexByte("\a\b\f\n\r\t\v\\", c); i >= 0 {
			shown = `\` + `abfnrtv\`[i:i+1]
		} else if c < ' ' || c > '~' {
			shown = fmt.Sprintf(`\%03o`, c)
		}
		if column += len(shown); column > width {
			out.WriteString("\\\n")
			column = len(shown)
		}
		out.WriteString(shown)
	}
	return out.String() + "$\n"
}
