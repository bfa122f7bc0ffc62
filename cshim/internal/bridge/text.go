package bridge

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"
)

// text is a string that keeps every byte through JSON, which a file's name must.
// A byte that is not UTF-8 travels as a lone surrogate, as in Python's os.fsdecode.
type text string

func (t text) MarshalJSON() ([]byte, error) {
	out := append(make([]byte, 0, len(t)+2), '"')
	for s := string(t); s != ""; {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			out = fmt.Appendf(out, `\udc%02x`, s[0])
		case r < ' ' || r == '"' || r == '\\':
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = append(out, s[:size]...)
		}
		s = s[size:]
	}
	return append(out, '"'), nil
}

// escapes matches each escape of a JSON string. Its group is the byte of a lone surrogate.
var escapes = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\udc([89a-f].)|\\u....|\\.`)

func (t *text) UnmarshalJSON(raw []byte) error {
	if raw[0] != '"' {
		return json.Unmarshal(raw, new(string)) // null, or an error that names the type
	}
	if raw = raw[1 : len(raw)-1]; bytes.IndexByte(raw, '\\') >= 0 {
		raw = escapes.ReplaceAllFunc(raw, unescape)
	}
	*t = text(raw)
	return nil
}

// unescape cannot fail, since the decoder has checked the syntax.
func unescape(escape []byte) []byte {
	if hex := escapes.FindSubmatch(escape)[1]; hex != nil {
		b, _ := strconv.ParseUint(string(hex), 16, 8)
		return []byte{byte(b)}
	}
	var s string
	_ = json.Unmarshal([]byte(`"`+string(escape)+`"`), &s)
	return []byte(s)
}

func plain(texts []text) []string {
	out := make([]string, len(texts))
	for i, t := range texts {
		out[i] = string(t)
	}
	return out
}
