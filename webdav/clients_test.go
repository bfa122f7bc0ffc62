package webdav_test

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	dav "github.com/emersion/go-webdav"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/webdav"
)

func TestLitmus(t *testing.T) {
	for name, c := range map[string]struct {
		opts webdav.Options
		path string
	}{"memory": {path: "/mem/"}, "hostdir under a prefix": {webdav.Options{Prefix: "/dav/"}, "/dav/host/"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSiteWith(t, vfs.Config{}, c.opts, vfs.Tree{Mounts: []vfs.MountEntry{{Path: "/host", Kind: vfs.KindHostDir, Root: t.TempDir()}}})
			report := output(t, tool(t, "litmus", "--keep-going", s.serve()+c.path))
			summaries := regexp.MustCompile("summary for `(\\w+)': of (\\d+) tests run: (\\d+) passed, 0 failed").FindAllStringSubmatch(report, -1)
			require.Len(t, summaries, 5, report)
			for _, summary := range summaries {
				t.Log(summary[0])
				assert.Equal(t, summary[2], summary[3], report)
			}
			assert.NotRegexp(t, "SKIPPED|WARNING", report)
		})
	}
}

func rclone(t *testing.T, url string, args ...string) *exec.Cmd {
	return tool(t, "rclone", append([]string{"--webdav-url", url, "--webdav-pacer-min-sleep", "1ns"}, args...)...)
}

// trapSite has all that a recursive copy could trip over.
func trapSite(t *testing.T) *site {
	s := newSite(t, api("/app/same", "send", "send"), link("/app/up", "/app"), link("/app/feed", "/app/events.wait"),
		link("/app/a/to-b", "/app/b"), link("/app/b/to-a", "/app/a"), link("/app/gone", "/nowhere"), link("/app/self", "/app/self"),
		link("/app/b/greeting", "/hello.txt"))
	s.write("/app/events", "one\ntwo\n")
	t.Cleanup(func() {
		assert.Empty(t, s.app.acted())
	})
	return s
}

var trapFiles = []string{"a/to-b/greeting", "b/greeting", "events.peek", "same", "say", "send", "status"}

func checkCopy(t *testing.T, s *site, dir string) {
	var files []string
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != "index.html" {
			content, err := os.ReadFile(filepath.Join(dir, path))
			require.NoError(t, err)
			assert.Equal(t, s.read("/app/"+path), string(content), path)
			files = append(files, path)
		}
		return err
	}))
	assert.Equal(t, trapFiles, files)
	assert.Equal(t, "one\ntwo\n", s.read("/app/events.peek"))
}

func TestRecursiveCopiesNeitherActNorTakeNorLoop(t *testing.T) {
	t.Run("rclone", func(t *testing.T) {
		s, dir := trapSite(t), t.TempDir()
		output(t, rclone(t, s.serve(), "copy", ":webdav:app", dir))
		checkCopy(t, s, dir)
	})
	t.Run("wget", func(t *testing.T) {
		s, dir := trapSite(t), t.TempDir()
		output(t, tool(t, "wget", "-r", "-l", "inf", "-np", "-nH", "-e", "robots=off", "-P", dir, s.serve()+"/app/"))
		checkCopy(t, s, filepath.Join(dir, "app"))
	})
	t.Run("COPY", func(t *testing.T) {
		s, dir := trapSite(t), t.TempDir()
		require.NoError(t, s.fs.Mount(vfs.MountEntry{Path: "/host", Kind: vfs.KindHostDir, Root: dir}))
		s.do("COPY", "/app/", "", "Destination", "/host/copy").is(201)
		checkCopy(t, s, filepath.Join(dir, "copy"))
	})
}

func TestRcloneGetsExactBytesInOneCall(t *testing.T) {
	for _, size := range []int{0, 479, 320_000, 2 << 20} {
		t.Run(strconv.Itoa(size), func(t *testing.T) {
			t.Parallel()
			s, dir := newSite(t, api("/data/file", "sized "+strconv.Itoa(size), "")), t.TempDir()
			url := s.serve()
			assert.Equal(t, string(sized(size, 1)), output(t, rclone(t, url, "cat", ":webdav:data/file")))
			output(t, rclone(t, url, "copy", ":webdav:data", dir))
			copied, err := os.ReadFile(filepath.Join(dir, "file"))
			require.NoError(t, err)
			assert.Equal(t, sized(size, 2), copied)
			_, reads := s.app.calls()
			assert.Len(t, reads, 2)
		})
	}
}

