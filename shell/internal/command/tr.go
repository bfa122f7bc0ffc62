package command

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() { define("tr", 1, "c|C|complement d|delete s|squeeze-repeats t|truncate-set1 +", tr) }

// byteClasses gives each class as pairs of a first and a last byte.
var byteClasses = map[string]string{
	"alnum": "09AZaz", "alpha": "AZaz", "blank": "\t\t  ", "cntrl": "\x00\x1f\x7f\x7f", "digit": "09", "graph": "!~",
	"lower": "az", "print": " ~", "punct": "!/:@[`{~", "space": "\t\r  ", "upper": "AZ", "xdigit": "09AFaf",
}

var setItem = regexp.MustCompile(`^\[(?::([a-z]+):|=(.)=|(\\?.|\\[0-7]{1,3})\*([0-9]{0,4}))\]`)

func setByte(s string) (c byte, rest string) {
	if s[0] != '\\' || len(s) == 1 {
		return s[0], s[1:]
	}
	if n, rest := format.Digits(s[1:], 8, 3); len(rest) < len(s)-1 {
		return byte(n), rest
	}
	c, _ = format.Control(s[1])
	return c, s[2:]
}

func appendRange(set []byte, first, last byte) []byte {
	for c := int(first); c <= int(last); c++ {
		set = append(set, byte(c))
	}
	return set
}

// parseSet expands a set, in which [c*] fills up to size.
func parseSet(s string, size int) (set []byte, err error) {
	fillAt, filler := -1, byte(0)
	for s != "" {
		m := setItem.FindStringSubmatch(s)
		if m == nil {
			var first, last byte
			if first, s = setByte(s); len(s) < 2 || s[0] != '-' {
				last = first
			} else if last, s = setByte(s[1:]); last < first {
				return nil, fmt.Errorf("range-endpoints of '%c-%c' are in reverse order", first, last)
			}
			set = appendRange(set, first, last)
			continue
		}
		s, set = s[len(m[0]):], append(set, m[2]...)
		if m[1] != "" && byteClasses[m[1]] == "" {
			return nil, fmt.Errorf("invalid character class '%s'", m[1])
		}
		for pairs := byteClasses[m[1]]; pairs != ""; pairs = pairs[2:] {
			set = appendRange(set, pairs[0], pairs[1])
		}
		if m[3] != "" {
			c, _ := setByte(m[3])
			n, _ := strconv.Atoi(m[4])
			if set = append(set, bytes.Repeat([]byte{c}, min(n, 256))...); n == 0 {
				fillAt, filler = len(set), c
			}
		}
	}
	if fillAt >= 0 {
		set = slices.Insert(set, fillAt, bytes.Repeat([]byte{filler}, max(size-len(set), 0))...)
	}
	return set, nil
}

func membersOf(set []byte) (in [256]bool) {
	for _, c := range set {
		in[c] = true
	}
	return in
}

// tr works on bytes, as GNU's does.
func tr(p *proc.Proc, f flags.Set) error {
	least, most := 2, 2
	if f.Has("d") != f.Has("s") {
		if least = 1; f.Has("d") {
			most = 1
		}
	}
	if err := f.Need(least, most); err != nil {
		return err
	}
	from, err := parseSet(f.Operands[0], 0)
	if listed := membersOf(from); f.Has("c") {
		from = slices.DeleteFunc(appendRange(nil, 0, 255), func(c byte) bool { return listed[c] })
	}
	to := from
	if err == nil && len(f.Operands) == 2 {
		to, err = parseSet(f.Operands[1], len(from))
	}
	if err != nil {
		return err
	}
	var deleted, squeezed [256]bool
	table := [256]byte(appendRange(nil, 0, 255))
	switch {
	case f.Has("d"):
		deleted, from = membersOf(from), nil
	case f.Has("t"):
		from = from[:min(len(from), len(to))]
	case len(to) == 0 && len(from) > 0:
		return errors.New("when not truncating set1, string2 must be non-empty")
	}
	for i, c := range from {
		table[c] = to[min(i, len(to)-1)]
	}
	if f.Has("s") {
		squeezed = membersOf(to)
	}
	var out []byte
	last := -1
	return p.Chunks(p.Stdin, func(chunk []byte) error {
		out = slices.Grow(out[:0], len(chunk))
		for _, c := range chunk {
			if mapped := table[c]; !deleted[c] && (!squeezed[mapped] || int(mapped) != last) {
				out, last = append(out, mapped), int(mapped)
			}
		}
		p.Put(out)
		return nil
	})
}
