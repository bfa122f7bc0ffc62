package vfs

import (
	"bytes"
	"encoding/base64"
	"syscall"
	"unicode/utf8"
)

const byteOrderMark = "\ufeff"

var errNotText = Errorf(syscall.EINVAL, "the payload is not UTF-8 text; nothing was sent")

// byteFramer collects a raw or base64 payload.
type byteFramer struct {
	limit  int64
	binary bool
	flush  Flush

	held  []byte
	valid int // held is UTF-8 up to here, and the rest is an unfinished character
}

func (b *byteFramer) feed(p []byte) ([][]byte, error) {
	if int64(len(b.held)+len(p)) > b.limit {
		return nil, errPayloadLimit(b.limit)
	}
	before := len(b.held)
	b.held = append(grown(b.held, len(p)), p...)
	if b.binary {
		return nil, nil
	}
	// Checking now lets the write itself fail, which a shell can see.
	end := len(b.held)
	for i := end - 1; i >= max(b.valid, end-utf8.UTFMax+1); i-- {
		if utf8.RuneStart(b.held[i]) {
			if !utf8.FullRune(b.held[i:]) {
				end = i
			}
			break
		}
	}
	if !utf8.Valid(b.held[b.valid:end]) {
		return nil, errNotText
	}
	b.valid = end
	if b.flush.Bytes > 0 && len(b.held) >= b.flush.Bytes {
		return b.due()
	}
	if b.flush.Newline {
		if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
			return b.cut(before + i + 1), nil
		}
	}
	return nil, nil
}

// grown doubles a buffer that lacks room for n more bytes. Append alone grows a
// large one by a quarter, and so copies it five times over.
func grown(buf []byte, n int) []byte {
	if cap(buf)-len(buf) >= n {
		return buf
	}
	return append(make([]byte, 0, max(2*cap(buf), len(buf)+n)), buf...)
}

// due returns what a log holds, but for an unfinished character.
func (b *byteFramer) due() ([][]byte, error) { return b.cut(b.valid), nil }

// cut takes the first n bytes as a text payload. A log sends no empty one.
func (b *byteFramer) cut(n int) [][]byte {
	text := bytes.TrimSpace(bytes.TrimPrefix(b.held[:n], []byte(byteOrderMark)))
	b.held, b.valid = b.held[n:], b.valid-n
	if n == 0 || len(text) == 0 && b.flush != (Flush{}) {
		return nil
	}
	return [][]byte{append(appendString([]byte(`{"_payload":`), string(text)), '}')}
}

func (b *byteFramer) finish() ([][]byte, error) {
	defer func() { b.held, b.valid = nil, 0 }()
	switch {
	case len(b.held) == 0:
		return nil, nil
	case b.binary:
		const open, closing = `{"_payload_base64":"`, `"}`
		payload := make([]byte, 0, len(open)+base64.StdEncoding.EncodedLen(len(b.held))+len(closing))
		return [][]byte{append(base64.StdEncoding.AppendEncode(append(payload, open...), b.held), closing...)}, nil
	case b.valid < len(b.held):
		return nil, errNotText
	}
	return b.due()
}
