package command

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("sort", 2, "b|ignore-leading-blanks d|dictionary-order f|ignore-case g|general-numeric-sort h|human-numeric-sort "+
		"M|month-sort n|numeric-sort r|reverse V|version-sort k|key= t|field-separator= s|stable u|unique "+
		"o|output= c|check C z|zero-terminated", sortLines)
}

// sortLines turns each line's keys into bytes that compare as the keys do, so
// that one fast sort serves every option.
func sortLines(p *proc.Proc, f flags.Set) error {
	keys, err := parseSortKeys(f)
	if err != nil {
		return err
	}
	delim, unique := f.Delimiter("z"), f.Has("u")
	var lines [][]byte
	for _, name := range proc.OrStdin(f.Operands) {
		if err := p.With(name, func(in *proc.Input) (err error) { lines, err = holdLines(p, in, delim, lines); return err }); err != nil {
			return err
		}
	}
	encoded := lines
	if len(keys) > 0 {
		if encoded, err = encodeKeys(p, keys, lines); err != nil {
			return err
		}
	}
	if f.Has("c", "C") {
		for i := 1; i < len(lines) && p.Status == 0; i++ {
			if order := bytes.Compare(encoded[i-1], encoded[i]); order > 0 || order == 0 && unique {
				if p.Status = 1; f.Has("c") {
					p.Warn("%s:%d: disorder: %s", proc.OrStdin(f.Operands)[0], i+1, lines[i])
				}
			}
		}
		return nil
	}
	order := make([]ranked, len(lines))
	for i := range order {
		order[i].line = uint32(i)
	}
	sortByKey(order, encoded, 0)
	write := func() error {
		for i, r := range order {
			if !unique || i == 0 || !bytes.Equal(encoded[r.line], encoded[order[i-1].line]) {
				p.PutLine(lines[r.line], delim)
			}
		}
		return nil
	}
	if f.Has("o") {
		return p.WriteTo(f.Value("o", ""), 0o644, write)
	}
	return write()
}

// holdLines appends all the lines of in.
func holdLines(p *proc.Proc, in *proc.Input, delim byte, lines [][]byte) ([][]byte, error) {
	s := p.Scan(in, delim)
	for block := s.Block(); block != nil; block = s.Block() {
		n := bytes.Count(block, []byte{delim}) + 1
		if err := p.Hold(len(block) + n*lineWeight); err != nil {
			return nil, err
		}
		if cap(lines)-len(lines) < n {
			lines = slices.Grow(lines, len(lines)+n)
		}
		for len(block) > 0 {
			var line []byte
			line, block, _ = bytes.Cut(block, []byte{delim})
			lines = append(lines, line)
		}
	}
	return lines, s.Err
}

// ranked is a line and the next seven bytes of its key, with their number in the
// lowest byte; 8 there says that there are more.
type ranked struct {
	digit uint64
	line  uint32
}

// sortByKey is a stable sort of keys that agree in their first depth bytes.
func sortByKey(order []ranked, keys [][]byte, depth int) {
	const step, few, deepest = 7, 12, 7 * 64
	if len(order) <= few || depth > deepest {
		slices.SortFunc(order, func(a, b ranked) int {
			return cmp.Or(bytes.Compare(keys[a.line][depth:], keys[b.line][depth:]), cmp.Compare(a.line, b.line))
		})
		return
	}
	for i := range order {
		var word [8]byte
		rest := keys[order[i].line][depth:]
		copy(word[:step], rest)
		word[step] = byte(min(len(rest), step+1))
		order[i].digit = binary.BigEndian.Uint64(word[:])
	}
	sortByDigit(order, make([]ranked, len(order)))
	for len(order) > 0 {
		n := 1
		for n < len(order) && order[n].digit == order[0].digit {
			n++
		}
		if n > 1 && byte(order[0].digit) > step {
			sortByKey(order[:n], keys, depth+step)
		}
		order = order[n:]
	}
}

// sortByDigit is a stable radix sort, which skips the bytes in which all agree.
func sortByDigit(order, spare []ranked) {
	if len(order) < 128 {
		slices.SortStableFunc(order, func(a, b ranked) int { return cmp.Compare(a.digit, b.digit) })
		return
	}
	var differing uint64
	for _, r := range order {
		differing |= r.digit ^ order[0].digit
	}
	from, to := order, spare
	for shift := 0; shift < 64; shift += 8 {
		if byte(differing>>shift) == 0 {
			continue
		}
		var starts [256]int
		for _, r := range from {
			starts[byte(r.digit>>shift)]++
		}
		total := 0
		for i, n := range starts {
			starts[i], total = total, total+n
		}
		for _, r := range from {
			b := byte(r.digit >> shift)
			to[starts[b]] = r
			starts[b]++
		}
		from, to = to, from
	}
	copy(order, from)
}
