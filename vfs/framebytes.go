package vfs

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"syscall"
	"unicode/utf8"
)

const byteOrderMark = "\ufeff"

var errNotText = Errorf(syscall.EINVAL, "the payload is not UTF-8 text; nothing was sent")

// byteFramer collects a raw or base64 payload.
type byteFramer struct {
	limit  int64
	binary bool
	log    bool
	flush  Flush

	held  []byte
	valid int // held is UTF-8 up to here, and the rest is an unfinished character
}

func (b *byteFramer) pending() bool { return len(b.held) > 0 }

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

// due returns what a log holds, but for an unfinished character.
func (b *byteFramer) due() ([][]byte, error) { return b.cut(b.valid), nil }

// cut takes the first n bytes as a text payload. A log sends no empty one.
func (b *byteFramer) cut(n int) [][]byte {
	text := bytes.TrimSpace(bytes.TrimPrefix(b.held[:n], []byte(byteOrderMark)))
	b.held, b.valid = b.held[n:], b.valid-n
	if n == 0 || len(text) == 0 && b.log {
		return nil
	}
	return [][]byte{textPayload(text)}
}

// textPayload quotes a piece at a time, as json.Marshal would hold several
// copies of a large text.
func textPayload(text []byte) []byte {
	const open, closing, piece = `{"_payload":"`, `"}`, 32 << 10
	payload := append(make([]byte, 0, len(text)+len(text)/16+paramsRoom), open...)
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	for len(text) > 0 {
		n := min(len(text), piece)
		for n < len(text) && !utf8.RuneStart(text[n]) {
			n++
		}
		quoted.Reset()
		_ = encoder.Encode(plainText(text[:n])) // text always encodes
		payload = append(grown(payload, quoted.Len()), quoted.Bytes()[1:quoted.Len()-len("\"\n")]...)
		text = text[n:]
	}
	return append(payload, closing...)
}

// plainText encodes as a JSON string, with no copy.
type plainText []byte

func (t plainText) MarshalText() ([]byte, error) { return t, nil }

func (b *byteFramer) finish() ([][]byte, error) {
	defer func() { b.held, b.valid = nil, 0 }()
	switch {
	case len(b.held) == 0:
		return nil, nil
	case b.binary:
		const open, closing = `{"_payload_base64":"`, `"}`
		payload := make([]byte, 0, base64.StdEncoding.EncodedLen(len(b.held))+paramsRoom)
		return [][]byte{append(base64.StdEncoding.AppendEncode(append(payload, open...), b.held), closing...)}, nil
	case b.valid < len(b.held):
		return nil, errNotText
	}
	return b.due()
}
