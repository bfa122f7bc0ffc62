package config

import (
	"slices"
	"time"

	providerhttp "github.com/skills-fs/skills-fs/provider-http"
	"github.com/skills-fs/skills-fs/vfs"
)

type urlConfig = providerhttp.Config

func init() { providerTypes = append(providerTypes, urlProvider) }

var urlProvider = providerType[urlConfig]{
	keys: []key[urlConfig]{
		field("url", "Where each call is posted.", endpoint,
			func(c *urlConfig) *string { return &c.URL }),
		field("headers", "Headers sent with each call.", headers,
			func(c *urlConfig) *map[string]string { return &c.Headers }),
		field("timeout", `The deadline of one call. Default "15s".`, duration,
			func(c *urlConfig) *time.Duration { return &c.Timeout }),
		nested("retry", "How a failed read is tried again.",
			field("attempts", "Tries in all; 1 turns retries off. Default 3.", count,
				func(c *urlConfig) *int { return &c.Retry.Attempts }),
			field("baseDelay", `The first wait; each later one is about twice the last. Default "100ms".`, duration,
				func(c *urlConfig) *time.Duration { return &c.Retry.BaseDelay })),
		nested("breaker", "When calls are refused at once because the provider is down.",
			field("failures", "Outages in a row that open the breaker. Default 5.", count,
				func(c *urlConfig) *int { return &c.Breaker.Failures }),
			field("cooldown", `How long it stays open. Default "5s".`, duration,
				func(c *urlConfig) *time.Duration { return &c.Breaker.Cooldown })),
		field("errorKey", `The member of a 2xx reply that marks a failure. Default "error"; "" turns this off.`,
			refine(prose, func(s string, _ value) (*string, bool) { return &s, true }),
			func(c *urlConfig) **string { return &c.ErrorKey }),
	},
	build: func(c urlConfig) (vfs.Provider, error) { return providerhttp.New(c) },
}

// keysLikeURL gives another type of provider keys that mean what they do for this one.
func keysLikeURL[C any](part func(*C) *urlConfig, names ...string) (keys []key[C]) {
	for _, k := range urlProvider.keys {
		if slices.Contains(names, k.name) {
			keys = append(keys, key[C]{name: k.name, doc: k.doc, schema: k.schema, read: func(c *C, v value) bool { return k.read(part(c), v) }})
		}
	}
	return keys
}

var endpoint = refine(filled, func(url string, v value) (string, bool) {
	return url, v.accepted(tryURL(urlConfig{URL: url}), `write it like "http://localhost:9000/invoke"`)
})

var headers = pairs(confidential, `each header is written like "Authorization": "Bearer ${TOKEN}"`, func(pair map[string]string) error {
	return tryURL(urlConfig{URL: "http://localhost", Headers: pair})
})

// tryURL asks the provider what it would refuse. Making one connects to nothing.
func tryURL(c urlConfig) error {
	p, err := providerhttp.New(c)
	if err != nil {
		return err
	}
	return p.Close()
}
