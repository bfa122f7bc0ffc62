package vfs

import (
	"bytes"
	"encoding/json"
	"iter"
)

// The functions here look into JSON that is known to be valid, without decoding
// it: that would lose the order of members, repeated keys and the digits of
// numbers, and would build all of a listing before its length is known.

// elements yields the items of an array, or the members of an object, as written.
func elements(container []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, depth := 1, 0
		for i := 1; i < len(container); i++ {
			switch b := container[i]; {
			case b == '"':
				i += stringLength(container[i:]) - 1
			case b == '{' || b == '[':
				depth++
			case depth > 0 && (b == '}' || b == ']'):
				depth--
			case depth == 0 && (b == ',' || b == '}' || b == ']'):
				if item := bytes.TrimSpace(container[start:i]); len(item) > 0 && !yield(item) {
					return
				}
				start = i + 1
			}
		}
	}
}

// members yields the keys, with their quotes, and the values of an object.
func members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for member := range elements(object) {
			n := stringLength(member)
			if !yield(member[:n], bytes.TrimLeft(member[n:], " \t\r\n:")) {
				return
			}
		}
	}
}

// stringLength measures the string that text starts with, quotes included.
func stringLength(text []byte) int {
	i := 1
	for ; text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i + 1
}

// spells reports whether a string, a number or a boolean reads as text.
func spells(value []byte, text string) bool {
	switch {
	case value[0] != '"':
		return string(value) == text && value[0] != '{' && value[0] != '[' && text != "null"
	case bytes.IndexByte(value, '\\') < 0:
		return string(value[1:len(value)-1]) == text
	}
	var decoded string
	return json.Unmarshal(value, &decoded) == nil && decoded == text
}
