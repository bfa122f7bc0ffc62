package vfs

import (
	"syscall"
	"unicode/utf8"
)

// maxNesting is the depth of JSON past which encoding/json, and so many a
// provider, gives up.
const maxNesting = 10_000 - 1

// jsonFramer finds the JSON objects in a byte stream, and drops the white space
// between their tokens. It checks each byte as it comes, because the write
// that holds a mistake is the last chance to fail a shell's command;
// encoding/json can only pull its input.
type jsonFramer struct {
	limit int64

	state   jsonState
	open    []byte // the closing bracket of each open container
	object  []byte
	size    int64  // the bytes of this object, with its white space
	literal string // the bytes that must come next
	hex     int    // the digits that a \u escape lacks
	inKey   bool
	offset  int64 // the bytes before this write
	framed  bool  // an object has ended since the start
}

type jsonState uint8

const (
	betweenObjects jsonState = iota
	inMark
	beforeFirstKey
	beforeKey
	beforeColon
	beforeFirstValue
	beforeValue
	afterValue
	// White space has a meaning, or ends a token, from here on.
	inString
	inEscape
	inHex
	inLiteral
	afterMinus
	afterZero
	inInteger
	afterPoint
	inFraction
	afterE
	afterESign
	inExponent
)

var jsonExpectations = map[jsonState]string{
	betweenObjects: `an object such as {"key": "value"}`, inMark: "an object",
	beforeFirstKey: "a key in double quotes, or }", beforeKey: "a key in double quotes", beforeColon: "a colon",
	beforeFirstValue: "a value", beforeValue: "a value", afterValue: "a comma or a closing bracket",
	inString: `the closing quote (write a line break as \n)`, inEscape: "a valid escape", inHex: "a hex digit",
	inLiteral: "true, false or null",
}

func (j *jsonFramer) pending() bool { return j.state != betweenObjects || j.offset > 0 && !j.framed }

func (j *jsonFramer) feed(p []byte) (objects [][]byte, err error) {
	for i := 0; i < len(p); i++ {
		run := 0
		for j.state == inString && i+run < len(p) && p[i+run] >= ' ' && p[i+run] != '"' && p[i+run] != '\\' {
			run++
		}
		if j.state != betweenObjects {
			if j.size += int64(max(run, 1)); j.size > j.limit {
				return nil, errPayloadLimit(j.limit)
			}
		}
		if run > 0 {
			j.object = append(grown(j.object, run+64), p[i:i+run]...)
			i += run - 1
			continue
		}
		if !j.step(p[i]) {
			return nil, j.mistake(p[i:], j.offset+int64(i))
		}
		if len(j.open) > maxNesting {
			return nil, Errorf(syscall.EINVAL, "the JSON is nested more than %d deep; nothing was sent", maxNesting)
		}
		if j.state == afterValue && len(j.open) == 0 {
			if !utf8.Valid(j.object) {
				return nil, errNotText
			}
			objects = append(objects, j.object)
			j.state, j.object, j.framed = betweenObjects, nil, true
		}
	}
	j.offset += int64(len(p))
	return objects, nil
}

func (j *jsonFramer) mistake(rest []byte, offset int64) error {
	expected, ok := jsonExpectations[j.state]
	if !ok {
		expected = "a digit"
	}
	found, _ := utf8.DecodeRune(rest)
	return Errorf(syscall.EINVAL, "the payload is not valid JSON: byte %d is %q where %s should be; it was not sent",
		offset+1, found, expected)
}

func (j *jsonFramer) finish() (objects [][]byte, err error) {
	switch {
	case j.state != betweenObjects:
		err = Errorf(syscall.EINVAL, "the JSON ends before its object does, so a bracket or a quote is missing; it was not sent")
	case j.pending():
		objects = [][]byte{[]byte("{}")}
	}
	*j = jsonFramer{limit: j.limit}
	return objects, err
}

