// Package format holds the small languages that several commands share:
// backslash escapes, printf and quoting.
package format

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Dialect is a set of backslash escapes.
type Dialect int

// The dialects differ in octal numbers, quotes and \c.
const (
	Echo     Dialect = iota // echo -e: \0nnn, and \c stops
	Argument                // printf %b: also \nnn
	Format                  // printf's format: \nnn and quotes
	Dollar                  // $'...': also \cX
)

// Control gives the character that a letter stands for after a backslash.
func Control(letter byte) (c byte, ok bool) {
	i := strings.IndexByte(`abfnrtv\`, letter)
	if i < 0 {
		return letter, false
	}
	return "\a\b\f\n\r\t\v\\"[i], true
}

// Unescape appends s with its escapes replaced, and reports whether \c ended it.
func Unescape(out []byte, s string, d Dialect) (_ []byte, stopped bool) {
	for {
		plain, rest, found := strings.Cut(s, `\`)
		if out = append(out, plain...); !found {
			return out, false
		}
		if d <= Argument && strings.HasPrefix(rest, "c") {
			return out, true
		}
		out, s = escape(out, rest, d)
	}
}

// escape appends the escape at the start of s, which follows a backslash.
func escape(out []byte, s string, d Dialect) (_ []byte, rest string) {
	if s == "" {
		return append(out, '\\'), s
	}
	c := s[0]
	if control, ok := Control(c); ok {
		return append(out, control), s[1:]
	}
	switch {
	case c == 'e' || c == 'E':
		return append(out, 0x1b), s[1:]
	case d >= Format && (c == '"' || c == '\'' || c == '?'):
		return append(out, c), s[1:]
	case d == Dollar && c == 'c' && len(s) > 1:
		return append(out, s[1]&0x1f), s[2:]
	case c == '0' && d <= Argument:
		n, rest := Digits(s[1:], 8, 3)
		return append(out, byte(n)), rest
	case c >= '0' && c <= '7' && d != Echo:
		n, rest := Digits(s, 8, 3)
		return append(out, byte(n)), rest
	case c == 'x' || c == 'u' || c == 'U':
		n, rest := Digits(s[1:], 16, 2<<strings.IndexByte("xuU", c))
		if len(rest) == len(s)-1 {
			break
		}
		if c == 'x' {
			return append(out, byte(n)), rest
		}
		return utf8.AppendRune(out, rune(n)), rest
	}
	return append(out, '\\'), s
}

// Digits reads a number of up to most digits.
func Digits(s string, base, most int) (n int, rest string) {
	for ; most > 0 && s != ""; most-- {
		digit, err := strconv.ParseUint(s[:1], base, 8)
		if err != nil {
			break
		}
		n, s = n*base+int(digit), s[1:]
	}
	return n, s
}

// Single quotes s as bash does for ${x@Q}.
func Single(s string) string {
	if !printable(s) {
		return dollar(s)
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Word quotes s only if it would not be read back as it is.
func Word(s string) string {
	if Backslashed(s) == s {
		return s
	}
	return Single(s)
}

// Backslashed quotes s as printf %q does.
func Backslashed(s string) string {
	if s == "" || !printable(s) {
		return Single(s)
	}
	var out strings.Builder
	for i, c := range s {
		if strings.ContainsRune(" !\"$&'()*,;<>?[\\]^`{|}", c) || i == 0 && (c == '#' || c == '~') {
			out.WriteByte('\\')
		}
		out.WriteRune(c)
	}
	return out.String()
}

// Double quotes s as declare -p does.
func Double(s string) string {
	if !printable(s) {
		return dollar(s)
	}
	return `"` + strings.NewReplacer(`"`, `\"`, `\`, `\\`, `$`, `\$`, "`", "\\`").Replace(s) + `"`
}

func printable(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl)
}

func dollar(s string) string {
	out := []byte("$'")
	for s != "" {
		_, size := utf8.DecodeRuneInString(s)
		if i := strings.IndexByte("\a\b\f\n\r\t\v\\'\x1b", s[0]); i >= 0 {
			out = append(out, '\\', `abfnrtv\'E`[i])
		} else if printable(s[:size]) {
			out = append(out, s[:size]...)
		} else {
			out, size = fmt.Appendf(out, `\%03o`, s[0]), 1
		}
		s = s[size:]
	}
	return string(append(out, '\''))
}

// SedEscape reads one of sed's escapes for a character, which follows a backslash.
func SedEscape(s string) (c byte, rest string, ok bool) {
	if c, ok := Control(s[0]); ok && s[0] != 'b' && s[0] != '\\' {
		return c, s[1:], true
	}
	i := strings.IndexByte("odx", s[0])
	if i < 0 {
		return 0, s, false
	}
	n, rest := Digits(s[1:], []int{8, 10, 16}[i], []int{3, 3, 2}[i])
	return byte(n), rest, len(rest) < len(s)-1
}
