package webdav_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/vfs/storage"
	"github.com/skills-fs/skills-fs/vfs/storage/memory"
	"github.com/skills-fs/skills-fs/webdav"
)

func TestPutActsAndPostReturnsTheResult(t *testing.T) {
	s := newSite(t, api("/broken", "", "fail"), api("/groups/:id/kick", "", "kick"))
	events, err := s.fs.Subscribe(s.ctx, "/app", vfs.SubscribeOptions{})
	require.NoError(t, err)
	assert.Empty(t, s.do("PUT", "/app/send", `{"id": 9007199254740993}`).is(204).body)
	event, err := events.Next(s.ctx)
	require.NoError(t, err)
	assert.Equal(t, vfs.Event{Path: "/app/send", Kind: vfs.EventWrite, Origin: "webdav"}, event)
	assert.Contains(t, s.do("GET", "/app/send", "").body, "9007199254740993")

	post := s.send("POST", "/app/say", iotest.OneByteReader(strings.NewReader("a\nb\n"))).is(200)
	assert.JSONEq(t, `{"did":{"_payload":"a\nb"}}`, post.body)
	assert.Equal(t, "application/json", post.header.Get("Content-Type"))

	s.do("PUT", "/app/send", "").is(204)
	s.do("POST", "/app/send", "").fails(400, "EINVAL")
	s.do("PUT", "/app/send", `{"a":1}{bad`).fails(400, "EINVAL")
	s.do("PUT", "/groups/123/kick", `{"id":999}`).fails(400, "EINVAL")
	s.do("PUT", "/app/sned", `{}`).fails(404, "ENOENT")
	s.do("PUT", "/pap/send", `{}`).fails(409, "ENOENT")
	s.do("PUT", "/app/send/", `{}`).fails(405, "EISDIR")
	s.do("PUT", "/app", `{}`).fails(405, "EISDIR")
	s.do("PUT", "/app/status", `{}`).fails(403, "EACCES")
	s.do("PUT", "/app/send", `{}`, "Content-Range", "bytes 0-1/9").fails(400, "EINVAL")
	s.do("PUT", "/app/say", "x", "Content-Encoding", "gzip").fails(415, "EINVAL")
	s.do("DELETE", "/app/send", "").fails(403, "EPERM")
	s.do("MOVE", "/app/send", "", "Destination", "/mem/x").fails(403, "EPERM")
	s.do("MKCOL", "/app/new", "").fails(403, "EPERM")
	assert.Len(t, s.app.acted(), 2)
	s.do("PUT", "/broken", `{}`).fails(503, "EHOSTDOWN")
}

func TestFinderAndExplorerActOnce(t *testing.T) {
	s := newSite(t)
	s.do("PUT", "/app/say", "").is(204)
	token := s.lock("/app/say", "Depth", "0")
	s.do("PUT", "/app/._say", "resource fork").fails(404, "ENOENT")
	s.send("PUT", "/app/say", io.MultiReader(strings.NewReader("hi")), "If", "("+token+")", "X-Expected-Entity-Length", "2").is(204)
	win32 := s.do("PROPPATCH", "/app/say", `<?xml version="1.0" encoding="utf-8" ?>
		<D:propertyupdate xmlns:D="DAV:" xmlns:Z="urn:schemas-microsoft-com:"><D:set><D:prop>
		<Z:Win32CreationTime>Wed, 20 Sep 2023 10:00:00 GMT</Z:Win32CreationTime>
		<Z:Win32LastModifiedTime>Wed, 20 Sep 2023 10:00:00 GMT</Z:Win32LastModifiedTime>
		<Z:Win32FileAttributes>00000020</Z:Win32FileAttributes></D:prop></D:set></D:propertyupdate>`, "If", "("+token+")").only()
	assert.Len(t, win32.values, 3)
	s.do("UNLOCK", "/app/say", "", "Lock-Token", token).is(204)
	assert.Equal(t, []string{`{"_payload":"hi"}`}, s.app.acted())
}

func TestPutCutShortDoesNothing(t *testing.T) {
	s := newSite(t)
	s.write("/mem/old", "old")
	address := strings.TrimPrefix(s.serve(), "http://")
	for _, path := range []string{"/app/send", "/app/say", "/mem/old", "/mem/new", "/app/events"} {
		for _, rest := range []string{
			"Content-Length: 100\r\n\r\n{}",
			"Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n",
			"Transfer-Encoding: chunked\r\nX-Expected-Entity-Length: 100\r\n\r\n2\r\n{}\r\n0\r\n\r\n",
		} {
			conn, err := net.Dial("tcp", address)
			require.NoError(t, err)
			fmt.Fprintf(conn, "PUT %s HTTP/1.1\r\nHost: x\r\n%s", path, rest)
			require.NoError(t, conn.(*net.TCPConn).CloseWrite())
			got, err := http.ReadResponse(bufio.NewReader(conn), nil)
			require.NoError(t, err)
			assert.Equal(t, 400, got.StatusCode, "%s %q", path, rest)
			got.Body.Close()
			conn.Close()
		}
	}
	s.send("PUT", "/app/say", iotest.ErrReader(os.ErrDeadlineExceeded)).fails(408, "ETIMEDOUT")
	assert.Empty(t, s.app.acted())
	assert.Equal(t, "old", s.read("/mem/old"))
	assert.False(t, s.exists("/mem/new"))
	assert.Empty(t, s.read("/app/events.peek"))

	cut := io.MultiReader(strings.NewReader("whole\nhal"), iotest.ErrReader(io.ErrUnexpectedEOF))
	assert.Contains(t, s.send("PUT", "/app/events", cut).fails(400, "EINVAL").body, "after 1 record")
	assert.Equal(t, "whole\n", s.read("/app/events.peek"))
}

