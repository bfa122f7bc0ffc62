// Package secret keeps credentials out of what a provider quotes from another
// program, such as the body of an error or the end of standard error.
package secret

import (
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Mask stands where a secret was.
const Mask = "***"

// MinLength is the least that is worth hiding of a value that may not be a
// secret. A shorter one, such as the 1 of DEBUG=1, would blot out ordinary text.
const MinLength = 4

// Spellings gives the ways in which a program is likely to print the values.
func Spellings(values ...string) (all []string) {
	unquoted := func(s string) string { return s[1:strings.LastIndexByte(s, '"')] }
	for _, value := range values {
		if value == "" {
			continue
		}
		var plain strings.Builder
		encoder := json.NewEncoder(&plain)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value) // a string always marshals
		escaped, _ := json.Marshal(value)
		all = append(all, value, url.QueryEscape(value), url.PathEscape(value), html.EscapeString(value), unquoted(strconv.Quote(value)),
			unquoted(string(escaped)), unquoted(plain.String()), strings.ReplaceAll(unquoted(plain.String()), "/", `\/`))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Excerpt gives text[from:to] on one line, as valid UTF-8, with the secrets
// masked and an ellipsis where it was cut. They are looked for in the whole
// text, since a cut may split one.
func Excerpt(text string, from, to int, secrets []string) string {
	hidden := make([]bool, to-from)
	for _, secret := range secrets {
		for start := max(from-len(secret)+1, 0); start < to; start++ {
			if strings.HasPrefix(text[start:], secret) {
				for i := max(start, from); i < min(start+len(secret), to); i++ {
					hidden[i-from] = true
				}
			}
		}
	}
	var out strings.Builder
	if from > 0 {
		out.WriteString("...")
	}
	for i, hide := range hidden {
		if !hide {
			out.WriteByte(text[from+i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(Mask)
		}
	}
	if to < len(text) {
		out.WriteString("...")
	}
	blank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(out.String(), "\uFFFD"), blank), " ")
}
