//go:build linux

package fuse_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/skills-fs/skills-fs/fuse"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/require"
)

// roles are the programs that this test binary can also be.
var roles = map[string]func(){}

func TestMain(m *testing.M) {
	if role := roles[os.Getenv("FUSE_TEST_ROLE")]; role != nil {
		role()
		return
	}
	os.Exit(m.Run())
}

// scaled shrinks a count in a short run. Under the race detector a request is
// slow, as go-fuse's pool then drops its buffers of 1 MiB at random.
func scaled(n int) int {
	if testing.Short() {
		return n / 20
	}
	return n
}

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

func needRoot(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		need(t, fmt.Errorf("this test needs root"))
	}
}

// app is a provider that keeps a ledger. By default it answers with the request.
type app struct {
	mu       sync.Mutex
	requests []vfs.Request
	answers  map[string]vfs.ProviderFunc
}

func (a *app) Call(ctx context.Context, req vfs.Request) ([]byte, error) {
	a.mu.Lock()
	a.requests = append(a.requests, req)
	answer := a.answers[req.Action]
	a.mu.Unlock()
	if answer != nil {
		return answer(ctx, req)
	}
	return append(bytes.Clone(req.Params), '\n'), nil
}

func (a *app) on(action string, answer vfs.ProviderFunc) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.answers[action] = answer
}

func (a *app) says(action, text string) {
	a.on(action, func(context.Context, vfs.Request) ([]byte, error) { return []byte(text), nil })
}

// calls returns the parameters of each call of an action.
func (a *app) calls(action string) (params []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, req := range a.requests {
		if req.Action == action {
			params = append(params, string(req.Params))
		}
	}
	return params
}

func (a *app) actions() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(a.requests), func(r vfs.Request) bool { return r.Intent != vfs.IntentWrite }))
}

func payload(text string) string {
	params, _ := json.Marshal(map[string]string{"_payload": text})
	return string(params)
}

var chat = []vfs.MountEntry{
	{Path: "/hello", Kind: vfs.KindBlob, BlobData: []byte("world\n")},
	{Path: "/dir/..foo", Kind: vfs.KindBlob, BlobData: []byte("dots\n")},
	{Path: "/dir/x", Kind: vfs.KindBlob, BlobData: []byte("x\n")},
	{Path: "/dir/greeting", Kind: vfs.KindLink, Link: "/hello"},
	{Path: "/data", Kind: vfs.KindAPI, Provider: "app", Read: "data"},
	{Path: "/send", Kind: vfs.KindAPI, Provider: "app", Read: "send", Write: "send"},
	{Path: "/raw", Kind: vfs.KindAPI, Provider: "app", Write: "raw", WriteParams: vfs.WriteRaw, Mode: 0o200},
	{Path: "/upload", Kind: vfs.KindAPI, Provider: "app", Write: "upload", WriteParams: vfs.WriteBase64},
	{Path: "/log", Kind: vfs.KindAPI, Provider: "app", Write: "log", WriteParams: vfs.WriteRaw, Flush: vfs.Flush{Newline: true}},
	{Path: "/groups", Kind: vfs.KindDynamicDir, Provider: "app", Read: "groups"},
	{Path: "/groups/:group_id/info", Kind: vfs.KindAPI, Provider: "app", Read: "info"},
	{Path: "/groups/:group_id/kick", Kind: vfs.KindAPI, Provider: "app", Write: "kick"},
	{Path: "/groups/:group_id/:day/count", Kind: vfs.KindAPI, Provider: "app", Read: "count"},
	{Path: "/a/:id", Kind: vfs.KindAPI, Provider: "app", Read: "item"},
	{Path: "/a/:id/reply/text", Kind: vfs.KindAPI, Provider: "app", Write: "reply"},
	{Path: "/queue", Kind: vfs.KindStream, Capacity: 4096},
	{Path: "/scratch", Kind: vfs.KindMemory},
}

type mounted struct {
	*app
	t      *testing.T
	fs     *vfs.FileSystem
	server *fuse.Server
	dir    string
}

func (m *mounted) tree(mounts ...vfs.MountEntry) vfs.Tree {
	return vfs.Tree{Providers: map[string]vfs.Provider{"app": m.app}, Mounts: slices.Concat(chat, mounts)}
}

