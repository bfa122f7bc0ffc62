package providerhttp

import (
	"bytes"
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxQuote is how many bytes of a provider's message a reason holds.
	maxQuote = 1024
	// Shorter values, such as the 2 of v=2, would blot out ordinary text.
	minSecret = 4
)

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
	values = slices.DeleteFunc(values, func(v string) bool { return len(v) < minSecret })
	if _, password, ok := (&http.Request{Header: header}).BasicAuth(); ok && password != "" {
		values = append(values, password)
	}
	if password, _ := u.User.Password(); password != "" {
		values = append(values, password)
	}

	var all secrets
	for _, v := range values {
		quoted := plainJSON(v)
		quoted = quoted[1 : len(quoted)-1]
		all = append(all, v, url.QueryEscape(v), url.PathEscape(v), html.EscapeString(v), quoted, strings.ReplaceAll(quoted, "/", `\/`))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// valueOf gives the value of name=value, and any other text whole.
func valueOf(pair string) string {
	if _, value, ok := strings.Cut(pair, "="); ok {
		return value
	}
	return pair
}

// quote makes another program's text fit for a reason: the start of it, on one
// line, without secrets. They are found before the cut, which may split one.
func (s secrets) quote(text string) string {
	text = strings.TrimSpace(text)
	shown := min(len(text), maxQuote)
	hidden := make([]bool, shown)
	for _, secret := range s {
		for start := range shown {
			if strings.HasPrefix(text[start:], secret) {
				for i := start; i < min(start+len(secret), shown); i++ {
					hidden[i] = true
				}
			}
		}
	}
	var out strings.Builder
	for i := range shown {
		if !hidden[i] {
			out.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString("***")
		}
	}
	if shown < len(text) {
		out.WriteString("...")
	}
	blank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(out.String(), "\uFFFD"), blank), " ")
}
