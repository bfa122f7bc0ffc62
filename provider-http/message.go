package providerhttp

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/skills-fs/skills-fs/vfs/secret"
)

// maxQuote is how many bytes of a provider's message a reason holds.
const maxQuote = 1024

// readable undoes the escapes of a JSON message, which would keep people from
// reading it and secrets from being recognised, and unwraps a lone string.
func readable(body []byte) string {
	if !json.Valid(body) {
		return string(body)
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // it is valid
	lone := value
	if object, ok := value.(map[string]any); ok && len(object) == 1 {
		for _, member := range object {
			lone = member
		}
	}
	if text, ok := lone.(string); ok {
		return text
	}
	return plainJSON(value)
}

func plainJSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it is a string, or was just decoded
	return strings.TrimSuffix(out.String(), "\n")
}

// secrets is every spelling of the values that no error may show.
type secrets []string

var publicHeaders = []string{"Accept", "Accept-Language", "Content-Type", "Host", "User-Agent"}

func findSecrets(u *url.URL, header http.Header) secrets {
	values := []string{u.User.Username(), u.Path, u.EscapedPath(), u.RawQuery}
	for segment := range strings.SplitSeq(u.Path, "/") {
		// "invoke" is a word that a message may need. A token is longer, or has more than letters.
		if len(segment) >= 12 || strings.ContainsFunc(segment, func(r rune) bool { return !unicode.IsLower(r) }) {
			values = append(values, segment)
		}
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		raw := valueOf(pair)
		decoded, _ := url.QueryUnescape(raw)
		values = append(values, raw, decoded)
	}
	for key := range header {
		if slices.Contains(publicHeaders, key) {
			continue
		}
		value := header.Get(key)
		_, credentials, _ := strings.Cut(value, " ")
		values = append(values, value, strings.TrimSpace(credentials))
		for _, part := range strings.FieldsFunc(value, func(r rune) bool { return r == ';' || r == ',' }) {
			values = append(values, strings.Trim(valueOf(part), `" `))
		}
	}
	values = slices.DeleteFunc(values, func(v string) bool { return len(v) < secret.MinLength })
	if _, password, ok := (&http.Request{Header: header}).BasicAuth(); ok && password != "" {
		values = append(values, password)
	}
	if password, _ := u.User.Password(); password != "" {
		values = append(values, password)
	}
	return secret.Spellings(values...)
}

// valueOf gives the value of name=value, and any other text whole.
func valueOf(pair string) string {
	if _, value, ok := strings.Cut(pair, "="); ok {
		return value
	}
	return pair
}

// quote makes another program's text fit for a reason: the start of it, on one
// line, without secrets.
func (s secrets) quote(text string) string {
	text = strings.TrimSpace(text)
	return secret.Excerpt(text, 0, min(len(text), maxQuote), s)
}