func TestRcloneListsActsAndStores(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	url := s.serve()
	assert.Equal(t, "events.peek\nsay\nsend\nstatus\n", output(t, rclone(t, url, "lsf", ":webdav:app")))

	rcat := rclone(t, url, "rcat", ":webdav:app/send")
	rcat.Stdin = strings.NewReader(`{"n":1}`)
	output(t, rcat)
	dir := t.TempDir()
	payload := filepath.Join(dir, "a b&c.json")
	require.NoError(t, os.WriteFile(payload, []byte(`{"n":2}`), 0o600))
	output(t, rclone(t, url, "copyto", payload, ":webdav:app/send"))
	assert.Equal(t, []string{`{"n":1}`, `{"n":2}`}, s.app.acted())
	assert.JSONEq(t, `{"did":{"n":2}}`, output(t, rclone(t, url, "cat", ":webdav:app/send")))

	output(t, rclone(t, url, "copy", dir, ":webdav:mem/in"))
	output(t, rclone(t, url, "moveto", ":webdav:mem/in", ":webdav:mem/out"))
	assert.Equal(t, `{"n":2}`, s.read("/mem/out/a b&c.json"))
	assert.Contains(t, output(t, rclone(t, url+"/mem", "about", "--json", ":webdav:")), `"total": 268435456`)
}

func TestRcloneReportsAFailedActionAndDoesNotRepeatIt(t *testing.T) {
	for _, command := range []string{"rcat", "copyto", "moveto"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			s, payload := newSite(t, api("/broken", "", "fail")), filepath.Join(t.TempDir(), "payload")
			require.NoError(t, os.WriteFile(payload, []byte(`{}`), 0o600))
			cmd := rclone(t, s.serve(), command, payload, ":webdav:broken")
			if command == "rcat" {
				cmd = rclone(t, s.serve(), command, ":webdav:broken")
				cmd.Stdin = strings.NewReader(`{}`)
			}
			log, err := cmd.CombinedOutput()
			require.Error(t, err)
			assert.Contains(t, string(log), "EHOSTDOWN")
			assert.Len(t, s.app.acted(), 1)
			assert.FileExists(t, payload)
		})
	}
}

func TestRcloneActsOnceForEachOfSeveralCopiesAtOnce(t *testing.T) {
	t.Parallel()
	s, payload := newSite(t), filepath.Join(t.TempDir(), "payload")
	require.NoError(t, os.WriteFile(payload, []byte(`{}`), 0o600))
	url := s.serve()
	var copies errgroup.Group
	for range 4 {
		copies.Go(rclone(t, url, "copyto", payload, ":webdav:app/send").Run)
	}
	require.NoError(t, copies.Wait())
	assert.Len(t, s.app.acted(), 4)

	// As behind a proxy, it asks about its upload on another connection.
	output(t, rclone(t, url, "copyto", "--disable-http-keep-alives", payload, ":webdav:app/send"))
	assert.Len(t, s.app.acted(), 5)
}

func TestGoWebDAVClient(t *testing.T) {
	s := newSite(t)
	client, err := dav.NewClient(nil, s.serve())
	require.NoError(t, err)
	infos, err := client.ReadDir(s.ctx, "/app", true)
	require.NoError(t, err)
	var paths []string
	for _, info := range infos {
		paths = append(paths, info.Path)
	}
	assert.Equal(t, []string{"/app/", "/app/events.peek", "/app/say", "/app/send", "/app/status"}, paths)

	w, err := client.Create(s.ctx, "/app/send")
	require.NoError(t, err)
	for _, piece := range []string{`{"n"`, `:1}`} {
		_, err = io.WriteString(w, piece)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	assert.Equal(t, []string{`{"n":1}`}, s.app.acted())

	require.NoError(t, client.Copy(s.ctx, "/app/status", "/mem/status", nil))
	info, err := client.Stat(s.ctx, "/mem/status")
	require.NoError(t, err)
	assert.EqualValues(t, len(`{"up":true}`), info.Size)
	r, err := client.Open(s.ctx, "/app/status")
	require.NoError(t, err)
	defer r.Close()
	content, err := io.ReadAll(r)
	require.NoError(t, err)
	assert.JSONEq(t, `{"up":true}`, string(content))
}

func TestCurl(t *testing.T) {
	s := newSite(t)
	url := s.serve()
	curl := func(args ...string) string { return output(t, tool(t, "curl", append([]string{"-sS"}, args...)...)) }
	var index struct{ Entries []struct{ Name string } }
	require.NoError(t, json.Unmarshal([]byte(curl(url+"/app/?format=json")), &index))
	assert.Len(t, index.Entries, 5)
	assert.Contains(t, curl("-X", "PROPFIND", url+"/"), "<D:href>/app/send</D:href>")
	assert.Equal(t, "world", curl("-r", "7-11", url+"/hello.txt"))
	assert.JSONEq(t, `{"did":{"n":1}}`, curl("-d", `{"n":1}`, url+"/app/send"))
	assert.Empty(t, curl("-X", "PUT", "-d", `{"n":2}`, url+"/app/send"))
	assert.JSONEq(t, `{"did":{"n":2}}`, curl(url+"/app/send"), "another connection finds the result")
	assert.Contains(t, curl("-d", `{bad`, url+"/app/send"), `"errno":"EINVAL"`)
	assert.Len(t, s.app.acted(), 2)
	curl("-d", "a record", url+"/app/events")
	assert.Equal(t, "a record\n", curl(url+"/app/events"))
}
