//go:build unix

package command

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBashCompletes(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("my dir", 0o755))
	save(t, "my file", "")
	script := succeeds(t, "completion bash") + `
		COMP_WORDS=(skills-fs "$@") COMP_CWORD=$#
		_skills_fs; IFS=,; echo "${COMPREPLY[*]}"`
	for line, want := range map[string]string{
		"web":                   "webdav,websocket",
		"skill ''":              "install",
		"skill install --us":    "--user",
		"completion z":          "zsh",
		"fuse --mo":             "--mountpoint",
		"fuse --mountpoint m":   "my dir",
		"fuse -config 'my f'":   "my file",
		"fuse --log-level = w":  "warn",
		"webdav --addr ''":      "",
		"webdav --gzip --tls-k": "--tls-key",
	} {
		out, err := exec.Command("bash", append([]string{"-c", script, "bash"}, words(t, line)...)...).CombinedOutput()
		require.NoError(t, err, "%s", out)
		assert.Equal(t, want, strings.TrimSpace(string(out)), line)
	}
}

// inShell runs a script in a shell that this machine may lack, except in CI.
func inShell(t *testing.T, shell string, args ...string) string {
	if _, err := exec.LookPath(shell); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	t.Setenv("HOME", t.TempDir())
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("folder", 0o755))
	save(t, "script", succeeds(t, "completion "+shell))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, shell, args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

var typed = []string{"webs", "skill i", "skill install --us", "fuse --mountpoint f", "sh --log-level w"}

func TestFishCompletes(t *testing.T) {
	const script = `source script; for line in $argv; complete -C "skills-fs $line" | head -n1 | cut -f1; end`
	assert.Equal(t, "websocket\ninstall\n--user\nfolder/\nwarn\n", inShell(t, "fish", append([]string{"--no-config", "-c", script}, typed...)...))
}

func TestZshCompletes(t *testing.T) {
	// zsh completes only in a terminal. There, skills-fs notes what it is run with.
	const script = `zmodload zsh/zpty
		zpty inner zsh -fi
		zpty -w inner 'autoload compinit; compinit -D -u; source script; skills-fs() { print -r -- $* >> ran }; print ready$((6*7))'
		zpty -r inner screen '*ready42*'
		for line; zpty -w inner "skills-fs $line"$'\t'
		zpty -w inner exit
		zpty -r inner > /dev/null
		cat ran`
	assert.Equal(t, "websocket\nskill install\nskill install --user\nfuse --mountpoint folder\nsh --log-level warn\n",
		inShell(t, "zsh", append([]string{"-fc", script, "zsh"}, typed...)...))
}
