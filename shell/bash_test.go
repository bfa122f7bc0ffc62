package shell_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/shell"
	"github.com/skills-fs/skills-fs/vfs"
)

// files is what each script starts with. A name that ends with a slash is a
// folder, and content that starts with "->" makes a link.
var files = [][2]string{
	{"a.txt", "alpha\nbeta\ngamma\ndelta\nAlpha beta\n\nepsilon\n"},
	{"b.txt", "alpha\nBETA\ngamma\nzeta\nAlpha beta\n\nepsilon\neta\n"},
	{"nums", "10\n9\n-3\n2.5\n100\n9\n0\nx\n 7\n1e2\n"},
	{"dups", "a\na\nb\nA\nc\nc\nc\na\n"},
	{"people.csv", "name,age,city\nann,31,Oslo\nbob,4,Rome\ncy,31,Lima\ndee,100,\n"},
	{"app.log", "10:01 INFO start id=1\n10:02 WARN slow id=22\n10:03 ERROR disk_full id=333\n10:04 INFO ok id=4\n10:05 INFO ok id=5\n10:06 INFO ok id=6\n10:07 ERROR net down id=7\n"},
	{"users.json", `[{"name":"ann","id":2,"tags":["x","y"],"home":{"zip":null,"city":"Oslo"}},{"name":"bób","id":1,"tags":[],"home":{"zip":1.5,"city":"北京"}}]`},
	{"cjk", "你好 世界\ncafé naïve\n"},
	{"crlf", "one\r\ntwo\r\n"},
	{"nonl", "first\nlast"},
	{"empty", ""},
	{"bin", "ab\x00cd\nalpha\xff\n"},
	{"with space", "spaced\n"},
	{".hidden", "secret alpha\n"},
	{"void/", ""},
	{"src/", ""},
	{"src/main.go", "package main\n// TODO one\n"},
	{"src/README.md", "# alpha\n"},
	{"src/lib/", ""},
	{"src/lib/x.go", "package lib\n// todo two\n"},
	{"link", "->a.txt"},
	{"dirlink", "->src"},
	{"broken", "->nowhere"},
}

func populate(t *testing.T, tree *vfs.FileSystem, root string) {
	ctx := t.Context()
	require.NoError(t, tree.MkdirAll(ctx, root, 0o755))
	for _, file := range files {
		name := path.Join(root, file[0])
		var onHost, inTree error
		if target, isLink := strings.CutPrefix(file[1], "->"); isLink {
			onHost, inTree = os.Symlink(target, name), tree.Symlink(ctx, target, name)
		} else if strings.HasSuffix(file[0], "/") {
			onHost, inTree = os.Mkdir(name, 0o755), tree.Mkdir(ctx, name, 0o755)
		} else {
			onHost = os.WriteFile(name, []byte(file[1]), 0o644)
			_, inTree = tree.WriteFile(ctx, name, []byte(file[1]), vfs.WriteOptions{})
		}
		require.NoError(t, errors.Join(onHost, inTree))
	}
}

// scripts reads testdata/scripts: one to a line, where an indented line (by a
// tab, which is dropped) goes on with the one before.
func scripts(t testing.TB) map[string]string {
	names, err := filepath.Glob("testdata/scripts/*.txt")
	require.NoError(t, err)
	all := map[string]string{}
	for _, name := range names {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		var key string
		for i, line := range strings.Split(strings.TrimSpace(string(data)), "\n") {
			if more, ok := strings.CutPrefix(line, "\t"); ok {
				all[key] += "\n" + more
			} else {
				key = fmt.Sprintf("%s:%d", filepath.Base(name), i+1)
				all[key] = line
			}
		}
	}
	return all
}

// contents describes a tree, so that what a script left can be compared too.
func contents(t *testing.T, tree *vfs.FileSystem, root string) map[string]string {
	found := map[string]string{}
	for entry, err := range tree.Walk(t.Context(), root) {
		require.NoError(t, err)
		text := entry.Info().Mode.String()
		if entry.Type() == fs.ModeSymlink {
			text, _ = tree.Readlink(t.Context(), entry.Path())
		} else if data, err := tree.ReadFile(t.Context(), entry.Path()); err == nil {
			text += " " + string(data)
		}
		found[entry.Path()] = text
	}
	return found
}

func hostContents(t *testing.T, root string) map[string]string {
	found := map[string]string{}
	require.NoError(t, filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
		if err != nil || name == root {
			return err
		}
		if found[name] = info.Mode().String(); info.Mode().Type() == fs.ModeSymlink {
			found[name], _ = os.Readlink(name)
		} else if data, err := os.ReadFile(name); err == nil {
			found[name] += " " + string(data)
		}
		return nil
	}))
	return found
}

func compareWithBash(t *testing.T, script string) {
	root, tree := t.TempDir(), plainTree(t)
	populate(t, tree, root)
	cmd := bashCommand(root, "umask 022; "+script)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	want, _ := cmd.Output()

	got := run(t, newShell(t, tree, shell.Options{Dir: root}), script)
	note := fmt.Sprintf("%s\nours: %s\nbash: %s", script, got.Stderr, &stderr)
	require.Equal(t, string(want), got.Text(), note)
	require.Equal(t, cmd.ProcessState.ExitCode(), got.ExitCode, note)
	require.Equal(t, stderr.Len() > 0, len(got.Stderr) > 0, note)
	require.Equal(t, hostContents(t, root), contents(t, tree, root), note)
}

func TestScriptsGiveWhatBashGives(t *testing.T) {
	needGNU(t)
	all := scripts(t)
	require.GreaterOrEqual(t, len(all), 300)
	for name, script := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			compareWithBash(t, script)
		})
	}
}
