package vfs_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestPathsResolveAsOnLinux(t *testing.T) {
	r := newRig(t, blobAt("/dir/x", "x"), blobAt("/..foo", ""), blobAt("/deep/er/y", ""),
		linkAt("/er", "/deep/er"), linkAt("/dir/rel", "../deep/er/y"), linkAt("/dir/out", "../../../dir"),
		linkAt("/dangling", "nowhere"), linkAt("/loop", "pool"), linkAt("/pool", "loop"))
	for path, want := range map[string]string{
		"": "/", "/": "/", "..": "/", "/../..": "/", "dir": "/dir", "dir/": "/dir", "dir/.": "/dir", "dir//x": "/dir/x",
		"./dir/./x": "/dir/x", "dir/../dir": "/dir", "..foo": "/..foo", "/er/y": "/deep/er/y", "/er/..": "/deep",
		"/dir/rel": "/deep/er/y", "/dir/out/out/x": "/dir/x",
	} {
		got, err := r.RealPath(bg, path)
		require.NoError(t, err, path)
		assert.Equal(t, want, got, path)
	}
	for path, code := range map[string]syscall.Errno{
		"/none": syscall.ENOENT, "/none/..": syscall.ENOENT, "/dangling": syscall.ENOENT,
		"/dir/x/": syscall.ENOTDIR, "/dir/x/.": syscall.ENOTDIR, "/dir/x/..": syscall.ENOTDIR, "/dir/rel/": syscall.ENOTDIR,
		"/loop": syscall.ELOOP, "/loop/x": syscall.ELOOP, "/a\x00b": syscall.EINVAL,
		"/" + strings.Repeat("n", 256): syscall.ENAMETOOLONG, strings.Repeat("/.", 2049): syscall.ENAMETOOLONG,
	} {
		r.fails(code, storedErr(r.RealPath(bg, path)))
		exists, err := r.Exists(bg, path)
		assert.False(t, exists)
		assert.Equal(t, code == syscall.ENOENT || code == syscall.ENOTDIR, err == nil, path)
	}
}

func TestLinksAreRelativeAndStayInTheTree(t *testing.T) {
	r := newRig(t, blobAt("/a/b/f", ""), linkAt("/a/c/abs", "/a/b/f"), linkAt("/a/up", "../../.."), linkAt("/a/self", "."), linkAt("/u/:id/home", "/a"))
	for path, want := range map[string]string{"/a/c/abs": "../b/f", "/a/up": "..", "/a/self": ".", "/u/7/home": "../../a"} {
		target, err := r.Readlink(bg, path)
		require.NoError(t, err)
		assert.Equal(t, want, target)
		assert.EqualValues(t, len(want), r.info(path).Size)
	}
	r.fails(syscall.EINVAL, storedErr(r.Readlink(bg, "/a/b/f")))
	r.reads("/sys/error", "")
}

func TestFortyLinksAreFollowed(t *testing.T) {
	mounts := []mountEntry{blobAt("/0", "end")}
	for i := range 41 {
		mounts = append(mounts, linkAt(fmt.Sprint("/", i+1), fmt.Sprint(i)))
	}
	r := newRig(t, mounts...)
	r.reads("/40", "end")
	r.fails(syscall.ELOOP, r.readErr("/41"))
}

func TestFixedSegmentsWinWithBacktracking(t *testing.T) {
	r := newRig(t, blobAt("/u/me/name", "fixed"), queryAt("/u/:id/name"), queryAt("/u/{id}/posts/{n}"))
	r.reads("/u/me/name", "fixed")
	r.reads("/u/me/posts/2", `{"id":"me","n":"2"}`)
	r.reads("/u/a \"名\"\n/name", `{"id":"a \"名\"\n"}`)
	r.fails(syscall.ENOENT, r.statErr("/u/\xff/name"))
	assert.Equal(t, []string{"AGENTS.md", "me"}, r.names("/u"))
	assert.Equal(t, []string{"AGENTS.md", "name", "posts"}, r.names("/u/me"))
	entry, err := r.MountOf(bg, "/u/7/name")
	require.NoError(t, err)
	assert.Equal(t, "/u/:id/name", entry.Path)
	r.fails(syscall.ENOENT, storedErr(r.MountOf(bg, "/none")))
}

func TestADotNameBindsOnlyIfListed(t *testing.T) {
	bubble(t, "probes", func(t *testing.T) {
		r := newRig(t, listAt("/g"), queryAt("/g/:id/info"), queryAt("/h/:id"), blobAt("/g/:id/.conf", "c"))
		r.says(`[".real"]`)
		for _, path := range []string{"/g/.git", "/g/._x/info", "/g/.DS_Store", "/h/.git"} {
			r.fails(syscall.ENOENT, r.readErr(path))
		}
		r.called("list {}")
		r.reads("/g/unlisted/.conf", "c")
		r.text("/g/.real/info")
		r.called("list {}", `get {"id":".real"}`)
	})
}

func TestAFileHidesTheMountsBelowIt(t *testing.T) {
	var log bytes.Buffer
	r := rigWith(t, vfs.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))}, queryAt("/a/{a_very_long_name}"), actionAt("/a/:i/r/t"))
	assert.Contains(t, log.String(), "hides /a/:i/r/t")
	r.fails(syscall.ENOTDIR, r.statErr("/a/1/r/t"))
	require.NoError(t, r.fs.Mount(actionAt("/a/:i/later")))
	assert.Contains(t, log.String(), "hides /a/:i/later")
}

// A path with a doubled slash is never in the index, so it is walked.
func TestTheIndexAgreesWithTheWalk(t *testing.T) {
	pathOf := func(names ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(names), 1, 3), func(s []string) string { return "/" + strings.Join(s, "/") })
	}
	kinds := []func(string) mountEntry{
		dirAt, queryAt, streamAt, storedMemory,
		func(path string) mountEntry { return moded(dirAt(path), 0o700) },
		func(path string) mountEntry { return linkAt(path, "/a") },
	}
	r := newRig(t)
	rapid.Check(t, func(t *rapid.T) {
		r.reload()
		for _, path := range rapid.SliceOfN(pathOf("a", "b", ".c", ":p"), 1, 8).Draw(t, "mounts") {
			_ = r.fs.Mount(kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "kind")](path)) // some conflict
		}
		c := r.fs.As(vfs.Caller{UID: rapid.SampledFrom([]uint32{0, 7, 1000}).Draw(t, "uid")})
		for _, path := range rapid.SliceOfN(pathOf("a", "b", ".c", ":p", "a.peek"), 20, 20).Draw(t, "paths") {
			for _, stat := range []func(context.Context, string) (vfs.Info, error){c.Stat, c.Lstat} {
				indexed, err := stat(bg, path)
				walked, walkErr := stat(bg, "/"+path)
				require.Equal(t, vfs.Code(walkErr), vfs.Code(err), path)
				require.Equal(t, walked, indexed, path)
			}
		}
	})
}

func TestLookingNeverActs(t *testing.T) {
	both := with(actionAt("/d/both"), func(e *mountEntry) { e.Read = e.Write })
	r := newRig(t, both, actionAt("/d/act"), streamAt("/d/q"))
	r.write("/d/q", "kept\n")
	files := 0
	for entry, err := range r.Walk(bg, "/") {
		require.NoError(t, err)
		require.NoError(t, r.statErr(entry.Path()))
		if entry.Type().IsRegular() {
			r.text(entry.Path())
			files++
		}
	}
	assert.GreaterOrEqual(t, files, 7)
	r.called()
	r.reads("/d/q", "kept\n")
}
