package command

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

// sortKey is one -k. Fields and characters count from 1, and 0 is the end.
type sortKey struct {
	field, char, endField, endChar int
	skipBlanks, endSkipBlanks      bool
	fold, dictionary, reverse      bool
	kind                           string
	separator                      string
}

var keySyntax = regexp.MustCompile(`^([0-9]{1,9})(?:\.([0-9]{1,9}))?([bdfghMnrV]*)(?:,([0-9]{1,9})(?:\.([0-9]{1,9}))?([bdfghMnrV]*))?$`)

// parseSortKeys returns no keys if whole lines are compared as they are.
func parseSortKeys(f flags.Set) (keys []sortKey, err error) {
	separator := strings.Replace(f.Value("t", ""), `\0`, "\x00", 1)
	if f.Has("t") && len(separator) != 1 {
		return nil, fmt.Errorf("the separator '%s' is not one character", separator)
	}
	global := ""
	for letter := range strings.SplitSeq("bdfghMnrV", "") {
		global += f.Last(letter)
	}
	specs := f.Values("k")
	if specs == nil && global == "" {
		return nil, nil
	}
	if specs == nil {
		specs = []string{"1"}
	}
	for _, spec := range specs {
		m := keySyntax.FindStringSubmatch(spec)
		if m == nil {
			return nil, fmt.Errorf("invalid field specification '%s'", spec)
		}
		if m[3]+m[6] == "" {
			m[3], m[6] = global, global
		}
		number := func(s string) int { n, _ := strconv.Atoi(s); return n }
		has := func(letter string) bool { return strings.Contains(m[3]+m[6], letter) }
		k := sortKey{
			field: number(m[1]), char: number(cmp.Or(m[2], "1")), endField: number(m[4]), endChar: number(m[5]),
			skipBlanks: strings.Contains(m[3], "b"), endSkipBlanks: strings.Contains(m[6], "b"),
			fold: has("f"), dictionary: has("d"), reverse: has("r"), separator: separator,
		}
		for letter := range strings.SplitSeq("ghMnV", "") {
			if has(letter) {
				k.kind += letter
			}
		}
		if k.field == 0 || k.char == 0 || m[4] != "" && k.endField == 0 || len(k.kind) > 1 {
			return nil, fmt.Errorf("invalid field specification '%s'", spec)
		}
		keys = append(keys, k)
	}
	if !f.Has("s", "u") && (f.Has("k") || global != "r") {
		keys = append(keys, sortKey{field: 1, char: 1, reverse: f.Has("r")})
	}
	return keys, nil
}

