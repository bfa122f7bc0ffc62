//go:build linux

package e2e

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/fuse"
)

// patience bounds every wait. It only turns a hang into a failure.
const patience = 30 * time.Second

// binDir holds the binary, and comes first in the PATH of every script.
var binDir string

func TestMain(m *testing.M) {
	flag.Parse()
	code := 1
	if err := build(); err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		code = m.Run()
	}
	_ = os.RemoveAll(binDir)
	os.Exit(code)
}

func build() (err error) {
	if binDir, err = os.MkdirTemp("", "skills-fs-bin"); err != nil {
		return err
	}
	args := []string{"build", "-buildvcs=false", "-o", binDir}
	// go test -cover sets the variable to a folder of its own, whatever its flag says.
	if dir := cmp.Or(flag.Lookup("test.gocoverdir").Value.String(), os.Getenv("GOCOVERDIR")); dir != "" {
		args = append(args, "-cover", "-covermode", cmp.Or(testing.CoverMode(), "set"), "-coverpkg", "../...")
		if err := os.Setenv("GOCOVERDIR", dir); err != nil {
			return err
		}
	}
	if out, err := exec.Command("go", append(args, "../cmd/skills-fs")...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s%w", out, err)
	}
	return os.Chmod(binDir, 0o755)
}

// need skips a test that this machine cannot run, except in CI.
func need(t *testing.T, missing error) {
	t.Helper()
	if missing != nil && os.Getenv("CI") != "true" {
		t.Skip(missing)
	}
	require.NoError(t, missing)
}

func needTools(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		_, err := exec.LookPath(name)
		need(t, err)
	}
}

// site is a user's working folder, with an empty "mnt" in it. Only scripts enter
// the mount, so that a hang there cannot take the tests with it.
type site struct {
	*testing.T
	dir string
	env []string
}

func newSite(t *testing.T) *site {
	need(t, fuse.Available())
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	s := &site{t, dir, append(os.Environ(), "PATH="+binDir+":"+os.Getenv("PATH"), "HOME="+dir+"/home", "LC_ALL=C.UTF-8", "no_proxy=*")}
	require.NoError(t, os.Mkdir(s.path("mnt"), 0o755))
	require.NoError(t, os.Mkdir(s.path("home"), 0o755))
	t.Cleanup(s.leaveNothing)
	return s
}

func (s *site) leaveNothing() {
	pidFiles, _ := filepath.Glob(s.path("*.pid"))
	for _, file := range pidFiles {
		s.try("skills-fs stop --timeout 10s --pidfile " + filepath.Base(file))
	}
	for _, point := range s.mounts() {
		s.Errorf("%s is still mounted", point)
		s.try("fusermount3 -uz " + point)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) write(name, content string) {
	s.Helper()
	require.NoError(s, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	// In one step, since a reload may be reading it.
	require.NoError(s, os.WriteFile(s.path(name)+"~", []byte(content), 0o644))
	require.NoError(s, os.Rename(s.path(name)+"~", s.path(name)))
}

func (s *site) read(name string) string {
	data, _ := os.ReadFile(s.path(name)) // a missing file is empty
	return string(data)
}

func (s *site) mounts() (points []string) {
	table, err := os.ReadFile("/proc/mounts")
	require.NoError(s, err)
	for line := range strings.Lines(string(table)) {
		if point := strings.Fields(line)[1]; strings.HasPrefix(point, s.dir+"/") {
			points = append(points, point)
		}
	}
	return points
}

// job is a script that has been started.
type job struct {
	*exec.Cmd
	output bytes.Buffer // both streams; read it after wait
}

func (s *site) start(script string) *job {
	s.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	j := &job{Cmd: exec.CommandContext(ctx, "bash", "-c", script)}
	j.Dir, j.Env, j.Stdout, j.Stderr = s.dir, s.env, &j.output, &j.output
	j.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	j.Cancel = func() error { return syscall.Kill(-j.Process.Pid, syscall.SIGKILL) }
	j.WaitDelay = 5 * time.Second
	require.NoError(s, j.Start())
	s.Cleanup(func() {
		cancel()
		_ = j.Wait() // for one that the test left running
	})
	return j
}

func (s *site) wait(j *job) (output string, status int) {
	s.Helper()
	require.NotErrorIs(s, j.Wait(), exec.ErrWaitDelay, "something still holds the script's output open")
	return j.output.String(), j.ProcessState.ExitCode()
}

func (s *site) try(script string) (output string, status int) {
	s.Helper()
	return s.wait(s.start(script))
}

// run gives the output of a script in which every command must succeed.
func (s *site) run(script string) string {
	s.Helper()
	output, status := s.try("set -e -o pipefail\n" + script)
	require.Zero(s, status, "%s\n%s\n%s", script, output, s.read("fs.log"))
	return output
}

func (s *site) refuses(script, reason string) {
	s.Helper()
	output, status := s.try(script)
	assert.Equal(s, 1, status, script)
	assert.Contains(s, output, reason, script)
}

const (
	inBackground = " --daemon --pidfile fs.pid --log-file fs.log"
	mountConfig  = "skills-fs fuse --config fs.json --mountpoint mnt" + inBackground
	stop         = "skills-fs stop --pidfile fs.pid"
)

// mount serves a configuration at mnt.
func (s *site) mount(config string) {
	s.Helper()
	s.write("fs.json", config)
	s.run(mountConfig)
}

// listen starts a command on a free port, and returns its address.
func (s *site) listen(command string) string {
	s.Helper()
	output := s.run("skills-fs " + command + " --addr 127.0.0.1:0" + inBackground)
	match := regexp.MustCompile(`Listening at \w+://(\S+)`).FindStringSubmatch(output)
	require.NotNil(s, match, output)
	return match[1]
}

func (s *site) pid() int {
	s.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(s.read("fs.pid")))
	require.NoError(s, err)
	return pid
}

func (s *site) until(what string, holds func() bool) {
	s.Helper()
	require.Eventually(s, holds, patience, 2*time.Millisecond, what)
}

// reload sends SIGHUP, and returns what the daemon logged about it.
func (s *site) reload() (logged string) {
	s.Helper()
	before := len(s.read("fs.log"))
	require.NoError(s, syscall.Kill(s.pid(), syscall.SIGHUP))
	s.until("the reload is logged", func() bool {
		logged = s.read("fs.log")[before:]
		return strings.Contains(logged, "reloaded")
	})
	return logged
}

// gone reports whether a process has ended, whether or not anyone has reaped it.
func gone(pid int) bool {
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err != nil || len(threads) <= 1 && bytes.Contains(stat, []byte(") Z "))
}

func (s *site) kill() {
	s.Helper()
	pid := s.pid()
	require.NoError(s, syscall.Kill(pid, syscall.SIGKILL))
	s.until("the daemon ends", func() bool { return gone(pid) })
}

func greeting(text string) string {
	return fmt.Sprintf(`{"mounts": [{"path": "/hello", "kind": "blob", "data": %q}]}`, text)
}
