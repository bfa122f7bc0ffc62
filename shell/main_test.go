package shell_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skills-fs/skills-fs/shell"
	"github.com/skills-fs/skills-fs/vfs"
)

func TestMain(m *testing.M) {
	// The backtracking engine's clock stops by itself, some seconds after its last use.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

// plainTree is one writable folder and nothing else.
func plainTree(t testing.TB) *vfs.FileSystem {
	tree, err := vfs.NewFileSystem(vfs.Config{NoSys: true})
	require.NoError(t, err)
	t.Cleanup(func() { _ = tree.Close() })
	require.NoError(t, tree.Mount(vfs.MountEntry{Path: "/", Kind: vfs.KindMemory}))
	return tree
}

func newShell(t testing.TB, tree *vfs.FileSystem, opts shell.Options) *shell.Shell {
	sh, err := shell.New(t.Context(), tree.Client, opts)
	require.NoError(t, err)
	return sh
}

// run runs a script that may fail, but must not be stopped.
func run(t testing.TB, sh *shell.Shell, script string, args ...string) shell.Result {
	t.Helper()
	result, err := sh.Exec(t.Context(), shell.Command{Script: script, Args: args, NoThrow: true})
	require.NoError(t, err, script)
	return result
}

// need skips a test on a machine that lacks something, except in CI.
func need(t testing.TB, err error) {
	t.Helper()
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	require.NoError(t, err)
}

// needGNU finds bash, and the programs that ours are compared with.
func needGNU(t testing.TB) {
	need(t, exec.Command("bash", "-c", `((BASH_VERSINFO[0] >= 5)) && sed --version && sort --version && type jq tree rev diff`).Run())
}

func bashCommand(dir, script string) *exec.Cmd {
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C.UTF-8", "TZ=UTC", "HOME=/"}
	return cmd
}
