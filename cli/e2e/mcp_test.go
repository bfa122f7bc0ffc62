//go:build linux

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMCPClientReadsAcrossAReloadAndDoesNotHoldUpAStop(t *testing.T) {
	t.Parallel()
	for name, transport := range map[string]func(*site) sdk.Transport{
		"stdio": func(s *site) sdk.Transport {
			server := exec.Command(binDir+"/skills-fs", "mcp", "-config", "fs.json", "-pidfile", "fs.pid", "-log-file", "fs.log")
			server.Dir = s.dir
			return &sdk.CommandTransport{Command: server}
		},
		"http": func(s *site) sdk.Transport {
			return &sdk.StreamableClientTransport{Endpoint: "http://" + s.listen("serve -config fs.json") + "/mcp", MaxRetries: -1}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.write("fs.json", greeting("first"))
			session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport(s), nil)
			require.NoError(t, err)
			defer session.Close()
			read := func() string {
				result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "read", Arguments: map[string]any{"path": "/hello"}})
				require.NoError(t, err)
				return result.Content[0].(*sdk.TextContent).Text
			}
			assert.Contains(t, read(), "first")
			s.write("fs.json", greeting("second"))
			s.reload()
			assert.Contains(t, read(), "second")
			s.run(stop + " --timeout 10s")
			assert.Contains(t, s.read("fs.log"), "msg=stopped")
		})
	}
}

func TestMCPEndsWithItsInputAndPrintsNothingElse(t *testing.T) {
	t.Parallel()
	assert.Empty(t, newSite(t).run("skills-fs mcp < /dev/null"))
}

func TestOfficialClientPerformsADemoActionOverBothTransports(t *testing.T) {
	s := newMCPSite(t)
	client, err := filepath.Abs("../../mcp/testdata/client.mjs")
	require.NoError(t, err)
	type found struct {
		ToolBytes                        int
		Skill, Listing, Result, ReadBack string
	}
	drive := func(action, server string) (got found) {
		require.NoError(t, json.Unmarshal([]byte(s.run("node "+client+" "+action+` '{"text": "hi"}' `+server)), &got))
		return got
	}
	var demo found
	for _, server := range []string{"skills-fs mcp", "http://" + s.listen("serve") + "/mcp"} {
		demo = drive("/channels/general/send", server)
		assert.Contains(t, demo.Skill, "name: ")
		assert.Contains(t, demo.Listing, "/channels/general/send (action)")
		assert.Contains(t, demo.Result, `"text":"hi"`)
		assert.Equal(t, demo.Result, demo.ReadBack)
		assert.Less(t, demo.ToolBytes, 6<<10)
	}

	var mounts strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&mounts, `{"path": "/%d/send", "kind": "api", "provider": "p", "write": "send"},`, i)
	}
	s.write("fs.json", `{"providers": [{"id": "p", "command": ["cat"]}], "mounts": [`+mounts.String()+`]}`)
	assert.Equal(t, demo.ToolBytes, drive("/1999/send", "skills-fs mcp --config fs.json").ToolBytes)
}

func TestMCPWorkspaceRunsProgramsOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("project/note", "inside\n")
	s.write("toolchain/note", "allowed\n")
	s.write("canary", "alive")
	shell := func(flags, command string) string {
		server := exec.Command(binDir+"/skills-fs", strings.Fields("mcp --workspace project "+flags)...)
		server.Dir, server.Env, server.Stderr = s.dir, append(s.env, "TMPDIR="+s.path("home")), t.Output()
		session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: server}, nil)
		require.NoError(t, err)
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "shell", Arguments: map[string]any{"command": command}})
		require.NoError(t, err)
		require.NoError(t, session.Close())
		return result.Content[0].(*sdk.TextContent).Text
	}
	assert.Contains(t, shell("", "cat note; sync note"), "inside\nsync: host programs are off")
	if version, err := landlock.LandlockGetABIVersion(); err != nil || version < 3 {
		need(t, errors.New("no Landlock"))
	}
	assert.Equal(t, "inside\nallowed\n", shell("--programs confined --readable toolchain", "/bin/cat note ../toolchain/note"))
	assert.Equal(t, 2, strings.Count(shell("--programs always", "/bin/cat ../canary; /bin/cp note ../canary"), "Permission denied"))
	assert.Equal(t, "alive", s.read("canary"))
	assert.Empty(t, s.run("ls -A home"), "the private temp folders are removed")
}