func TestPutPastALimit(t *testing.T) {
	s := newSiteWith(t, vfs.Config{Limits: vfs.Limits{Payload: 10}}, webdav.Options{},
		vfs.Tree{Mounts: []vfs.MountEntry{{Path: "/small", Kind: vfs.KindMemory, Capacity: 4096}}})
	body := strings.NewReader("more than ten bytes")
	s.send("PUT", "/app/say", body).fails(413, "EFBIG")
	assert.EqualValues(t, body.Size(), body.Len(), "it is refused unread")
	s.send("PUT", "/app/say", io.MultiReader(body)).fails(413, "EFBIG")
	s.send("PUT", "/app/say", http.MaxBytesReader(nil, io.NopCloser(strings.NewReader("12345")), 2)).fails(413, "EFBIG")
	s.do("PUT", "/small/f", string(sized(8192, 1))).fails(507, "ENOSPC")
	assert.Empty(t, s.app.acted())
}

func TestConditionalWrites(t *testing.T) {
	s := newSite(t, api("/setting", "status", "set"))
	s.do("PUT", "/mem/f", "0", "If-Match", "*").fails(412, "EBUSY")
	etag := s.do("PUT", "/mem/f", "1", "If-None-Match", "*").is(201).header.Get("ETag")
	s.do("PUT", "/mem/f", "0", "If-None-Match", "*").fails(412, "EEXIST")
	s.do("PUT", "/mem/f", "2", "If-Match", etag).is(204)
	for _, method := range []string{"PUT", "DELETE", "MOVE"} {
		s.do(method, "/mem/f", "", "If-Match", etag, "Destination", "/mem/g").fails(412, "EBUSY")
	}
	assert.Equal(t, "2", s.read("/mem/f"))

	s.do("PUT", "/setting", `{"n":1}`, "If-Match", `"stale"`).fails(412, "EBUSY")
	s.do("PUT", "/setting", `{"n":2}`, "If-Match", s.do("GET", "/setting", "").header.Get("ETag")).is(204)
	assert.Equal(t, []string{`{"n":2}`}, s.app.acted())
}

// midway is a body that runs a function after its first byte.
func midway(do func()) io.Reader {
	return io.MultiReader(strings.NewReader("s"), readerFunc(func([]byte) (int, error) { do(); return 0, io.EOF }), strings.NewReader("low"))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestASlowUploadOverwritesNothingThatItHasNotSeen(t *testing.T) {
	s := newSite(t)
	etag := s.do("PUT", "/mem/f", "first").header.Get("ETag")
	s.send("PUT", "/mem/f", midway(func() { s.do("PUT", "/mem/f", "quick").is(204) }), "If-Match", etag).is(412)
	s.send("PUT", "/mem/g", midway(func() { s.write("/mem/g", "quick") }), "If-None-Match", "*").is(412)
	for _, path := range []string{"/mem/f", "/mem/new", "/app/say"} {
		s.send("PUT", path, midway(func() { s.lock(path) })).is(423)
	}
	assert.Equal(t, "quickquick", s.read("/mem/f")+s.read("/mem/g")+s.read("/mem/new"))
	assert.Empty(t, s.app.acted())
}

// oneAtATime is storage that reads a new file's content under its only lock.
type oneAtATime struct {
	*memory.Backend
	mu sync.Mutex
}

func (b *oneAtATime) Lstat(ctx context.Context, name string) (storage.Info, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.Backend.Lstat(ctx, name)
}

func (b *oneAtATime) WriteFile(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.Backend.WriteFile(ctx, name, content, perm)
}

func TestIfMatchLosesNoUpdate(t *testing.T) {
	s := newSite(t, vfs.MountEntry{Path: "/custom", Kind: vfs.KindBackend, Backend: &oneAtATime{Backend: memory.New(1 << 20)}})
	for _, path := range []string{"/mem/n", "/custom/n"} {
		s.do("PUT", path, "000").is(201)
		var writers sync.WaitGroup
		for range 8 {
			writers.Go(func() {
				for done := 0; done < 25; {
					got := s.do("GET", path, "")
					n, _ := strconv.Atoi(got.body)
					if s.do("PUT", path, fmt.Sprintf("%03d", n+1), "If-Match", got.header.Get("ETag")).status == 204 {
						done++
					}
				}
			})
		}
		writers.Wait()
		assert.Equal(t, "200", s.read(path))
	}
}

func TestReadOnlyTree(t *testing.T) {
	s := newSiteWith(t, vfs.Config{ReadOnly: true}, webdav.Options{}, vfs.Tree{})
	s.do("PUT", "/app/send", "{}").fails(403, "EROFS")
	s.do("MKCOL", "/mem/d", "").fails(403, "EROFS")
	s.do("LOCK", "/mem/", lockInfo("shared")).fails(403, "EROFS")
	s.do("PROPPATCH", "/mem/", update(set("a", "b"))).fails(403, "EROFS")
	s.do("GET", "/app/events", "").fails(403, "EROFS")
	s.do("HEAD", "/app/events", "").is(403)
}
