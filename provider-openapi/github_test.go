package provideropenapi_test

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	provideropenapi "github.com/skills-fs/skills-fs/provider-openapi"
	"github.com/skills-fs/skills-fs/vfs"
)

const gitHubDocument = "../.ci/node_modules/@octokit/openapi/generated/api.github.com.json"

func needGitHub(t testing.TB) {
	if _, err := os.Stat(gitHubDocument); testing.Short() || err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs GitHub's document (npm ci in .ci), and no -short")
	}
}

var (
	placeholder = regexp.MustCompile(`\{[^{}]+\}`)
	shownWrite  = regexp.MustCompile("(?s)```sh\n(?:echo|printf '%s\\\\n') '(.*)' > ")
)

// TestGitHub takes each operation as an agent would: down the guides, to the
// file's help, and then the call that the help shows.
func TestGitHub(t *testing.T) {
	needGitHub(t)
	s := newService(t, gitHubDocument)
	s.mount(provideropenapi.Config{})
	total := 0
	for _, item := range s.doc.Paths.Map() {
		total += len(item.Operations())
	}
	files := s.mounts[1:]
	t.Logf("%d of %d operations mount; skipped: %q", len(files), total, s.skipped)
	assert.GreaterOrEqual(t, len(files)*100, total*99)

	var costs []int
	schemas, sum := 0, 0
	for _, m := range files {
		method, template, _ := strings.Cut(strings.TrimSuffix(m.Read+m.Write, m.Read+"?"), " ")
		item := s.doc.Paths.Value(template)
		s.route = &routers.Route{Spec: s.doc, Path: template, PathItem: item, Method: method, Operation: item.GetOperation(method)}
		file := concrete(m.Path, s.route)
		cost := s.descend(file, m.Path)
		if m.Write == "" {
			s.read(file)
		} else {
			help := s.read(file + ".help")
			cost += len(help)
			payload := "text"
			if m.WriteParams != vfs.WriteBase64 {
				shown := shownWrite.FindStringSubmatch(help)
				require.NotNil(t, shown, help)
				payload = strings.ReplaceAll(shown[1], `'\''`, "'")
			}
			assert.NoError(t, s.write(file, payload), "%s %s", file, payload)
		}
		schemas += len(m.InputSchema) + len(m.Description) + len(m.Schema)
		costs, sum = append(costs, cost), sum+cost
	}
	assert.Len(t, s.requests(), len(files))
	slices.Sort(costs)
	within, _ := slices.BinarySearch(costs, schemas/50+1)
	t.Logf("schemas %d bytes; read: mean %d, median %d, most %d; %d of %d within 2%%", schemas, sum/len(costs), costs[len(costs)/2], costs[len(costs)-1], within, len(costs))
	assert.LessOrEqual(t, sum/len(costs), schemas/100)
	assert.GreaterOrEqual(t, within*100, len(costs)*99)
}

// concrete fills in a mount's path with values that its parameters allow.
func concrete(pattern string, route *routers.Route) string {
	names := placeholder.FindAllString(route.Path, -1)
	return placeholder.ReplaceAllStringFunc(pattern, func(string) string {
		name := strings.Trim(names[0], "{}")
		names = names[1:]
		p := slices.Concat(route.Operation.Parameters, route.PathItem.Parameters).GetByInAndName("path", name)
		switch schema := p.Schema.Value; {
		case len(schema.Enum) > 0:
			return schema.Enum[0].(string)
		case strings.Contains(schema.Pattern, "sha256"):
			return "sha256:" + strings.Repeat("a", 64)
		case strings.Contains(schema.Pattern, `\.`):
			return "1.2.3"
		}
		return "7"
	})
}

// descend counts the guide of each folder on the way to a file, and its listing
// too where the guide has no row for the next step.
func (s *service) descend(file, pattern string) (cost int) {
	names, shown := strings.Split(file, "/")[1:], strings.Split(pattern, "/")[1:]
	for i := 0; i < len(names); i++ {
		dir := "/" + path.Join(names[:i]...)
		guide := placeholder.ReplaceAllString(s.read(path.Join(dir, "AGENTS.md")), "{}")
		cost += len(s.read(path.Join(dir, "AGENTS.md")))
		rest := placeholder.ReplaceAllString(path.Join(shown[i:]...), "{}")
		if strings.Contains(guide, "| `"+rest+"` |") {
			break
		}
		if next, _, _ := strings.Cut(rest, "/"); !strings.Contains(guide, "| `"+next+"/") {
			entries, err := s.fs.ReadDir(s.Context(), dir)
			require.NoError(s, err)
			require.True(s, slices.ContainsFunc(entries, func(e vfs.Entry) bool { return e.Name == next }), "nothing in %s leads to %s", dir, pattern)
			for _, e := range entries {
				cost += len(e.Name) + 1
			}
		}
	}
	return cost
}

func BenchmarkLoad(b *testing.B) {
	needGitHub(b)
	b.Run("skills-fs", func(b *testing.B) {
		for b.Loop() {
			cfg := provideropenapi.Config{Document: gitHubDocument}
			cfg.HTTP.URL = "http://127.0.0.1:1" // never called
			p, err := provideropenapi.New(b.Context(), cfg)
			require.NoError(b, err)
			mounts, _ := p.Mounts("api", "/")
			tree := vfs.Tree{Providers: map[string]vfs.Provider{"api": p}, Mounts: mounts}
			vfs.Check(tree) // as the command does before it serves
			fsys, err := vfs.NewFileSystem(vfs.Config{Logger: quiet})
			require.NoError(b, err)
			require.NoError(b, fsys.Reload(tree))
			_, err = fsys.ReadDir(b.Context(), "/")
			require.NoError(b, err)
			require.NoError(b, fsys.Close())
		}
	})
	b.Run("kin-openapi", func(b *testing.B) {
		for b.Loop() {
			data, err := os.ReadFile(gitHubDocument) // LoadFromFile would cache it
			require.NoError(b, err)
			_, err = openapi3.NewLoader().LoadFromData(data)
			require.NoError(b, err)
		}
	})
}
