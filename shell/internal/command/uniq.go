package command

import (
	"bytes"
	"cmp"
	"math"
	"strconv"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("uniq", 1, "c|count d|repeated D u|unique i|ignore-case f|skip-fields= s|skip-chars= w|check-chars= z|zero-terminated", uniq)
}

func uniq(p *proc.Proc, f flags.Set) error {
	fields, errFields := f.Count("f", 0)
	chars, errChars := f.Count("s", 0)
	most, errMost := f.Count("w", math.MaxInt)
	if err := cmp.Or(errFields, errChars, errMost, f.Need(0, 2)); err != nil {
		return err
	}
	keyOf := func(line []byte) []byte {
		for n := 0; n < fields && len(line) > 0; n++ {
			line = line[fieldEnd(line, 0):]
		}
		line = line[min(chars, len(line)):]
		return line[:min(most, len(line))]
	}
	equal := bytes.Equal
	if f.Has("i") {
		equal = bytes.EqualFold
	}
	delim, counted, all, singles, repeats := f.Delimiter("z"), f.Has("c"), f.Has("D"), !f.Has("d", "D"), !f.Has("u", "D")
	eager := singles && repeats && !counted // the first of a run need not wait for its end
	var first, key []byte
	n := 0
	endRun := func() {
		if !eager && (n == 1 && singles || n > 1 && repeats) {
			if counted {
				digits := strconv.Itoa(n)
				p.Print("       "[min(len(digits), 7):], digits, " ")
			}
			p.PutLine(first, delim)
		}
	}
	run := func() error {
		defer endRun()
		return p.With(proc.OrStdin(f.Operands)[0], func(in *proc.Input) error {
			return p.Lines(in, delim, func(line []byte) error {
				if k := keyOf(line); n == 0 || !equal(k, key) {
					endRun()
					first, key, n = line, k, 0
				}
				if n++; all && n == 2 {
					p.PutLine(first, delim)
				}
				if eager && n == 1 || all && n > 1 {
					p.PutLine(line, delim)
				}
				return nil
			})
		})
	}
	if len(f.Operands) == 2 && f.Operands[1] != "-" {
		return p.WriteTo(f.Operands[1], 0o644, run)
	}
	return run()
}
