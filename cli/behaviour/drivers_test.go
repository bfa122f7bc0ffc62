package behaviour

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"testing"

	ws "github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/skills-fs/skills-fs/fuse"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/webdav"
	"github.com/skills-fs/skills-fs/websocket"
	"github.com/stretchr/testify/require"
)

var frontEnds = map[string]func(*testing.T, *vfs.FileSystem) driver{
	"library": library, "fuse": mounted, "webdav": overWebDAV, "websocket": overWebSocket,
}

var typeNames = map[bool]string{true: "folder", false: "file"}

func outcome(out string, err error) (string, string) {
	if err != nil {
		return err.Error(), vfs.CodeName(vfs.Code(err))
	}
	return out, ""
}

func lines[E any](entries []E, name func(E) string) string {
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = name(e)
	}
	slices.Sort(names)
	return strings.Join(names, "\n")
}

func library(t *testing.T, fs *vfs.FileSystem) driver {
	ctx := t.Context()
	return func(s step) (string, string) {
		switch s.Op {
		case "read":
			data, err := fs.ReadFile(ctx, s.Path)
			return outcome(string(data), err)
		case "write":
			_, err := fs.WriteFile(ctx, s.Path, []byte(s.Data), vfs.WriteOptions{})
			return outcome("", err)
		case "list":
			entries, err := fs.ReadDir(ctx, s.Path)
			return outcome(lines(entries, func(e vfs.Entry) string { return e.Name }), err)
		case "stat":
			info, err := fs.Stat(ctx, s.Path)
			return outcome(typeNames[info.IsDir()], err)
		case "mkdir":
			return outcome("", fs.Mkdir(ctx, s.Path, 0o755))
		case "remove":
			return outcome("", fs.Remove(ctx, s.Path, vfs.RemoveOptions{}))
		}
		return outcome("", fs.Rename(ctx, s.Path, s.To, vfs.RenameOptions{}))
	}
}

func mounted(t *testing.T, fs *vfs.FileSystem) driver {
	if err := fuse.Available(); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	dir := t.TempDir()
	server, err := fuse.Mount(fs, dir, fuse.Options{AllowSelf: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Unmount(context.Background())) })
	return func(s step) (string, string) {
		name := dir + s.Path
		switch s.Op {
		case "read":
			data, err := os.ReadFile(name)
			return outcome(string(data), err)
		case "write":
			return outcome("", os.WriteFile(name, []byte(s.Data), 0o644))
		case "list":
			entries, err := os.ReadDir(name)
			return outcome(lines(entries, os.DirEntry.Name), err)
		case "stat":
			info, err := os.Stat(name)
			return outcome(typeNames[err == nil && info.IsDir()], err)
		case "mkdir":
			return outcome("", os.Mkdir(name, 0o755))
		case "remove":
			if info, err := os.Lstat(name); err == nil && !info.IsDir() {
				return outcome("", syscall.Unlink(name))
			}
			return outcome("", os.Remove(name))
		}
		return outcome("", os.Rename(name, dir+s.To))
	}
}

func overWebDAV(t *testing.T, fs *vfs.FileSystem) driver {
	handler := webdav.New(fs, webdav.Options{})
	server := httptest.NewServer(handler)
	t.Cleanup(func() { server.Close(); handler.Close() })
	methods := map[string]string{
		"read": "GET", "write": "PUT", "list": "PROPFIND", "stat": "PROPFIND", "mkdir": "MKCOL", "remove": "DELETE", "rename": "MOVE",
	}
	address := func(name string) string { return server.URL + (&url.URL{Path: name}).EscapedPath() }
	return func(s step) (string, string) {
		req, err := http.NewRequest(methods[s.Op], address(s.Path), strings.NewReader(s.Data))
		require.NoError(t, err)
		if req.Method == "PROPFIND" {
			req.Header.Set("Depth", map[string]string{"list": "1", "stat": "0"}[s.Op])
		}
		if s.To != "" {
			req.Header.Set("Destination", address(s.To))
		}
		resp, err := server.Client().Do(req)
		require.NoError(t, err)
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		require.NoError(t, err)
		errno := resp.Header.Get("X-Errno")
		require.Equal(t, errno != "", resp.StatusCode >= 400)
		if errno != "" || req.Method != "PROPFIND" {
			return string(body), errno
		}
		type response struct {
			Href   string    `xml:"href"`
			Folder *struct{} `xml:"propstat>prop>resourcetype>collection"`
		}
		var found struct {
			Responses []response `xml:"response"`
		}
		require.NoError(t, xml.Unmarshal(body, &found))
		if s.Op == "stat" {
			return typeNames[found.Responses[0].Folder != nil], ""
		}
		return lines(found.Responses[1:], func(r response) string {
			name, _ := url.PathUnescape(path.Base(r.Href))
			return name
		}), ""
	}
}

func overWebSocket(t *testing.T, fs *vfs.FileSystem) driver {
	server := httptest.NewServer(websocket.New(fs, websocket.Options{}))
	t.Cleanup(server.Close)
	conn, _, err := ws.Dial(t.Context(), server.URL, nil) //nolint:bodyclose // the connection owns it
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return func(s step) (string, string) {
		request := map[string]string{"op": s.Op, "path": s.Path}
		switch s.Op {
		case "write":
			request["data"] = s.Data
		case "rename":
			request["data"] = s.To
		}
		require.NoError(t, wsjson.Write(t.Context(), conn, request))
		var reply struct {
			Data         json.RawMessage
			Error, Errno string
		}
		require.NoError(t, wsjson.Read(t.Context(), conn, &reply))
		if reply.Errno != "" || reply.Data == nil {
			return reply.Error, reply.Errno
		}
		type entry struct{ Name, Type string }
		switch s.Op {
		case "list":
			return lines(decode[[]entry](t, reply.Data), func(e entry) string { return e.Name }), ""
		case "stat":
			return typeNames[decode[entry](t, reply.Data).Type == "dir"], ""
		}
		return decode[string](t, reply.Data), ""
	}
}

func decode[T any](t *testing.T, text []byte) (value T) {
	require.NoError(t, json.Unmarshal(text, &value))
	return value
}