// step takes one byte, and reports whether it may stand here.
func (j *jsonFramer) step(b byte) bool {
	if j.state >= afterMinus {
		if next, ok := numberStep(j.state, b); ok {
			return j.keep(b, next)
		}
		if j.state != afterZero && j.state != inInteger && j.state != inFraction && j.state != inExponent {
			return false
		}
		j.state = afterValue
	}
	if j.state < inString && j.state != inMark && (b == ' ' || b == '\n' || b == '\r' || b == '\t') {
		return true
	}
	switch j.state {
	case betweenObjects:
		if j.size = 1; b == byteOrderMark[0] {
			j.state, j.literal = inMark, byteOrderMark[1:]
			return true
		}
		return b == '{' && j.value(b)
	case inMark, inLiteral:
		return j.spell(b)
	case beforeFirstKey, beforeKey:
		j.inKey = true
		return b == '"' && j.keep(b, inString) || j.state == beforeFirstKey && j.close(b)
	case beforeColon:
		return b == ':' && j.keep(b, beforeValue)
	case beforeFirstValue:
		return j.close(b) || j.value(b)
	case beforeValue:
		return j.value(b)
	case afterValue:
		if b == ',' && j.open[len(j.open)-1] == '}' {
			return j.keep(b, beforeKey)
		}
		return b == ',' && j.keep(b, beforeValue) || j.close(b)
	}
	return j.stringStep(b)
}

func (j *jsonFramer) keep(b byte, next jsonState) bool {
	j.object, j.state = append(grown(j.object, 64), b), next
	return true
}

func (j *jsonFramer) close(b byte) bool {
	if b != j.open[len(j.open)-1] {
		return false
	}
	j.open = j.open[:len(j.open)-1]
	return j.keep(b, afterValue)
}

func (j *jsonFramer) value(b byte) bool {
	j.inKey = false
	switch b {
	case '{':
		j.open = append(j.open, '}')
		return j.keep(b, beforeFirstKey)
	case '[':
		j.open = append(j.open, ']')
		return j.keep(b, beforeFirstValue)
	case '"':
		return j.keep(b, inString)
	case '-':
		return j.keep(b, afterMinus)
	}
	for _, word := range [...]string{"true", "false", "null"} {
		if b == word[0] {
			j.literal = word[1:]
			return j.keep(b, inLiteral)
		}
	}
	next, ok := numberStep(afterMinus, b)
	return ok && j.keep(b, next)
}

func (j *jsonFramer) spell(b byte) bool {
	if b != j.literal[0] {
		return false
	}
	j.literal = j.literal[1:]
	switch {
	case j.state == inMark && j.literal == "":
		j.state = betweenObjects
	case j.state == inLiteral && j.literal == "":
		j.keep(b, afterValue)
	case j.state == inLiteral:
		j.keep(b, inLiteral)
	}
	return true
}

func (j *jsonFramer) stringStep(b byte) bool {
	switch {
	case j.state == inString && b == '"' && j.inKey:
		return j.keep(b, beforeColon)
	case j.state == inString && b == '"':
		return j.keep(b, afterValue)
	case j.state == inString:
		return b == '\\' && j.keep(b, inEscape)
	case j.state == inEscape && b == 'u':
		j.hex = 4
		return j.keep(b, inHex)
	case j.state == inEscape:
		return (b == '"' || b == '\\' || b == '/' || b == 'b' || b == 'f' || b == 'n' || b == 'r' || b == 't') && j.keep(b, inString)
	case (b < '0' || b > '9') && (b|0x20 < 'a' || b|0x20 > 'f'):
		return false
	}
	if j.hex--; j.hex == 0 {
		return j.keep(b, inString)
	}
	return j.keep(b, inHex)
}

func numberStep(state jsonState, b byte) (jsonState, bool) {
	digit := '0' <= b && b <= '9'
	whole := state == afterZero || state == inInteger
	switch {
	case state == afterMinus && b == '0':
		return afterZero, true
	case digit && (state == afterMinus || state == inInteger):
		return inInteger, true
	case digit && (state == afterPoint || state == inFraction):
		return inFraction, true
	case digit && state >= afterE:
		return inExponent, true
	case b == '.' && whole:
		return afterPoint, true
	case (b == 'e' || b == 'E') && (whole || state == inFraction):
		return afterE, true
	case (b == '+' || b == '-') && state == afterE:
		return afterESign, true
	}
	return state, false
}
