//go:build linux

package guards

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// memoryCap bounds all writable memory. Go reserves far more address space
	// than it uses, so the cap is on data and not on that.
	memoryCap = 1 << 30
	// patience only turns a hang into a failure.
	patience = 2 * time.Minute
)

// program is the built binary, with a folder to work in.
type program struct {
	*testing.T
	binary, dir string
}

func build(t *testing.T) string {
	if testing.Short() {
		t.Skip("moves some hundred megabytes")
	}
	binary := filepath.Join(t.TempDir(), "skills-fs")
	out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../cmd/skills-fs").CombinedOutput()
	require.NoError(t, err, "%s", out)
	return binary
}

func (p program) save(name, content string) {
	require.NoError(p, os.MkdirAll(filepath.Dir(filepath.Join(p.dir, name)), 0o755))
	require.NoError(p, os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o644))
}

func (p program) saveZeros(name string, size int) {
	p.save(name, "")
	require.NoError(p, os.Truncate(filepath.Join(p.dir, name), int64(size)))
}

func (p program) bash(script string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	p.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "bash", append([]string{"-c", script}, args...)...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), "LC_ALL=C")
	return cmd
}

func (p program) capped(args ...string) *exec.Cmd {
	return p.bash(fmt.Sprintf(`ulimit -d %d && exec "$0" "$@"`, memoryCap>>10), append([]string{p.binary}, args...)...)
}

// complaint runs a command, and gives its output if it fails.
func complaint(cmd *exec.Cmd) string {
	out, err := cmd.CombinedOutput()
	if err == nil {
		return ""
	}
	return fmt.Sprint(err, ": ", string(out))
}

// daemon serves fs.json at mnt and at url.
type daemon struct {
	program
	url string
}

func (p program) serve() daemon {
	needFUSE(p.T)
	require.NoError(p, os.Mkdir(filepath.Join(p.dir, "mnt"), 0o755))
	cmd := p.capped("serve", "--config", "fs.json", "--mountpoint", "mnt", "--addr", "127.0.0.1:0", "--log-file", "fs.log")
	out, err := cmd.StdoutPipe()
	require.NoError(p, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(p, cmd.Start())
	p.Cleanup(func() {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		p.Logf("%s", regexp.MustCompile(`VmHWM.*`).Find(status))
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil {
			log, _ := os.ReadFile(filepath.Join(p.dir, "fs.log"))
			p.Errorf("the daemon did not survive: %v\n%.1500s", err, log)
			_ = p.bash("fusermount3 -uz mnt").Run()
		}
	})
	var said []string
	for lines := bufio.NewScanner(out); lines.Scan(); said = append(said, lines.Text()) {
		if url, ok := strings.CutPrefix(lines.Text(), "Listening at "); ok {
			return daemon{p, url}
		}
	}
	p.Fatalf("the daemon did not start: %q", said)
	return daemon{}
}
