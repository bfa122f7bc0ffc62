package providermcp

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestNamesThatNoFileCanHave(t *testing.T) {
	long := strings.Repeat("é", 200)
	files := map[string]string{
		"a/b": "a%2Fb", "a%2Fb": "a%252Fb", "..": "%2E.", ":id": "%3Aid", "{id}": "%7Bid}", "-rf": "%2Drf", "a\n\x00": "a%0A%00", "日本 語": "日本 語",
		"x.help": "x%2Ehelp", "AGENTS.md": "%41GENTS.md", "resources": "%72esources", long + "a": fileName(long + "a"), long + "b": fileName(long + "b"),
	}
	s, names := script{}, []string{"sys"}
	for name := range files {
		quoted, _ := json.Marshal(name)
		names, s["tools/call "+name] = append(names, name), `"result":{"content":[{"type":"text","text":`+string(quoted)+`}]}`
	}
	s["tools/list"] = toolsNamed(names...)
	m := mount(t, s.program())
	for name, file := range files {
		assert.Equal(t, name, m.call(file, "{}"))
	}
	mounts, _ := m.p.Mounts("s", "/")
	assert.Equal(t, "/%73ys", mounts[1].Path)
}

func TestFileNameCanBeReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringN(1, -1, 60).Draw(t, "name")
		back, err := url.PathUnescape(fileName(name))
		require.NoError(t, err)
		assert.Equal(t, name, back)
	})
}

// checkMountable wants a catalog of any names to be a tree in which no file hides another.
func checkMountable(t require.TestingT, names []string) {
	o := &offer{}
	for _, name := range names {
		item, _ := json.Marshal(map[string]string{"name": name, "uri": name, "uriTemplate": name})
		o.tools, o.prompts, o.resources, o.templates = append(o.tools, item), append(o.prompts, item), append(o.resources, item), append(o.templates, item)
	}
	p := &Provider{}
	p.state.Store(&state{catalog: newCatalog(o, Config{}, &secrets{})})
	mounts, _ := p.Mounts("s", "/")
	require.Empty(t, vfs.Check(vfs.Tree{Providers: map[string]vfs.Provider{"s": p}, Mounts: mounts}))
}

func TestAnyNamesCanBeMounted(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "b", "/", "/", "://", "{x}", "{y}", "{+x}", "{?q}", "{/p*}", ".", "..", "%2F", "-", ":", "_content", "sys", "resources", ".help", "{"})
	name := rapid.Map(rapid.SliceOfN(piece, 0, 5), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) { checkMountable(t, rapid.SliceOfN(name, 1, 12).Draw(t, "names")) })
}

func FuzzNames(f *testing.F) {
	f.Add("db://users/{id}", "db://users/{a,b:3}/x{?q}")
	f.Fuzz(func(t *testing.T, a, b string) {
		if len(a)+len(b) < 200 {
			checkMountable(t, []string{a, b})
		}
	})
}
