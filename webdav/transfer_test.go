package webdav_test

import (
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestARefusedTransferLosesNothing(t *testing.T) {
	s := newSite(t, api("/down", "fail", ""), listed("/unlisted", "fail"))
	s.write("/mem/d/f", "kept")
	s.write("/mem/e/f", "kept")
	s.write("/app/events", "one\n")
	require.NoError(t, s.fs.Symlink(s.ctx, "d/f", "/mem/to-f"))
	require.NoError(t, s.fs.Symlink(s.ctx, "../d", "/mem/e/to-d"))
	for _, c := range []struct {
		method, from, to string
		status           int
	}{
		{"MOVE", "/hello.txt", "/mem/d", 403},
		{"COPY", "/down", "/mem/d", 503},
		{"COPY", "/unlisted", "/mem/d", 503},
		{"COPY", "/app/events", "/mem/d", 403},
		{"COPY", "/mem/d", "/mem/d/sub", 403},
		{"COPY", "/mem/d", "/mem/e/to-d/sub", 403},
		{"COPY", "/mem/e", "/mem/d", 403},
		{"MOVE", "/mem/d/f", "/mem/d", 403},
		{"MOVE", "/mem/d", "/mem/d/", 403},
		{"MOVE", "/mem/to-f", "/mem/d/f", 403},
		{"MOVE", "/mem/e/to-d/f", "/mem/e/to-d", 403},
		{"COPY", "/hello.txt", "/mem/e/to-d", 405},
		{"MOVE", "/mem/d/f", "/app/say", 403},
		{"COPY", "/mem/d", "/app", 403},
		{"MOVE", "/mem/d", "/mem/no/d", 409},
		{"MOVE", "/mem/d", "http://elsewhere.test/mem/x", 502},
		{"MOVE", "/mem/d", "x", 400},
		{"MOVE", "/mem/d", "/mem/e#1", 400},
		{"MOVE", "/mem/d", "", 400},
	} {
		assert.Equal(t, c.status, s.do(c.method, c.from, "", "Destination", c.to).status, "%v", c)
		require.Equal(t, "keptkept", s.read("/mem/d/f")+s.read("/mem/e/f"), "%v", c)
	}
	s.do("MOVE", "/mem/d", "", "Destination", "/mem/e", "Overwrite", "F").fails(412, "EEXIST")
	s.do("MOVE", "/mem/d", "", "Destination", "/mem/e", "Overwrite", "no").fails(400, "EINVAL")
	s.do("MOVE", "/mem/d", "", "Destination", "/mem/x", "Depth", "0").fails(400, "EINVAL")
	s.do("DELETE", "/mem/d", "", "Depth", "0").fails(400, "EINVAL")
	s.do("DELETE", "/mem/d/f/", "").fails(404, "ENOTDIR")
	s.do("DELETE", "/mem", "").fails(403, "EPERM")
	assert.Equal(t, "keptone\n", s.read("/mem/d/f")+s.read("/app/events.peek"))
	assert.Empty(t, s.app.acted())
}

func TestCopyOntoAnActionPerformsIt(t *testing.T) {
	s := newSite(t)
	s.do("COPY", "/hello.txt", "", "Destination", "/app/say").is(204)
	assert.Equal(t, []string{`{"_payload":"hello, world"}`}, s.app.acted())
}

func TestACopyNamesWhatFailed(t *testing.T) {
	s := newSite(t, api("/d/bad", "fail", ""), listed("/d/down", "fail"), blob("/d/good", "x"))
	hrefs, byHref := s.do("COPY", "/d", "", "Destination", "/mem/d").fails(207, "EHOSTDOWN").multistatus()
	assert.Equal(t, []string{"/d/bad", "/d/down/"}, hrefs)
	assert.Contains(t, byHref["/d/bad"].status, "503")
	assert.Equal(t, "x", s.read("/mem/d/good"))
}

func TestMoveBetweenMounts(t *testing.T) {
	s := newSite(t, vfs.MountEntry{Path: "/other", Kind: vfs.KindMemory}, vfs.MountEntry{Path: "/small", Kind: vfs.KindMemory, Capacity: 4096})
	content, mode, modified := string(sized(8192, 1)), fs.FileMode(0o600), time.Unix(1e9, 0)
	s.write("/mem/d/sub/f", content)
	s.write("/other/d/replaced", "")
	require.NoError(t, s.fs.SetAttr(s.ctx, "/mem/d/sub/f", vfs.Attr{Mode: &mode, ModTime: modified}))
	require.NoError(t, s.fs.Symlink(s.ctx, "..", "/mem/d/sub/up"))

	s.do("MOVE", "/mem/d", "", "Destination", "/small/d").fails(207, "ENOSPC")
	assert.Equal(t, content, s.read("/mem/d/sub/up/sub/f"))

	s.do("MOVE", "/mem/d", "", "Destination", "/other/d").is(204)
	assert.Equal(t, content, s.read("/other/d/sub/up/sub/f"))
	info, err := s.fs.Stat(s.ctx, "/other/d/sub/f")
	require.NoError(t, err)
	assert.Equal(t, mode, info.Mode)
	assert.True(t, modified.Equal(info.ModTime))
	assert.False(t, s.exists("/mem/d") || s.exists("/other/d/replaced"))
}

func TestDeleteRemovesALinkAndNotItsTarget(t *testing.T) {
	s := newSite(t)
	s.write("/mem/d/f", "")
	for _, target := range []string{"d", "nowhere", "link"} {
		require.NoError(t, s.fs.Symlink(s.ctx, target, "/mem/link"))
		s.do("DELETE", "/mem/link", "").is(204)
	}
	assert.Equal(t, []string{"/mem/", "/mem/d/", "/mem/d/f"}, s.list("/mem", "infinity"))
}
