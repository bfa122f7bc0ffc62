package format

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/itchyny/timefmt-go"
)

// widest bounds a width or a precision; package fmt takes none larger.
const widest = 1_000_000

// Directive is the part of a % directive before its verb.
type Directive struct {
	Flags            string
	Width, Precision int // Precision is -1 if there is none
}

// ParseDirective reads what follows a %. star gives the value of a *, and may be
// nil. The rest starts with the verb.
func ParseDirective(s string, star func() int) (d Directive, rest string, err error) {
	rest = strings.TrimLeft(s, "-+ #0'")
	d.Flags, d.Precision = strings.ReplaceAll(s[:len(s)-len(rest)], "'", ""), -1
	number := func() (n int) {
		if after, ok := strings.CutPrefix(rest, "*"); ok && star != nil {
			rest = after
			return star()
		}
		n, rest = Digits(rest, 10, 9)
		return n
	}
	if d.Width = number(); d.Width < 0 {
		d.Flags, d.Width = d.Flags+"-", -d.Width
	}
	if after, ok := strings.CutPrefix(rest, "."); ok {
		rest = after
		d.Precision = max(number(), -1)
	}
	switch {
	case d.Width < 0 || d.Width > widest || d.Precision > widest:
		err = fmt.Errorf("a width or a precision can be at most %d", widest)
	case rest == "":
		err = errors.New("missing format character")
	}
	return d, rest, err
}

// Text appends s, cut and padded by bytes as C does.
func (d Directive) Text(out []byte, s string) []byte {
	if d.Precision >= 0 {
		s = s[:min(len(s), d.Precision)]
	}
	padding := strings.Repeat(" ", max(d.Width-len(s), 0))
	if strings.Contains(d.Flags, "-") {
		return append(append(out, s...), padding...)
	}
	return append(append(out, padding...), s...)
}

func (d Directive) number(out []byte, verb byte, n any) []byte {
	spec := "%" + d.Flags
	if d.Width > 0 {
		spec += strconv.Itoa(d.Width)
	}
	if d.Precision >= 0 {
		spec += "." + strconv.Itoa(d.Precision)
	}
	return fmt.Appendf(out, spec+string(verb), n)
}

// Float appends f by one of the verbs e, f and g, in either case.
func (d Directive) Float(out []byte, verb byte, f float64) []byte {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		d.Precision = -1
		return d.Text(out, strings.ToLower(strings.TrimPrefix(fmt.Sprint(f), "+")))
	}
	if d.Precision < 0 {
		d.Precision = 6
	}
	return d.number(out, verb, f)
}

type printer struct {
	args    []string
	invalid error
}

// Printf formats as bash's printf does, and gives emit each piece until it
// returns false. A bad number counts as far as it goes, and is the error.
func Printf(format string, args []string, emit func([]byte) bool) error {
	p := printer{args: args}
	var out []byte
	for {
		before := len(p.args)
		for s, stop := format, false; s != ""; {
			var err error
			switch i := strings.IndexAny(s, `%\`); {
			case i != 0:
				if i < 0 {
					i = len(s)
				}
				out, s = append(out[:0], s[:i]...), s[i:]
			case s[0] == '\\':
				out, s = escape(out[:0], s[1:], Format)
			default:
				if out, s, stop, err = p.directive(out[:0], s[1:]); err != nil {
					return err
				}
			}
			if !emit(out) || stop {
				return p.invalid
			}
		}
		if len(p.args) == 0 || len(p.args) == before {
			return p.invalid
		}
	}
}

func (p *printer) directive(out []byte, s string) (_ []byte, rest string, stop bool, err error) {
	d, s, err := ParseDirective(s, func() int { return int(p.integer()) })
	if err != nil {
		return nil, "", false, err
	}
	if verb := strings.TrimLeft(s, "hjlLtz"); verb != "" {
		s = verb
	}
	switch verb := s[0]; verb {
	case '%':
		out = append(out, '%')
	case 's':
		out = d.Text(out, p.next())
	case 'q':
		out = d.Text(out, Backslashed(p.next()))
	case 'c':
		out = d.Text(out, (p.next() + "\x00")[:1])
	case 'b':
		var text []byte
		text, stop = Unescape(nil, p.next(), Argument)
		out = d.Text(out, string(text))
	case 'd', 'i':
		out = d.number(out, 'd', p.integer())
	case 'u':
		out = d.number(out, 'd', uint64(p.integer()))
	case 'o', 'x', 'X':
		out = d.number(out, verb, uint64(p.integer()))
	case 'e', 'E', 'f', 'F', 'g', 'G':
		out = d.Float(out, verb, p.float())
	case '(':
		layout, rest, ok := strings.Cut(s[1:], ")T")
		if !ok {
			return nil, "", false, errors.New("`(': invalid time format")
		}
		when := time.Now()
		if given := len(p.args) > 0; given {
			if seconds := p.integer(); seconds >= 0 {
				when = time.Unix(seconds, 0)
			}
		}
		return d.Text(out, Time(when.UTC(), layout)), rest, false, nil
	default:
		return nil, "", false, fmt.Errorf("`%c': invalid format character", verb)
	}
	return out, s[1:], stop, nil
}

func (p *printer) next() (arg string) {
	if len(p.args) > 0 {
		arg, p.args = p.args[0], p.args[1:]
	}
	return arg
}

var (
	integerStart = regexp.MustCompile(`^[-+]?(0[xX][0-9a-fA-F]+|0[0-7]*|[0-9]+)`)
	floatStart   = regexp.MustCompile(`^[-+]?(?i:([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf(inity)?|nan)`)
)

// numeral returns the part of the next argument that is a number.
func (p *printer) numeral(start *regexp.Regexp) string {
	arg := strings.TrimLeft(p.next(), " \t\n")
	if len(arg) > 1 && (arg[0] == '\'' || arg[0] == '"') {
		c, _ := utf8.DecodeRuneInString(arg[1:])
		return strconv.Itoa(int(c))
	}
	numeral := start.FindString(arg)
	if numeral != arg {
		p.invalid = fmt.Errorf("%s: invalid number", arg)
	}
	return numeral
}

func (p *printer) integer() int64 {
	n, _ := strconv.ParseInt(p.numeral(integerStart), 0, 64) // out of range is the nearest
	return n
}

func (p *printer) float() float64 {
	f, _ := strconv.ParseFloat(p.numeral(floatStart), 64)
	return f
}

var fraction = regexp.MustCompile(`%%|%[1-9]?N`)

// Time formats as strftime does, with GNU's %N.
func Time(t time.Time, layout string) string {
	return timefmt.Format(t, fraction.ReplaceAllStringFunc(layout, func(directive string) string {
		if directive == "%%" {
			return directive
		}
		digits, _ := Digits(directive[1:], 10, 1)
		if digits == 0 {
			digits = 9
		}
		return fmt.Sprintf("%09d", t.Nanosecond())[:digits]
	}))
}
