package providerhttp

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Config describes one HTTP provider. Only URL is required.
type Config struct {
	// URL is where calls are posted. A user and password in it are sent as
	// basic authentication, unless Headers has an Authorization.
	URL string
	// Headers go with every request, to URL's origin alone.
	Headers map[string]string
	// Timeout bounds a call whose context has no deadline, retries included,
	// and the wait for a feed's response headers. The default is 15 s.
	Timeout time.Duration
	Retry   Retry
	Breaker Breaker
	// ErrorKey is the top-level member that, when not empty, makes a 2xx reply
	// to a write or a listing a failure. Nil means "error", and "" means none.
	ErrorKey *string
}

// Retry says how a call that is safe to repeat is repeated.
type Retry struct {
	// Attempts counts the first try too, so 1 turns retries off. The default is 3.
	Attempts int
	// BaseDelay is the first pause. Each is twice the last, give or take half.
	// The default is 100 ms.
	BaseDelay time.Duration
}

// Breaker says when to stop calling a provider that is down.
type Breaker struct {
	// Failures is how many calls in a row must meet an outage. The default is 5.
	Failures int
	// Cooldown is how long calls are then refused. The default is 5 s.
	Cooldown time.Duration
}

func (c Config) withDefaults() (Config, error) {
	for _, field := range []struct {
		name     string
		negative bool
	}{
		{"timeout", c.Timeout < 0},
		{"retry.attempts", c.Retry.Attempts < 0},
		{"retry.baseDelay", c.Retry.BaseDelay < 0},
		{"breaker.failures", c.Breaker.Failures < 0},
		{"breaker.cooldown", c.Breaker.Cooldown < 0},
	} {
		if field.negative {
			return c, fmt.Errorf("%s must not be negative", field.name)
		}
	}
	c.Timeout = cmp.Or(c.Timeout, 15*time.Second)
	c.Retry.Attempts = cmp.Or(c.Retry.Attempts, 3)
	c.Retry.BaseDelay = cmp.Or(c.Retry.BaseDelay, 100*time.Millisecond)
	c.Breaker.Failures = cmp.Or(c.Breaker.Failures, 5)
	c.Breaker.Cooldown = cmp.Or(c.Breaker.Cooldown, 5*time.Second)
	c.ErrorKey = cmp.Or(c.ErrorKey, new("error"))
	return c, nil
}

// parseURL never quotes the URL, nor url.Parse's error, which does.
func parseURL(raw string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil {
		return nil, errors.New("url is malformed: check its port, and percent-encode special characters in a password or path")
	}
	if u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("url must start with http:// or https:// and name a host")
	}
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20") // url.Parse lets spaces through there
	return u, nil
}

// reservedHeaders frame a message or tell one write from another.
var reservedHeaders = []string{"Accept-Encoding", "Content-Length", "Idempotency-Key", "Transfer-Encoding", "X-Idempotency-Key"}

func parseHeaders(configured map[string]string, user *url.Userinfo) (http.Header, error) {
	header := http.Header{}
	for _, name := range slices.Sorted(maps.Keys(configured)) {
		key, value := http.CanonicalHeaderKey(name), strings.TrimSpace(configured[name])
		switch {
		case name == "" || strings.ContainsFunc(name, notInToken):
			// The name is not quoted: it may be a whole "Name: secret" line.
			return nil, errors.New("a header name is empty or holds a space, a colon or another separator")
		case strings.ContainsFunc(value, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }):
			return nil, fmt.Errorf("header %s holds a line break or another control character", key)
		case slices.Contains(reservedHeaders, key):
			return nil, fmt.Errorf("header %s cannot be configured: remove it", key)
		case header[key] != nil:
			return nil, fmt.Errorf("header %s is given twice", key)
		}
		header.Set(key, value)
	}
	if user != nil && header["Authorization"] == nil {
		password, _ := user.Password()
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	return header, nil
}

func notInToken(r rune) bool {
	return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
}
