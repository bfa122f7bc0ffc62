package provideropenapi_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	providerhttp "github.com/skills-fs/skills-fs/provider-http"
	provideropenapi "github.com/skills-fs/skills-fs/provider-openapi"
	"github.com/skills-fs/skills-fs/vfs"
)

func pets(t *testing.T, cfg provideropenapi.Config) *service {
	return newService(t, "testdata/pets.yaml").mount(cfg)
}

func TestReadsPerformTheGet(t *testing.T) {
	s := pets(t, provideropenapi.Config{})
	assert.Empty(t, s.skipped)
	for file, want := range map[string]string{
		"pets/get": "/pets", "pets/+/get": "/pets/", "pets/get_/get": "/pets/get",
		"pets/a b?#%:/get": "/pets/a%20b%3F%23%25%3A", "pets/=a%2Fb/get": "/pets/a%2Fb", "pets/=.x/get": "/pets/.x",
		"pets/7/+.json/get": "/pets/7.json", "diff/x/+.../y/get": "/diff/x...y", "styles/a,b/c,d/get": "/styles/.a,b/;b=c;b=d",
	} {
		assert.Equal(t, "GET "+want, s.read(file))
	}
}

func TestWritesBecomeRequests(t *testing.T) {
	s := pets(t, provideropenapi.Config{})
	for _, c := range [][3]string{
		{"pets/get", `{"limit": 2, "tag": ["a&", "b"], "since": "2020-01-01"}`, "GET /pets?limit=2&since=2020-01-01&tag=a%26&tag=b"},
		{"pets/get", `{"csv": ["a", "b"], "pipe": ["a", "b"], "space": ["a", "b"]}`, "GET /pets?csv=a%2Cb&pipe=a%7Cb&space=a+b"},
		{"pets/get", `{"deep": {"a": "1", "b": ["2"]}}`, "GET /pets?deep%5Ba%5D=1&deep%5Bb%5D%5B0%5D=2"},
		{"pets/get", `{"pair": {"a": "1"}, "spread": {"x": "2"}, "where": {"n": 1}}`, "GET /pets?pair=a%2C1&where=%7B%22n%22%3A1%7D&x=2"},
		{"search/get", `{"q": "é"}`, "GET /search?q=%C3%A9"},
		{"pets/post", `{"name": "<a>", "chip": 9007199254740993, "dry": true}`, `POST /pets?dry=true {"chip":9007199254740993,"name":"<a>"}`},
		{"pets/old/put", `{"name": "new", "parent": {"name": "p", "chip": null}}`, `PUT /pets/old {"name":"new","parent":{"chip":null,"name":"p"}}`},
		{"pets/a/delete", "\n", "DELETE /pets/a"},
		{"pets/a/+:feed/post", "{}", "POST /pets/a:feed"},
		{"pets/a/photo/put", "\x00\xff", "PUT /pets/a/photo \x00\xff"},
		{"pets/a/photo/post", `{"v": 1, "body_base64": "AP8="}`, "POST /pets/a/photo?v=1 \x00\xff"},
		{"pets/a/photo/patch", `{"body": "hi"}`, "PATCH /pets/a/photo hi"},
		{"tags/put", `{"body": ["a"]}`, `PUT /tags ["a"]`},
		{"tags/post", `{"name": "q", "body": {"name": "b"}}`, `POST /tags?name=q {"name":"b"}`},
		{"forms/post", `{"a": "x y", "b": ["1", "2"]}`, "POST /forms a=x+y&b=1&b=2"},
	} {
		if assert.NoError(t, s.write(c[0], c[1]), c[1]) {
			assert.Equal(t, c[2], s.read(c[0]))
		}
	}
	require.NoError(t, s.write("forms/put", `{"file": {"filename": "a.bin", "base64": "AP8="}, "note": "n", "meta": {}}`))
	assert.Contains(t, s.read("forms/put"), "filename=\"a.bin\"\r\nContent-Type: application/octet-stream\r\n\r\n\x00\xff\r\n")
}

func TestTheStandInRefusesWhatItsDocumentDoes(t *testing.T) {
	s := newService(t, "testdata/pets.yaml")
	for target, want := range map[string]int{"/search": 400, "/pets?limit=0": 400, "/none": 400, "/search?q=a": 200} {
		reply := httptest.NewRecorder()
		s.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, target, nil))
		assert.Equal(t, want, reply.Code, target)
	}
}

