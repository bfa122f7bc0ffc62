package httpserve_test

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/httpserve"
	"github.com/skills-fs/skills-fs/vfs"
)

// benchmarkGet compares one handler behind a Server and behind net/http alone. The
// client is a plain socket, so that its own cost hides little.
func benchmarkGet(b *testing.B, size int, users ...vfs.User) {
	content := bytes.Repeat([]byte("x"), size)
	handler := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("Content-Length", strconv.Itoa(size))
		_, _ = w.Write(content)
	})
	floor := httptest.NewServer(handler)
	defer floor.Close()
	request := []byte("GET /f HTTP/1.1\r\nHost: localhost\r\nUser-Agent: bench\r\nAccept: */*\r\n" + asAnn + "\r\n\r\n")
	for i, address := range []string{newSite(b, handler, httpserve.Options{}, users...).listenTCP(), floor.Listener.Addr().String()} {
		b.Run([]string{"skills-fs", "floor"}[i], func(b *testing.B) {
			b.SetParallelism(4)
			b.RunParallel(func(pb *testing.PB) {
				c, err := net.Dial("tcp", address)
				require.NoError(b, err)
				defer c.Close()
				for in := bufio.NewReaderSize(c, 64<<10); pb.Next(); {
					_, _ = c.Write(request)
					response, err := http.ReadResponse(in, nil)
					if err != nil || response.StatusCode != http.StatusOK {
						b.Error(response, err)
						return
					}
					_, _ = io.Copy(io.Discard, response.Body)
					response.Body.Close()
				}
			})
		})
	}
}

func BenchmarkGet1KiB(b *testing.B)         { benchmarkGet(b, 1<<10) }
func BenchmarkGet1KiBSignedIn(b *testing.B) { benchmarkGet(b, 1<<10, users...) }
func BenchmarkGet1MiB(b *testing.B)         { benchmarkGet(b, 1<<20) }

func BenchmarkObserve(b *testing.B) {
	m := httpserve.NewMetrics()
	for b.Loop() {
		m.Observe(vfs.Operation{Op: vfs.OpRead, Kind: vfs.KindBlob, Duration: 200})
	}
}
