package vfs_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestCheckNamesTheEntryAndTheKey(t *testing.T) {
	action := func(change func(*mountEntry)) mountEntry { return with(actionAt("/x"), change) }
	for _, c := range []struct {
		entry      mountEntry
		key, words string
	}{
		{mountEntry{Path: "/x", Kind: "file"}, "kind", "blob"},
		{mountEntry{Path: "/x", Kind: vfs.KindRendered}, "kind", "Render"},
		{blobAt("x", ""), "path", "slash"},
		{blobAt("/"+strings.Repeat("n", 256), ""), "path", "255"},
		{blobAt(strings.Repeat("/n", 2049), ""), "path", "4096"},
		{dirAt("/taken/"), "path", "duplicates"},
		{blobAt("/q.wait", ""), "path", "conflicts with /q"},
		{blobAt("/sys/error", ""), "path", "built-in"},
		{blobAt("/sys", ""), "path", "built-in"},
		{moded(dirAt("/x"), os.ModeSetuid|0o755), "mode", "0777"},
		{linkAt("/x", ""), "link", "target"},
		{action(func(e *mountEntry) { e.Write = "" }), "", "needs an action"},
		{action(func(e *mountEntry) { e.Timeout = -1 }), "", "negative"},
		{action(func(e *mountEntry) { e.Provider = "" }), "provider", "needs a provider"},
		{action(func(e *mountEntry) { e.Provider = "q" }), "provider", "one of: p"},
		{action(func(e *mountEntry) { e.WriteParams = "xml" }), "writeParams", "base64"},
		{action(func(e *mountEntry) { e.Flush.Newline = true }), "flush", "raw"},
		{logAt("/x", vfs.Flush{Bytes: -1}), "flush", "negative"},
		{with(rawAt("/x"), func(e *mountEntry) { e.InputSchema = []byte("{}") }), "inputSchema", "JSON payloads"},
		{guideAction("/x", `{"type": 1}`), "inputSchema", "not a usable"},
		{guideAction("/x", `{`), "inputSchema", "not a usable"},
		{guideAction("/x", `{"$ref": "other.json"}`), "inputSchema", "not a usable"},
		{with(listAt("/x"), func(e *mountEntry) { e.Read = "" }), "read", "lists"},
		{streamAt("/x/:id/q"), "path", "parameter"},
		{with(streamAt("/x"), func(e *mountEntry) { e.Backpressure = "spill" }), "backpressure", "drop"},
		{with(streamAt("/x"), func(e *mountEntry) { e.Provider, e.Read = "p", "feed" }), "provider", "cannot feed"},
	} {
		r := newRig(t, dirAt("/taken"), streamAt("/q"))
		problems := vfs.Check(r.tree(dirAt("/taken"), streamAt("/q"), c.entry))
		require.Len(t, problems, 1, c.words)
		assert.Equal(t, vfs.Problem{Section: "mounts", Index: 2, Name: problems[0].Name, Key: c.key, Message: problems[0].Message}, problems[0])
		assert.Contains(t, problems[0].Message, c.words)
		r.fails(syscall.EINVAL, r.fs.Mount(dirAt("/fine"), c.entry), c.words)
		r.fails(syscall.ENOENT, r.statErr("/fine"))
	}
}

func TestCheckOfNesting(t *testing.T) {
	check := func(mounts ...mountEntry) string { return fmt.Sprint(vfs.Check(vfs.Tree{Mounts: mounts})) }
	assert.Contains(t, check(storedMemory("/m"), blobAt("/m/{id}", "")), "would hide every file")
	assert.Contains(t, check(storedMemory("/"), blobAt("/:id", "")), "would hide every file")
	assert.Equal(t, "[]", check(storedMemory("/m"), blobAt("/m/fixed/:id", "")))
	assert.Contains(t, check(storedMemory("/{a_very_long_name}"), blobAt("/:i/x", "")), "cannot have a parameter")
	assert.Contains(t, check(blobAt("/", "")), "the root must be a folder")
	assert.Contains(t, check(blobAt("/sys/error/x", "")), "hides /sys/error/x")
	assert.Contains(t, check(queryAt("/x")), "define it under providers")
	mounts := []mountEntry{blobAt("/f", "")}
	for i := range 25 {
		mounts = append(mounts, dirAt(fmt.Sprint("/f/", i)))
	}
	assert.Contains(t, check(mounts...), "and 5 more")
}

func TestCheckUsesTheConfiguredLimits(t *testing.T) {
	tree := vfs.Tree{Mounts: []mountEntry{dirAt(strings.Repeat("/n", 3000))}}
	assert.Len(t, vfs.Check(tree), 1)
	assert.Empty(t, vfs.Config{Limits: vfs.Limits{Path: 8000}}.Check(tree))
	storedFails(t, syscall.EINVAL, storedErr(vfs.NewFileSystem(vfs.Config{SerialQueue: -1})))
}

func TestCheckOfUsersAndProfiles(t *testing.T) {
	var got []string
	for _, p := range vfs.Check(vfs.Tree{
		Users:    []vfs.User{{Name: "a", Password: "hunter2"}, {Name: "a", Password: "hunter2"}, {Name: "b:c", Profile: "none"}},
		Profiles: map[string]vfs.Profile{"p": {Read: []string{"chat", "/[", "/:id"}, Write: []string{strings.Repeat("/*", 63)}}},
	}) {
		assert.NotContains(t, p.Message, "hunter2")
		got = append(got, fmt.Sprint(p.Section, p.Index, p.Key))
	}
	assert.Equal(t, []string{
		"profiles0read", "profiles0read", "profiles0read", "profiles0write",
		"users1name", "users1password", "users2name", "users2password", "users2profile",
	}, got)
}
