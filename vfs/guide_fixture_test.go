package vfs_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/require"
)

// guideTree has one provider, "p", which lists "lobby" and echoes anything else.
type guideTree struct {
	*vfs.FileSystem
	calls *atomic.Int64
}

func guideServe(t testing.TB, config vfs.Config, tree vfs.Tree) guideTree {
	t.Helper()
	fs, err := vfs.NewFileSystem(config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, fs.Close()) })
	g := guideTree{fs, new(atomic.Int64)}
	tree.Providers = map[string]vfs.Provider{"p": vfs.ProviderFunc(func(_ context.Context, req vfs.Request) ([]byte, error) {
		if g.calls.Add(1); strings.HasPrefix(req.Action, "list") {
			return []byte(`["lobby"]`), nil
		}
		return req.Body(), nil
	})}
	require.NoError(t, fs.Reload(tree))
	return g
}

func guideMount(t testing.TB, mounts ...vfs.MountEntry) guideTree {
	t.Helper()
	return guideServe(t, vfs.Config{}, vfs.Tree{Mounts: mounts})
}

func guideAction(path, schema string) vfs.MountEntry {
	return vfs.MountEntry{Path: path, Kind: vfs.KindAPI, Provider: "p", Write: "act", InputSchema: json.RawMessage(schema)}
}

func guideChat() []vfs.MountEntry {
	return []vfs.MountEntry{
		{Path: "/chat", Kind: vfs.KindDir, Description: "Team chat."},
		{Path: "/chat/status", Kind: vfs.KindAPI, Provider: "p", Read: "status", Description: "Who is online."},
		{Path: "/chat/topic", Kind: vfs.KindAPI, Provider: "p", Read: "topic", Write: "set", WriteParams: vfs.WriteRaw},
		{Path: "/chat/events", Kind: vfs.KindStream},
		{Path: "/chat/rooms", Kind: vfs.KindDynamicDir, Provider: "p", Read: "list"},
		guideAction("/chat/rooms/:room/send", `{"description": "Say something.", "required": ["text"], "properties": {"text": {"type": "string"}, "to": {}}}`),
		{Path: "/chat/rooms/:room/upload", Kind: vfs.KindAPI, Provider: "p", Write: "upload", WriteParams: vfs.WriteBase64},
		{Path: "/here", Kind: vfs.KindLink, Link: "/chat/rooms/lobby"},
		{Path: "/notes", Kind: vfs.KindMemory},
		{Path: "/readme", Kind: vfs.KindBlob},
	}
}

func guideRead(t testing.TB, c vfs.Client, path string) string {
	t.Helper()
	text, err := c.OpenRead(path)
	require.NoError(t, err)
	return string(text)
}

// guideTexts reads all the guidance that a walk finds, and each file's help.
func guideTexts(t testing.TB, c vfs.Client) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for e, err := range c.Walk(t.Context(), "/") {
		require.NoError(t, err)
		path := e.Path()
		if e.Info().Action {
			path += ".help"
		} else if e.Name != "AGENTS.md" && e.Name != "SKILL.md" {
			continue
		}
		if found, _ := c.Exists(t.Context(), path); found {
			texts[path] = guideRead(t, c, path)
		}
	}
	return texts
}

var guideBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)\n```$")

func guideCommands(text string) (commands []string) {
	for _, block := range guideBlock.FindAllStringSubmatch(text, -1) {
		commands = append(commands, strings.Split(block[1], "\n")...)
	}
	return commands
}

func guideTool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath("../.ci/node_modules/.bin/" + name)
	if err != nil {
		path, err = exec.LookPath(name)
	}
	if err != nil && os.Getenv("CI") != "true" {
		t.Skipf("needs %s", name)
	}
	require.NoError(t, err)
	return path
}

// guideRun has bash run each example of text in an empty folder, with cat telling
// what it was asked for, and then does the same on the tree. It returns the result
// of the last write. A write must be to file.
func guideRun(t testing.TB, c vfs.Client, text, file string) (result string) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o755))
	commands := guideCommands(text)
	bash := exec.Command(guideTool(t, "bash"), "-ec", `cat() { [[ $# = 1 && $1 != -* ]]; printf '%s\0' "$1"; }`+"\n"+strings.Join(commands, "\n"))
	bash.Dir = dir
	out, err := bash.CombinedOutput()
	require.NoError(t, err, "%s\n%s", commands, out)
	if strings.Contains(strings.Join(commands, ""), " > ") && file != "" {
		payload, err := os.ReadFile(filepath.Join(dir, file))
		require.NoError(t, err, text)
		answer, err := c.WriteFile(t.Context(), file, payload, vfs.WriteOptions{})
		require.NoError(t, err, text)
		result = string(answer)
	}
	for path := range strings.FieldsFuncSeq(string(out), func(r rune) bool { return r == 0 }) {
		guideRead(t, c, path)
	}
	return result
}

// guideRunAll runs the examples in all of a tree's guidance, and counts them.
func guideRunAll(t testing.TB, c vfs.Client) (count int) {
	t.Helper()
	for path, text := range guideTexts(t, c) {
		if info, err := c.Stat(t.Context(), path); err == nil && info.Kind == vfs.KindRendered {
			file, isHelp := strings.CutSuffix(path, ".help")
			if !isHelp {
				file = ""
				require.NotRegexp(t, "(?m)^(echo|printf) .* > ", strings.Join(guideCommands(text), "\n"), "an example in %s acts", path)
			}
			guideRun(t, c, text, file)
			count += len(guideCommands(text))
		}
	}
	return count
}
