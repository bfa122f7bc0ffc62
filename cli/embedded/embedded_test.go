package embedded_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cli/assemble"
	"github.com/skills-fs/skills-fs/cli/embedded"
	"github.com/skills-fs/skills-fs/fuse"
)

// open returns a tree, and the folder of its configuration.
func open(t *testing.T, keys string) (*assemble.Instance, string) {
	dir := t.TempDir()
	text := `{` + keys + ` "mounts": [{"path": "/hello", "kind": "blob", "data": "world"}]}`
	in, err := assemble.Open(t.Context(), assemble.Options{Source: assemble.Source{Data: []byte(text), Dir: dir}})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, in.Shutdown(context.Background())) })
	return in, dir
}

func get(t *testing.T, url string) (int, string) {
	reply, err := http.Get(url)
	if err != nil {
		return 0, ""
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return reply.StatusCode, string(body)
}

func TestHTTPStopsAndLeavesTheTreeOpen(t *testing.T) {
	in, _ := open(t, "")
	for range 2 {
		server, err := embedded.Serve(t.Context(), in, embedded.Options{Addr: "127.0.0.1:0"})
		require.NoError(t, err)
		_, body := get(t, server.URL+"/hello")
		assert.Equal(t, "world", body)
		require.NoError(t, server.Stop(t.Context()))
		status, _ := get(t, server.URL+"/hello")
		assert.Zero(t, status)
	}
}

func TestUsersMustSignIn(t *testing.T) {
	in, _ := open(t, `"users": [{"name": "ada", "password": "a long password"}],`)
	server, err := embedded.Serve(t.Context(), in, embedded.Options{Addr: "127.0.0.1:0"})
	require.NoError(t, err)
	defer server.Stop(t.Context()) //nolint:errcheck // stopping has its own test
	status, _ := get(t, server.URL+"/hello")
	assert.Equal(t, http.StatusUnauthorized, status)
}

func TestAMountThatFailsFreesTheAddress(t *testing.T) {
	in, dir := open(t, "")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	file := filepath.Join(dir, "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	_, err = embedded.Serve(t.Context(), in, embedded.Options{Addr: listener.Addr().String(), MountPoint: file})
	require.Error(t, err)
	status, _ := get(t, "http://"+listener.Addr().String()+"/hello")
	assert.Zero(t, status)
}

func TestSkillsPointAtTheMount(t *testing.T) {
	if err := fuse.Available(); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	in, dir := open(t, `"skillsRoot": "skills", "skills": [{"name": "greeter", "description": "Greets."}],`)
	server, err := embedded.Serve(t.Context(), in, embedded.Options{MountPoint: t.TempDir()})
	require.NoError(t, err)
	out, err := exec.Command("cat", filepath.Join(server.MountPoint, "hello")).Output()
	assert.NoError(t, err)
	assert.Equal(t, "world", string(out))
	skill, err := os.ReadFile(filepath.Join(dir, "skills/greeter/SKILL.md"))
	assert.NoError(t, err)
	assert.Contains(t, string(skill), server.MountPoint)
	require.NoError(t, server.Stop(t.Context()))
	assert.NoFileExists(t, filepath.Join(server.MountPoint, "hello"))
}
