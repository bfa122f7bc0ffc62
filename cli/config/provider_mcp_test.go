package config

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMCPProvider(t *testing.T) {
	dir := files{}.write(t)
	c := mustParse(t, `{"providers": [
		{"id": "a", "mcp": {"command": ["sh", "-c", "touch started $K"], "env": {"A": "b"}}, "include": [], "exclude": ["x*"], "timeout": "5s"},
		{"id": "b", "mcp": {"url": "http://localhost:1/mcp", "headers": {"X": "$K"}}, "mountAt": "/apps/b"}]}`, "K=key")
	assert.Equal(t, mcpConfig{
		Command: []string{"sh", "-c", "touch started key"}, Env: map[string]string{"A": "b", "K": "key"}, Dir: dir,
		Include: []string{}, Exclude: []string{"x*"}, Timeout: 5 * time.Second,
	}, c.defined["a"].definition)
	assert.Equal(t, mcpConfig{URL: "http://localhost:1/mcp", Headers: map[string]string{"X": "key"}}, c.defined["b"].definition)
	assert.Equal(t, []string{"/a", "/apps/b"}, []string{c.starters[0].at, c.starters[1].at})
	assert.Equal(t, map[string]string{"K": "key"}, c.credentials)
	require.NoError(t, c.Close())
	assert.NoFileExists(t, "started")
}

func TestMCPProblems(t *testing.T) {
	inServer := func(keys string) string { return `{"mcpServers": {"s": {` + keys + `}}}` }
	for text, want := range map[string]string{
		inProvider(`"mcp": {}`):                                               "either a command or a url",
		inProvider(`"mcp": "server"`):                                         "needs an object",
		inProvider(`"mcp": {"ulr": ""}`):                                      `did you mean "url"?`,
		inProvider(`"mcp": {"command": ["sh"], "url": "http://localhost:1"}`): "both set",
		inProvider(`"mcp": {"command": ["sh"], "headers": {"A": "b"}}`):       "headers are for",
		inProvider(`"mcp": {"command": ["sh"]}, "exclude": ["["]`):            "not a valid pattern",
		inServer(``): "either a command or a url",
		inServer(`"command": "sh", "url": "http://localhost:1"`):                                            "both set",
		inServer(`"command": "sh", "args": ["${NONE}"]`):                                                    "NONE is not set",
		inServer(`"command": "sh", "exlude": ["a"]`):                                                        `did you mean "exclude"?`,
		inServer(`"url": "http://localhost:1", "type": "ws"`):                                               `unknown type "ws"`,
		`{"providers": [{"id": "s", "url": "http://localhost:1"}], "mcpServers": {"s": {"command": "sh"}}}`: "already defined",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := parse(text)
			requireProblems(t, err, want)
		})
	}
}

func TestMCPServersAreIncludedAsTheyAre(t *testing.T) {
	const servers = `{"mcpServers": {
		"my server": {"type": "stdio", "command": "sh", "args": ["pa$sword", "$$", "${A}", "${B:-b}"], "env": {}, "autoApprove": [],
			"disabledTools": ["x"], "excludeTools": ["y"], "timeout": 60},
		"@org/web": {"type": "sse", "url": "http://localhost:1/sse", "headers": {"Authorization": "Bearer ${A}"}},
		"elsewhere": {"command": "sh", "cwd": "..", "mountAt": "/e"},
		"off": {"command": "${UNSET}", "disabled": true}}}`
	dir := files{"c.json": `{"includes": ["app/.mcp.json"]}`, "app/.mcp.json": "\ufeff" + servers}.write(t)
	assert.NoError(t, validateBySchema(t, []byte(servers)))
	c := mustLoad(t, "A=a")
	assert.Equal(t, mcpConfig{
		Command: []string{"sh", "pa$sword", "$$", "a", "b"}, Env: map[string]string{"A": "a"}, Dir: filepath.Join(dir, "app"), Exclude: []string{"x", "y"},
	}, c.defined["my server"].definition)
	assert.Equal(t, mcpConfig{URL: "http://localhost:1/sse", SSE: true, Headers: map[string]string{"Authorization": "Bearer a"}}, c.defined["@org/web"].definition)
	assert.Equal(t, dir, c.defined["elsewhere"].definition.(mcpConfig).Dir)
	assert.Len(t, c.starters, 3)
	requireProblems(t, c.Warnings, `"timeout" of an MCP server is ignored`)

	opts := withEnv("A=changed")
	opts.Previous = c
	next, err := Load("c.json", opts)
	require.NoError(t, err)
	assert.Same(t, c.defined["elsewhere"], next.defined["elsewhere"])
	assert.NotSame(t, c.defined["my server"], next.defined["my server"])
}

func TestDirectMCP(t *testing.T) {
	dir := t.TempDir()
	opts := withEnv("KEY=a$b", "HOME=/home/a")
	for text, want := range map[string]struct {
		skill string
		mcpConfig
	}{
		" https://localhost:1/mcp?k=$x ": {"localhost", mcpConfig{URL: "https://localhost:1/mcp?k=$x"}},
		`A='1 2' npx -y @org/server-x@1.2 "two words" $KEY '$5' ~/d *`: {"server-x", mcpConfig{
			Command: []string{"npx", "-y", "@org/server-x@1.2", "two words", "a$b", "$5", "/home/a/d", "*"},
			Env:     map[string]string{"A": "1 2", "KEY": "a$b"}, Dir: dir,
		}},
		"./serve.py hunter2": {"serve", mcpConfig{Command: []string{filepath.Join(dir, "serve.py"), "hunter2"}, Env: map[string]string{}, Dir: dir}},
	} {
		c, err := ParseDirect("mcp", text, dir, opts)
		require.NoError(t, err)
		assert.Equal(t, want.mcpConfig, c.defined["mcp"].definition)
		assert.Equal(t, want.skill, c.Skills[0].Name)
		assert.Contains(t, pathsOf(c), "/SKILL.md")
	}
	for text, want := range map[string]string{
		"a | b": "not one program", "a 'hunter2": "not one program", "a > b": "not one program", "A=1": "not one program", "a $(b)": "not one program",
		" ": "not one program", "a $NONE": "NONE is not set", "http://": "--mcp: url must start",
	} {
		_, err := ParseDirect("mcp", text, dir, opts)
		requireProblems(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	_, err := ParseDirect("url", "x", dir, opts)
	assert.ErrorContains(t, err, "without a configuration")
}

func TestCommandMasksTheVariablesThatItUses(t *testing.T) {
	if _, err := os.Stat("/bin/sh"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	c := mustParse(t, inProvider(`"command": ["sh", "-c", "echo $1 $${B#x} >&2; exit 1", "sh", "--db=${DB}"], "env": {"B": "x${PART}"}`), "DB=hunter2", "PART=swordfish")
	_, err := c.Tree.Providers["p"].Call(t.Context(), vfs.Request{})
	assert.ErrorContains(t, err, ": --db=*** ***")
}
