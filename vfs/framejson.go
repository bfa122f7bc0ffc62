package vfs

import (
	"encoding/binary"
	"math/bits"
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

	state  jsonState
	open   []jsonState // where each open container's values lead
	object []byte
	began  int64 // the offset of the object
	offset int64 // the bytes before this write
	framed bool  // an object has ended since the start
}

func (j *jsonFramer) pending() bool { return j.state != grammar.between || j.offset > 0 && !j.framed }

func (j *jsonFramer) feed(p []byte) (objects [][]byte, err error) {
	from := 0 // where the bytes begin that are yet to be added to the object
	for i := 0; ; i++ {
		var step jsonState
		j.state, step, i = grammar.run(j.state, p, i)
		if len(j.open) == 0 {
			from, j.began = i, j.offset+int64(i)
		} else if j.offset+int64(min(i+1, len(p)))-j.began > j.limit {
			return nil, errPayloadLimit(j.limit)
		}
		if i == len(p) {
			break
		}
		switch step {
		case mistaken:
			return nil, j.mistake(p[i:], j.offset+int64(i))
		case passSpace:
			j.add(p[from:i])
			for j.state = grammar.about[j.state].after; i+1 < len(p) && p[i+1] == ' '; {
				i++
			}
			from = i + 1
		case openObject:
			j.state, j.open = grammar.firstKey, append(j.open, grammar.afterMember)
		case openArray:
			j.state, j.open = grammar.firstItem, append(j.open, grammar.afterItem)
		case closeBracket:
			if j.open = j.open[:len(j.open)-1]; len(j.open) > 0 {
				j.state = j.open[len(j.open)-1]
				continue
			}
			if j.add(p[from : i+1]); !utf8.Valid(j.object) {
				return nil, errNotText
			}
			objects = append(objects, j.object)
			j.state, j.object, j.framed = grammar.between, nil, true
		}
		if len(j.open) > maxNesting {
			return nil, Errorf(syscall.EINVAL, "the JSON is nested more than %d deep; nothing was sent", maxNesting)
		}
	}
	j.add(p[from:])
	j.offset += int64(len(p))
	return objects, nil
}

// run follows p from i until it ends, or until a byte asks for more than a change of state.
func (g *jsonGrammar) run(state jsonState, p []byte, i int) (reached, step jsonState, at int) {
	for uint(i) < uint(len(p)) {
		if step = g.next[state][p[i]]; step >= mistaken {
			break
		}
		if i++; step == state && g.inText[state] {
			i += ordinaryRun(p[i:])
		}
		state = step
	}
	return state, step, i
}

// ordinaryRun measures, eight bytes at a time, a start of p that means nothing in
// a string. It may stop short of the last few.
func ordinaryRun(p []byte) (n int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; len(p) >= 8; p, n = p[8:], n+8 {
		x := binary.LittleEndian.Uint64(p)
		// A byte that is below what is taken from it borrows, which sets its high bit.
		if special := ((x - ' '*ones) | (x ^ '"'*ones - ones) | (x ^ '\\'*ones - ones)) &^ x & highs; special != 0 {
			return n + bits.TrailingZeros64(special)/8
		}
	}
	return n
}

func (j *jsonFramer) add(p []byte) {
	if len(p) > 0 {
		j.object = append(grown(j.object, len(p)+64), p...)
	}
}

func (j *jsonFramer) mistake(rest []byte, offset int64) error {
	found, _ := utf8.DecodeRune(rest)
	return Errorf(syscall.EINVAL, "the payload is not valid JSON: byte %d is %q where %s should be; it was not sent",
		offset+1, found, grammar.about[j.state].expected)
}

func (j *jsonFramer) finish() (objects [][]byte, err error) {
	switch {
	case j.state != grammar.between:
		err = Errorf(syscall.EINVAL, "the JSON ends before its object does, so a bracket or a quote is missing; it was not sent")
	case j.pending():
		objects = [][]byte{[]byte("{}")}
	}
	*j = jsonFramer{limit: j.limit}
	return objects, err
}
