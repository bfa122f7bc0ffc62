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
	from := 0 // where the bytes begin that are yet to be added to the object
	for i := 0; i < len(p); i++ {
		if j.state != betweenObjects {
			start := i
			i = j.skip(p, i)
			if j.size += int64(min(i+1, len(p)) - start); j.size > j.limit {
				return nil, errPayloadLimit(j.limit)
			}
			if i == len(p) {
				break
			}
		}
		switch {
		case !j.step(p[i]):
			return nil, j.mistake(p[i:], j.offset+int64(i))
		case len(j.open) > maxNesting:
			return nil, Errorf(syscall.EINVAL, "the JSON is nested more than %d deep; nothing was sent", maxNesting)
		case p[i] <= ' ' || j.state <= inMark:
			j.add(p[from:i])
			from = i + 1
		case len(j.open) == 0:
			if j.add(p[from : i+1]); !utf8.Valid(j.object) {
				return nil, errNotText
			}
			objects = append(objects, j.object)
			j.state, j.object, j.framed, from = betweenObjects, nil, true, i+1
		}
	}
	j.add(p[from:])
	j.offset += int64(len(p))
	return objects, nil
}

// skip passes over the text of a string or the digits of a number, which change no state.
func (j *jsonFramer) skip(p []byte, i int) int {
	switch j.state {
	case inString:
		for i < len(p) && p[i] >= ' ' && p[i] != '"' && p[i] != '\\' {
			i++
		}
	case inInteger, inFraction:
		for i < len(p) && p[i]-'0' <= 9 {
			i++
		}
	}
	return i
}

func (j *jsonFramer) add(p []byte) {
	if len(p) > 0 {
		j.object = append(grown(j.object, len(p)+64), p...)
	}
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
			return j.enter(next)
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
		return b == '"' && j.enter(inString) || j.state == beforeFirstKey && j.close(b)
	case beforeColon:
		return b == ':' && j.enter(beforeValue)
	case beforeFirstValue:
		return j.close(b) || j.value(b)
	case beforeValue:
		return j.value(b)
	case afterValue:
		if b == ',' && j.open[len(j.open)-1] == '}' {
			return j.enter(beforeKey)
		}
		return b == ',' && j.enter(beforeValue) || j.close(b)
	}
	return j.stringStep(b)
}

func (j *jsonFramer) enter(next jsonState) bool {
	j.state = next
	return true
}

func (j *jsonFramer) close(b byte) bool {
	if b != j.open[len(j.open)-1] {
		return false
	}
	j.open = j.open[:len(j.open)-1]
	return j.enter(afterValue)
}

func (j *jsonFramer) value(b byte) bool {
	j.inKey = false
	switch b {
	case '{':
		j.open = append(j.open, '}')
		return j.enter(beforeFirstKey)
	case '[':
		j.open = append(j.open, ']')
		return j.enter(beforeFirstValue)
	case '"':
		return j.enter(inString)
	case '-':
		return j.enter(afterMinus)
	}
	for _, word := range [...]string{"true", "false", "null"} {
		if b == word[0] {
			j.literal = word[1:]
			return j.enter(inLiteral)
		}
	}
	next, ok := numberStep(afterMinus, b)
	return ok && j.enter(next)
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
		j.state = afterValue
	}
	return true
}

func (j *jsonFramer) stringStep(b byte) bool {
	switch {
	case j.state == inString && b == '"' && j.inKey:
		return j.enter(beforeColon)
	case j.state == inString && b == '"':
		return j.enter(afterValue)
	case j.state == inString:
		return b == '\\' && j.enter(inEscape)
	case j.state == inEscape && b == 'u':
		j.hex = 4
		return j.enter(inHex)
	case j.state == inEscape:
		return (b == '"' || b == '\\' || b == '/' || b == 'b' || b == 'f' || b == 'n' || b == 'r' || b == 't') && j.enter(inString)
	case (b < '0' || b > '9') && (b|0x20 < 'a' || b|0x20 > 'f'):
		return false
	}
	if j.hex--; j.hex == 0 {
		return j.enter(inString)
	}
	return j.enter(inHex)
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
