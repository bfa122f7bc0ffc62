package command

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() { define("wc", 1, "l|lines w|words m|chars c|bytes L|max-line-length", wc) }

// counts are in the order of wcFlags.
type counts [5]int64

var wcFlags = [5]string{"l", "w", "m", "c", "L"}

func wc(p *proc.Proc, f flags.Set) error {
	var columns []int
	for i, flag := range wcFlags {
		if f.Has(flag) {
			columns = append(columns, i)
		}
	}
	if columns == nil {
		columns = []int{0, 1, 3}
	}
	type row struct {
		counts
		name string
	}
	var rows []row
	var total counts
	width := 1
	byCharacter := f.Has("w", "m", "L") || len(f.Flags) == 0
	err := p.Each(f.Operands, func(name string, in *proc.Input) error {
		c, err := count(p, in, byCharacter)
		if file := in.File(); file == nil || file.Flows() {
			width = 7 // GNU's for an input of unknown size
		}
		for i := range 4 {
			total[i] += c[i]
		}
		total[4], rows = max(total[4], c[4]), append(rows, row{c, name})
		return err
	})
	if width = max(width, len(strconv.FormatInt(total[3], 10))); len(columns) == 1 && len(f.Operands) <= 1 {
		width = 1
	}
	if len(f.Operands) > 1 {
		rows = append(rows, row{total, "total"})
	}
	for _, r := range rows {
		var cells []string
		for _, i := range columns {
			cells = append(cells, fmt.Sprintf("%*d", width, r.counts[i]))
		}
		if len(f.Operands) > 0 {
			cells = append(cells, r.name)
		}
		p.Print(strings.Join(cells, " "), "\n")
	}
	return err
}

func count(p *proc.Proc, in *proc.Input, byCharacter bool) (c counts, err error) {
	var partial []byte // of a character
	var column int64
	inWord := false
	err = p.Chunks(in, func(chunk []byte) error {
		c[0] += int64(bytes.Count(chunk, []byte{'\n'}))
		if c[3] += int64(len(chunk)); !byCharacter {
			return nil
		}
		if len(partial) > 0 {
			chunk = slices.Concat(partial, chunk)
		}
		for len(chunk) > 0 {
			r, size := rune(chunk[0]), 1
			if r >= utf8.RuneSelf {
				if !utf8.FullRune(chunk) {
					break
				}
				r, size = utf8.DecodeRune(chunk)
			}
			if chunk = chunk[size:]; r == utf8.RuneError && size == 1 {
				continue
			}
			c[2]++
			switch {
			case r > ' ' && r < 0x7f, r > 0xa0 && !unicode.IsSpace(r):
				if column += columnsOf(r); !inWord {
					c[1]++
				}
				inWord = true
			case r == '\n' || r == '\r' || r == '\f':
				c[4], column, inWord = max(c[4], column), 0, false
			case r == '\t':
				column, inWord = column+8-column%8, false
			case unicode.IsSpace(r):
				column, inWord = column+1, false
			}
		}
		partial = chunk
		return nil
	})
	c[4] = max(c[4], column)
	return c, err
}

func columnsOf(r rune) int64 {
	if r < utf8.RuneSelf {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
