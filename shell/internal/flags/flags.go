// Package flags parses command lines as GNU getopt_long does.
package flags

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// ErrHelp is the result of --help.
var ErrHelp = errors.New("help was asked for")

type option struct {
	names []string
	// value is 0 for none, '=' for one that is required, '?' for one that must be
	// attached, and '2' for a pair.
	value byte
}

// Spec is the options that a command supports.
type Spec struct {
	options []option
	inOrder bool   // the first operand ends the options
	digits  string // the option that -NUM stands for
}

// New reads a list such as "n|lines= q|quiet color? #n +". A name of one letter
// is a short option, and the first name is the one to ask a [Set] for. "=" marks
// a value, "==" two of them and "?" an optional one. "#n" lets -5 mean -n 5, and
// "+" ends the options at the first operand.
func New(list string) *Spec {
	s := &Spec{}
	for item := range strings.FieldsSeq(list) {
		names := strings.TrimRight(item, "=?")
		switch suffix := item[len(names):]; {
		case item == "+":
			s.inOrder = true
		case item[0] == '#':
			s.digits = item[1:]
		default:
			value := map[string]byte{"=": '=', "?": '?', "==": '2'}[suffix]
			s.options = append(s.options, option{strings.Split(names, "|"), value})
		}
	}
	return s
}

// String lists the options for a reader.
func (s *Spec) String() string {
	if len(s.options) == 0 {
		return "no options"
	}
	list := make([]string, len(s.options))
	for i, o := range s.options {
		list[i] = Spell(o.names[0])
	}
	return strings.Join(list, " ")
}

// Spell puts the dashes before a name.
func Spell(name string) string {
	if utf8.RuneCountInString(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// Flag is one option that was given.
type Flag struct{ Name, Value, Second string }

// Set is a parsed command line.
type Set struct {
	Flags    []Flag
	Operands []string
}

// Parse sorts args into options and operands.
func (s *Spec) Parse(args []string) (set Set, err error) {
	for len(args) > 0 && err == nil {
		arg := args[0]
		switch {
		case arg == "--":
			set.Operands = append(set.Operands, args[1:]...)
			return set, nil
		case strings.HasPrefix(arg, "--"):
			args, err = s.long(&set, arg[2:], args[1:])
		case len(arg) > 1 && arg[0] == '-':
			args, err = s.short(&set, arg[1:], args[1:])
		case s.inOrder:
			set.Operands = args
			return set, nil
		default:
			set.Operands, args = append(set.Operands, arg), args[1:]
		}
	}
	return set, err
}

func (s *Spec) find(name string) *option {
	for i := range s.options {
		if slices.Contains(s.options[i].names, name) {
			return &s.options[i]
		}
	}
	return nil
}

func (s *Spec) unsupported(spelled string) error {
	return fmt.Errorf("unsupported option '%s' (supported: %s)", spelled, s)
}

func (s *Spec) long(set *Set, text string, rest []string) ([]string, error) {
	name, value, attached := strings.Cut(text, "=")
	o := s.find(name)
	switch {
	case text == "help":
		return nil, ErrHelp
	case o == nil || len(name) == 1:
		return nil, s.unsupported("--" + name)
	case o.value == 0 && attached:
		return nil, fmt.Errorf("option '--%s' doesn't allow an argument", name)
	}
	return set.add(o, name, value, attached, rest)
}

func (s *Spec) short(set *Set, text string, rest []string) ([]string, error) {
	for text != "" {
		if after := strings.TrimLeft(text, "0123456789"); s.digits != "" && after != text {
			set.Flags = append(set.Flags, Flag{Name: s.digits, Value: text[:len(text)-len(after)]})
			text = after
			continue
		}
		_, size := utf8.DecodeRuneInString(text)
		name := text[:size]
		text = text[size:]
		o := s.find(name)
		switch {
		case o == nil:
			return nil, s.unsupported("-" + name)
		case o.value != 0:
			return set.add(o, name, text, text != "", rest)
		}
		set.Flags = append(set.Flags, Flag{Name: o.names[0]})
	}
	return rest, nil
}

func (set *Set) add(o *option, name, value string, attached bool, rest []string) ([]string, error) {
	flag := Flag{Name: o.names[0], Value: value}
	var wanted []*string
	if !attached && (o.value == '=' || o.value == '2') {
		wanted = append(wanted, &flag.Value)
	}
	if o.value == '2' {
		wanted = append(wanted, &flag.Second)
	}
	if len(rest) < len(wanted) {
		return nil, fmt.Errorf("option '%s' requires an argument", Spell(name))
	}
	for i, into := range wanted {
		*into = rest[i]
	}
	set.Flags = append(set.Flags, flag)
	return rest[len(wanted):], nil
}

// Last returns whichever of the names was given last, or "".
func (set Set) Last(names ...string) string {
	for _, f := range slices.Backward(set.Flags) {
		if slices.Contains(names, f.Name) {
			return f.Name
		}
	}
	return ""
}

// Has reports whether any of the names was given.
func (set Set) Has(names ...string) bool { return set.Last(names...) != "" }

// Values returns every value of an option.
func (set Set) Values(name string) (values []string) {
	for _, f := range set.Flags {
		if f.Name == name {
			values = append(values, f.Value)
		}
	}
	return values
}

// Value returns the last value of an option, or fallback.
func (set Set) Value(name, fallback string) string {
	if values := set.Values(name); len(values) > 0 {
		return values[len(values)-1]
	}
	return fallback
}

// Count is [Set.Value] for a number that cannot be negative.
func (set Set) Count(name string, fallback int) (int, error) {
	if !set.Has(name) {
		return fallback, nil
	}
	text := set.Value(name, "")
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("invalid number for %s: '%s'", Spell(name), text)
	}
	return n, nil
}

// Need checks the number of operands. A negative most sets no bound.
func (set Set) Need(least, most int) error {
	switch {
	case len(set.Operands) < least:
		return errors.New("missing operand")
	case most >= 0 && len(set.Operands) > most:
		return fmt.Errorf("extra operand '%s'", set.Operands[most])
	}
	return nil
}

// Delimiter is NUL if the option was given, and otherwise a newline.
func (set Set) Delimiter(name string) byte {
	if set.Has(name) {
		return 0
	}
	return '\n'
}
