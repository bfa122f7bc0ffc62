package assemble_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skills-fs/skills-fs/cli/assemble"
	"github.com/skills-fs/skills-fs/cli/config"
	"github.com/skills-fs/skills-fs/vfs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var echo = map[string]vfs.Provider{"echo": vfs.ProviderFunc(func(_ context.Context, req vfs.Request) ([]byte, error) {
	return req.Params, nil
})}

// withAction is a configuration of these keys and the action file /act.
func withAction(keys string) string {
	return `{` + keys + ` "mounts": [{"path": "/act", "kind": "api", "provider": "echo", "write": "act"}]}`
}

func save(t *testing.T, path, content string) {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
}

func contentOf(path string) string {
	data, _ := os.ReadFile(path) // a missing file is empty
	return string(data)
}

// open serves a configuration from fs.json, in a new working folder.
func open(t *testing.T, text string, opts assemble.Options) *assemble.Instance {
	t.Helper()
	t.Chdir(t.TempDir())
	save(t, "fs.json", text)
	opts.Source.File, opts.Providers, opts.Logger = "fs.json", echo, slog.New(slog.DiscardHandler)
	in, err := assemble.Open(t.Context(), opts)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, in.Shutdown(context.Background())) })
	return in
}

func reload(t *testing.T, in *assemble.Instance, text string) ([]string, error) {
	t.Helper()
	save(t, "fs.json", text)
	return in.Reload(t.Context())
}

func act(t *testing.T, in *assemble.Instance) error {
	_, err := in.FS.WriteFile(t.Context(), "/act", []byte("{}"), vfs.WriteOptions{})
	return err
}

func TestNothingGivesTheDemoWithMetrics(t *testing.T) {
	in, err := assemble.Open(t.Context(), assemble.Options{ReadOnly: true})
	require.NoError(t, err)
	require.NoError(t, in.Await(t.Context()))
	_, err = in.FS.WriteFile(t.Context(), "/general/say", []byte("hello"), vfs.WriteOptions{})
	assert.ErrorIs(t, err, syscall.EROFS)
	metrics, err := in.FS.OpenRead("/sys/metrics")
	require.NoError(t, err)
	assert.Contains(t, string(metrics), "skills_fs_operation_errors_total{")

	require.NoError(t, in.Shutdown(t.Context()))
	require.NoError(t, in.Shutdown(t.Context()))
	_, err = in.Reload(t.Context())
	assert.ErrorContains(t, err, "shut down")
	assert.ErrorContains(t, in.WriteSkills(t.Context()), "shut down")
}

func TestOpenRefuses(t *testing.T) {
	dir := t.TempDir()
	for text, reason := range map[string]string{
		``:                           "configuration:1",
		`{"auditLog": "missing/a"}`:  "missing",
		`{"mounts": [{"path": "/"}]`: "configuration:1",
	} {
		_, err := assemble.Open(t.Context(), assemble.Options{Source: assemble.Source{Data: []byte(text), Dir: dir}})
		assert.ErrorContains(t, err, reason, text)
	}
}

func TestReloadThatFailsChangesNothing(t *testing.T) {
	const profiles = `"profiles": {"p": {"write": ["/**"]}},`
	in := open(t, withAction(profiles+`"auditLog": "audit",`), assemble.Options{Profile: "p"})
	_, err := reload(t, in, `{"mounts": 1}`)
	assert.ErrorAs(t, err, new(config.Problems))
	_, err = reload(t, in, `{}`)
	assert.ErrorContains(t, err, `no profile "p"`)
	_, err = reload(t, in, `{`+profiles+`"auditLog": "."}`)
	assert.Error(t, err)

	require.NoError(t, act(t, in))
	assert.Contains(t, contentOf("audit"), "/act")
}

func TestReloadNamesWhatNeedsARestartUntilItIsUndone(t *testing.T) {
	in := open(t, `{}`, assemble.Options{})
	for key, value := range map[string]string{
		"defaultUID": "4321", "defaultGID": "4321", "maxOpenHandles": "5", "lockTimeout": `"1s"`,
		"serialQueue": "3", "limits": `{"payload": 100}`, "skillsRoot": `"skills"`,
	} {
		for range 2 {
			keys, err := reload(t, in, fmt.Sprintf(`{%q: %s}`, key, value))
			require.NoError(t, err)
			assert.Equal(t, []string{key}, keys)
		}
	}
	keys, err := reload(t, in, withAction(`"auditLog": "audit",`))
	require.NoError(t, err)
	assert.Empty(t, keys)
}

func TestAuditLogStartsRotatesAndStopsByReload(t *testing.T) {
	in := open(t, withAction(""), assemble.Options{})
	step := func(keys string) {
		_, err := reload(t, in, withAction(keys))
		require.NoError(t, err)
		require.NoError(t, act(t, in))
	}
	step(`"auditLog": "audit",`)
	require.NoError(t, os.Rename("audit", "rotated"))
	step(`"auditLog": "audit",`)
	step("")
	for _, file := range []string{"rotated", "audit"} {
		assert.Equal(t, 1, strings.Count(contentOf(file), "\n"), file)
	}
}

func TestProviderIsKeptWhileUsedAndThenClosed(t *testing.T) {
	states := make(chan http.ConnState, 16)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew || state == http.StateClosed {
			states <- state
		}
	}
	server.Start()
	defer server.Close()
	text := fmt.Sprintf(`{"providers": [{"id": "p", "url": %q}],
		"mounts": [{"path": "/act", "kind": "api", "provider": "p", "write": "act"}]}`, server.URL)
	in := open(t, text, assemble.Options{})
	for _, next := range []string{text, `{}`} {
		require.NoError(t, act(t, in))
		_, err := reload(t, in, next)
		require.NoError(t, err)
	}
	for _, want := range []http.ConnState{http.StateNew, http.StateClosed} {
		select {
		case state := <-states:
			assert.Equal(t, want, state)
		case <-time.After(30 * time.Second):
			t.Fatal("the connection never became", want)
		}
	}
	assert.Empty(t, states)
}

func TestReplaceKeepsTheFirstFolder(t *testing.T) {
	in := open(t, `{}`, assemble.Options{})
	save(t, "data", "beside the file")
	t.Chdir(t.TempDir())
	_, err := in.Replace(t.Context(), []byte(`{"mounts": [{"path": "/b", "kind": "blob", "dataFile": "data"}]}`))
	require.NoError(t, err)
	_, err = in.Reload(t.Context())
	require.NoError(t, err)
	data, err := in.FS.OpenRead("/b")
	require.NoError(t, err)
	assert.Equal(t, "beside the file", string(data))
}

func TestSkillsAreWrittenOnlyWhenAskedAndThenFollowReloads(t *testing.T) {
	named := func(name string) string {
		return withAction(`"skillsRoot": "skills", "skills": [{"name": "` + name + `", "description": "Acts."}],`)
	}
	in := open(t, named("first"), assemble.Options{MountPoint: "skills/first"})
	assert.True(t, in.MountCoversSkills())
	_, err := in.Reload(t.Context())
	require.NoError(t, err)
	assert.NoDirExists(t, "skills")

	require.NoError(t, os.MkdirAll("skills/first", 0o755))
	require.NoError(t, in.HoldSkillsRoot())
	require.NoError(t, in.WriteSkills(t.Context()))
	assert.Contains(t, contentOf("skills/first/SKILL.md"), filepath.Join("skills", "first"))
	_, err = reload(t, in, named("second"))
	require.NoError(t, err)
	assert.NoFileExists(t, "skills/first/SKILL.md")
	assert.FileExists(t, "skills/second/SKILL.md")
}
