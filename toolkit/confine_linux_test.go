package toolkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestNothingReachesTheCanary(t *testing.T) {
	need(t, checkLandlock())
	t.Setenv("CANARY_TOKEN", "leaked")
	canary := filepath.Join(t.TempDir(), "canary")
	require.NoError(t, os.WriteFile(canary, []byte("alive"), 0o600))
	k, dir := onFolder(t, Options{Env: map[string]string{"C": canary}})
	require.NoError(t, os.Symlink(canary, filepath.Join(dir, "link")))
	play(t, k, strings.ReplaceAll(`
		read {"path":"CANARY"} => PATH_OUT_OF_BOUNDS
		read {"path":"../001/canary"} => PATH_OUT_OF_BOUNDS
		read {"path":"link"} => PATH_OUT_OF_BOUNDS
		write {"path":"link","content":"x"} => PATH_OUT_OF_BOUNDS
		shell {"command":"cat $C"} => FAILED
		shell {"command":"/bin/cat $C"} => Permission denied
		shell {"command":"/bin/cat link"} => Permission denied
		shell {"command":"echo x | /usr/bin/tee -a $C"} => Permission denied
		shell {"command":"/usr/bin/touch $C.new"} => Permission denied
		shell {"command":"/bin/ln $C hard"} => FAILED
		shell {"command":"/usr/bin/printenv CANARY_TOKEN"} => <[FAILED, exit code 1]>
		shell {"command":"echo ok | /usr/bin/tee in > $TMPDIR/t; /bin/cat $PWD/in $TMPDIR/t"} => <ok\nok\n>`, "CANARY\"", canary+`"`))
	require.Equal(t, "alive", string(must(os.ReadFile(canary))), "this process stays free")
	require.NoFileExists(t, canary+".new")
	require.NoError(t, k.Close())
	require.NoDirExists(t, k.host.temp)
}

func TestNpmRunBuild(t *testing.T) {
	_, err := exec.LookPath("npm")
	need(t, err)
	need(t, checkLandlock())
	k, _ := onFolder(t, Options{Block: time.Minute, Env: map[string]string{"npm_config_update_notifier": "false"}})
	play(t, k, `
		write {"path":"package.json","content":"{\"scripts\":{\"build\":\"node b.js\"}}"} => wrote
		write {"path":"b.js","content":"require('fs').writeFileSync('out', 'built')"} => wrote
		shell {"command":"npm run build","json":true} => COMPLETED
		read {"path":"out"} => <built>`)
}

func TestAbortEndsTheProcessGroup(t *testing.T) {
	need(t, checkLandlock())
	k, _ := onFolder(t, Options{})
	job := must(k.Shell(t.Context(), ShellInput{Command: `/bin/sh -c 'sleep 100 & echo $!; wait'`, Background: true}))
	id := JobInput{JobID: job.JobID}
	require.Eventually(t, func() bool { return must(k.Status(t.Context(), id)).Output != "" }, time.Minute, time.Millisecond)
	stat := "/proc/" + strings.TrimSpace(must(k.Status(t.Context(), id)).Output) + "/stat"
	require.FileExists(t, stat)
	require.Equal(t, Aborted, must(k.Abort(t.Context(), id)).Status)
	require.Eventually(t, func() bool {
		state, err := os.ReadFile(stat)
		return err != nil || strings.Contains(string(state), ") Z ")
	}, time.Minute, time.Millisecond)
}
