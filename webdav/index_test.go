package webdav_test

import (
	"encoding/json"
	"flag"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

var screenshot = flag.String("screenshot", "", "save the index page as a PNG at this absolute path")

func TestIndexAsJSON(t *testing.T) {
	s := newSite(t, blob("/app/a b", "12"), link("/app/up", "/"), link("/app/gone", "/nowhere"), link("/app/scratch", "/mem"))
	var index struct {
		Path    string
		Entries []map[string]any
	}
	require.NoError(t, json.Unmarshal([]byte(s.do("GET", "/app", "", "Accept", "application/json").is(200).body), &index))
	for _, entry := range index.Entries {
		assert.NotEmpty(t, entry["modified"])
		delete(entry, "modified")
	}
	assert.Equal(t, "/app", index.Path)
	assert.Equal(t, []map[string]any{
		{"name": "a b", "type": "file", "href": "/app/a%20b", "size": 2.0},
		{"name": "events", "type": "stream"},
		{"name": "events.peek", "type": "file", "href": "/app/events.peek"},
		{"name": "gone", "type": "broken link"},
		{"name": "say", "type": "action", "href": "/app/say"},
		{"name": "scratch", "type": "folder", "href": "/app/scratch/"},
		{"name": "send", "type": "action", "href": "/app/send"},
		{"name": "status", "type": "file", "href": "/app/status"},
		{"name": "up", "type": "loop"},
	}, index.Entries)
	assert.JSONEq(t, `{"path":"/mem","entries":[]}`, s.do("GET", "/mem/?format=json", "").body)
}

func TestTheIndexKeepsOurOriginAndServedPagesDoNot(t *testing.T) {
	s := newSite(t, blob("/page.html", "<p>"))
	policy := func(path string) string { return s.do("GET", path, "").header.Get("Content-Security-Policy") }
	assert.Contains(t, policy("/"), "default-src 'none'")
	assert.NotContains(t, policy("/"), "sandbox")
	assert.Contains(t, policy("/page.html"), "sandbox;")
}

// browse returns the DOM of a page once Chromium has loaded it.
func browse(t *testing.T, url string, flags ...string) string {
	flags = append(flags, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--user-data-dir="+t.TempDir(), "--dump-dom", url)
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	return output(t, tool(t, "chromium", flags...))
}

func TestHostileNamesStayTextInChromium(t *testing.T) {
	t.Parallel()
	const dir = `/mem/<h1 onclick="x">&amp;`
	shown := map[string]string{"invoice\u202egpj.exe": `"invoice\u202egpj.exe"`, "two\nlines": `"two\nlines"`, "bad\xffbyte": `"bad\xffbyte"`}
	for _, name := range []string{
		"<script>document.title='owned'", "<img src=x onerror=document.title='owned'>", `"><svg onload=alert(1)>`, "' onmouseover='x",
		"javascript:alert(1)", "<!--", "{{.Path}}", "a?b#c%41", `\\evil.test`, "  spaces  ", "名前 שלום", strings.Repeat("long", 60),
	} {
		shown[name] = name
	}
	s := newSite(t)
	for name := range shown {
		s.write(dir+"/"+name, name)
	}
	for name, target := range map[string]string{"events": "/app/events", "send": "/app/send", "app": "/app"} {
		require.NoError(t, s.fs.Symlink(s.ctx, target, dir+"/"+name))
	}
	var flags []string
	if *screenshot != "" {
		flags = []string{"--screenshot=" + *screenshot, "--window-size=1100,900"}
	}
	page, err := html.Parse(strings.NewReader(browse(t, s.serve()+(&url.URL{Path: dir}).EscapedPath()+"/", flags...)))
	require.NoError(t, err)

	links := map[string]string{}
	for node := range page.Descendants() {
		if node.Type != html.ElementNode {
			continue
		}
		assert.Contains(t, strings.Fields("html head meta title style body h1 table thead tbody tr th td a"), node.Data)
		for _, attr := range node.Attr {
			assert.Contains(t, strings.Fields("lang charset name content class colspan href rel"), attr.Key)
			if attr.Key == "href" {
				links[node.FirstChild.Data] = attr.Val
			}
		}
		if slices.Contains([]string{"title", "h1"}, node.Data) {
			assert.Equal(t, dir, node.FirstChild.Data)
		}
	}
	for name, text := range shown {
		require.Contains(t, links, text)
		assert.Equal(t, name, s.do("GET", links[text], "").is(200).body)
	}
	assert.Equal(t, "/mem/", links["../"])
	assert.NotContains(t, links, "events")
}

func TestServedContentRunsNoScriptInChromium(t *testing.T) {
	t.Parallel()
	const script = `<script>document.documentElement.setAttribute("id", "r" + "an")</script>`
	s := newSite(t, blob("/sniffed", "<html>shown"+script+`<img src="/app/events"><iframe src="/app/events"></iframe>`))
	s.write("/mem/picture.svg", `<svg xmlns="http://www.w3.org/2000/svg"><text>shown</text>`+script+`</svg>`)
	s.write("/app/events", "one\n")
	url := s.serve()
	for _, path := range []string{"/sniffed", "/mem/picture.svg"} {
		dom := browse(t, url+path)
		assert.Contains(t, dom, "shown")
		assert.NotContains(t, dom, `id="ran"`)
	}
	assert.Equal(t, "one\n", s.read("/app/events.peek"))
}
