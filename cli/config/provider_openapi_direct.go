package config

import (
	"errors"
	"net/url"
	"path/filepath"
	"strings"
)

// Service says how to reach an OpenAPI service that is served with no
// configuration. Variables in it expand as in a file.
type Service struct {
	BaseURL string
	// Headers are lines like "Authorization: Bearer ${TOKEN}".
	Headers []string
}

// IsZero reports whether nothing is set.
func (s Service) IsZero() bool { return s.BaseURL == "" && len(s.Headers) == 0 }

var directOpenAPI = DirectType{
	Name: "openapi", Argument: "FILE|URL", Usage: "serve the service with this OpenAPI document, with no configuration",
	define: func(text string, opts Options) (map[string]any, string, error) {
		headers := map[string]string{}
		for _, line := range opts.Service.Headers {
			name, content, ok := strings.Cut(line, ":")
			if _, repeated := headers[name]; !ok || repeated {
				return nil, "", errors.New(`a --header has no colon, or repeats a name; write each once, like 'Authorization: Bearer ${TOKEN}'`)
			}
			headers[name] = strings.TrimSpace(content)
		}
		keys := map[string]any{"openapi": verbatim(text), "headers": headers}
		if opts.Service.BaseURL != "" {
			keys["baseUrl"] = opts.Service.BaseURL
		}
		if u, err := url.Parse(text); err == nil && isURL(text) {
			return keys, u.Hostname(), nil
		}
		return keys, strings.TrimSuffix(filepath.Base(text), filepath.Ext(text)), nil
	},
}
