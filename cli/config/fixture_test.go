package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type files map[string]string

// write stores the files in a new working folder, and gives its path.
func (f files) write(t testing.TB) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Chdir(dir)
	for name, text := range f {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
	return dir
}

// withEnv gives options whose only variables are these, each "NAME=value".
func withEnv(variables ...string) Options {
	return Options{LookupEnv: func(name string) (string, bool) {
		for _, v := range variables {
			if content, ok := strings.CutPrefix(v, name+"="); ok {
				return content, true
			}
		}
		return "", false
	}}
}

func parse(text string, variables ...string) (*Config, error) {
	return Parse([]byte(text), "c.json", "", withEnv(variables...))
}

// mustParse also holds the text against the shipped JSON Schema.
func mustParse(t *testing.T, text string, variables ...string) *Config {
	t.Helper()
	c, err := parse(text, variables...)
	require.NoError(t, err)
	assert.NoError(t, validateBySchema(t, []byte(text)))
	return c
}

func mustLoad(t *testing.T, variables ...string) *Config {
	t.Helper()
	c, err := Load("c.json", withEnv(variables...))
	require.NoError(t, err)
	return c
}

// requireProblems wants exactly these problems, each known by a part of its line.
func requireProblems(t *testing.T, err error, want ...string) {
	t.Helper()
	var got Problems
	require.ErrorAs(t, err, &got)
	require.Len(t, got, len(want), "%v", err)
	for i, p := range got {
		assert.Contains(t, p.String(), want[i])
		assert.NotEmpty(t, p.Remedy)
		assert.NotContains(t, p.String(), "\n")
	}
}

func pathsOf(c *Config) (paths []string) {
	for _, m := range c.Tree.Mounts {
		paths = append(paths, m.Path)
	}
	return paths
}

// withDir is a configuration of one folder, and any includes.
func withDir(path string, includes ...string) string {
	list := ""
	for _, include := range includes {
		list += `"` + include + `",`
	}
	return `{"includes": [` + list + `], "mounts": [{"path": "` + path + `", "kind": "dir"}]}`
}