func TestBadInputSendsNothing(t *testing.T) {
	s := pets(t, provideropenapi.Config{})
	for _, c := range [][3]string{
		{"pets/get", `{"limt": 1}`, "limt"},
		{"pets/get", `{"limit": 0}`, "limit"},
		{"pets/get", `{"csv": ["a,b"]}`, "end of the item"},
		{"pets/get", `{"theme": "a; b=c"}`, "cookie"},
		{"pets/get", `{"header_tag": "a\r\nB: c"}`, "header"},
		{"pets/post", `{"name": "a", "parent": {}}`, "name"},
		{"pets/a/delete", `{"name": "b"}`, "this path is for"},
		{"pets/=/delete", `{}`, "needs a value"},
		{"pets/=../delete", `{}`, ".."},
		{"pets/a/photo/post", `{"body_base64": "?"}`, "base64"},
		{"forms/put", `{"file": "?"}`, "base64"},
	} {
		err := s.write(c[0], c[1])
		assert.ErrorIs(t, err, syscall.EINVAL, c[1])
		assert.ErrorContains(t, err, c[2])
	}
	for want, req := range map[syscall.Errno]vfs.Request{
		syscall.EACCES: {Action: "DELETE /pets/all", Params: []byte("{}")},
		syscall.ENOENT: {Action: "GET /none"},
		syscall.EINVAL: {Action: "GET /pets", Params: []byte(`{"limt": 1}`)},
	} {
		_, err := s.p.Call(t.Context(), req)
		assert.ErrorIs(t, err, want)
	}
	assert.Empty(t, s.requests())
}

func TestReadingEverythingOnlyGets(t *testing.T) {
	s := pets(t, provideropenapi.Config{})
	for entry, err := range s.fs.Walk(t.Context(), "/") {
		require.NoError(t, err)
		if !entry.IsDir() {
			s.read(entry.Path())
		}
	}
	// A fixed folder also lists the files of the parameter beside it, as pets/all has get.
	assert.Subset(t, s.requests(), []string{"GET /pets", "GET /pets/", "GET /pets/get", "GET /pets/all"})
	for _, request := range s.requests() {
		assert.Regexp(t, "^GET /pets", request)
	}
}

func TestConfiguredHeadersWin(t *testing.T) {
	s := pets(t, provideropenapi.Config{HTTP: providerhttp.Config{Headers: map[string]string{"x-key": "secret"}}})
	require.NoError(t, s.write("pets/get", `{"header_tag": "t", "theme": "dark"}`))
	assert.Equal(t, []string{"secret", "t", "theme=dark"}, []string{s.header.Get("X-Key"), s.header.Get("Tag"), s.header.Get("Cookie")})
	assert.ErrorIs(t, s.write("pets/get", `{"X-Key": "mine"}`), syscall.EINVAL)
}

func TestOnlyAGetIsRetried(t *testing.T) {
	s := pets(t, provideropenapi.Config{HTTP: providerhttp.Config{Retry: providerhttp.Retry{BaseDelay: time.Millisecond}}})
	s.statuses = []int{503, 200, 503, 404}
	require.NoError(t, s.write("search/get", `{"q": "a"}`))
	require.Error(t, s.write("pets/a/delete", `{}`))
	require.ErrorIs(t, s.write("pets/b/delete", `{}`), syscall.ENOENT)
	assert.Equal(t, []string{"GET /search?q=a", "GET /search?q=a", "DELETE /pets/a", "DELETE /pets/b"}, s.requests())
}

func TestASuccessThatReportsAnErrorFailsAnAction(t *testing.T) {
	for key, want := range map[*string]syscall.Errno{nil: syscall.EIO, new(""): 0} {
		s := pets(t, provideropenapi.Config{HTTP: providerhttp.Config{ErrorKey: key}})
		s.reply = `{"ok": false, "error": "not_in_channel"}`
		assert.Equal(t, want, vfs.Code(s.write("pets/a/delete", "{}")))
		assert.NoError(t, s.write("search/get", `{"q": "a"}`))
		assert.Equal(t, s.reply, s.read("search/get"))
	}
}

func TestSelection(t *testing.T) {
	s := pets(t, provideropenapi.Config{Include: []string{"* /pets*"}, Exclude: []string{"tag:admin", "deleteAll", "*.json", "typo"}})
	assert.Equal(t, []string{`"typo", in include or exclude, matches no operation`}, s.skipped)
	for file, want := range map[string]bool{"pets/get": true, "pets/a/put": true, "search/get": false, "pets/a/+.json/get": false} {
		exists, _ := s.fs.Exists(t.Context(), file)
		assert.Equal(t, want, exists, file)
	}
	assert.Error(t, s.write("pets/post", `{"name": "a"}`))
	// A parameter's value must not spell an operation that was left out.
	assert.ErrorIs(t, s.write("pets/all/delete", "{}"), syscall.EACCES)
	_, err := s.fs.ReadFile(t.Context(), "pets/a.json/get")
	assert.ErrorIs(t, err, syscall.EACCES)
	assert.Empty(t, s.requests())
	assert.NoError(t, s.write("pets/a/delete", "{}"))
}

func TestAnyValueStaysOneSegment(t *testing.T) {
	s := newLenientService(t, "testdata/pets.yaml").mount(provideropenapi.Config{})
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[a/?#%;:+= é\\\n]{1,12}`).Draw(t, "value")
		sent := strings.TrimPrefix(s.read("pets/="+url.PathEscape(value)+"/get"), "GET /pets/")
		require.False(t, strings.ContainsAny(sent, "/?#;"), sent)
		got, err := url.PathUnescape(sent)
		require.NoError(t, err)
		require.Equal(t, value, got)
	})
}
