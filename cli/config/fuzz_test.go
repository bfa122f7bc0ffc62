package config

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Whatever the input, the reader either takes it, and then so does the JSON
// Schema, or gives problems that have a place in it and a remedy.
func FuzzParse(f *testing.F) {
	f.Add(everyKey)
	f.Add("\ufeff// a\r{\"includes\": [\"${A:-$B}/**/*.json\"],} /* b */")
	f.Add(inSkill(`"enabled": false, "scripts": ["x"], "mounts": [{"path": "/a", "kind": "dir"}]`))
	for _, text := range slices.Concat(slices.Sorted(maps.Keys(formFaults)), slices.Sorted(maps.Keys(meaningFaults))) {
		f.Add(text)
	}
	dir := f.TempDir()
	opts := withEnv("B=b")
	opts.AllowPath = func(p HostPath) error {
		if relative, err := filepath.Rel(dir, p.Path); err != nil || !filepath.IsLocal(relative) {
			return errors.New("it is outside the test's folder")
		}
		return nil
	}
	f.Setenv("PATH", dir)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse([]byte(text), "c.json", dir, opts)
		if err == nil {
			require.NoError(t, validateBySchema(t, []byte(text)))
			require.NoError(t, c.Close())
			return
		}
		var problems Problems
		require.ErrorAs(t, err, &problems)
		lines := strings.Count(text, "\n") + strings.Count(text, "\r") + 1
		for _, p := range problems {
			require.True(t, p.File == "c.json" && p.Line <= lines && p.Message != "" && p.Remedy != "", "%#v", p)
			require.NotContains(t, p.String(), "\n")
		}
	})
}
