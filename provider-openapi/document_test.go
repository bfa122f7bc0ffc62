package provideropenapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	providerhttp "github.com/skills-fs/skills-fs/provider-http"
	provideropenapi "github.com/skills-fs/skills-fs/provider-openapi"
	"github.com/skills-fs/skills-fs/vfs"
)

func posting(schema string) string {
	return `{post: {requestBody: {content: {application/json: {schema: ` + schema + `}}}}}`
}

func TestAFlawCostsOnlyItsOperation(t *testing.T) {
	s := newLenientService(t, saved(t, `openapi: 3.1.0
paths:
  x-note: 1
  /fine: {get: {responses: {200: {$ref: '#/none'}}}}
  /same/{a}: {get: {}}
  /same/{b}: {get: {}}
  /dangling: `+posting(`{properties: {a: {$ref: '#/none'}}}`)+`
  /outside: `+posting(`{$ref: '../other.yaml'}`)+`
  /circle: {$ref: '#/paths/~1circle'}
  /old: {post: {parameters: [{name: a, in: body}]}}
  /elsewhere: {get: {servers: [{url: 'http://127.0.0.1:1'}]}}
  /a/../b: {get: {}}
  /q?x: {get: {}}
`)).mount(provideropenapi.Config{})
	assert.Equal(t, "GET /fine", s.read("fine/get"))
	assert.Len(t, s.skipped, 8)
	for _, reason := range []string{"same file as GET /same/{a}", "leads to nothing", "outside the document's folder", "circle", `parameter "a"`, "server of its own", `".."`, "no query"} {
		assert.Contains(t, strings.Join(s.skipped, "\n"), reason)
	}
}

func TestSchemas(t *testing.T) {
	for _, c := range []struct{ version, schema, good, bad string }{
		{"3.1.0", `{type: [string, "null"], maxLength: 1}`, `{"body": null}`, `{"body": "ab"}`},
		{"3.1.0", `{$ref: '#/c/Named', required: [b]}`, `{"name": 1, "b": 1}`, `{"name": 1}`},
		{"3.0.0", `{properties: {a: {$ref: '#/c/Named', nullable: true, required: [b]}}}`, `{"a": null}`, `{"a": {}}`},
		{"3.0.0", `{properties: {a: {type: string, enum: [x], nullable: true}}}`, `{"a": null}`, `{"a": "y"}`},
		{"3.0.0", `{properties: {a: {type: string, pattern: '(?!x)', required: true, minLength: -1, multipleOf: 0}}}`, `{"a": "x"}`, `{"a": 1}`},
		{"3.0.0", `{oneOf: [{type: string, format: date}, {type: string, format: uuid}]}`, `{"body": "2020-01-01"}`, `{"body": 1}`},
		{"3.0.0", `{oneOf: [{required: [a]}, {required: [b]}]}`, `{"a": 1}`, `{"a": 1, "b": 1}`},
		{"3.0.0", `{$ref: '#/c/Cat'}`, `{"name": 1, "lives": 9}`, `{"lives": 9}`},
	} {
		s := newLenientService(t, saved(t, "\uFEFFopenapi: "+c.version+"\r\npaths: {/x: "+posting(c.schema)+`}
c:
  Named: {type: object, required: [name], oneOf: [{$ref: '#/c/Cat'}]}
  Cat: {allOf: [{$ref: '#/c/Named'}, {properties: {lives: {type: integer}}}]}
`)).mount(provideropenapi.Config{})
		assert.NoError(t, s.write("x/post", c.good), c.schema)
		assert.ErrorIs(t, s.write("x/post", c.bad), syscall.EINVAL, c.schema)
	}
}

func TestFlagsAsPeopleSpellThem(t *testing.T) {
	for yes, no := range map[string]string{"true": "false", "yes": "no", "On": "Off", `"true"`: `"false"`} {
		s := newLenientService(t, saved(t, fmt.Sprintf(`openapi: 3.0.0
paths: {/x: {get: {parameters: [
  {name: a, in: query, required: %[1]s, explode: %[2]s, schema: {type: array}},
  {name: b, in: query, required: %[2]s, schema: {type: string, nullable: %[1]s}}]}}}`, yes, no))).mount(provideropenapi.Config{})
		assert.ErrorIs(t, s.write("x/get", `{}`), syscall.EINVAL, yes)
		assert.NoError(t, s.write("x/get", `{"a": [1, 2], "b": null}`), yes)
		assert.Regexp(t, `a=1(,|%2C)2`, s.read("x/get"), no)
	}
}

