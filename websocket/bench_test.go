package websocket_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	ws "github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/websocket"
)

// bare is a server with no filesystem. It reads only the id of a request, and has the
// rest of its reply ready. With a delay it answers each on a goroutine of its own.
func bare(content []byte, delay time.Duration) http.Handler {
	quoted, _ := json.Marshal(string(content))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c, err := ws.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer c.CloseNow() //nolint:errcheck // the client has closed it
		ctx := context.Background()
		var reply []byte
		for {
			var request struct{ ID json.RawMessage }
			if _, text, err := c.Read(ctx); err != nil || json.Unmarshal(text, &request) != nil {
				return
			}
			reply = append(append(reply[:0], `{"op":"read","id":`...), request.ID...)
			reply = append(append(append(reply, `,"path":"/f","code":200,"data":`...), quoted...), '}')
			if delay == 0 {
				_ = c.Write(ctx, ws.MessageText, reply)
			} else {
				reply := bytes.Clone(reply)
				time.AfterFunc(delay, func() { _ = c.Write(ctx, ws.MessageText, reply) })
			}
		}
	})
}

// compare runs measure against a server of ours, and a bare one, that have content at /f.
func compare(b *testing.B, content []byte, delay time.Duration, measure func(b *testing.B, server *httptest.Server)) {
	fs, err := vfs.NewFileSystem(vfs.Config{})
	require.NoError(b, err)
	defer fs.Close()
	tree := vfs.Tree{Mounts: []vfs.MountEntry{{Path: "/f", Kind: vfs.KindBlob, BlobData: content}}}
	if delay > 0 {
		tree.Mounts[0] = vfs.MountEntry{Path: "/f", Kind: vfs.KindAPI, Provider: "p", Read: "get"}
		tree.Providers = map[string]vfs.Provider{"p": vfs.ProviderFunc(func(context.Context, vfs.Request) ([]byte, error) {
			time.Sleep(delay)
			return content, nil
		})}
	}
	require.NoError(b, fs.Reload(tree))
	ours := websocket.New(fs, websocket.Options{})
	defer func() { require.NoError(b, ours.Shutdown(context.Background())) }()
	for i, handler := range []http.Handler{ours, bare(content, delay)} {
		b.Run([]string{"skills-fs", "floor"}[i], func(b *testing.B) {
			server := httptest.NewServer(handler)
			defer server.Close()
			measure(b, server)
		})
	}
}

func reads(inFlight int) func(*testing.B, *httptest.Server) {
	return func(b *testing.B, server *httptest.Server) {
		ctx := context.Background()
		c, _, err := ws.Dial(ctx, server.URL, nil) //nolint:bodyclose // the connection owns it
		require.NoError(b, err)
		defer c.CloseNow() //nolint:errcheck // the figures are in
		c.SetReadLimit(-1)
		var request []byte
		var reply bytes.Buffer
		b.ResetTimer()
		for sent, received := 0, 0; received < b.N; received++ {
			for ; err == nil && sent < min(b.N, received+inFlight); sent++ {
				request = fmt.Appendf(request[:0], `{"op":"read","id":%d,"path":"/f"}`, sent)
				err = c.Write(ctx, ws.MessageText, request)
			}
			var body io.Reader
			if _, body, err = c.Reader(ctx); err == nil {
				reply.Reset()
				_, err = reply.ReadFrom(body)
			}
			if err != nil || !bytes.Contains(reply.Bytes(), []byte(`"code":200,"data":`)) {
				b.Fatalf("%v: %.200s", err, reply.Bytes())
			}
		}
	}
}

// document is JSON text, which has more to escape than prose has.
func document(size int) []byte {
	var text []byte
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, "{\"id\": %d, \"title\": \"Résumé of meeting %d, with what was agreed\"}\n", i*7919, i)
	}
	return bytes.ToValidUTF8(text[:size], nil)
}

func BenchmarkBlobRead1KiB(b *testing.B)           { compare(b, document(1<<10), 0, reads(16)) }
func BenchmarkBlobRead64KiB(b *testing.B)          { compare(b, document(64<<10), 0, reads(16)) }
func BenchmarkBlobRead1KiBOneAtATime(b *testing.B) { compare(b, document(1<<10), 0, reads(1)) }

func BenchmarkProviderReadOneAtATime(b *testing.B) {
	compare(b, document(1<<10), 5*time.Millisecond, reads(1))
}

func BenchmarkProviderRead32InFlight(b *testing.B) {
	compare(b, document(1<<10), 5*time.Millisecond, reads(32))
}

// The clients are plain sockets, so that nearly all of the memory is the server's.
// Each has made one request.
func BenchmarkIdleConnection(b *testing.B) {
	const connections = 400
	const request = `{"op":"read","id":1,"path":"/f"}`
	inUse := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC() // which empties the pools
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc + m.StackInuse)
	}
	compare(b, document(1<<10), 0, func(b *testing.B, server *httptest.Server) {
		before := inUse()
		for range connections {
			c, err := net.Dial("tcp", server.Listener.Addr().String())
			require.NoError(b, err)
			defer c.Close()
			fmt.Fprintf(c, "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
				"Sec-WebSocket-Extensions: permessage-deflate\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s==\r\n\r\n", strings.Repeat("A", 22))
			in := bufio.NewReader(c)
			response, err := http.ReadResponse(in, nil)
			require.NoError(b, err)
			require.NoError(b, response.Body.Close())
			fmt.Fprintf(c, "\x81%s\x00\x00\x00\x00%s", []byte{0x80 | byte(len(request))}, request)
			_, err = in.ReadString('}')
			require.NoError(b, err)
		}
		for b.Loop() {
			b.ReportMetric((inUse()-before)/connections/1024, "KiB/conn")
		}
		b.ReportMetric(0, "ns/op")
	})
}
