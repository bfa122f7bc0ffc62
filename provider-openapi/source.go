package provideropenapi

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	providerhttp "github.com/skills-fs/skills-fs/provider-http"
)

const (
	maxDownload = 128 << 20
	maxParts    = 10_000
)

func isWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

func openDocument(ctx context.Context, cfg Config) (*document, error) {
	d := &document{}
	if strings.Contains(cfg.Document, "://") {
		location, err := url.Parse(cfg.Document)
		if err != nil || !isWeb(location) {
			return nil, errors.New("the document's URL is malformed; give a path, or a URL that starts with http:// or https://")
		}
		location.Fragment = ""
		d.location, d.read = location, webReader(ctx, location, cfg.HTTP)
		return d, d.load()
	}
	file, err := filepath.Abs(cfg.Document)
	if err != nil {
		return nil, err
	}
	if cfg.ReadFile == nil {
		cfg.ReadFile = os.ReadFile
	}
	d.location = &url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(file))}
	folder := strings.TrimSuffix(path.Dir(d.location.Path), "/") + "/"
	d.read = func(u *url.URL) ([]byte, error) {
		name, below := strings.CutPrefix(path.Clean(u.Path), folder)
		if !sameOrigin(u, d.location) || !below || !filepath.IsLocal(name) {
			return nil, errors.New("it is outside the document's folder")
		}
		return cfg.ReadFile(filepath.Join(filepath.Dir(file), name))
	}
	return d, d.load()
}

// webReader sends the headers along only if the document has the base URL's origin.
func webReader(ctx context.Context, location *url.URL, cfg providerhttp.Config) func(*url.URL) ([]byte, error) {
	if base, err := url.Parse(cfg.URL); err != nil || !sameOrigin(base, location) {
		cfg.Headers = nil
	}
	return func(u *url.URL) ([]byte, error) {
		if !sameOrigin(u, location) {
			return nil, errors.New("it is outside the document's origin")
		}
		cfg.URL = u.String()
		client, err := providerhttp.New(cfg)
		if err != nil {
			return nil, err
		}
		defer client.Close()
		return client.Do(ctx, providerhttp.Exchange{Method: http.MethodGet, MaxResponse: maxDownload})
	}
}
