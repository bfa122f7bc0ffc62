//go:build linux

package e2e

import (
	"os/exec"
	"testing"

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
