package config

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	providerhttp "github.com/skills-fs/skills-fs/provider-http"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const everyKey = `{
  "$schema": "skills-fs.schema.json",
  "defaultUID": 7, "defaultGID": 8, "maxOpenHandles": 9, "lockTimeout": "1m30s", "serialQueue": 2,
  "skillsRoot": "out", "auditLog": "log/audit",
  "limits": {"payload": "1kB", "response": "2KiB", "path": 300, "links": 4, "listing": 1e3, "cache": "1.5 MiB",
    "results": 7, "websocketBatch": 8, "file": 100, "config": "1MiB", "includeDepth": 0},
  "providers": [
    {"id": "web", "url": "http://localhost:1/x", "headers": {"A": "b"}, "timeout": "2s", "errorKey": "",
     "retry": {"attempts": 4, "baseDelay": "5ms"}, "breaker": {"failures": 6, "cooldown": "7s"}},
    {"id": "cmd", "command": ["sh", "-c", "cat"], "env": {"A": "b"}, "timeout": "3s"}
  ],
  "users": [{"name": "ann", "password": "pw", "profile": "p"}],
  "profiles": {"p": {"read": ["/**"], "write": ["/a"]}},
  "mounts": [
    {"path": "/b", "kind": "blob", "mode": "0440", "description": "d", "data": "x"},
    {"path": "/a", "kind": "api", "provider": "web", "read": "r", "write": "w", "writeback": true, "serial": true,
     "cacheTTL": "1s", "timeout": "2s", "schema": {"n": 1}, "inputSchema": {/* exact */ "maximum": 9007199254740993,}},
    {"path": "/l", "kind": "api", "provider": "cmd", "write": "w", "writeParams": "raw", "schema": "help",
     "flush": {"bytes": "1KiB", "delay": "1s", "newline": true}},
    {"path": "/d", "kind": "dir", "agents": false},
    {"path": "/y", "kind": "dynamic_dir", "provider": "web", "read": "r", "cacheTTL": "0", "agents": true},
    {"path": "/s", "kind": "stream", "capacity": 4096, "backpressure": "drop", "provider": "web", "read": "r"},
    {"path": "/k", "kind": "link", "link": "/b"},
    {"path": "/m", "kind": "memory", "capacity": "1MiB"},
    {"path": "/h", "kind": "hostdir", "root": ".", "readonly": true}
  ]
}`

func TestEveryKeyReachesItsField(t *testing.T) {
	dir := files{}.write(t)
	c := mustParse(t, everyKey)
	assert.Equal(t, vfs.Config{
		DefaultUID: 7, DefaultGID: 8, MaxOpenHandles: 9, LockTimeout: 90 * time.Second, SerialQueue: 2,
		Limits: vfs.Limits{Payload: 1000, Response: 2048, Path: 300, Links: 4, Listing: 1000, Cache: 3 << 19, Results: 7},
	}, c.FS)
	assert.Equal(t, []any{dir + "/out", dir + "/log/audit", 8}, []any{c.SkillsRoot, c.AuditLog, c.WebSocketBatch})
	assert.Equal(t, urlConfig{
		URL: "http://localhost:1/x", Headers: map[string]string{"A": "b"}, Timeout: 2 * time.Second, ErrorKey: new(""),
		Retry:   providerhttp.Retry{Attempts: 4, BaseDelay: 5 * time.Millisecond},
		Breaker: providerhttp.Breaker{Failures: 6, Cooldown: 7 * time.Second},
	}, c.defined["web"].definition)
	assert.Equal(t, commandConfig{Argv: []string{"sh", "-c", "cat"}, Env: map[string]string{"A": "b"}, Dir: dir, Timeout: 3 * time.Second},
		c.defined["cmd"].definition)
	assert.Equal(t, []vfs.User{{Name: "ann", Password: "pw", Profile: "p"}}, c.Tree.Users)
	assert.Equal(t, map[string]vfs.Profile{"p": {Read: []string{"/**"}, Write: []string{"/a"}}}, c.Tree.Profiles)
	assert.Equal(t, []mount{
		{Path: "/b", Kind: "blob", Mode: 0o440, Description: "d", BlobData: []byte("x")},
		{
			Path: "/a", Kind: "api", Provider: "web", Read: "r", Write: "w", Writeback: true, Serial: true,
			CacheTTL: time.Second, Timeout: 2 * time.Second, Schema: `{"n":1}`, InputSchema: []byte(`{"maximum":9007199254740993}`),
		},
		{
			Path: "/l", Kind: "api", Provider: "cmd", Write: "w", WriteParams: "raw", Schema: "help",
			Flush: vfs.Flush{Bytes: 1024, Delay: time.Second, Newline: true},
		},
		{Path: "/d", Kind: "dir", NoAgents: true},
		{Path: "/y", Kind: "dynamic_dir", Provider: "web", Read: "r"},
		{Path: "/s", Kind: "stream", Capacity: 4096, Backpressure: "drop", Provider: "web", Read: "r"},
		{Path: "/k", Kind: "link", Link: "/b"},
		{Path: "/m", Kind: "memory", Capacity: 1 << 20},
		{Path: "/h", Kind: "hostdir", Root: dir, ReadOnly: true},
	}, c.Tree.Mounts)
	assert.Empty(t, c.Warnings)
	assert.NoError(t, c.Close())
}

