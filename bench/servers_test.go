//go:build linux

package bench

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	gofs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/skills-fs/skills-fs/fuse"
	providerhttp "github.com/skills-fs/skills-fs/provider-http"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/require"
)

// Each server is a process of its own, as it is for users: this test binary, run again.
func TestMain(m *testing.M) {
	if name := os.Getenv("BENCH_SERVER"); name != "" {
		runServer(name, os.Args[1], os.Args[2], os.Args[3])
		return
	}
	os.Exit(m.Run())
}

const listed = 1000

var answers = sync.OnceValue(func() map[string][]byte {
	names := make([]string, listed)
	for i := range names {
		names[i] = fmt.Sprint("entry", i)
	}
	listing, _ := json.Marshal(names)
	return map[string][]byte{
		"small": bytes.Repeat([]byte("a small answer.\n"), 1<<10/16),
		"large": bytes.Repeat([]byte("a large answer.\n"), 1<<20/16),
		"send":  []byte(`{"id":1}`),
		"list":  listing,
	}
})

func answerHTTP(w http.ResponseWriter, r *http.Request) {
	var req struct{ Action string }
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(answers()[req.Action])))
	_, _ = w.Write(answers()[req.Action])
}

// benchTree has each api file twice: on a Go function, where nothing hides the
// filesystem's own cost, and on an HTTP provider.
func benchTree(url, host string) (vfs.Tree, error) {
	remote, err := providerhttp.New(providerhttp.Config{URL: url})
	tree := vfs.Tree{
		Providers: map[string]vfs.Provider{
			"http": remote,
			"go":   vfs.ProviderFunc(func(_ context.Context, req vfs.Request) ([]byte, error) { return answers()[req.Action], nil }),
		},
		Mounts: []vfs.MountEntry{
			{Path: "/blob", Kind: vfs.KindBlob, BlobData: answers()["small"]},
			{Path: "/host", Kind: vfs.KindHostDir, Root: host},
			{Path: "/list", Kind: vfs.KindDynamicDir, Provider: "go", Read: "list"},
			{Path: "/list/:name", Kind: vfs.KindBlob},
		},
	}
	for _, p := range []string{"go", "http"} {
		tree.Mounts = append(tree.Mounts,
			vfs.MountEntry{Path: "/small-" + p, Kind: vfs.KindAPI, Provider: p, Read: "small"},
			vfs.MountEntry{Path: "/large-" + p, Kind: vfs.KindAPI, Provider: p, Read: "large"},
			vfs.MountEntry{Path: "/send-" + p, Kind: vfs.KindAPI, Provider: p, Write: "send"})
	}
	return tree, err
}

func runServer(name, dir, url, host string) {
	tree, err := benchTree(url, filepath.Join(host, "host"))
	if err != nil {
		log.Fatal(err)
	}
	switch name {
	case "skills-fs":
		fs, _ := vfs.NewFileSystem(vfs.Config{})
		if err = fs.Reload(tree); err == nil {
			_, err = fuse.Mount(fs, dir, fuse.Options{})
		}
	case "floor":
		err = serveFloor(dir, tree)
	case "loopback": // with the options of go-fuse's example
		root, _ := gofs.NewLoopbackRoot(host)
		_, err = gofs.Mount(dir, root, &gofs.Options{AttrTimeout: new(time.Second), EntryTimeout: new(time.Second), NullPermissions: true})
	}
	if err != nil {
		log.Fatal(err)
	}
	if profile, err := os.Create(os.Getenv("BENCH_PROFILE")); err == nil && name == "skills-fs" && pprof.StartCPUProfile(profile) == nil {
		defer pprof.StopCPUProfile()
	}
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// serve mounts a contender, and returns where.
func serve(tb testing.TB, name string) string {
	tb.Helper()
	if err := fuse.Available(); err != nil && os.Getenv("CI") != "true" {
		tb.Skip(err)
	}
	dir, host := tb.TempDir(), tb.TempDir()
	require.NoError(tb, os.Mkdir(filepath.Join(host, "host"), 0o755))
	provider := httptest.NewServer(http.HandlerFunc(answerHTTP))
	tb.Cleanup(provider.Close)
	if name == "rclone" {
		serveRclone(tb, dir, host)
		return dir
	}
	self, err := os.Executable()
	require.NoError(tb, err)
	cmd := exec.Command(self, dir, provider.URL, host)
	cmd.Env, cmd.Stderr = append(os.Environ(), "BENCH_SERVER="+name), os.Stderr
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	require.NoError(tb, cmd.Start())
	tb.Cleanup(func() {
		unmount(tb, dir)
		require.NoError(tb, stdin.Close())
		require.NoError(tb, cmd.Wait())
	})
	require.True(tb, bufio.NewScanner(stdout).Scan())
	return dir
}

func unmount(tb testing.TB, dir string) {
	out, err := exec.Command("fusermount3", "-u", "-z", dir).CombinedOutput()
	require.NoError(tb, err, "%s", out)
}

// serveRclone mounts a local folder with the same files, with rclone's defaults.
func serveRclone(tb testing.TB, dir, host string) {
	if _, err := exec.LookPath("rclone"); err != nil && os.Getenv("CI") != "true" {
		tb.Skip(err)
	}
	require.NoError(tb, os.WriteFile(filepath.Join(host, "blob"), answers()["small"], 0o644))
	require.NoError(tb, os.Mkdir(filepath.Join(host, "list"), 0o755))
	for i := range listed {
		require.NoError(tb, os.WriteFile(filepath.Join(host, "list", fmt.Sprint("entry", i)), nil, 0o644))
	}
	cmd := exec.Command("rclone", "mount", "--quiet", "--config", os.DevNull, host, dir)
	require.NoError(tb, cmd.Start())
	tb.Cleanup(func() {
		unmount(tb, dir)
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	require.Eventually(tb, func() bool { return syscall.Access(filepath.Join(dir, "blob"), 0) == nil }, time.Minute, 10*time.Millisecond)
}
