package jq

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/itchyny/gojq"
)

// Encoder writes JSON as jq does.
type Encoder struct {
	Order  *Order // nil sorts keys
	Indent string // empty for one line
	ASCII  bool

	out  []byte
	emit func([]byte) error
	err  error
}

// Encode gives emit the text of v, in pieces.
func (e *Encoder) Encode(v any, emit func([]byte) error) error {
	e.emit, e.err = emit, nil
	e.value(v, 0)
	e.flush()
	return e.err
}

// Text returns the text of v.
func (e *Encoder) Text(v any) (string, error) {
	const longest = 256 << 20 // parts that are shared make a small value long
	var text strings.Builder
	err := e.Encode(v, func(piece []byte) error {
		if text.Write(piece); text.Len() > longest {
			return errors.New("the value is too long")
		}
		return nil
	})
	return text.String(), err
}

func (e *Encoder) flush() {
	if e.err == nil {
		e.err = e.emit(e.out)
	}
	e.out = e.out[:0]
}

func (e *Encoder) value(v any, depth int) {
	if depth > maxDepth {
		e.err = errTooDeep
	}
	if len(e.out) > 16<<10 {
		e.flush()
	}
	switch v := v.(type) {
	case string:
		e.string(v)
	case int:
		e.out = strconv.AppendInt(e.out, int64(v), 10)
	case bool:
		e.out = strconv.AppendBool(e.out, v)
	case json.Number:
		e.out = append(e.out, v...)
	case []any:
		e.members("[]", len(v), depth, func(i int) { e.value(v[i], depth+1) })
	case map[string]any:
		keys := e.Order.keys(v)
		e.members("{}", len(keys), depth, func(i int) {
			e.string(keys[i])
			if e.out = append(e.out, ':'); e.Indent != "" {
				e.out = append(e.out, ' ')
			}
			e.value(v[keys[i]], depth+1)
		})
	default:
		text, _ := gojq.Marshal(v) // it never fails
		e.out = append(e.out, text...)
	}
}

func (e *Encoder) members(brackets string, n, depth int, member func(int)) {
	e.out = append(e.out, brackets[0])
	for i := 0; i < n && e.err == nil; i++ {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		e.newline(depth + 1)
		member(i)
	}
	if n > 0 && e.err == nil {
		e.newline(depth)
	}
	e.out = append(e.out, brackets[1])
}

func (e *Encoder) newline(depth int) {
	if e.Indent != "" {
		e.out = append(e.out, '\n')
		for range depth {
			e.out = append(e.out, e.Indent...)
		}
	}
}

func (e *Encoder) string(s string) {
	out := append(e.out, '"')
	for _, r := range s {
		if r >= ' ' && r < 0x7f && r != '"' && r != '\\' {
			out = append(out, byte(r))
		} else if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
			out = append(out, '\\', `"\bfnrt`[i])
		} else if r > 0x7f && !e.ASCII {
			out = utf8.AppendRune(out, r)
		} else {
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		}
	}
	e.out = append(out, '"')
}
