package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxNesting is far more than any input schema needs. The parser recurses
// without a bound, and a stack overflow cannot be recovered from.
const maxNesting = 200

// decodeText follows a byte-order mark, drops it, and ends each line with \n. A
// lone \r ends a line in an editor, so it must end a comment too.
func decodeText(data []byte) []byte {
	// Neither decoder fails: they replace or pass on what is invalid.
	text, _, _ := transform.Bytes(textunicode.BOMOverride(transform.Nop), data)
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// parse reads the file's syntax, and reports the first fault in it.
func (s *source) parse(data []byte) (value, bool) {
	// The parser wants a line end after a comment on the last line.
	s.text = append(decodeText(data), '\n')
	fail := func(offset int, message, remedy string) (value, bool) {
		s.loader.problems.add(s.position(offset), message, remedy)
		return value{}, false
	}
	if at := firstNonText(s.text); at >= 0 {
		return fail(at, "this is not UTF-8 text", "save the file as UTF-8")
	}
	if at := firstTooDeep(s.text); at >= 0 {
		return fail(at, fmt.Sprintf("values are nested more than %d deep", maxNesting), "flatten them")
	}
	root, err := hujson.Parse(s.text)
	if err == nil {
		return value{node: &root, source: s}, true
	}
	at := errorOffset(s.text, err)
	if errors.Is(err, io.ErrUnexpectedEOF) && at == len(s.text) {
		if root.Value == nil && !strings.Contains(err.Error(), "parsing string") {
			return fail(0, "the file holds no configuration", "write a JSON object, such as {}")
		}
		at = len(bytes.TrimRight(s.text, " \t\n")) // where the user stopped typing
	}
	message, remedy := explain(errors.Unwrap(err), s.text[at:])
	return fail(at, message, remedy)
}

// errorOffset recovers the place of a fault, which the parser gives only in
// its message.
func errorOffset(text []byte, err error) int {
	line, column, offset := 1, 1, 0
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column) // else the start of the file
	for range line - 1 {
		offset += bytes.IndexByte(text[offset:], '\n') + 1
	}
	return offset + column - 1
}

// explain words a syntax error anew, since the parser's message quotes the
// text at fault, which may be a password.
func explain(err error, rest []byte) (message, remedy string) {
	cause := err.Error()
	next, _ := utf8.DecodeRune(rest)
	switch {
	case strings.HasPrefix(cause, `invalid literal: "`):
		return "this string holds a line break, a tab or a bad escape", `close it with ", and write \n, \t and \\ for a line break, a tab and a backslash`
	case strings.HasPrefix(cause, "invalid literal"), next == '\'', unicode.In(next, unicode.Pi, unicode.Pf):
		return "this is not JSON", `put keys and text in straight double quotes ("); only decimal numbers, true and false go without`
	case strings.HasPrefix(cause, "parsing comment"):
		return "this comment does not end", "close it with */"
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the file ends too soon", `close each ", [ and { above`
	case bytes.HasPrefix(rest, []byte("```")):
		return "this is a Markdown code fence", "delete the lines that start with ```"
	case next == '#':
		return "# does not start a comment", "use //"
	case next > unicode.MaxASCII && !unicode.IsLetter(next):
		return fmt.Sprintf("the character %U cannot stand outside a string", next), "delete it, or type the plain space or sign that it looks like"
	case strings.Contains(cause, "after top-level"):
		return "there is more after the end of the configuration", "keep everything inside one pair of braces"
	case strings.Contains(cause, "after object name"):
		return "a colon is missing", "put : between a key and its value"
	case strings.Contains(cause, "after object value"):
		return "expected , or } here", `add the one that is missing, or write \" for a quote inside a string`
	case strings.Contains(cause, "after array value"):
		return "expected , or ] here", `add the one that is missing, or write \" for a quote inside a string`
	default:
		return "expected a key or a value here", "add it, with text in double quotes, or remove the stray sign"
	}
}

// firstNonText finds invalid UTF-8, which JSON decoding would replace in
// silence, or a NUL, the sign of UTF-16 without a byte-order mark.
func firstNonText(text []byte) int {
	if utf8.Valid(text) {
		return bytes.IndexByte(text, 0)
	}
	for i := 0; ; {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			return i
		}
		i += size
	}
}

func firstTooDeep(text []byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{', '[':
			if depth++; depth > maxNesting {
				return i
			}
		case '}', ']':
			depth--
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '/':
			end := "\n"
			if bytes.HasPrefix(text[i:], []byte("/*")) {
				end = "*/"
			}
			length := bytes.Index(text[min(i+2, len(text)):], []byte(end))
			if length < 0 {
				return -1 // the parser gets no further
			}
			i += 1 + length + len(end)
		}
	}
	return -1
}
