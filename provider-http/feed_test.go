package providerhttp

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func into(records *[]string) func([]byte) error {
	return func(record []byte) error {
		*records = append(*records, string(record))
		return nil
	}
}

func (s *site) feed(t *testing.T, limit int64) (records []string, err error) {
	err = s.Feed(t.Context(), vfs.Request{Action: "events", MaxResponse: limit}, into(&records))
	return records, err
}

const eventStream = "text/event-stream; charset=utf-8"

func TestFeedFormats(t *testing.T) {
	for _, c := range []struct {
		kind, body string
		want       []string
	}{
		{"application/x-ndjson", "\uFEFFa\r\n\n b\rc\ndata: d", []string{"a", " b\rc", "data: d"}},
		{eventStream, "\uFEFFdata: a\n\n: ping\n\nevent: x\nid: 1\ndata:{\r\ndata: }\r\n\r\ndata:  c\r\rdata\n\ndata: cut\n", []string{"a", "{ }", " c"}},
	} {
		records, err := serve(t, Config{}, reply(200, c.body, "Content-Type", c.kind)).feed(t, 0)
		require.NoError(t, err)
		assert.Equal(t, c.want, records)
	}
}

func TestFeedLimitsEachRecord(t *testing.T) {
	for _, c := range []struct{ kind, body string }{
		{"text/plain", "1234\r\n12345\n"},
		{"text/plain", "1234\n" + strings.Repeat("x", 1<<20)},
		{eventStream, "data: 1234\n\ndata: 12\ndata: 34\n\n"},
	} {
		records, err := serve(t, Config{}, reply(200, c.body, "Content-Type", c.kind)).feed(t, 4)
		assert.ErrorIs(t, err, syscall.EFBIG)
		assert.Equal(t, []string{"1234"}, records)
	}
}

func TestCutFeedEmitsNoHalfRecord(t *testing.T) {
	records, err := serveRaw(t, Config{}, func(_ int32, conn net.Conn) bool {
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n8\r\nwhole\nha\r\n")
		return false
	}).feed(t, 0)
	assert.ErrorIs(t, err, syscall.EIO)
	assert.Equal(t, []string{"whole"}, records)
}

func TestRefusedFeedIsAnError(t *testing.T) {
	records, err := serve(t, Config{}, reply(403, "no\n")).feed(t, 0)
	assert.ErrorIs(t, err, syscall.EACCES)
	assert.Empty(t, records)
}

func TestFeedHasADeadlineForItsHeadersOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := serveInMemory(t, Config{}, hang).feed(t, 0)
		assert.ErrorIs(t, err, syscall.ETIMEDOUT)

		s := serveInMemory(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
			w.(http.Flusher).Flush()
			time.Sleep(time.Hour)
			_, _ = io.WriteString(w, "late\n")
			w.(http.Flusher).Flush()
			hang(w, r)
		})
		full := errors.New("full")
		assert.Same(t, full, s.Feed(t.Context(), read, func([]byte) error { return full }))

		ctx, cancel := context.WithCancel(t.Context())
		assert.ErrorIs(t, s.Feed(ctx, read, func([]byte) error { cancel(); return nil }), context.Canceled)
	})
}

// agrees checks a parser on input that comes whole, and byte by byte.
func agrees(t *testing.T, parse func(io.Reader, int64, func([]byte) error) error, input string, want []string) {
	for _, r := range []io.Reader{strings.NewReader(input), iotest.OneByteReader(strings.NewReader(input))} {
		var got []string
		require.NoError(t, parse(r, limitOf(0), into(&got)))
		require.Equal(t, want, got)
	}
}

func FuzzReadLines(f *testing.F) {
	f.Add("\uFEFFa\r\n\n\r\r\nb\r")
	f.Fuzz(func(t *testing.T, input string) {
		var want []string
		for line := range strings.SplitSeq(strings.TrimPrefix(input, "\uFEFF"), "\n") {
			if line = strings.TrimSuffix(line, "\r"); line != "" {
				want = append(want, line)
			}
		}
		agrees(t, readLines, input, want)
	})
}

func FuzzReadEvents(f *testing.F) {
	f.Add("\uFEFFdata: a\r\ndata\r\n\r\n:x\rdata:b\r\rdata: c\n")
	f.Fuzz(func(t *testing.T, input string) {
		lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(input, "\uFEFF")), "\n")
		var want, data []string
		for _, line := range lines[:len(lines)-1] {
			if field, value, _ := strings.Cut(line, ":"); field == "data" {
				data = append(data, strings.TrimPrefix(value, " "))
			} else if line == "" {
				if event := strings.Join(data, " "); event != "" {
					want = append(want, event)
				}
				data = nil
			}
		}
		agrees(t, readEvents, input, want)
	})
}
