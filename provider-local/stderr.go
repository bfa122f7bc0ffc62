package providerlocal

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/skills-fs/skills-fs/vfs/secret"
)

// maxQuote is how many bytes of standard error a reason holds.
const maxQuote = 1024

// spellings gives the ways in which a program is likely to print a value, or
// the part of it that is secret.
func spellings(value string) []string {
	value = strings.TrimSpace(value)
	parts := append(strings.Split(value, "\n"), value)
	if u, err := url.Parse(value); err == nil {
		password, _ := u.User.Password()
		parts = append(parts, password)
	}
	return secret.Spellings(slices.DeleteFunc(parts, func(s string) bool { return len(s) < secret.MinLength })...)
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
	for _, s := range secrets {
		t.keep = max(t.keep, maxQuote+len(s))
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
	return secret.Excerpt(string(t.text), max(len(t.text)-maxQuote, 0), len(t.text), t.secrets)
}
