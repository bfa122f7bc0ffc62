package providermcp

import (
	"cmp"
	"encoding/base64"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/skills-fs/skills-fs/vfs/secret"
)

const (
	maxQuote = 2048
	// A shorter credential may be a word, as in POSTGRES_PASSWORD=postgres. In a
	// result it is masked only after its name.
	minInResult = 16
	// resultMask is unlike any text that someone means, so a payload that holds it
	// is a result on its way back, to take the place of the credential.
	resultMask = "***hidden-by-skills-fs***"
)

var (
	credentialName = regexp.MustCompile(`(?i)(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE)($|[_-])|(KEY|CREDENTIALS?|AUTHORIZATION|COOKIE|(^|[_-])(PASS|PW|PAT|AUTH))$`)
	// aboutCredential is the end of a name such as TOKEN_URL.
	aboutCredential = regexp.MustCompile(`(?i)[_-](URL|URI|ENDPOINT|NAME|ID|TYPE|FILE|DIR|PATH|LIMIT)$`)
)

// secrets knows what must not be shown. An error shows no value of Env, of a
// header or of the URL. A result must stay as it is but for credentials, which a
// tool that prints its environment would hand to any reader.
type secrets struct {
	inErrors, inResults []string // each the longest first
	named               []namedSecret
	concealed           atomic.Pointer[secrets] // see [Provider.Conceal]
}

type namedSecret struct {
	name    string
	pattern *regexp.Regexp
}

func secretsOf(cfg Config) *secrets {
	s := &secrets{}
	for name, value := range cfg.Env {
		s.hide(value)
		s.consider(name, value)
	}
	for name, value := range cfg.Headers {
		s.hide(value)
		s.consider(name, value)
		if _, token, ok := strings.Cut(value, " "); ok {
			s.consider(name, token)
		}
	}
	if u, err := url.Parse(cfg.URL); err == nil && cfg.URL != "" {
		s.consider("url", cfg.URL)
		for segment := range strings.SplitSeq(u.Path, "/") {
			if len(segment) >= 12 {
				s.hide(segment)
			}
		}
		for name, values := range u.Query() {
			s.hide(values[0])
			s.consider(name, values[0])
		}
	} else {
		for _, pair := range os.Environ() {
			name, value, _ := strings.Cut(pair, "=")
			s.consider(name, value)
		}
	}
	for i, argument := range cfg.Command {
		if name, value, ok := strings.Cut(argument, "="); ok {
			s.consider(name, value)
		}
		s.consider(cfg.Command[max(i-1, 0)], argument) // as in --token VALUE
	}
	for _, list := range []*[]string{&s.inErrors, &s.inResults} {
		slices.SortFunc(*list, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
		*list = slices.Compact(*list)
	}
	return s
}

func (s *secrets) hide(value string) {
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= secret.MinLength {
			s.inErrors = append(s.inErrors, secret.Spellings(line)...)
		}
	}
}

// consider takes a value as a credential if its name says so, and likewise the
// password of a URL.
func (s *secrets) consider(name, value string) {
	if u, err := url.Parse(value); err == nil {
		if password, _ := u.User.Password(); password != "" {
			s.credential(u.User.Username(), password)
			s.credential("Basic", base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
		}
	}
	switch {
	case !credentialName.MatchString(name) || aboutCredential.MatchString(name):
	case filepath.IsAbs(value):
		s.afterName(name, value) // it may be the place of a key, or a key in base64
	default:
		s.credential(name, strings.TrimSpace(value))
	}
}

func (s *secrets) credential(name, value string) {
	if s.hide(value); len(value) >= minInResult {
		s.inResults = append(s.inResults, secret.Spellings(value)...)
	} else {
		s.afterName(name, value)
	}
}

func (s *secrets) afterName(name, value string) {
	if len(value) < secret.MinLength {
		return
	}
	forms := secret.Spellings(value)
	for i := range forms {
		forms[i] = regexp.QuoteMeta(forms[i])
	}
	if pattern, err := regexp.Compile(`(` + regexp.QuoteMeta(name) + `[\\"' ]*[:=][\\"' ]*)(?:` + strings.Join(forms, "|") + `)`); err == nil {
		s.named = append(s.named, namedSecret{name, pattern})
	}
}

// scrub takes the credentials out of text that is served.
func (s *secrets) scrub(text string) string { return s.replace(text, resultMask) }

func (s *secrets) replace(text, mask string) string {
	for _, value := range s.inResults {
		text = strings.ReplaceAll(text, value, mask)
	}
	if more := s.concealed.Load(); more != nil {
		text = more.replace(text, mask)
	}
	for _, n := range s.named {
		if strings.Contains(text, n.name) {
			text = n.pattern.ReplaceAllString(text, "${1}"+mask)
		}
	}
	return text
}

// line gives text on one line, with no secret.
func (s *secrets) line(text string) string { return s.excerpt(text, math.MaxInt) }

// quote makes another program's text fit for a reason.
func (s *secrets) quote(text string) string { return s.excerpt(text, maxQuote) }

func (s *secrets) excerpt(text string, limit int) string {
	text = s.replace(strings.TrimSpace(text), secret.Mask)
	return secret.Excerpt(text, 0, min(len(text), limit), s.inErrors)
}
