package provideropenapi_test

import (
	"bytes"
	"cmp"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	provideropenapi "github.com/skills-fs/skills-fs/provider-openapi"
	"github.com/skills-fs/skills-fs/vfs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var quiet = slog.New(slog.DiscardHandler)

// service is a stand-in on loopback, and the tree that calls it. If it has a doc
// it answers 400 to what kin-openapi's validator refuses.
type service struct {
	*testing.T
	file    string
	doc     *openapi3.T
	route   *routers.Route // the operation that is expected; if nil, the first that fits
	url     string
	fs      *vfs.FileSystem
	p       *provideropenapi.Provider
	mounts  []vfs.MountEntry
	skipped []string

	mu       sync.Mutex
	seen     []string
	header   http.Header
	statuses []int  // of the next replies
	reply    string // by default, the request
}

func newService(t *testing.T, file string) *service {
	s := newLenientService(t, file)
	var err error
	s.doc, err = openapi3.NewLoader().LoadFromFile(file)
	require.NoError(t, err)
	return s
}

func newLenientService(t *testing.T, file string) *service {
	s := &service{T: t, file: file}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func saved(t *testing.T, text string) string {
	file := filepath.Join(t.TempDir(), "api.yaml")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
	return file
}

func (s *service) mount(cfg provideropenapi.Config) *service {
	cfg.Document, cfg.HTTP.URL = s.file, s.url
	var err error
	s.p, err = provideropenapi.New(s.Context(), cfg)
	require.NoError(s, err)
	s.fs, err = vfs.NewFileSystem(vfs.Config{Logger: quiet})
	require.NoError(s, err)
	s.Cleanup(func() { _, _ = s.fs.Close(), s.p.Close() })
	s.mounts, s.skipped = s.p.Mounts("api", "/")
	require.NoError(s, s.fs.Reload(vfs.Tree{Providers: map[string]vfs.Provider{"api": s.p}, Mounts: s.mounts}))
	return s
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	line := strings.TrimSpace(r.Method + " " + r.RequestURI + " " + string(body))
	s.seen, s.header, r.Body = append(s.seen, line), r.Header.Clone(), io.NopCloser(bytes.NewReader(body))
	if len(s.statuses) > 0 {
		w.WriteHeader(s.statuses[0])
		s.statuses = s.statuses[1:]
	} else if s.doc != nil {
		if err := s.validate(r); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
	}
	_, _ = io.WriteString(w, cmp.Or(s.reply, line))
}

func (s *service) validate(r *http.Request) error {
	routes := []*routers.Route{s.route}
	if s.route == nil {
		routes = nil
		for _, template := range s.doc.Paths.InMatchingOrder() {
			item := s.doc.Paths.Value(template)
			routes = append(routes, &routers.Route{Spec: s.doc, Path: template, PathItem: item, Method: r.Method, Operation: item.GetOperation(r.Method)})
		}
	}
	for _, route := range routes {
		pattern := "^" + placeholder.ReplaceAllString(strings.ReplaceAll(route.Path, ".", `\.`), "([^/]+)") + "$"
		values := regexp.MustCompile(pattern).FindStringSubmatch(r.URL.EscapedPath())
		if values == nil || route.Operation == nil || route.Method != r.Method {
			continue
		}
		params := map[string]string{}
		for i, name := range placeholder.FindAllString(route.Path, -1) {
			params[strings.Trim(name, "{}")], _ = url.PathUnescape(values[i+1])
		}
		return openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{
			Request: r, PathParams: params, Route: route,
			Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
		})
	}
	return routers.ErrPathNotFound
}

func (s *service) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

func (s *service) read(file string) string {
	s.Helper()
	data, err := s.fs.ReadFile(s.Context(), file)
	require.NoError(s, err)
	return string(data)
}

func (s *service) write(file, payload string) error {
	_, err := s.fs.WriteFile(s.Context(), file, []byte(payload), vfs.WriteOptions{})
	return err
}
