//go:build unix

package daemon

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneClaimAtATime(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("pid", []byte("123456789\r\n"), 0o644))
	first, err := Claim("pid")
	require.NoError(t, err)
	_, err = Claim("pid")
	assert.ErrorContains(t, err, fmt.Sprintf("process %d is running", os.Getpid()))
	content, _ := os.ReadFile("pid")
	assert.Equal(t, fmt.Sprintln(os.Getpid()), string(content))

	require.NoError(t, os.Remove("pid"))
	second, err := Claim("pid")
	require.NoError(t, err)
	require.NoError(t, first.Release())
	assert.FileExists(t, "pid", "it is the second's now")
	require.NoError(t, second.Release())
	assert.NoFileExists(t, "pid")
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	files := map[string]string{"config": `{"mounts": []}`, "negative": "-1", "long": fmt.Sprintf("%-40s and more", "1")}
	for name, content := range files {
		require.NoError(t, os.WriteFile(name, []byte(content), 0o644))
	}
	require.NoError(t, os.Symlink("target", "link"))
	require.NoError(t, syscall.Mkfifo("fifo", 0o644))
	for _, name := range []string{"config", "negative", "long", "link", "fifo", "."} {
		_, err := Claim(name)
		assert.ErrorContains(t, err, "pid file", name)
		assert.ErrorContains(t, Stop(t.Context(), name), "pid file", name)
	}
	for name, want := range files {
		content, _ := os.ReadFile(name)
		assert.Equal(t, want, string(content))
	}
	assert.NoFileExists(t, "target")
}

func TestStopWaitsForTheOwner(t *testing.T) {
	t.Chdir(t.TempDir())
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	defer signal.Stop(terminated)
	owner, err := Claim("pid")
	require.NoError(t, err)

	expired, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorContains(t, Stop(expired, "pid"), "still finishing")
	<-terminated

	stopped := make(chan error)
	go func() { stopped <- Stop(t.Context(), "pid") }()
	<-terminated
	require.NoError(t, owner.Release())
	assert.NoError(t, <-stopped)
}
