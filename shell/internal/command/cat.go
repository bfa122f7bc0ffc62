package command

import (
	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("cat", 1, "n|number b|number-nonblank s|squeeze-blank E|show-ends T|show-tabs v|show-nonprinting A|show-all e t u", cat)
}

func cat(p *proc.Proc, f flags.Set) error {
	c := catter{
		numbers: f.Has("n", "b"), nonBlank: f.Has("b"), squeeze: f.Has("s"),
		ends: f.Has("E", "A", "e"), tabs: f.Has("T", "A", "t"), controls: f.Has("v", "A", "e", "t"),
	}
	plain := c == catter{}
	return p.Each(f.Operands, func(_ string, in *proc.Input) error {
		if err := p.CheckNotOutput(in); err != nil {
			return err
		}
		if plain {
			return p.Copy(in)
		}
		s := p.Scan(in, '\n')
		for line, ok := s.Line(); ok; line, ok = s.Line() {
			c.line(p, line, !s.Unterminated)
		}
		return s.Err
	})
}

type catter struct {
	numbers, nonBlank, squeeze, ends, tabs, controls bool

	count             int
	midLine, wasBlank bool // a line can go on in the next file
}

func (c *catter) line(p *proc.Proc, line []byte, whole bool) {
	blank := len(line) == 0 && !c.midLine
	if blank && c.wasBlank && c.squeeze {
		return
	}
	if c.numbers && !c.midLine && (!blank || !c.nonBlank) {
		c.count++
		p.Printf("%6d\t", c.count)
	}
	c.wasBlank, c.midLine = blank, !whole
	var out []byte
	for i, b := range line {
		shown := c.controls && b != '\t' || c.tabs && b == '\t' || c.ends && whole && b == '\r' && i == len(line)-1
		if shown && b >= 0x80 {
			out, b = append(out, "M-"...), b-0x80
		}
		if shown && (b < ' ' || b == 0x7f) {
			out, b = append(out, '^'), b^0x40
		}
		out = append(out, b)
	}
	if whole && c.ends {
		out = append(out, '$')
	}
	if whole {
		out = append(out, '\n')
	}
	p.Put(out)
}
