//go:build unix

package providermcp

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestServerThatDiesIsRestartedAndNoCallRepeated(t *testing.T) {
	cfg, journal := program("sdk"), filepath.Join(t.TempDir(), "journal")
	cfg.Env["JOURNAL"], cfg.Env["DSN"] = journal, "hunter2-dsn"
	m := mount(t, cfg)
	first := m.cat("pid")
	reason := m.refuses("crash", "{}", syscall.EIO, "the outcome is unknown")
	assert.Contains(t, reason, "exit status 3")
	assert.Contains(t, reason, "fatal: cannot use ***")
	assert.True(t, m.has("send"), "its files stay")

	eventually(t, func() bool { return m.catError("pid") == nil })
	assert.NotEqual(t, first, m.cat("pid"))
	crashes, err := os.ReadFile(journal)
	require.NoError(t, err)
	assert.Equal(t, "crash\n", string(crashes))
}

func TestServerThatIsDownAtStartAppearsLater(t *testing.T) {
	cfg := program("sdk")
	self := cfg.Command[0]
	cfg.Command[0] = filepath.Join(t.TempDir(), "later")
	m := mount(t, cfg)
	_, err := m.ReadDir(t.Context(), "/s")
	assert.ErrorIs(t, err, syscall.EHOSTDOWN)
	assert.ErrorContains(t, err, "cannot start later: no such file")

	require.NoError(t, os.Symlink(self, cfg.Command[0]))
	eventually(t, func() bool { return m.has("send") })
	assert.NoError(t, m.p.Health())
}

func TestRestartsBackOff(t *testing.T) {
	journal := filepath.Join(t.TempDir(), "journal")
	synctest.Test(t, func(t *testing.T) {
		mount(t, Config{Command: []string{"sh", "-c", `echo >> "$0"`, journal}})
		time.Sleep(3 * time.Minute)
	})
	starts, err := os.ReadFile(journal)
	require.NoError(t, err)
	// Nine pauses double from 0.1 s and take 51 s, the rest take 30 s, and each may be a fifth off.
	assert.InDelta(t, 14, len(starts), 1)
}

func TestFailedStartSaysWhy(t *testing.T) {
	for want, cfg := range map[string]Config{
		"working directory does not exist":                       {Command: []string{"sh"}, Dir: filepath.Join(t.TempDir(), "gone")},
		"sh ended (exit status 2); its last output: bad key ***": {Command: []string{"sh", "-c", `echo bad key $2 >&2; exit 2`, "sh", "--api-key", "hunter2"}},
		"it answered: no licence":                                script{"initialize": `"error":{"code":1,"message":"no licence"}`}.program(),
	} {
		assert.ErrorContains(t, mount(t, cfg).p.Health(), want)
	}
}

func TestResultsHoldNoCredential(t *testing.T) {
	t.Setenv("INHERITED_TOKEN", "ghp_0123456789abcdefghij")
	cfg := program("sdk")
	cfg.Env["DB_PASSWORD"], cfg.Env["DB_USER"], cfg.Env["DB"] = "postgres", "postgres", "pg://app:hunter2@db/x"
	cfg.Env["TOKEN_URL"] = "https://localhost/oauth/token"
	t.Setenv("BOT", "swordfish")
	m := mount(t, cfg)
	m.p.Conceal(map[string]string{"BOT": "swordfish"})
	assert.Subset(t, strings.Split(m.call("environment", "{}"), "\n"),
		[]string{
			"INHERITED_TOKEN=" + resultMask, "DB_PASSWORD=" + resultMask, "DB_USER=postgres", "DB=pg://app:" + resultMask + "@db/x",
			"BOT=" + resultMask, "TOKEN_URL=https://localhost/oauth/token",
		})
}

// ended counts a zombie, which a container's first process may never collect.
func ended(pid string) bool {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", strings.TrimSpace(pid)).Output()
	return len(state) == 0 || state[0] == 'Z'
}

func TestCloseEndsAServerThatWillNot(t *testing.T) {
	t.Parallel()
	cfg := program("stubborn")
	cfg.Command = []string{"sh", "-c", `"$0"; true`, cfg.Command[0]}
	m := mount(t, cfg)
	pid := m.cat("pid")
	require.False(t, ended(pid))
	require.NoError(t, m.p.Close())
	eventually(t, func() bool { return ended(pid) })
	m.refuses("send", `{"id": 1}`, syscall.EHOSTDOWN, "stopped")
}

func TestServerEndsWhenWeAreKilled(t *testing.T) {
	t.Parallel()
	host := exec.Command(program("host").Command[0])
	host.Env = append(os.Environ(), "FIXTURE=host")
	out, err := host.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, host.Start())
	pid, _ := bufio.NewReader(out).ReadString('\n')
	assert.False(t, ended(pid))
	require.NoError(t, host.Process.Kill())
	_ = host.Wait()
	eventually(t, func() bool { return ended(pid) })
}

func TestCloseDoesNotWaitForASilentServer(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "pid")
	p, err := New(Config{Command: []string{"sh", "-c", `echo $$ > "$0"; exec sleep 600`, file}})
	require.NoError(t, err)
	tried := p.Start(nil, nil)
	var pid []byte
	eventually(t, func() bool { pid, _ = os.ReadFile(file); return len(pid) > 0 })
	assert.ErrorContains(t, p.Health(), "still starting")
	require.NoError(t, p.Close())
	<-tried
	assert.True(t, ended(string(pid)))
}