func TestReferencesToOtherFiles(t *testing.T) {
	file := saved(t, "openapi: 3.0.0\npaths: {/x: {$ref: 'parts/x.yaml#/item'}}")
	parts := filepath.Join(filepath.Dir(file), "parts")
	require.NoError(t, os.Mkdir(parts, 0o755))
	require.NoError(t, os.WriteFile(parts+"/x.yaml", []byte("item: "+posting(`{$ref: '#/list/0'}`)+"\nlist: [{$ref: node.json}]"), 0o644))
	require.NoError(t, os.WriteFile(parts+"/node.json", []byte(`{"required": ["a"], "properties": {"next": {"$ref": "#"}}}`), 0o644))
	s := newLenientService(t, file).mount(provideropenapi.Config{})
	assert.NoError(t, s.write("x/post", `{"a": 1, "next": {"a": 2}}`))
	assert.ErrorIs(t, s.write("x/post", `{"a": 1, "next": {}}`), syscall.EINVAL)
}

func TestADocumentFromAURL(t *testing.T) {
	local, other := saved(t, "type: object"), newLenientService(t, "")
	keys := make(chan string, 10)
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		keys <- r.URL.Path + " " + r.Header.Get("X-Key")
		fmt.Fprintf(w, "openapi: 3.0.0\nservers: [{url: '/{v}', variables: {v: {default: v1}}}]\npaths: {/ok: {get: {}}, /file: %s, /far: %s}",
			posting(`{$ref: 'file://`+filepath.ToSlash(local)+`'}`), posting(`{$ref: '`+other.url+`/s'}`))
	}))
	defer host.Close()
	cfg := provideropenapi.Config{Document: host.URL + "/doc", HTTP: providerhttp.Config{Headers: map[string]string{"X-Key": "k"}}}

	other.file = cfg.Document
	other.mount(cfg)
	assert.Equal(t, "/doc ", <-keys, "the document's host is not the base URL")
	require.Len(t, other.skipped, 2)
	for _, reason := range other.skipped {
		assert.Contains(t, reason, "outside the document's origin")
	}
	assert.Empty(t, other.requests())

	p, err := provideropenapi.New(t.Context(), cfg)
	require.NoError(t, err)
	defer p.Close()
	_, err = p.Call(t.Context(), vfs.Request{Action: "GET /ok", Params: []byte("{}")})
	require.NoError(t, err)
	assert.Equal(t, []string{"/doc ", "/v1/ok k"}, []string{<-keys, <-keys})
}

func TestUnusableDocuments(t *testing.T) {
	for text, reason := range map[string]string{
		`{"swagger": "2.0"}`: "Swagger 2.0", "<html>": "not OpenAPI", "a: [": "neither JSON nor YAML", "openapi: 3.0.0": "set baseUrl",
		`{"a": `: "not valid JSON", "{\"openapi\": \"3.0.0\",\n/* all */ \"paths\": {}}": "not valid JSON: line 2", `{"openapi": "3.0.0",}`: "set baseUrl",
		"openapi: 3.0.0\nservers: [{url: 'http://127.0.0.1:1'}]": "headers go only to baseUrl",
	} {
		_, err := provideropenapi.New(t.Context(), provideropenapi.Config{Document: saved(t, text), HTTP: providerhttp.Config{Headers: map[string]string{"A": "b"}}})
		assert.ErrorContains(t, err, reason)
	}
}

// FuzzDocument checks that vfs takes whatever is mapped.
func FuzzDocument(f *testing.F) {
	seed, err := os.ReadFile("testdata/pets.yaml")
	require.NoError(f, err)
	f.Add(seed)
	f.Add([]byte(`{"openapi":"3.1","paths":{"/{a}{a}/:b//sys":{"put":{"requestBody":{"content":{"*/*":{"schema":{"not":{"$ref":"#"}}}}}}}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := provideropenapi.New(t.Context(), provideropenapi.Config{
			Document: "api", ReadFile: func(string) ([]byte, error) { return data, nil }, HTTP: providerhttp.Config{URL: "http://127.0.0.1:1"},
		})
		if err != nil {
			return
		}
		mounts, _ := p.Mounts("api", "/")
		for _, problem := range vfs.Check(vfs.Tree{Providers: map[string]vfs.Provider{"api": p}, Mounts: mounts}) {
			assert.True(t, problem.Warning, problem)
		}
	})
}
