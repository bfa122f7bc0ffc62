package providerhttp

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestDoSendsAnyRequestBelowTheURL(t *testing.T) {
	s := serve(t, Config{URL: "/v1/?key=k", Headers: map[string]string{"X-Team": "ours"}}, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Method, " ", r.RequestURI, r.Header["Content-Type"], r.Header["X-Team"], r.Header["X-Page"], r.TransferEncoding, string(body))
	})
	for want, x := range map[string]Exchange{
		"GET /v1/pets/a%2Fb?key=k&q=x+%26+y[] [ours] [] []": {Method: "GET", Path: "/pets/a%2Fb", Query: url.Values{"q": {"x & y"}}},
		"GET /v1/reset?key=k[] [ours] [] []":                {Method: "GET", Path: "reset", Intent: vfs.IntentWrite},
		"PUT /v1/?key=k[text/plain] [ours] [2] []hi": {
			Method: "PUT", Intent: vfs.IntentWrite, Body: []byte("hi"),
			Header: http.Header{"content-type": {"text/plain"}, "X-Team": {"theirs"}, "X-Page": {"2"}},
		},
	} {
		got, err := s.Do(t.Context(), x)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}

func TestDoRefusesAMalformedRequest(t *testing.T) {
	s := serve(t, Config{URL: "/v1", Breaker: Breaker{Failures: 1}}, reply(200, ""))
	for _, x := range []Exchange{
		{Path: "../admin"}, {Path: "a/%2e%2E/b"}, {Path: "a%2F..%2Fb"}, {Path: "a b"}, {Path: "a?b"}, {Path: "%zz"},
		{Method: "NO GOOD"}, {Header: http.Header{"X-Note": {"a\nb"}}},
	} {
		_, err := s.Do(t.Context(), x)
		assert.ErrorIs(t, err, syscall.EINVAL, "%+v", x)
	}
	assert.Zero(t, s.requests.Load())
	assert.NoError(t, s.Health())
}
