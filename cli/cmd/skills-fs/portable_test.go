package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type importer func(path string) *types.Package

func (i importer) Import(path string) (*types.Package, error) { return i(path), nil }

// This takes seconds, where "make cross" takes minutes to compile every dependency.
func TestTheCommandTypeChecksOnOtherSystems(t *testing.T) {
	if testing.Short() {
		t.Skip("parses every dependency")
	}
	for system, arch := range map[string]string{"darwin": "arm64", "windows": "amd64"} {
		list := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap", ".")
		list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0"), os.Stderr
		listed, err := list.Output()
		require.NoError(t, err)
		positions, checked := token.NewFileSet(), map[string]*types.Package{"unsafe": types.Unsafe}
		for packages := json.NewDecoder(bytes.NewReader(listed)); packages.More(); {
			var p struct {
				ImportPath, Dir string
				GoFiles         []string
				ImportMap       map[string]string
			}
			require.NoError(t, packages.Decode(&p))
			if checked[p.ImportPath] != nil {
				continue
			}
			files := make([]*ast.File, len(p.GoFiles))
			for i, name := range p.GoFiles {
				files[i], err = parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
				require.NoError(t, err)
			}
			config := types.Config{
				IgnoreFuncBodies: !strings.HasPrefix(p.ImportPath, "github.com/skills-fs/"),
				Sizes:            types.SizesFor("gc", arch),
				Importer:         importer(func(path string) *types.Package { return checked[cmp.Or(p.ImportMap[path], path)] }),
			}
			checked[p.ImportPath], err = config.Check(p.ImportPath, positions, files, nil)
			require.NoError(t, err, system)
		}
		require.Contains(t, checked, "github.com/skills-fs/skills-fs/fuse")
	}
}
