package command

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("paste", 1, "d|delimiters= s|serial", paste)
	define("comm", 1, "1 2 3", comm)
}

// withScanners calls f with all the operands open at once.
func withScanners(p *proc.Proc, names []string, f func([]*proc.Scanner)) (err error) {
	stdin := p.Scan(p.Stdin, '\n')
	scanners := make([]*proc.Scanner, len(names))
	for i, name := range names {
		in, done, err := p.Open(name)
		if err != nil {
			return err
		}
		defer done()
		if scanners[i] = stdin; in != p.Stdin {
			scanners[i] = p.Scan(in, '\n')
		}
	}
	f(scanners)
	for _, s := range scanners {
		err = cmp.Or(err, s.Err)
	}
	return err
}

func paste(p *proc.Proc, f flags.Set) error {
	list, _ := format.Unescape(nil, cmp.Or(f.Value("d", "\t"), `\0`), format.Format)
	joint := func(i int) string { return strings.Trim(string(list[i%len(list):][:1]), "\x00") }
	return withScanners(p, proc.OrStdin(f.Operands), func(scanners []*proc.Scanner) {
		for _, s := range scanners {
			for i := 0; f.Has("s"); i++ {
				line, _ := s.Line()
				if p.Put(line); !s.More() {
					p.Print("\n")
					break
				}
				p.Print(joint(i))
			}
		}
		for slices.ContainsFunc(scanners, (*proc.Scanner).More) {
			for i, s := range scanners {
				line, _ := s.Line()
				if p.Put(line); i < len(scanners)-1 {
					p.Print(joint(i))
				}
			}
			p.Print("\n")
		}
	})
}

func comm(p *proc.Proc, f flags.Set) error {
	if err := f.Need(2, 2); err != nil {
		return err
	}
	var indents [3]string
	var hidden [3]bool
	for i, indent := 0, ""; i < 3; i++ {
		if indents[i], hidden[i] = indent, f.Has(strconv.Itoa(i+1)); !hidden[i] {
			indent += "\t"
		}
	}
	return withScanners(p, f.Operands, func(scanners []*proc.Scanner) {
		var lines [2][]byte
		var more [2]bool
		unpaired := false
		advance := func(i int) {
			last := lines[i]
			if lines[i], more[i] = scanners[i].Line(); more[i] && unpaired && p.Status == 0 && bytes.Compare(lines[i], last) < 0 {
				p.Fail(fmt.Errorf("file %d is not in sorted order", i+1))
			}
		}
		advance(0)
		advance(1)
		for more[0] || more[1] {
			column := 2
			if order := bytes.Compare(lines[0], lines[1]); !more[1] || more[0] && order < 0 {
				column = 0
			} else if !more[0] || order > 0 {
				column = 1
			}
			if unpaired = unpaired || column < 2; !hidden[column] {
				p.Print(indents[column])
				p.PutLine(lines[column%2], '\n')
			}
			for i := range 2 {
				if column != 1-i {
					advance(i)
				}
			}
		}
	})
}
