package providerhttp

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEchoedSecretsStayOutOfErrors(t *testing.T) {
	cfg := Config{
		URL:     "/hooks/T0ZEBRA1?token=ZEBRA%2F2%26",
		Headers: map[string]string{"Authorization": "Bearer ZEBRA<3>é", "Cookie": "a=ZEBRA4; b=ZEBRA5", "X-Key": `ZEBRA"6`},
		Retry:   once, Breaker: Breaker{Failures: 1},
	}
	for name, spell := range map[string]func(string) string{
		"plain": func(s string) string { return s },
		"URL":   url.QueryEscape,
		"HTML":  html.EscapeString,
		"JSON": func(s string) string {
			body, _ := json.Marshal(map[string]string{"error": s, "other": ""})
			return strings.ReplaceAll(string(body), "Z", `\u005a`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, cfg, func(w http.ResponseWriter, r *http.Request) {
				echo := fmt.Sprint("unknown hooks caller ", r.RequestURI, r.URL.Query(), r.Header)
				reply(503, spell(echo))(w, r)
			})
			for _, message := range []string{s.fails(t, write, syscall.EIO), s.Health().Error()} {
				assert.Regexp(t, "unknown.hooks.caller", message)
				assert.NotContains(t, message, "EBRA")
			}
		})
	}
}

func TestSecretAcrossTheCutIsHidden(t *testing.T) {
	got := secrets{"ZEBRAZEBRA"}.quote(strings.Repeat("x", maxQuote-5) + "ZEBRAZEBRA")
	assert.True(t, strings.HasSuffix(got, "x***..."), got)
}

func FuzzQuote(f *testing.F) {
	f.Add("a\x1b[0m\n", "\xff")
	f.Add(`{"error":"`, `","n":1e999}`)
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "s3cr3t"
		got := secrets{secret}.quote(readable([]byte(before + secret + after)))
		require.NotContains(t, got, secret)
		require.True(t, utf8.ValidString(got))
		require.False(t, strings.ContainsFunc(got, unicode.IsControl))
		require.Less(t, len(got), 3*maxQuote)
	})
}
