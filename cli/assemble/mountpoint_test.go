//go:build unix

package assemble_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skills-fs/skills-fs/cli/assemble"
)

func linkedFolders(t *testing.T) (top string) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Chdir(top)
	for _, dir := range []string{"mnt/sub", "mnt2/sub", "sub"} {
		require.NoError(t, os.MkdirAll(dir, 0o755))
	}
	for link, target := range map[string]string{
		"in": "mnt/sub", "abs": top + "/mnt", "chain": "abs", "beside": "mnt2", "loop": "loop",
		"sub/in": "../in", "mnt2/up": "..", "mnt2/sub/up": "../../sub",
	} {
		require.NoError(t, os.Symlink(target, link))
	}
	return top
}

func TestOutsideAgreesWithTheSystem(t *testing.T) {
	top := linkedFolders(t)
	point, err := assemble.NewMountPoint("chain")
	require.NoError(t, err)
	require.EqualValues(t, top+"/mnt", point)
	names := rapid.SampledFrom([]string{"mnt", "mnt2", "sub", "in", "abs", "chain", "beside", "loop", "up"})
	rapid.Check(t, func(t *rapid.T) {
		path := filepath.Join(top, filepath.Join(rapid.SliceOfN(names, 1, 4).Draw(t, "path")...))
		refusal := point.Outside(path)
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			assert.Equal(t, strings.HasPrefix(resolved+"/", top+"/mnt/"), refusal != nil)
		}
	})
}

func TestAPathThatOnlyPassesThroughTheMountIsInside(t *testing.T) {
	linkedFolders(t)
	require.NoError(t, os.Symlink("mnt/../sub", "through"))
	point, err := assemble.NewMountPoint("mnt")
	require.NoError(t, err)
	assert.Error(t, point.Outside("through/file"))
	assert.Error(t, point.Outside("mnt/missing/file"))
	assert.NoError(t, assemble.MountPoint("").Outside("mnt/file"))
}

func TestPlacement(t *testing.T) {
	linkedFolders(t)
	for _, test := range []struct{ point, config, refusal string }{
		{"mnt", `{"mounts": [{"path": "/h", "kind": "hostdir", "root": "mnt2"}]}`, ""},
		{"mnt", `{"mounts": [{"path": "/h", "kind": "hostdir", "root": "in"}]}`, "would hide it"},
		{"mnt", `{"mounts": [{"path": "/h", "kind": "hostdir", "root": "beside/up"}]}`, "contain itself"},
		{".", `{"providers": [{"id": "p", "command": ["/bin/cat"]}]}`, "would hide it"},
		{"mnt", `{"skillsRoot": "in"}`, ""},
		{"mnt/app/scripts", `{"skillsRoot": "mnt"}`, "written into the mount"},
	} {
		c, err := assemble.Check(assemble.Options{MountPoint: test.point, Source: assemble.Source{Data: []byte(test.config)}})
		if test.refusal != "" {
			assert.ErrorContains(t, err, test.refusal, test.config)
		} else if assert.NoError(t, err, test.config) {
			assert.NoError(t, c.Close())
		}
	}
}