func TestOwner(t *testing.T) {
	assert.EqualValues(t, os.Getuid(), mustParse(t, `{}`).FS.DefaultUID)
	assert.Equal(t, vfs.Config{RootOwned: true}, mustParse(t, `{"defaultUID": 0, "defaultGID": 0}`).FS)
}

type closeCounter struct {
	vfs.Provider
	closed int
}

func (c *closeCounter) Close() error {
	c.closed++
	return nil
}

func TestReloadKeepsUnchangedProviders(t *testing.T) {
	const text = `{"providers": [{"id": "same", "url": "http://localhost:1"}, {"id": "moved", "url": "$URL"}]}`
	old := mustParse(t, text, "URL=http://localhost:2")
	same, moved := &closeCounter{}, &closeCounter{}
	old.defined["same"].instance, old.defined["moved"].instance = same, moved
	reload := func(variables ...string) (*Config, error) {
		opts := withEnv(variables...)
		opts.Previous = old
		return Parse([]byte(text), "c.json", "", opts)
	}

	_, err := reload()
	require.Error(t, err)
	assert.Zero(t, same.closed+moved.closed, "a bad configuration closes nothing that is being served")

	next, err := reload("URL=http://localhost:3")
	require.NoError(t, err)
	assert.Same(t, same, next.Tree.Providers["same"])
	require.NoError(t, old.CloseUnused(next))
	assert.Equal(t, []int{0, 1}, []int{same.closed, moved.closed})
	require.NoError(t, next.Close())
	assert.Equal(t, 1, same.closed)
}

func TestTheProgramsOwnProviders(t *testing.T) {
	own := &closeCounter{}
	opts := Options{Providers: map[string]vfs.Provider{"own": own}}
	c, err := Parse([]byte(`{"mounts": [{"path": "/a", "kind": "api", "provider": "own", "read": "r"}]}`), "c.json", "", opts)
	require.NoError(t, err)
	require.NoError(t, c.Close())
	assert.Same(t, own, c.Tree.Providers["own"])
	assert.Zero(t, own.closed)

	_, err = Parse([]byte(`{"providers": [{"id": "own", "url": "http://localhost:1"}]}`), "c.json", "", opts)
	requireProblems(t, err, `c.json:1:23: the program itself supplies a provider "own"`)
}

func TestCommandRunsBesideTheFileThatNamesIt(t *testing.T) {
	files{
		"c.json":     `{"includes": ["sub/p.json"]}`,
		"sub/p.json": `{"providers": [{"id": "p", "command": ["./run", "~/x"], "env": {"WHO": "${NAME}"}}]}`,
		"sub/run":    "#!/bin/sh\necho $WHO $1 $(cat here)",
		"sub/here":   "found",
	}.write(t)
	assert.Contains(t, mustLoad(t, "NAME=a", "HOME=/h").Warnings.Error(), "sub/p.json:1:39: the program is missing or not executable")

	require.NoError(t, os.Chmod("sub/run", 0o755))
	c := mustLoad(t, "NAME=ann", "HOME=/h")
	assert.Empty(t, c.Warnings)
	out, err := c.Tree.Providers["p"].Call(context.Background(), vfs.Request{Action: "a"})
	require.NoError(t, err)
	assert.Equal(t, "ann /h/x found\n", string(out))
}

func TestNapcatSampleLoadsAsItIs(t *testing.T) {
	data, err := os.ReadFile("../../../shared/samples/napcat/skills-fs.json")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the sample is not part of the repository")
	}
	require.NoError(t, err)
	require.NoError(t, validateBySchema(t, data))

	c, err := Parse(data, "c.json", t.TempDir(), withEnv("NAPCAT_PROVIDER_URL=http://127.0.0.1:1/invoke"))
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(c.Tree.Mounts), 166)
	kinds := map[vfs.Kind]int{}
	for _, m := range c.Tree.Mounts[:166] {
		kinds[m.Kind]++
	}
	assert.Equal(t, map[vfs.Kind]int{"api": 88, "blob": 68, "dir": 2, "dynamic_dir": 8}, kinds)
	require.Len(t, c.Skills, 1)
	assert.True(t, c.Skills[0].ExposeAtRoot && strings.HasPrefix(c.Skills[0].BodyTemplate, "# NapCat CLI Skill\n"))

	_, err = Parse(data, "c.json", t.TempDir(), withEnv())
	requireProblems(t, err, "the variable NAPCAT_PROVIDER_URL is not set")
}
