package providerhttp

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBadConfigIsRefusedWithoutQuotingSecrets(t *testing.T) {
	const url = "http://provider.invalid"
	for want, cfg := range map[string]Config{
		"must start with":   {URL: "provider.invalid/hunter2"},
		"name a host":       {URL: "https:///hunter2"},
		"malformed":         {URL: "http://me:hunter2%@provider.invalid"},
		"header name":       {URL: url, Headers: map[string]string{"Authorization: hunter2": ""}},
		"line break":        {URL: url, Headers: map[string]string{"X-Key": "hunter2\r\nX-Other: 1"}},
		"given twice":       {URL: url, Headers: map[string]string{"X-Key": "hunter2", "x-key": "hunter2"}},
		"Idempotency-Key":   {URL: url, Headers: map[string]string{"idempotency-key": "hunter2"}},
		"timeout":           {URL: url, Timeout: -1},
		"retry.attempts":    {URL: url, Retry: Retry{Attempts: -1}},
		"breaker.cooldown ": {URL: url, Breaker: Breaker{Cooldown: -1}},
	} {
		_, err := New(cfg)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestUserInTheURLIsBasicAuthentication(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply(200, r.Header.Get("Authorization"))(w, r)
	}))
	defer server.Close()
	cfg := Config{URL: strings.Replace(server.URL, "//", "//me:p%40ss@", 1)}
	assert.Equal(t, "Basic bWU6cEBzcw==", new(site).connect(t, cfg).succeeds(t, read))
	cfg.Headers = map[string]string{"authorization": "Bearer x"}
	assert.Equal(t, "Bearer x", new(site).connect(t, cfg).succeeds(t, read))
}
