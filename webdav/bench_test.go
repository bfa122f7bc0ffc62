package webdav_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

// Each row is one client on loopback that sends a request after the other.

type exchange struct {
	method, path string
	body         []byte
	header       http.Header
	status, size int // of the reply; the size is a minimum
}

func (e exchange) run(b *testing.B, name, url string) {
	b.Run(name, func(b *testing.B) {
		transport := &http.Transport{DisableCompression: true}
		defer transport.CloseIdleConnections()
		for b.Loop() {
			r, _ := http.NewRequest(e.method, url+e.path, bytes.NewReader(e.body))
			if e.header != nil {
				r.Header = e.header
			}
			reply, err := transport.RoundTrip(r)
			if err != nil {
				b.Fatal(err)
			}
			size, err := io.Copy(io.Discard, reply.Body)
			if reply.Body.Close(); err != nil || reply.StatusCode != e.status || size < int64(e.size) {
				b.Fatal(reply.Status, size, err)
			}
		}
	})
}

func (e exchange) againstFloor(b *testing.B, s *site, floor http.HandlerFunc) {
	bare := httptest.NewServer(floor)
	defer bare.Close()
	e.run(b, "skills-fs", s.serve())
	e.run(b, "floor", bare.URL)
}

var (
	benchContent = fmt.Appendf(nil, `{"text":%q}`, sized(4000, 1))
	benchPayload = []byte(`{"to":"general","text":"The build has passed, and the release can go out."}`)
	benchApp     = vfs.ProviderFunc(func(context.Context, vfs.Request) ([]byte, error) { return benchContent, nil })
)

func benchSite(b *testing.B) *site {
	s := newSite(b, blob("/bench/blob.json", string(benchContent)))
	require.NoError(b, s.fs.AddProvider("bench", benchApp))
	require.NoError(b, s.fs.Mount(vfs.MountEntry{Path: "/bench/api", Kind: vfs.KindAPI, Provider: "bench", Read: "read", Write: "write"}))
	s.write("/mem/file", "")
	return s
}

func sendJSON(w http.ResponseWriter, content []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(content)))
	_, _ = w.Write(content)
}

func callApp(r *http.Request) []byte {
	params, _ := io.ReadAll(r.Body)
	result, _ := benchApp.Call(r.Context(), vfs.Request{Params: params})
	return result
}

func BenchmarkGetBlob(b *testing.B) {
	exchange{method: "GET", path: "/bench/blob.json", status: 200, size: len(benchContent)}.
		againstFloor(b, benchSite(b), func(w http.ResponseWriter, _ *http.Request) { sendJSON(w, benchContent) })
}

func BenchmarkGetAPI(b *testing.B) {
	exchange{method: "GET", path: "/bench/api", status: 200, size: len(benchContent)}.
		againstFloor(b, benchSite(b), func(w http.ResponseWriter, r *http.Request) { sendJSON(w, callApp(r)) })
}

func BenchmarkPutAction(b *testing.B) {
	exchange{method: "PUT", path: "/bench/api", body: benchPayload, status: 204}.
		againstFloor(b, benchSite(b), func(w http.ResponseWriter, r *http.Request) { callApp(r); w.WriteHeader(http.StatusNoContent) })
}

func BenchmarkPostAction(b *testing.B) {
	exchange{method: "POST", path: "/bench/api", body: benchPayload, status: 200, size: len(benchContent)}.
		againstFloor(b, benchSite(b), func(w http.ResponseWriter, r *http.Request) { sendJSON(w, callApp(r)) })
}

func BenchmarkPutFile(b *testing.B) {
	var files sync.Map
	exchange{method: "PUT", path: "/mem/file", body: benchContent, status: 204}.
		againstFloor(b, benchSite(b), func(w http.ResponseWriter, r *http.Request) {
			content, _ := io.ReadAll(r.Body)
			files.Store(r.URL.Path, content)
			w.WriteHeader(http.StatusNoContent)
		})
}

const benchEntries = 1000

var listing = exchange{method: "PROPFIND", path: "/many/", header: http.Header{"Depth": {"1"}}, status: 207, size: 300 * benchEntries}

// BenchmarkPropfind serves one folder of the host from both servers.
func BenchmarkPropfind(b *testing.B) {
	root := b.TempDir()
	require.NoError(b, os.Mkdir(filepath.Join(root, "many"), 0o700))
	for i := range benchEntries {
		require.NoError(b, os.WriteFile(filepath.Join(root, "many", fmt.Sprintf("file-%d.txt", i)), sized(i, i), 0o600))
	}
	listing.run(b, "skills-fs", newSite(b, vfs.MountEntry{Path: "/many", Kind: vfs.KindHostDir, Root: filepath.Join(root, "many")}).serve())

	server := tool(b, "rclone", "serve", "webdav", "--addr", "127.0.0.1:0", root)
	log, err := server.StderrPipe()
	require.NoError(b, err)
	require.NoError(b, server.Start())
	defer func() { _ = server.Process.Kill(); _ = server.Wait() }()
	url := ""
	for lines := bufio.NewScanner(log); url == "" && lines.Scan(); {
		url = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(lines.Text())
	}
	listing.run(b, "rclone", url)
}

func BenchmarkPropfindMemory(b *testing.B) {
	s := newSite(b, vfs.MountEntry{Path: "/many", Kind: vfs.KindMemory})
	for i := range benchEntries {
		s.write(fmt.Sprintf("/many/file-%d.txt", i), "content")
	}
	listing.run(b, "skills-fs", s.serve())
}

// BenchmarkPropfindFixed is served from the cache.
func BenchmarkPropfindFixed(b *testing.B) {
	var blobs []vfs.MountEntry
	for i := range benchEntries {
		blobs = append(blobs, blob(fmt.Sprintf("/many/file-%d.txt", i), "content"))
	}
	listing.run(b, "skills-fs", newSite(b, blobs...).serve())
}
