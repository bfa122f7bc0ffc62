package command

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("tac", 1, "", tac)
	define("rev", 1, "", rev)
	define("nl", 1, "b|body-numbering= w|number-width= s|number-separator= v|starting-line-number= n|number-format=", nl)
}

func tac(p *proc.Proc, f flags.Set) error {
	return p.Each(f.Operands, func(_ string, in *proc.Input) error {
		data, err := p.ReadAll(in)
		for len(data) > 0 {
			start := amount{n: 1, delim: '\n'}.startOfLast(data)
			p.Put(data[start:])
			data = data[:start]
		}
		return err
	})
}

func rev(p *proc.Proc, f flags.Set) error {
	return p.Each(f.Operands, func(_ string, in *proc.Input) error {
		s := p.Scan(in, '\n')
		for line, ok := s.Line(); ok; line, ok = s.Line() {
			for len(line) > 0 {
				_, size := utf8.DecodeLastRune(line)
				p.Put(line[len(line)-size:])
				line = line[:len(line)-size]
			}
			if !s.Unterminated {
				p.Print("\n")
			}
		}
		return s.Err
	})
}

func nl(p *proc.Proc, f flags.Set) error {
	width, errWidth := f.Count("w", 6)
	n, errStart := f.Count("v", 1)
	layout := map[string]string{"rn": "%*d%s", "rz": "%0*d%s", "ln": "%-*d%s"}[f.Value("n", "rn")]
	style, separator := f.Value("b", "t"), f.Value("s", "\t")
	if err := cmp.Or(errWidth, errStart); err != nil {
		return err
	}
	if layout == "" || style != "a" && style != "t" || width > 1000 {
		return errors.New("unsupported numbering: -b takes a or t, -n takes ln, rn or rz, and -w at most 1000")
	}
	return p.Each(f.Operands, func(_ string, in *proc.Input) error {
		return p.Lines(in, '\n', func(line []byte) error {
			if len(line) > 0 || style == "a" {
				p.Printf(layout, width, n, separator)
				n++
			} else {
				p.Print(strings.Repeat(" ", width+len(separator)))
			}
			p.PutLine(line, '\n')
			return nil
		})
	})
}
