package config

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPathsResolveAgainstTheFileThatNamesThem(t *testing.T) {
	dir := files{
		"c.json":          `{"includes": ["link/a.json"]}`,
		"real/sub/a.json": `{"mounts": [{"path": "/a", "kind": "blob", "dataFile": "x"}, {"path": "/b", "kind": "blob", "dataFile": "../x"}]}`,
		"real/sub/x":      "\ufeffbeside\r\n\xff", "real/x": "above", "x": "wrong",
	}.write(t)
	require.NoError(t, os.Symlink("real/sub", "link"))
	t.Chdir("/")
	c, err := Load(dir+"/c.json", Options{})
	require.NoError(t, err)
	assert.Equal(t, "\ufeffbeside\r\n\xff", string(c.Tree.Mounts[0].BlobData), "a data file is kept byte for byte")
	assert.Equal(t, "above", string(c.Tree.Mounts[1].BlobData))
	var listed []string
	for _, p := range c.HostPaths {
		listed = append(listed, p.Key+" "+strings.TrimPrefix(p.Path, dir))
	}
	assert.Equal(t, []string{"config /c.json", "includes /link/a.json", "dataFile /link/x", "dataFile /real/x"}, listed)
}

func TestTextFilesAsEditorsSaveThem(t *testing.T) {
	for name, saved := range savings(t, "é\n\n世\n") {
		files{"help": saved}.write(t)
		assert.Equal(t, "é\n\n世\n", mustParse(t, inAPI(`"schemaFile": "help"`)).Tree.Mounts[0].Schema, name)
	}
}

func TestUnusableFiles(t *testing.T) {
	files{"latin1": "\xe9", "big": ""}.write(t)
	require.NoError(t, os.Truncate("big", 64<<20+1))
	require.NoError(t, exec.Command("mkfifo", "pipe").Run())
	for text, want := range map[string]string{
		inMount(`"kind": "blob", "dataFile": "gone"`):  "no such file or directory; create it",
		inMount(`"kind": "blob", "dataFile": "."`):     "it is a folder",
		inMount(`"kind": "blob", "dataFile": "pipe"`):  "it is a pipe",
		inMount(`"kind": "blob", "dataFile": "big"`):   "larger than the limit of 64 MiB",
		inMount(`"kind": "hostdir", "root": "latin1"`): "it is not a folder",
		inMount(`"kind": "hostdir", "root": "gone"`):   "no such file",
		inAPI(`"schemaFile": "latin1"`):                "is not UTF-8 text",
		`{"includes": ["pipe"]}`:                       "it is a pipe",
	} {
		_, err := parse(text)
		requireProblems(t, err, want)
	}
}

func TestAllowPathGuardsEveryPath(t *testing.T) {
	dir := files{"mnt/a.json": "{}"}.write(t)
	t.Setenv("PATH", dir+"/mnt")
	opts := Options{AllowPath: func(p HostPath) error {
		if strings.HasPrefix(p.Path, dir+"/mnt") {
			return errors.New("it is under the mount point")
		}
		return nil
	}}
	for _, text := range []string{
		`{"includes": ["mnt/a.json"]}`, `{"includes": ["mnt/*.json"]}`, `{"includes": ["**/*.json"]}`,
		`{"skillsRoot": "mnt"}`, `{"auditLog": "mnt/log"}`,
		inMount(`"kind": "blob", "dataFile": "mnt/a.json"`), inMount(`"kind": "hostdir", "root": "mnt"`),
		inProvider(`"command": ["mnt/run"]`), inProvider(`"command": ["run"]`),
		`{"skills": [{"name": "a", "description": "d", "scripts": ["."]}]}`,
	} {
		_, err := Parse([]byte(text), "c.json", dir, opts)
		requireProblems(t, err, "it is under the mount point")
	}
	_, err := Load("mnt/a.json", opts)
	requireProblems(t, err, "it is under the mount point")
}
