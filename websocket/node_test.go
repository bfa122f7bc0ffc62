package websocket_test

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/websocket"
)

func TestStockNodeClient(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("node is not installed")
	}
	s := newSite(t, websocket.Options{})
	ctx, cancel := context.WithTimeout(t.Context(), hung)
	defer cancel()
	output, err := exec.CommandContext(ctx, "node", "--no-warnings", "--experimental-websocket", "testdata/client.mjs", strings.Replace(s.url, "http", "ws", 1)).CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, "done\n", string(output))
	assert.Equal(t, []string{`{"text":"你好"}`}, s.performed())
}
