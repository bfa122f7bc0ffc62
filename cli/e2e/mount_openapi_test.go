//go:build linux

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const shopDocument = `openapi: 3.1.0
info: {title: Shop, version: "1"}
paths:
  /pets:
    get: {parameters: [{name: status, in: query, schema: {type: string}}]}
    post: {requestBody: {content: {application/json: {schema: {required: [name]}}}}}
`

// openShop starts a service at $SHOP that wants $TOKEN, and gives what is posted to it.
func (s *site) openShop() <-chan string {
	posted := make(chan string, 10)
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch body, _ := io.ReadAll(r.Body); {
		case r.Header.Get("Authorization") != "Bearer tok-0123456789":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/openapi.yaml":
			_, _ = io.WriteString(w, shopDocument)
		case r.Method == http.MethodPost:
			posted <- string(body)
		case r.URL.RawQuery == "status=available":
			_, _ = io.WriteString(w, `[{"name": "Rex", "price": 30}, {"name": "Tom", "price": 12}]`)
		default:
			_, _ = io.WriteString(w, "[]")
		}
	}))
	s.Cleanup(shop.Close)
	s.env = append(s.env, "SHOP="+shop.URL, "TOKEN=tok-0123456789")
	return posted
}

func TestOpenAPIManualJoinsTwoServices(t *testing.T) {
	s := newMCPSite(t)
	s.openShop()
	blocks := regexp.MustCompile("(?s)```json\n(.*?)```.*?```bash\n(.*?)```.*?```text\n(.*?)```").FindStringSubmatch(page(t, "docs/mount-openapi.md"))
	require.NotNil(t, blocks)
	s.write("fs.json", blocks[1])
	s.run("PATH=$SERVERS:$PATH " + mountConfig)
	s.untilListed("mnt/memory/read_graph")
	assert.Equal(t, blocks[3], s.run("cd mnt\n"+blocks[2]))
}

func TestOpenAPIFlag(t *testing.T) {
	s := newSite(t)
	posted := s.openShop()
	s.write("openapi.yaml", shopDocument)
	const flags = ` --openapi openapi.yaml --base-url $SHOP --header 'Authorization: Bearer ${TOKEN}'`
	s.run("skills-fs fuse --mountpoint mnt" + flags + inBackground)
	assert.Equal(t, "[]", s.run("cat mnt/pets/get"))
	s.run("grep -q pets mnt/SKILL.md; grep -qx 'name: shop' mnt/SKILL.md; test $(ls mnt/skills) = shop; grep -r name mnt")
	s.refuses("echo {} > mnt/pets/post", "Invalid argument")
	require.Empty(t, posted)
	s.run(`echo '{"name": "Rex"}' > mnt/pets/post`)
	assert.JSONEq(t, `{"name": "Rex"}`, <-posted)

	assert.Equal(t, "[]", s.run("skills-fs sh"+flags+" -c 'cat pets/get'"))
	s.refuses("skills-fs sh --base-url $SHOP -c true", "only with --openapi")
}
