package mcp

import (
	"encoding/json"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func call(t *testing.T, session *sdk.ClientSession, name, args string) (text string, result *sdk.CallToolResult) {
	result = must(session.CallTool(t.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(args)}))
	return result.Content[0].(*sdk.TextContent).Text, result
}

func serving(t *testing.T, mounts ...vfs.MountEntry) *Server {
	s := New(tree(), Options{})
	require.NoError(t, s.fs.Mount(mounts...))
	t.Cleanup(func() { _, _ = s.Close(), s.fs.Close() })
	return s
}

func TestAToolThatIsMarkedReadOnlyNeitherActsNorTakes(t *testing.T) {
	session, _ := connect(t.Context(), t, serving(t, vfs.MountEntry{Path: "/chat/q", Kind: vfs.KindStream}))
	call(t, session, "write", `{"path": "/chat/q", "content": "kept\n"}`)
	var readOnly []string
	for _, tool := range must(session.ListTools(t.Context(), nil)).Tools {
		if !tool.Annotations.ReadOnlyHint {
			assert.Equal(t, tool.Name == "mkdir", tool.Annotations.DestructiveHint != nil, "the default, destructive, is for all others")
			continue
		}
		readOnly = append(readOnly, tool.Name)
		for _, path := range []string{"/", "/chat/q", "/chat/q.wait", "/chat/send"} {
			for _, more := range []string{"", `, "recursive": true`, `, "query": "k"`} {
				call(t, session, tool.Name, `{"path": "`+path+`"`+more+`}`)
			}
		}
	}
	assert.ElementsMatch(t, []string{"ls", "stat", "search", "status", "wait"}, readOnly)
	text, _ := call(t, session, "shell", `{"command": "cat /sys/result /chat/q"}`)
	assert.Equal(t, "kept\n", text)
}

func TestAFailureOfAnyLengthIsAnError(t *testing.T) {
	session, _ := connect(t.Context(), t, serving(t))
	for _, last := range []string{"1", "9999"} {
		text, result := call(t, session, "shell", `{"command": "seq `+last+`; false"}`)
		assert.True(t, result.IsError)
		assert.True(t, strings.HasSuffix(text, last+"\n[FAILED, exit code 1]"))
		text, result = call(t, session, "shell", `{"command": "seq `+last+`"}`)
		assert.False(t, result.IsError)
		assert.True(t, strings.HasSuffix(text, last+"\n"))
	}
	_, result := call(t, session, "read", `{"path": "/none"}`)
	assert.True(t, result.IsError)
	assert.Equal(t, "FILE_NOT_FOUND", result.StructuredContent.(map[string]any)["code"])
}

func TestSessionsShareNoShellJobOrResult(t *testing.T) {
	s := serving(t)
	a, _ := connect(t.Context(), t, s)
	b, _ := connect(t.Context(), t, s)
	call(t, a, "shell", `{"command": "cd /chat; echo '{\"from\": \"a\"}' > send"}`)
	text, _ := call(t, b, "status", `{"jobId": "job-1"}`)
	assert.Contains(t, text, "no job")
	call(t, b, "write", `{"path": "/chat/send", "content": "{\"from\": \"b\"}"}`)
	for session, want := range map[*sdk.ClientSession]string{a: "/chat\na\n", b: "/\nb\n"} {
		text, _ := call(t, session, "shell", `{"command": "pwd; jq -r .params.from /chat/send"}`)
		assert.Equal(t, want, text)
	}
}

func TestOnlyASkillsOwnFilesAreResources(t *testing.T) {
	session, _ := connect(t.Context(), t, serving(t,
		vfs.MountEntry{Path: "/skills/chat/assets/a b.png", Kind: vfs.KindBlob, BlobData: []byte("\xff\x00")},
		vfs.MountEntry{Path: "/skills/chat/q", Kind: vfs.KindStream}, vfs.MountEntry{Path: "/secret", Kind: vfs.KindBlob}))
	var uris []string
	for _, resource := range must(session.ListResources(t.Context(), nil)).Resources {
		uris = append(uris, resource.URI)
	}
	assert.Subset(t, uris, []string{"skill://chat/SKILL.md", "skill://chat/assets/a%20b.png"})
	assert.NotContains(t, uris, "skill://chat/q")
	read := must(session.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "skill://chat/assets/a%20b.png"}))
	assert.Equal(t, []byte("\xff\x00"), read.Contents[0].Blob)
	for _, uri := range []string{"skill://chat/q.wait", "skill://chat/../../secret", "file:///secret", "skill://chat"} {
		_, err := session.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: uri})
		assert.ErrorContains(t, err, "not found", uri)
	}
}
