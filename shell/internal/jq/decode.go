package jq

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxDepth is how deep a value can be nested, as in jq.
const maxDepth = 10_000

// Decoder reads JSON values one after another, and no further than each needs.
// Numbers stay exact.
type Decoder struct {
	read  func() ([]byte, error)
	order *Order

	text  string // the unread part of a chunk, from which strings are cut
	ended bool
	err   error
	keys  []string // of the objects that are open
	items []any    // of the arrays that are open
	begun bool
}

// NewDecoder decodes the chunks that read gives, until its [io.EOF].
func NewDecoder(read func() ([]byte, error), order *Order) *Decoder {
	return &Decoder{read: read, order: order}
}

// Decode returns the next value, or [io.EOF].
func (d *Decoder) Decode() (any, error) {
	if !d.begun && d.fill() {
		d.text, d.begun = strings.TrimPrefix(d.text, "\ufeff"), true
	}
	if d.peek(); d.text == "" {
		return nil, cmp.Or(d.err, io.EOF)
	}
	v := d.value(0)
	return v, d.err
}

// fill reports whether there is more to read.
func (d *Decoder) fill() bool {
	if d.text == "" && !d.ended {
		chunk, err := d.read()
		if d.text, d.ended = string(chunk), err != nil; d.ended && !errors.Is(err, io.EOF) {
			d.err = err
		}
	}
	return d.text != ""
}

func (d *Decoder) fail(problem string) any {
	if d.err == nil {
		if d.text == "" {
			d.err = fmt.Errorf("parse error: %s at the end of the input", problem)
		} else {
			d.err = fmt.Errorf("parse error: %s before %.20q", problem, d.text)
		}
	}
	d.text, d.ended = "", true
	return nil
}

// peek skips white space and returns the next byte, or 0 at the end.
func (d *Decoder) peek() byte {
	for d.text != "" || d.fill() {
		if c := d.text[0]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
		d.text = d.text[1:]
	}
	return 0
}

func (d *Decoder) take(c byte) bool {
	if d.peek() != c {
		return false
	}
	d.text = d.text[1:]
	return true
}

func (d *Decoder) value(depth int) any {
	switch c := d.peek(); {
	case depth > maxDepth:
		return d.fail("nested too deeply")
	case c == '"':
		return d.string()
	case c == '{':
		return d.object(depth)
	case c == '[':
		return d.array(depth)
	}
	switch word := d.word(); word {
	case "null":
		return nil
	case "true", "false":
		return word == "true"
	default:
		if word != "" && (word[0] != '0' && word[0] != '-' && word[0] != '+' || len(word) == 1) && len(word) < 10 && !strings.Contains(word, ".") {
			if n, err := strconv.Atoi(word); err == nil {
				return n
			}
		}
		if !json.Valid([]byte(word)) {
			d.text = word + d.text
			return d.fail("invalid value")
		}
		return json.Number(word)
	}
}

func (d *Decoder) word() string {
	const longest = 4096
	word := ""
	for len(word) < longest && d.fill() {
		end := 0
		for ; end < len(d.text); end++ {
			if c := d.text[end]; c != '+' && c != '-' && c != '.' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
				break
			}
		}
		if word, d.text = word+d.text[:end], d.text[end:]; d.text != "" {
			return word
		}
	}
	if len(word) >= longest {
		d.fail("number too long")
	}
	return word
}

func (d *Decoder) string() string {
	for i, text := 1, d.text; i < len(text); i++ {
		if c := text[i]; c == '"' && utf8.ValidString(text[1:i]) {
			d.text = text[i+1:]
			return text[1:i]
		} else if c == '"' || c == '\\' || c < ' ' {
			break
		}
	}
	quoted := []byte{'"'}
	d.text = d.text[1:]
	for escaped := false; d.fill(); {
		c := d.text[0]
		if quoted, d.text = append(quoted, c), d.text[1:]; c == '"' && !escaped {
			break
		}
		escaped = c == '\\' && !escaped
	}
	var s string
	if json.Unmarshal(quoted, &s) != nil {
		d.fail("invalid string")
	}
	return s
}

// members calls member for each of an array or an object, whose opening is next.
func (d *Decoder) members(closing byte, member func()) {
	if d.text = d.text[1:]; d.take(closing) {
		return
	}
	for member(); d.take(','); {
		member()
	}
	if !d.take(closing) {
		d.fail("expected ',' or '" + string(closing) + "'")
	}
}

func (d *Decoder) array(depth int) []any {
	start := len(d.items)
	d.members(']', func() {
		item := d.value(depth + 1)
		d.items = append(d.items, item)
	})
	array := append([]any{}, d.items[start:]...)
	d.items = d.items[:start]
	return array
}

func (d *Decoder) object(depth int) map[string]any {
	firstKey, firstItem := len(d.keys), len(d.items)
	d.members('}', func() {
		if d.peek() != '"' {
			d.fail("expected a key")
			return
		}
		key := d.string()
		if !d.take(':') {
			d.fail("expected ':'")
		}
		item := d.value(depth + 1)
		d.keys, d.items = append(d.keys, key), append(d.items, item)
	})
	keys := d.keys[firstKey:]
	object := make(map[string]any, len(keys))
	for i, key := range keys {
		object[key] = d.items[firstItem+i]
	}
	if len(object) == len(keys) {
		d.order.saw(keys, false)
	}
	d.keys, d.items = d.keys[:firstKey], d.items[:firstItem]
	return object
}
