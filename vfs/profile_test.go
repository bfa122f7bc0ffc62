package vfs_test

import (
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

// limit reloads the tree, and returns it as a user with this profile sees it.
func (r rig) limit(profile vfs.Profile, mounts ...mountEntry) rig {
	r.t.Helper()
	tree := r.tree(mounts...)
	tree.Providers["hidden"] = &spy{}
	tree.Users, tree.Profiles = []vfs.User{{Name: "agent", Password: "pw", Profile: "some"}}, map[string]vfs.Profile{"some": profile}
	require.NoError(r.t, r.fs.Reload(tree))
	caller, ok := r.fs.Authenticate("agent", "pw")
	require.True(r.t, ok)
	return r.by(caller)
}

func mayRead(globs ...string) vfs.Profile { return vfs.Profile{Read: globs} }

func TestAProfileHidesTheRest(t *testing.T) {
	r := newRig(t).limit(mayRead("/pub/**"), blobAt("/pub/f", "f"), queryAt("/secret/f"), listAt("/secret"),
		linkAt("/pub/in", "f"), linkAt("/pub/out", "/secret/f"), linkAt("/pub/dir", "/secret"), linkAt("/pub/hop", "out"),
		linkAt("/pub/lost", "/secret/none"), linkAt("/pub/dangling", "none"), linkAt("/back", "/pub/f"))
	assert.Equal(t, []string{"pub", "sys"}, r.names("/"))
	assert.Equal(t, []string{"dangling", "f", "in"}, r.names("/pub"))
	assert.Equal(t, []string{"error", "result"}, r.names("/sys"))
	r.reads("/pub/in", "f")
	for _, path := range []string{"/secret", "/secret/f", "/pub/out", "/pub/hop", "/pub/dir/f", "/pub/../secret/f", "/secret/../pub/f", "/back", "/sys/status"} {
		r.fails(syscall.ENOENT, r.readErr(path))
		r.fails(syscall.ENOENT, storedErr(r.Lstat(bg, path)))
		r.fails(syscall.ENOENT, storedErr(r.Readlink(bg, path)))
		r.fails(syscall.ENOENT, r.put(path, "{}"))
		r.fails(syscall.ENOENT, r.NewLocker().Lock(bg, path, vfs.LockOptions{}))
	}
	r.called()
}

func TestWhatIsHiddenFailsAsWhatIsAbsent(t *testing.T) {
	owner := newRig(t)
	r := owner.limit(vfs.Profile{Write: []string{"/**/*.md"}}, blobAt("/d/here", ""), storedMemory("/m"))
	owner.write("/m/here", "")
	for _, path := range []string{"/d/here", "/d/here/x.md", "/m/here", "/m/here/x.md"} {
		absent := strings.Replace(path, "here", "gone", 1)
		for _, try := range []func(string) error{r.readErr, func(path string) error { return r.put(path, "x") }} {
			assert.EqualError(t, try(absent), strings.Replace(try(path).Error(), "here", "gone", 1))
		}
	}
	r.write("/m/new.md", "x")
}

func TestReadAndWriteAreSeparateRights(t *testing.T) {
	both := func(path string, writeback bool) mountEntry {
		return with(actionAt(path), func(e *mountEntry) { e.Read, e.Writeback = "get", writeback })
	}
	r := newRig(t).limit(vfs.Profile{Read: []string{"/r/*"}, Write: []string{"/w/*", "/g/1/*"}},
		actionAt("/r/send"), both("/w/topic", false), both("/w/search", true), streamAt("/w/q"), actionAt("/g/:id/send"),
		with(blobAt("/w/blob", "secret"), func(e *mountEntry) { e.Write = "stray" }))
	r.fails(syscall.EACCES, r.put("/r/send", "{}"), "profile")
	r.fails(syscall.ENOENT, r.put("/g/2/send", "{}"))
	for _, path := range []string{"/w/topic", "/w/q", "/w/q.peek", "/w/blob"} {
		r.fails(syscall.EACCES, r.readErr(path), "profile")
	}
	assert.Contains(t, r.text("/w/search"), "echo ")
	r.called()
	r.write("/w/q", "x")
	r.write("/g/1/send", "{}")
	r.reads("/g/1/send", `{"id":"1"}`)
}

func TestAProfileAndTheViewsOfAStream(t *testing.T) {
	owner := newRig(t)
	r := owner.limit(mayRead("/take", "/look.peek", "/look.follow"), streamAt("/take"), streamAt("/look"))
	follower := r.reader("/look.follow")
	owner.write("/take", "a\n")
	owner.write("/look", "b\n")
	r.reads("/take.peek", "a\n")
	r.reads("/take", "a\n")
	r.fails(syscall.EACCES, r.put("/take", "x"))
	r.reads("/look.peek", "b\n")
	r.pulls(follower, "b\n")
	for _, path := range []string{"/look", "/look.wait", "/.look.take"} {
		r.fails(syscall.ENOENT, r.readErr(path))
	}
}

func TestALinkIntoADynamicFolderCallsNoProviderToBeListed(t *testing.T) {
	r := newRig(t).limit(mayRead("/pub/**", "/dyn/ok"), listAt("/dyn"), linkAt("/pub/ok", "/dyn/ok"), linkAt("/pub/no", "/dyn/no"))
	assert.Equal(t, []string{"ok"}, r.names("/pub"))
	r.info("/pub/ok")
	r.called()
	r.says(`["ok", "no"]`)
	assert.Equal(t, []string{"ok"}, r.names("/dyn"))
}

func TestAProfileLimitsEvents(t *testing.T) {
	bubble(t, "as it is now", func(t *testing.T) {
		owner, mounts := newRig(t), []mountEntry{actionAt("/a"), actionAt("/b")}
		s := owner.limit(mayRead("/a"), mounts...).subscribe("/", vfs.SubscribeOptions{})
		for _, visible := range []string{"/a", "/b"} {
			owner.limit(mayRead(visible), mounts...)
			owner.write("/a", "{}")
			owner.write("/b", "{}")
			owner.hears(s, "write "+visible)
		}
	})
}

func TestAProfileHidesProviders(t *testing.T) {
	owner := rigWith(t, vfs.Config{WriteMetrics: func(w io.Writer) error { return storedErr(io.WriteString(w, "all, hidden too")) }})
	mounts := []mountEntry{queryAt("/g/:id/info"), with(queryAt("/b"), func(e *mountEntry) { e.Provider = "hidden" })}
	r := owner.limit(mayRead("/g/1/*", "/sys/*"), mounts...)
	for _, path := range []string{"/sys/status", "/sys/metrics"} {
		assert.Contains(t, r.text(path), `"p"`)
		assert.NotContains(t, r.text(path), "hidden")
		assert.Contains(t, owner.text(path), "hidden")
	}
	owner.limit(mayRead("/**"), mounts...).reads("/sys/metrics", "all, hidden too")
}

func TestProfilesOnlyNarrow(t *testing.T) {
	r := rigWith(t, vfs.Config{Profile: "server"})
	tree := r.tree(blobAt("/a", ""), blobAt("/b", ""), blobAt("/c", ""))
	r.fails(syscall.EINVAL, r.fs.Reload(tree), `no profile "server"`)
	tree.Profiles = map[string]vfs.Profile{"server": mayRead("/[ab]"), "caller": mayRead("/[bc]")}
	require.NoError(t, r.fs.Reload(tree))
	assert.Equal(t, []string{"a", "b", "sys"}, r.names("/"))
	assert.Equal(t, []string{"b", "sys"}, r.by(vfs.Caller{Profile: "caller"}).names("/"))
	r.fails(syscall.ENOENT, r.by(vfs.Caller{Profile: "unknown"}).statErr("/b"))
	r.fails(syscall.ENOENT, r.by(vfs.Caller{User: "removed"}).statErr("/b"))
}

func TestSigningIn(t *testing.T) {
	r := newRig(t)
	caller, err := r.fs.CallerOf(bg)
	require.NoError(t, err)
	assert.Equal(t, r.fs.Owner(), caller)
	agent := r.limit(vfs.Profile{}).Caller()
	r.fails(syscall.EACCES, storedErr(r.fs.CallerOf(bg)))
	caller, err = r.fs.CallerOf(vfs.WithCaller(bg, agent))
	require.NoError(t, err)
	assert.Equal(t, "agent", caller.User)
	for given, want := range map[[2]string]bool{{"", "pw"}: true, {"agent", "px"}: false, {"other", "pw"}: false, {"", ""}: false} {
		_, ok := r.fs.Authenticate(given[0], given[1])
		assert.Equal(t, want, ok, given)
	}
}

func TestANewNameDoesNotOpenAWriteOnlyFile(t *testing.T) {
	owner := newRig(t)
	r := owner.limit(vfs.Profile{Read: []string{"/m/own/**"}, Write: []string{"/m/own/**", "/m/drop/**"}}, storedMemory("/m"))
	require.NoError(t, r.Mkdir(bg, "/m/own", 0o755))
	require.NoError(t, r.MkdirAll(bg, "/m/drop/d", 0o755))
	owner.write("/m/drop/d/f", "not for the agent")
	r.fails(syscall.EACCES, r.Link(bg, "/m/drop/d/f", "/m/own/f"), "profile")
	for _, from := range []string{"/m/drop/d/f", "/m/drop/d"} {
		r.fails(syscall.EACCES, r.Rename(bg, from, "/m/own/f", vfs.RenameOptions{}), "profile")
	}
	r.write("/m/own/f", "x")
	require.NoError(t, r.Rename(bg, "/m/own/f", "/m/drop/f", vfs.RenameOptions{}))
	require.NoError(t, r.Rename(bg, "/m/drop/d", "/m/drop/e", vfs.RenameOptions{}))
}

func TestALinkThatNoGlobMatchesIsOnlyAWayToAFolder(t *testing.T) {
	r := newRig(t).limit(mayRead("/**/*.md"), blobAt("/d/a.md", "a"), linkAt("/folder", "d"), linkAt("/top", "/"), linkAt("/file", "d/a.md"), linkAt("/loop", "loop"))
	assert.Equal(t, []string{"d", "folder", "sys", "top"}, r.names("/"))
	r.reads("/top/folder/a.md", "a")
	r.fails(syscall.ENOENT, r.readErr("/file"))
	r.fails(syscall.ENOENT, r.readErr("/loop"))
}
