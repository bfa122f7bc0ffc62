package providerlocal

import (
	"bytes"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	// maxQuote is how many bytes of standard error a reason holds.
	maxQuote = 1024
	// Shorter values, such as the 1 of DEBUG=1, would blot out ordinary text.
	minSecret = 4
)

// spellings gives the ways in which a program is likely to print a value, or
// the part of it that is secret.
func spellings(value string) []string {
	if value = strings.TrimSpace(value); len(value) < minSecret {
		return nil
	}
	quoted := strconv.Quote(value)
	all := append(strings.Split(value, "\n"), quoted[1:len(quoted)-1], url.QueryEscape(value))
	if u, err := url.Parse(value); err == nil {
		password, _ := u.User.Password()
		all = append(all, password)
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(s string) bool { return len(s) < minSecret })
}

var secretName = regexp.MustCompile(`(?i)TOKEN|SECRET|PASS|KEY|CREDENTIAL|AUTH($|_|ORIZATION)`)

// inheritedSecrets are those of this process's environment, which the program
// gets too.
func inheritedSecrets() []string {
	var all []string
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if u, err := url.Parse(value); secretName.MatchString(name) || err == nil && u.User != nil {
			all = append(all, spellings(value)...)
		}
	}
	return all
}

// tail keeps the end of standard error, where a traceback names its cause, and
// enough before it to recognise a secret that the cut would split.
type tail struct {
	secrets []string
	keep    int
	text    []byte
}

func newTail(secrets []string) *tail {
	t := &tail{secrets: secrets, keep: maxQuote}
	for _, secret := range secrets {
		t.keep = max(t.keep, maxQuote+len(secret))
	}
	return t
}

func (t *tail) Write(b []byte) (int, error) {
	t.text = append(t.text, b...)
	if extra := len(t.text) - t.keep - 1; extra > 0 { // one more shows that there was a cut
		t.text = slices.Delete(t.text, 0, extra)
	}
	return len(b), nil
}

// quote gives the end of the text on one line, without the secrets.
func (t *tail) quote() string {
	masked := bytes.Clone(t.text)
	const mask = 0 // a NUL is in no secret, and would not be shown anyway
	for _, secret := range t.secrets {
		for i := range t.text {
			if end := i + len(secret); end <= len(t.text) && string(t.text[i:end]) == secret {
				clear(masked[i:end])
			}
		}
	}
	var out []byte
	start := max(len(masked)-maxQuote, 0)
	if start > 0 {
		out = append(out, "..."...)
	}
	for i := start; i < len(masked); i++ {
		if masked[i] != mask {
			out = append(out, masked[i])
		} else if i == start || masked[i-1] != mask {
			out = append(out, "***"...)
		}
	}
	words := strings.FieldsFunc(string(bytes.ToValidUTF8(out, []byte("\uFFFD"))), func(r rune) bool { return r == ' ' || unicode.IsControl(r) })
	return strings.Join(words, " ")
}
