package vfs

import (
	"cmp"
	"regexp/syntax"
	"strings"
)

// longestSample bounds a string that a schema wants long.
const longestSample = 1024

var formatSamples = map[string]string{
	"date":      "2030-01-31",
	"date-time": "2030-01-31T12:00:00Z",
	"duration":  "PT1H",
	"email":     "user@example.com",
	"hostname":  "example.com",
	"ipv4":      "192.0.2.1",
	"ipv6":      "2001:db8::1",
	"time":      "12:00:00Z",
	"uri":       "https://example.com/",
	"url":       "https://example.com/",
	"uuid":      "00000000-0000-4000-8000-000000000000",
}

func sampleString(schema jsonObject) string {
	shortest := int(min(numberAt(schema, "minLength", 0), longestSample))
	formatted := formatSamples[memberAs[string](schema, "format")]
	if source := memberAs[string](schema, "pattern"); source != "" && formatted == "" {
		if pattern, err := syntax.Parse(source, syntax.Perl); err == nil {
			spare := max(0, shortest-len(appendMatch(nil, pattern, new(0))))
			return string(appendMatch(nil, pattern, &spare))
		}
	}
	text := cmp.Or(formatted, sampleText)
	text += strings.Repeat("x", max(0, shortest-len(text)))
	return text[:int(max(0, min(numberAt(schema, "maxLength", longestSample), float64(len(text)))))]
}

// appendMatch adds a short text that pattern matches. It repeats what may be
// repeated until it has added spare characters more than it must.
func appendMatch(text []rune, pattern *syntax.Regexp, spare *int) []rune {
	least, most := pattern.Min, pattern.Max
	switch pattern.Op {
	case syntax.OpLiteral:
		return append(text, pattern.Rune...)
	case syntax.OpCharClass:
		return append(text, plainRune(pattern.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(text, 'a')
	case syntax.OpAlternate:
		return appendMatch(text, pattern.Sub[0], spare)
	case syntax.OpStar:
		least, most = 0, -1
	case syntax.OpPlus:
		least, most = 1, -1
	case syntax.OpQuest:
		least, most = 0, 1
	case syntax.OpRepeat:
	default:
		for _, part := range pattern.Sub {
			text = appendMatch(text, part, spare)
		}
		return text
	}
	for n := 0; len(text) < longestSample && (n < least || *spare > 0 && n != most); n++ {
		before := len(text)
		if text = appendMatch(text, pattern.Sub[0], new(0)); n >= least {
			*spare -= max(1, len(text)-before)
		}
	}
	return text
}

// plainRune picks from ranges of characters, a letter or a digit if it can.
func plainRune(ranges []rune) (pick rune) {
	for _, want := range "a1A!" {
		for i := 0; i < len(ranges); i += 2 {
			if pick = max(ranges[i], min(want, ranges[i+1])); pick == want {
				return pick
			}
		}
	}
	return pick
}
