package httpserve_test

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/httpserve"
)

const acceptGzip = "Accept-Encoding: gzip, zstd"

func TestGzipKeepsRangesAndTags(t *testing.T) {
	content := strings.Repeat("0123456789", 1000)
	file := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"v1"`)
		w.Header().Set("X-If", r.Header.Get("If"))
		http.ServeContent(w, r, "f.txt", time.Time{}, strings.NewReader(content))
	})
	assert.Equal(t, content, newSite(t, file, httpserve.Options{}).record(local, "GET /f", acceptGzip).Body.String())

	s := newSite(t, file, httpserve.Options{Gzip: true})
	assert.Equal(t, content, s.record(local, "GET /f").Body.String())
	got := s.record(local, "GET /f", acceptGzip)
	tag := got.Header().Get("ETag")
	assert.Equal(t, `"v1-gzip"`, tag)
	inflater, err := gzip.NewReader(got.Body)
	require.NoError(t, err)
	inflated, err := io.ReadAll(inflater)
	require.NoError(t, err)
	assert.Equal(t, content, string(inflated))

	for _, held := range []string{tag, `"v1"`} {
		got = s.record(local, "GET /f", acceptGzip, "If-None-Match: "+held)
		assert.Equal(t, 304, got.Code)
		assert.Equal(t, held, got.Header().Get("ETag"))
	}
	assert.Equal(t, 200, s.record(local, "PUT /f", "If-Match: "+tag).Code)
	assert.Equal(t, 412, s.record(local, "PUT /f", `If-Match: "v0-gzip"`).Code)
	assert.Equal(t, `(["v1"])`, s.record(local, "PUT /f", "If: (["+tag+"])").Header().Get("X-If"))

	got = s.record(local, "GET /f", acceptGzip, "Range: bytes=5-4999", `If-Range: "v1"`)
	assert.Equal(t, 206, got.Code)
	assert.Equal(t, content[5:5000], got.Body.String())
	assert.Equal(t, 200, s.record(local, "GET /f", acceptGzip, "Range: bytes=5-4999", "If-Range: "+tag).Code, "plain bytes cannot resume compressed ones")
}

func TestGzipHoldsNothingBackFromAFlush(t *testing.T) {
	for _, headerFirst := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			got := newSite(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if headerFirst {
					w.(http.Flusher).Flush()
					time.Sleep(time.Hour)
				}
				fmt.Fprintln(w, "a record")
				assert.NoError(t, http.NewResponseController(w).SetWriteDeadline(time.Time{}))
				w.(http.Flusher).Flush()
				time.Sleep(24 * time.Hour)
			}), httpserve.Options{Gzip: true}).listen().dial().send("GET /f", acceptGzip).head()
			assert.Zero(t, time.Since(start))
			assert.NotContains(t, got.header, "No-Gzip-Compression")
			if got.header.Get("Content-Encoding") == "gzip" {
				var err error
				got.body, err = gzip.NewReader(got.body)
				require.NoError(t, err)
			}
			line, err := bufio.NewReader(got.body).ReadString('\n')
			require.NoError(t, err)
			assert.Equal(t, "a record\n", line)
			assert.LessOrEqual(t, time.Since(start), time.Hour)
		})
	}
}
