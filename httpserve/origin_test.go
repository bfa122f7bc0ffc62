package httpserve_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/httpserve"
)

func TestForeignPagesAreRefused(t *testing.T) {
	s := newSite(t, nil, httpserve.Options{AllowedOrigins: []string{" https://App.example:443/", "https://*.team.example"}})
	const cross = "Sec-Fetch-Site: cross-site"
	for _, test := range []struct {
		status  int
		line    string
		headers []string
	}{
		{200, "POST /f", []string{"Origin: http://localhost:8080"}},
		{200, "POST /f", []string{"Origin: http://localhost", "Host: localhost:80"}},
		{200, "POST /f", []string{"Origin: https://app.example", cross}},
		{200, "POST /f", []string{"Origin: https://a.b.team.example"}},
		{403, "POST /f", []string{"Origin: https://elsewhere.example"}},
		{403, "POST /f", []string{"Origin: http://localhost:3000"}},
		{403, "POST /f", []string{"Origin: null"}},
		{403, "POST /f", []string{"Origin: %zz"}},
		{403, "POST /f", []string{"Origin: http://app.example"}},
		{403, "POST /f", []string{"Origin: https://app.example:444"}},
		{403, "POST /f", []string{"Origin: https://app.example.elsewhere.example"}},
		{403, "POST /f", []string{"Origin: https://steam.example"}},
		{403, "POST https://localhost:8080/f", []string{"Origin: http://localhost:8080"}},
		{403, "GET /", []string{"Origin: https://elsewhere.example", "Upgrade: websocket"}},

		{200, "GET /jobs", []string{"Sec-Fetch-Site: none"}},
		{200, "GET /jobs", []string{"Sec-Fetch-Site: same-origin"}},
		{200, "GET /jobs", []string{"Sec-Fetch-Mode: cors"}},
		{200, "GET /jobs", []string{"Referer: http://localhost:8080/"}},
		{200, "GET /jobs", []string{cross, "Referer: https://app.example/page"}},
		{200, "GET /", []string{cross, "Sec-Fetch-Dest: document"}},
		{403, "GET /", []string{cross, "Sec-Fetch-Dest: iframe"}},
		{403, "GET /jobs", []string{cross, "Sec-Fetch-Dest: document"}},
		{403, "GET /jobs", []string{cross, "Sec-Fetch-Dest: image"}},
		{403, "GET /jobs", []string{"Sec-Fetch-Site: same-site"}},
		{403, "GET /jobs", []string{cross, "Referer: http://localhost:8080/"}},
		{403, "GET /jobs", []string{"Referer: http://elsewhere.example/"}},
		{403, "GET /jobs", []string{"Sec-Fetch-Site: none", "Sec-Purpose: prefetch;prerender"}},
	} {
		got := s.record(local, test.line, test.headers...)
		assert.Equal(t, test.status, got.Code, "%v", test)
		assert.Empty(t, got.Header().Get("Access-Control-Allow-Origin"))
	}
}

func TestCORS(t *testing.T) {
	const page = "https://app.example"
	s := newSite(t, nil, httpserve.Options{CORSOrigins: []string{page}}, users...)
	preflight := s.record(remote, "OPTIONS /f", "Origin: "+page, "Access-Control-Request-Method: PROPFIND", "Access-Control-Request-Headers: authorization,depth")
	assert.Equal(t, 204, preflight.Code)
	assert.Empty(t, preflight.Body.String())
	assert.Equal(t, "PROPFIND", preflight.Header().Get("Access-Control-Allow-Methods"))
	assert.Equal(t, "authorization,depth", preflight.Header().Get("Access-Control-Allow-Headers"))

	for credentials, status := range map[string]int{asBob: 200, "Accept: */*": 401} {
		got := s.record(remote, "OPTIONS /f", "Origin: "+page, credentials)
		assert.Equal(t, status, got.Code)
		assert.Equal(t, page, got.Header().Get("Access-Control-Allow-Origin"))
		assert.Equal(t, "true", got.Header().Get("Access-Control-Allow-Credentials"))
		assert.Contains(t, got.Header().Get("Access-Control-Expose-Headers"), "X-Errno")
	}
	assert.Equal(t, 403, s.record(remote, "OPTIONS /f", "Origin: https://elsewhere.example", "Access-Control-Request-Method: PUT").Code)
}

func TestEveryOriginIsWarnedOfAndGetsNoRememberedPassword(t *testing.T) {
	s := newSite(t, nil, httpserve.Options{CORSOrigins: []string{"*"}}, users...)
	assert.Contains(t, s.log.String(), "any web page")
	got := s.record(remote, "GET /f", "Origin: https://elsewhere.example", asBob)
	assert.Equal(t, "https://elsewhere.example", got.Header().Get("Access-Control-Allow-Origin"))
	assert.Empty(t, got.Header().Get("Access-Control-Allow-Credentials"))
}

func FuzzOrigin(f *testing.F) {
	for _, seed := range []string{"https://a.team.example", "https://a.team.example@b.example", "https://b.example#.team.example", "http://localhost:8080", "//localhost:8080", "*"} {
		f.Add(seed)
	}
	s := newSite(f, nil, httpserve.Options{AllowedOrigins: []string{"https://*.team.example"}})
	f.Fuzz(func(t *testing.T, page string) {
		if page == "" || s.record(local, "POST /f", "Origin: "+page).Code == 403 {
			return
		}
		u, err := url.Parse(page)
		require.NoError(t, err)
		host := strings.ToLower(u.Hostname())
		assert.True(t, host == "localhost" && u.Port() == "8080" || u.Scheme == "https" && strings.HasSuffix(host, ".team.example"))
	})
}