func encodeKeys(p *proc.Proc, keys []sortKey, lines [][]byte) ([][]byte, error) {
	const slabSize = 64 << 10
	encoded := make([][]byte, len(lines))
	var key, slab []byte
	for i, line := range lines {
		key = key[:0]
		for _, k := range keys {
			key = k.encode(key, k.of(line))
		}
		if cap(slab)-len(slab) < len(key) {
			slab = make([]byte, 0, max(len(key), min(slabSize, len(key)*(len(lines)-i))))
			if err := cmp.Or(p.Hold(cap(slab)), p.Err()); err != nil {
				return nil, err
			}
		}
		slab = append(slab, key...)
		encoded[i] = slab[len(slab)-len(key):]
	}
	return encoded, nil
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// runEnd returns the first place from i on whose byte is not of a kind.
func runEnd(text []byte, i int, kind func(byte) bool) int {
	for i < len(text) && kind(text[i]) {
		i++
	}
	return i
}

// fieldEnd returns the end of the field at i, which takes in its leading blanks.
func fieldEnd(line []byte, i int) int {
	return runEnd(line, runEnd(line, i, isBlank), func(c byte) bool { return !isBlank(c) })
}

func (k sortKey) fieldEnd(line []byte, i int) int {
	if k.separator == "" {
		return fieldEnd(line, i)
	}
	return runEnd(line, i, func(c byte) bool { return c != k.separator[0] })
}

func (k sortKey) place(line []byte, field int, skipBlanks bool) (i int) {
	for ; field > 1 && i < len(line); field-- {
		i = min(k.fieldEnd(line, i)+len(k.separator), len(line))
	}
	if skipBlanks {
		return runEnd(line, i, isBlank)
	}
	return i
}

func (k sortKey) of(line []byte) []byte {
	start, end := min(k.place(line, k.field, k.skipBlanks)+k.char-1, len(line)), len(line)
	if k.endChar > 0 {
		end = min(k.place(line, k.endField, k.endSkipBlanks)+k.endChar, end)
	} else if k.endField > 0 {
		end = k.fieldEnd(line, k.place(line, k.endField, false))
	}
	return line[start:max(start, end)]
}

// encode appends bytes that order as text does, and of which none is the start of another.
func (k sortKey) encode(out, text []byte) []byte {
	start := len(out)
	switch k.kind {
	case "n", "h":
		out = encodeNumber(out, text[runEnd(text, 0, isBlank):], k.kind == "h")
	case "g":
		out = encodeFloat(out, text)
	case "M":
		month := bytes.ToUpper(bytes.TrimLeft(text, " \t"))
		out = append(out, byte(1+slices.IndexFunc(months, func(m string) bool { return bytes.HasPrefix(month, []byte(m)) })))
	case "V":
		out = encodeVersion(encodeVersion(out, text[:len(text)-len(fileSuffix.Find(text))]), text)
	default:
		for _, c := range text {
			switch lower := c | 0x20; {
			case k.dictionary && !isBlank(c) && !isDigit(c) && (lower < 'a' || lower > 'z'):
			case c <= 1:
				out = append(out, 1, c+1)
			case k.fold && c >= 'a' && c <= 'z':
				out = append(out, c-0x20)
			default:
				out = append(out, c)
			}
		}
		out = append(out, 0)
	}
	if k.reverse {
		invert(out[start:])
	}
	return out
}

var (
	months      = strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")
	fileSuffix  = regexp.MustCompile(`(\.[A-Za-z~][A-Za-z0-9~]*)*$`)
	floatPrefix = regexp.MustCompile(`^[-+]?(?i:([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf)`)
)

func invert(data []byte) {
	for i := range data {
		data[i] = ^data[i]
	}
}

func encodeDigits(out, digits []byte) []byte {
	digits = bytes.TrimLeft(digits, "0")
	return append(binary.BigEndian.AppendUint32(out, uint32(len(digits))), digits...)
}

// encodeNumber is exact, however many digits there are.
func encodeNumber(out, text []byte, human bool) []byte {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	end := runEnd(text, 0, isDigit)
	whole, fraction := bytes.TrimLeft(text[:end], "0"), text[:0]
	if point := end; point < len(text) && text[point] == '.' {
		end = runEnd(text, point+1, isDigit)
		fraction = bytes.TrimRight(text[point+1:end], "0")
	}
	if len(whole)+len(fraction) == 0 {
		return append(out, 1)
	}
	unit := 0
	if human && end < len(text) {
		unit = strings.IndexByte("KMGTPEZY", text[end]) + 1
		if text[end] == 'k' {
			unit = 1
		}
	}
	start := len(out)
	out = append(append(encodeDigits(append(out, 0xff, byte(unit)), whole), fraction...), 0)
	if negative {
		invert(out[start:])
	}
	return out
}

func encodeFloat(out, text []byte) []byte {
	f, err := strconv.ParseFloat(string(floatPrefix.Find(bytes.TrimSpace(text))), 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return append(out, 0)
	}
	encoded := math.Float64bits(f) | 1<<63
	if f < 0 {
		encoded = ^encoded
	}
	return binary.BigEndian.AppendUint64(append(out, 1), encoded)
}

// encodeVersion orders numbers by value, ~ before the end, and letters before the rest.
func encodeVersion(out, text []byte) []byte {
	const end = 2
	for len(text) > 0 {
		digits := runEnd(text, 0, func(c byte) bool { return !isDigit(c) })
		for _, c := range text[:digits] {
			switch lower := c | 0x20; {
			case c == '~':
				out = append(out, end-1)
			case lower >= 'a' && lower <= 'z':
				out = append(out, c)
			default:
				out = append(out, 0xff, c)
			}
		}
		after := runEnd(text, digits, isDigit)
		out, text = encodeDigits(append(out, end), text[digits:after]), text[after:]
	}
	return append(out, end)
}
