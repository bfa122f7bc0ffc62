//go:build linux

package faults

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/skills-fs/skills-fs/fuse"
	"github.com/stretchr/testify/require"
)

// The files are in a folder, so that no write succeeds while nothing is mounted.
const configuration = `{
  "providers": [{"id": "p", "url": %q, "timeout": "%dms", "retry": {"baseDelay": "1ms"}, "breaker": {"cooldown": "10ms"}}],
  "mounts": [
    {"path": "/app/send", "kind": "api", "provider": "p", "read": "act", "write": "act"},
    {"path": "/app/raw", "kind": "api", "provider": "p", "write": "act", "writeParams": "raw", "serial": true},
    {"path": "/app/data", "kind": "api", "provider": "p", "read": "get"},
    {"path": "/app/items", "kind": "dynamic_dir", "provider": "p", "read": "list"},
    {"path": "/app/items/:id/data", "kind": "api", "provider": "p", "read": "get", "cacheTTL": "20ms"},
    {"path": "/app/items/:id/send", "kind": "api", "provider": "p", "write": "act"},
    {"path": "/app/queue", "kind": "stream", "backpressure": "drop"},
    {"path": "/app/scratch", "kind": "memory"},
    {"path": "/app/version%d", "kind": "blob", "data": "x"}
  ]
}`

type daemon struct {
	t                            *testing.T
	binary, config, mount, appAt string
	steadyConfig                 string // which no upset breaks
	cmd                          *exec.Cmd
	url                          atomic.Pointer[string]
}

func newDaemon(t *testing.T, providerURL string) *daemon {
	if err := fuse.Available(); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	dir := t.TempDir()
	d := &daemon{t: t, binary: filepath.Join(dir, "skills-fs"), config: filepath.Join(dir, "config.json"), mount: t.TempDir(), appAt: providerURL}
	out, err := exec.Command("go", "build", "-buildvcs=false", "-o", d.binary, "../cmd/skills-fs").CombinedOutput()
	require.NoError(t, err, "%s", out)
	d.configure(0)
	d.steadyConfig = filepath.Join(dir, "steady.json")
	require.NoError(t, os.Rename(d.config, d.steadyConfig))
	d.configure(0)
	d.start()
	t.Cleanup(func() {
		if d.cmd.ProcessState == nil {
			_ = d.cmd.Process.Kill()
			_ = d.cmd.Wait()
			_ = exec.Command("fusermount3", "-uz", d.mount).Run()
		}
	})
	return d
}

// configure also replaces the provider, every other time.
func (d *daemon) configure(version int) {
	require.NoError(d.t, os.WriteFile(d.config, fmt.Appendf(nil, configuration, d.appAt, 300+version/2%2, version), 0o644))
}

func (d *daemon) start() {
	d.cmd = exec.Command(d.binary, "serve", "--config", d.config, "--mountpoint", d.mount, "--addr", "127.0.0.1:0", "--debug", "--log-file", os.DevNull)
	out, err := d.cmd.StdoutPipe()
	require.NoError(d.t, err)
	d.cmd.Stderr = d.cmd.Stdout
	require.NoError(d.t, d.cmd.Start())
	var said []string
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if url, ok := strings.CutPrefix(lines.Text(), "Listening at "); ok {
			d.url.Store(&url)
			go func() { _, _ = io.Copy(os.Stderr, out) }()
			return
		}
		said = append(said, lines.Text())
	}
	d.t.Fatalf("the daemon did not start: %q", said)
}

func (d *daemon) reload() { require.NoError(d.t, d.cmd.Process.Signal(syscall.SIGHUP)) }

// end returns once the daemon has gone, cleanly if it was asked to.
func (d *daemon) end(signal syscall.Signal) {
	require.NoError(d.t, d.cmd.Process.Signal(signal))
	stuck := time.AfterFunc(time.Minute, func() { _ = d.cmd.Process.Signal(syscall.SIGQUIT) })
	defer stuck.Stop()
	err := d.cmd.Wait()
	if signal == syscall.SIGKILL {
		require.EqualError(d.t, err, "signal: killed")
		return
	}
	require.NoError(d.t, err)
	left, err := os.ReadDir(d.mount)
	require.NoError(d.t, err)
	require.Empty(d.t, left)
}

// mark is in the environment of each client's process, and so of its children.
func (d *daemon) mark() string { return "FAULT_MOUNT=" + d.mount }

// survivors returns the clients' processes that have not ended.
func (d *daemon) survivors() []string {
	all, _ := filepath.Glob("/proc/[0-9]*/environ")
	return slices.DeleteFunc(all, func(file string) bool {
		environment, _ := os.ReadFile(file) // one that has ended has none
		return !strings.Contains(string(environment), d.mark()+"\x00")
	})
}

// figures returns the daemon's gauges after a collection of garbage.
func (d *daemon) figures() map[string]float64 {
	var body []byte
	for _, path := range []string{"/debug/pprof/heap?gc=1", "/debug/pprof/heap?gc=1", "/metrics"} {
		resp, err := http.Get(*d.url.Load() + path)
		require.NoError(d.t, err)
		body, err = io.ReadAll(resp.Body)
		require.NoError(d.t, err)
		require.NoError(d.t, resp.Body.Close())
	}
	figures := map[string]float64{}
	for _, match := range regexp.MustCompile(`(?m)^(\w+) (\S+)$`).FindAllStringSubmatch(string(body), -1) {
		figures[match[1]], _ = strconv.ParseFloat(match[2], 64)
	}
	return figures
}
