package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOpenAPIDocumentIsReadAtEachLoad(t *testing.T) {
	dir := t.TempDir()
	load := func(paths string, previous *Config) *Config {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "api.yaml"), []byte("openapi: 3.0.0\npaths: "+paths), 0o644))
		c, err := Parse([]byte(`{"providers": [{"id": "api", "openapi": "api.yaml", "baseUrl": "http://127.0.0.1:1",
			"timeout": "1s", "include": ["GET *"], "exclude": ["* /no"]}]}`), "c.json", dir, Options{Previous: previous})
		require.NoError(t, err)
		t.Cleanup(func() { _ = c.Close() })
		return c
	}
	first := load("{/a: {get: {}, put: {}}, /no: {get: {}}, bad: {get: {}}}", nil)
	require.Len(t, first.Tree.Mounts, 2)
	assert.Equal(t, "/api/a/get", first.Tree.Mounts[1].Path)
	assert.ErrorContains(t, first.Warnings, "GET bad is skipped")
	assert.Equal(t, filepath.Join(dir, "api.yaml"), first.HostPaths[len(first.HostPaths)-1].Path)
	assert.Equal(t, "/api/b/get", load("{/b: {get: {}}}", first).Tree.Mounts[1].Path)
}

func TestOpenAPIFlagRefusals(t *testing.T) {
	_, err := ParseDirect("openapi", "none.yaml", t.TempDir(), Options{})
	assert.ErrorContains(t, err, "none.yaml")
	_, err = ParseDirect("openapi", "none.yaml", t.TempDir(), Options{Service: Service{Headers: []string{"Bearer hunter2"}}})
	require.ErrorContains(t, err, "no colon")
	assert.NotContains(t, err.Error(), "hunter2")
}
