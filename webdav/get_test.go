package webdav_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/webdav"
)

func TestLookingCallsNoProviderAndTakesNothing(t *testing.T) {
	s := newSite(t, link("/app/alias", "/app/status"))
	s.write("/app/events", "one\n")
	for _, name := range []string{"", "status", "alias", "send", "events", "events.wait", "events.follow", "events.peek", ".events.take"} {
		head := s.do("HEAD", "/app/"+name, "").is(200)
		assert.Empty(t, head.header.Get("Content-Length"), "only reading %s would tell", name)
		assert.Empty(t, head.header.Get("ETag"))
		s.do("HEAD", "/app/"+name, "", "If-None-Match", `"x"`).is(200)
		s.do("OPTIONS", "/app/"+name, "").is(200)
		for _, depth := range []string{"0", "1", "infinity"} {
			s.do("PROPFIND", "/app/"+name, "", "Depth", depth, "If", `(Not ["x"])`).is(207)
		}
	}
	s.do("GET", "/app/", "").is(200)
	actions, reads := s.app.calls()
	assert.Empty(t, actions)
	assert.Empty(t, reads)
	assert.Equal(t, "one\n", s.read("/app/events.peek"))
}

func TestConditionsAndRanges(t *testing.T) {
	s := newSite(t)
	s.write("/mem/f", "hello, world\n")
	for _, path := range []string{"/hello.txt", "/mem/f", "/app/status"} {
		whole := s.do("GET", path, "").is(200)
		etag := whole.header.Get("ETag")
		require.Equal(t, s.read(path), whole.body)
		same := s.do("GET", path, "", "If-None-Match", `"other", W/`+etag).is(304)
		assert.Equal(t, etag, same.header.Get("ETag"))
		assert.Empty(t, same.body)
		s.do("GET", path, "", "If-None-Match", `"other"`).is(200)
		s.do("GET", path, "", "If-Match", etag).is(200)
		s.do("GET", path, "", "If-Match", "W/"+etag).fails(412, "EBUSY")
		s.do("GET", path, "", "If", "(["+etag+"])").is(200)
		s.do("GET", path, "", "If", "(Not ["+etag+"])").fails(412, "EBUSY")
		assert.Equal(t, whole.body[2:5], s.do("GET", path, "", "Range", "bytes=2-4", "If-Range", etag).is(206).body)
		assert.Equal(t, whole.body, s.do("GET", path, "", "Range", "bytes=2-4", "If-Range", `"old"`).is(200).body)
		assert.Contains(t, s.do("GET", path, "", "Range", "bytes=0-0,-1").is(206).header.Get("Content-Type"), "multipart/byteranges")
		assert.Contains(t, s.do("GET", path, "", "Range", "bytes=99-").fails(416, "EINVAL").header.Get("Content-Range"), "bytes */")
	}
	future, past := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), time.Now().Add(-time.Hour).UTC().Format(http.TimeFormat)
	for _, path := range []string{"/hello.txt", "/mem/f"} {
		head := s.do("HEAD", path, "").is(200)
		assert.Equal(t, "13", head.header.Get("Content-Length"))
		assert.Equal(t, s.props(path)["getetag"], head.header.Get("ETag"))
		assert.Equal(t, s.props(path)["getlastmodified"], head.header.Get("Last-Modified"))
		s.do("GET", path, "", "If-Modified-Since", future).is(304)
		s.do("GET", path, "", "If-Modified-Since", past).is(200)
		s.do("GET", path, "", "If-Unmodified-Since", past).is(412)
	}
	s.do("GET", "/app/status", "", "If-Modified-Since", future).is(200)
}

func TestETagChangesWithTheContent(t *testing.T) {
	s := newSite(t, api("/count", "sized 20", ""), blob("/b", "1"))
	etag := func(path string) string { return s.do("GET", path, "").is(200).header.Get("ETag") }
	assert.NotEqual(t, etag("/count"), etag("/count"))

	put := s.do("PUT", "/mem/f", "1").is(201).header.Get("ETag")
	assert.Equal(t, put, etag("/mem/f"))
	info, err := s.fs.Stat(s.ctx, "/mem/f")
	require.NoError(t, err)
	s.write("/mem/f", "2")
	require.NoError(t, s.fs.SetAttr(s.ctx, "/mem/f", vfs.Attr{ModTime: info.ModTime}))
	assert.NotEqual(t, put, etag("/mem/f"))

	before := etag("/b")
	require.NoError(t, s.fs.Reload(vfs.Tree{Mounts: []vfs.MountEntry{blob("/b", "2")}}))
	assert.NotEqual(t, before, etag("/b"))
}

