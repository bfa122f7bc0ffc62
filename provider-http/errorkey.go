package providerhttp

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"
)

var byteOrderMark = []byte("\uFEFF")

// reportedError is nil unless body is a JSON object whose member key is not
// empty. Then it is the text to show: the whole body, whose other members often
// explain the error, or the member alone if the body is long.
func reportedError(body []byte, key string) []byte {
	body = bytes.TrimLeft(bytes.TrimPrefix(body, byteOrderMark), " \t\r\n")
	if key == "" || len(body) == 0 || body[0] != '{' {
		return nil
	}
	if !mayName(body, key) {
		return nil
	}
	for name, rest := range topLevelNames(body) {
		if !spells(name, key) {
			continue
		}
		var value json.RawMessage
		if json.NewDecoder(bytes.NewReader(rest)).Decode(&value) != nil {
			return body // whatever it is, it is not empty
		}
		if isEmpty(value) {
			continue
		}
		if len(body) > maxQuote {
			return value
		}
		return body
	}
	return nil
}

// mayName is false for most bodies, at the speed of a search: a plain key can
// be spelled only as itself or with escapes from \u0030 to \u007f.
func mayName(body []byte, key string) bool {
	if strings.ContainsFunc(key, func(r rune) bool { return r < '0' || r > '~' || r == '\\' }) {
		return true
	}
	return bytes.Contains(body, []byte(key)) || bytes.Contains(body, []byte(`u00`))
}

// topLevelNames yields each quoted member name of an object, and all that
// follows its colon. It heeds only brackets and strings, so that a flaw
// elsewhere, such as the NaN that Python writes, cannot hide an error.
func topLevelNames(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, rest []byte) bool) {
		var last []byte // the latest string
		for i, depth := 1, 1; i < len(object) && depth > 0; i++ {
			switch object[i] {
			case '{', '[':
				depth++
			case '}', ']':
				depth--
			case '"':
				start := i
				for i++; i < len(object) && object[i] != '"'; i++ {
					if object[i] == '\\' {
						i++
					}
				}
				last = object[start:min(i+1, len(object))]
			case ':':
				if depth == 1 && last != nil && !yield(last, object[i+1:]) {
					return
				}
				last = nil
			}
		}
	}
}

func spells(quoted []byte, key string) bool {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1:len(quoted)-1]) == key
	}
	var name string
	return json.Unmarshal(quoted, &name) == nil && name == key
}

func isEmpty(raw json.RawMessage) bool {
	var value any
	if json.Unmarshal(raw, &value) != nil {
		return false // a number too large for a float
	}
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == false || value == 0.0 || value == ""
}