func mountWith(t *testing.T, config vfs.Config, opts fuse.Options, mounts ...vfs.MountEntry) *mounted {
	t.Helper()
	need(t, fuse.Available())
	config.Logger = slog.New(slog.DiscardHandler)
	fs, err := vfs.NewFileSystem(config)
	require.NoError(t, err)
	m := &mounted{app: &app{answers: map[string]vfs.ProviderFunc{}}, t: t, fs: fs}
	m.says("groups", `["123", "456"]`)
	require.NoError(t, fs.Reload(m.tree(mounts...)))
	m.dir, err = os.MkdirTemp("", "mnt") // other users cannot enter t.TempDir
	require.NoError(t, err)
	opts.AllowSelf = true
	m.server, err = fuse.Mount(fs, m.dir, opts)
	require.NoError(t, err)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
		defer cancel()
		shutdown := fs.Shutdown(ctx)
		require.NoError(t, m.server.Unmount(ctx))
		require.NoError(t, shutdown)
		require.NoError(t, os.Remove(m.dir))
	})
	return m
}

func mount(t *testing.T, mounts ...vfs.MountEntry) *mounted {
	t.Helper()
	return mountWith(t, vfs.Config{}, fuse.Options{}, mounts...)
}

// command is bash in the mount, with a folder of the host in $OUT. A script that
// hangs is killed, so that a fault fails its test.
func (m *mounted) command(script string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	m.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "bash", "-c", `cd "$M" || exit; set -o pipefail; `+script)
	self, _ := os.Executable()
	cmd.Env = append(os.Environ(), "M="+m.dir, "OUT="+m.t.TempDir(), "SELF="+self, "LC_ALL=C.UTF-8")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// sh runs a script that must succeed, and returns its output.
func (m *mounted) sh(script string) string {
	m.t.Helper()
	var stderr bytes.Buffer
	cmd := m.command("set -e; " + script)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(m.t, err, "%s\n%s%s", script, out, &stderr)
	return string(out)
}

// fails runs a script that must fail, and returns all that it printed.
func (m *mounted) fails(script string) string {
	m.t.Helper()
	out, err := m.command(script).CombinedOutput()
	var exit *exec.ExitError
	require.ErrorAs(m.t, err, &exit, "%s\n%s", script, out)
	require.True(m.t, exit.Exited(), "%s hung", script)
	return string(out)
}

type background struct {
	*exec.Cmd
	t     *testing.T
	lines *bufio.Scanner
}

func (m *mounted) start(script string) background {
	m.t.Helper()
	cmd := m.command(script)
	out, err := cmd.StdoutPipe()
	require.NoError(m.t, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(m.t, cmd.Start())
	m.t.Cleanup(func() {
		if cmd.ProcessState == nil {
			_ = cmd.Cancel()
			_ = cmd.Wait()
		}
	})
	return background{cmd, m.t, bufio.NewScanner(out)}
}

func (b background) line() string {
	b.t.Helper()
	require.True(b.t, b.lines.Scan(), "the output has ended")
	return b.lines.Text()
}

// stop signals the script's processes, and returns once bash has ended of that.
func (b background) stop(signal syscall.Signal) {
	b.t.Helper()
	require.NoError(b.t, syscall.Kill(-b.Process.Pid, signal))
	require.Error(b.t, b.Wait())
	require.Equal(b.t, signal, b.ProcessState.Sys().(syscall.WaitStatus).Signal())
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, time.Minute, 2*time.Millisecond)
}

func (m *mounted) stat(name string) float64 {
	samples := m.fs.Stats()
	return samples[slices.IndexFunc(samples, func(s vfs.Sample) bool { return s.Name == "skills_fs_"+name })].Value
}

// settle waits for the kernel's releases, which come after close has returned.
func (m *mounted) settle() {
	m.t.Helper()
	eventually(m.t, func() bool { return m.stat("open_handles") == 0 })
}

func (m *mounted) write(path, text string) {
	m.t.Helper()
	_, err := m.fs.WriteFile(m.t.Context(), path, []byte(text), vfs.WriteOptions{})
	require.NoError(m.t, err)
}