func TestMediaTypes(t *testing.T) {
	long := string(sized(200, 1))
	s := newSite(t)
	for content, want := range map[string]string{
		`{"a":1}`: "application/json", `[{"a":"` + long + `"}]`: "application/json", "[1] done": "text/plain; charset=utf-8",
		"[info] " + long + "[end]": "text/plain; charset=utf-8", "\x00\x01": "application/octet-stream",
	} {
		s.write("/mem/f", content)
		assert.Equal(t, want, s.do("GET", "/mem/f", "").header.Get("Content-Type"), content)
	}
}

func TestLargeFilesAreStreamed(t *testing.T) {
	const size = 64 << 20
	root := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(root, "big"), nil, 0o600))
	require.NoError(t, os.Truncate(filepath.Join(root, "big"), size))
	s := newSite(t, vfs.MountEntry{Path: "/host", Kind: vfs.KindHostDir, Root: root})
	url := s.serve()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)

	got, err := http.Get(url + "/host/big")
	require.NoError(t, err)
	defer got.Body.Close()
	put, err := http.Post(url+"/host/sent", "", io.Reader(got.Body))
	require.NoError(t, err)
	put.Body.Close()
	s.do("COPY", "/host/sent", "", "Destination", "/host/copy").is(201)

	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(size/4))
	assert.Equal(t, "67108864", s.props("/host/copy")["getcontentlength"])
}

func TestErrorsGiveErrnoAndReason(t *testing.T) {
	s := newSite(t, api("/down", "fail", ""))
	assert.JSONEq(t, `{"errno":"EHOSTDOWN","error":"the <app> is down","path":"/down"}`, s.do("GET", "/down", "").fails(503, "EHOSTDOWN").body)
	s.do("GET", "/nothing", "").fails(404, "ENOENT")
	s.do("GET", "/hello.txt/", "").fails(404, "ENOTDIR")
	s.do("PROPFIND", "/hello.txt/x", "").fails(404, "ENOTDIR")
	s.do("GET", "/app%2Fstatus", "").fails(400, "EINVAL")
	s.do("GET", "/a%00", "").fails(400, "EINVAL")
	s.do("GET", "/hello.txt", "", "If", "(").fails(400, "EINVAL")
	assert.Contains(t, s.do("PATCH", "/hello.txt", "").fails(405, "ENOTSUP").header.Get("Allow"), "PROPFIND")
	s.handler.Close()
	s.do("GET", "/hello.txt", "").fails(503, "ESHUTDOWN")
}

func TestPathSpellingsAndPrefix(t *testing.T) {
	s := newSiteWith(t, vfs.Config{}, webdav.Options{Prefix: "my dav"}, vfs.Tree{Mounts: []vfs.MountEntry{blob("/dir/..foo", "x")}})
	for _, path := range []string{"", "/", "/dir", "/dir/", "/dir//..foo", "/dir/../dir", "/dir/..foo"} {
		s.do("GET", "/my%20dav"+path, "").is(200)
	}
	for _, path := range []string{"/hello.txt", "/my%20davhello.txt", "/my%20dav/../hello.txt"} {
		s.do("GET", path, "").fails(404, "ENOENT")
	}
	assert.Equal(t, []string{"/my%20dav/dir/", "/my%20dav/dir/..foo"}, s.list("/my%20dav/dir", "1"))
	assert.Equal(t, "1, 2", s.do("OPTIONS", "/", "").header.Get("DAV"))
}

func TestAFileThatOnlyStartsAsTextIsNotText(t *testing.T) {
	s := newSite(t)
	s.write("/mem/f", strings.Repeat("a", 400)+"\x00\x01")
	assert.Equal(t, "application/octet-stream", s.do("GET", "/mem/f", "").header.Get("Content-Type"))
}

func TestHeadersOfABlobFollowItsNameAndItsReload(t *testing.T) {
	s := newSite(t, blob("/pages/:name", "words"))
	first := s.do("GET", "/pages/a.html", "").is(200).header
	assert.Equal(t, "text/html; charset=utf-8", first.Get("Content-Type"))
	assert.Equal(t, "application/json", s.do("GET", "/pages/a.json", "").header.Get("Content-Type"))
	assert.Equal(t, first, s.do("GET", "/pages/a.html", "").header)
	require.NoError(t, s.fs.Reload(vfs.Tree{Mounts: []vfs.MountEntry{blob("/pages/:name", "other")}}))
	assert.Equal(t, "other", s.do("GET", "/pages/a.html", "", "If-None-Match", first.Get("Etag")).is(200).body)
}
