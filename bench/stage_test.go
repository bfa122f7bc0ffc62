//go:build linux

package bench

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/httpserve"
	"github.com/skills-fs/skills-fs/vfs"
)

// servers run as processes of their own, as they do for users: this test binary,
// run again. Each prints where it is, and ends with its input.
var servers = map[string]func(v venue, arg string){}

func TestMain(m *testing.M) {
	name := os.Getenv("BENCH_SERVER")
	if name == "" {
		os.Exit(m.Run())
	}
	if dir := os.Getenv("BENCH_PROFILES"); dir != "" {
		must(0, pprof.StartCPUProfile(must(os.Create(filepath.Join(dir, name+".pprof")))))
		defer pprof.StopCPUProfile()
	}
	servers[name](venue{os.Args[1], os.Args[2]}, os.Args[3])
}

func announce(where string) {
	fmt.Println(where)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// daemon is the tree with its metrics, which the command always keeps.
func (v venue) daemon() (*vfs.FileSystem, *httpserve.Metrics) {
	metrics := httpserve.NewMetrics()
	return v.filesystem(metrics), metrics
}

// stage holds the fixtures, and the sides that have been started, for many rows.
type stage struct {
	testing.TB
	venue
	runners map[*side]runner
}

func newStage(tb testing.TB) *stage {
	dir := must(os.MkdirTemp("/dev/shm", "skills-fs-bench"))
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	for name, data := range fixtures() {
		must(0, os.MkdirAll(filepath.Dir(dir+name), 0o755))
		must(0, os.WriteFile(dir+name, data, 0o644))
	}
	provider := httptest.NewServer(&app{})
	tb.Cleanup(provider.Close)
	return &stage{tb, venue{dir, provider.URL}, map[*side]runner{}}
}

type process struct {
	in  io.Writer
	out *bufio.Reader
}

// start runs a program, which must end with its input, until the end of tb.
func start(tb testing.TB, cmd *exec.Cmd) process {
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	cmd.Stderr = cmp.Or[io.Writer](cmd.Stderr, os.Stderr)
	require.NoError(tb, cmd.Start())
	tb.Cleanup(func() { _, _ = in.Close(), cmd.Wait() })
	return process{in, bufio.NewReaderSize(out, 64<<10)}
}

func quiet(cmd *exec.Cmd) *exec.Cmd { cmd.Stderr = io.Discard; return cmd }

func (st *stage) spawn(server, arg string) process {
	cmd := exec.Command(must(os.Executable()), st.dir, st.provider, arg)
	cmd.Env = append(os.Environ(), "BENCH_SERVER="+server)
	return start(st, cmd)
}

// serve returns where the server is.
func (st *stage) serve(server, arg string) string {
	where, _, err := st.spawn(server, arg).out.ReadLine()
	require.NoError(st, err, server)
	return string(where)
}

// rclone runs with its defaults, and returns its log.
func (st *stage) rclone(args ...string) *bufio.Scanner {
	cmd := exec.Command("rclone", append(args, "--config", os.DevNull)...)
	log := must(cmd.StderrPipe())
	require.NoError(st, cmd.Start())
	st.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return bufio.NewScanner(log)
}

const nodeModules = "../.ci/node_modules/"

func program(name string) func() error {
	return func() error { _, err := exec.LookPath(name); return err }
}

func file(name string) func() error {
	return func() error { _, err := os.Stat(name); return err }
}
