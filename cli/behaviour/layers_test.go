package behaviour

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var leaves = []string{"radix", "ringbuf", "flock", "eventbus", "skillgen"}

// above says which of its siblings a module may import, beside vfs and the leaves.
var above = map[string][]string{
	"provider-local": nil, "provider-http": nil, "provider-mcp": {"provider-local", "provider-http"}, "provider-openapi": {"provider-http"},
	"fuse": nil, "webdav": nil, "websocket": nil, "httpserve": nil,
	"shell": nil, "toolkit": {"shell"}, "mcp": {"toolkit", "shell"},
	"cluster": {"provider-http"},
}

func mayImport(module, sibling string) bool {
	allowed, listed := above[module]
	switch module {
	case sibling, "cshim", "bench", "examples":
		return true
	case "cli":
		return sibling != "cshim" && sibling != "bench" && sibling != "examples"
	case "vfs":
		return slices.Contains(leaves, sibling)
	}
	return listed && (sibling == "vfs" || slices.Contains(leaves, sibling) || slices.Contains(allowed, sibling))
}

// Tests count too, since what they import is in the module's go.mod.
func TestImportsPointOneWay(t *testing.T) {
	mods, err := filepath.Glob("../../*/go.mod")
	require.NoError(t, err)
	require.Greater(t, len(mods), len(above))
	for _, mod := range mods {
		root := filepath.Dir(mod)
		require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
			require.NoError(t, err)
			for _, spec := range file.Imports {
				if rest, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/skills-fs/skills-fs/"); ours {
					sibling, _, _ := strings.Cut(rest, "/")
					require.True(t, mayImport(filepath.Base(root), sibling), "%s imports %s", path, sibling)
				}
			}
			return nil
		}))
	}
}
