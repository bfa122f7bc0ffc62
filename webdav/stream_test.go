package webdav_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGetTakesWhatIsThere(t *testing.T) {
	s := newSite(t)
	records := "one\n" + strings.Repeat("long", 30_000) + "\n"
	s.do("PUT", "/app/events", records).is(204)
	assert.Equal(t, records, s.do("GET", "/app/events.peek", "").is(200).body)
	assert.Equal(t, records, s.do("GET", "/app/events", "", "Range", "bytes=0-1").is(200).body)
	assert.Empty(t, s.do("GET", "/app/events", "").is(200).body)
}

func TestRecordsArriveAsTheyComeAndOutliveTheServersDeadline(t *testing.T) {
	for view, left := range map[string]string{"wait": "", "follow": "one\ntwo\n"} {
		s := newSite(t)
		server := httptest.NewUnstartedServer(s.handler)
		server.Config.WriteTimeout = 50 * time.Millisecond
		server.Start()
		defer server.Close()
		got, err := http.Get(server.URL + "/app/events." + view)
		require.NoError(t, err)
		defer got.Body.Close()
		lines := bufio.NewReader(got.Body)
		for _, record := range []string{"one\n", "two\n"} {
			time.Sleep(server.Config.WriteTimeout)
			s.write("/app/events", record)
			line, err := lines.ReadString('\n')
			require.NoError(t, err)
			assert.Equal(t, record, line)
		}
		s.handler.Close()
		_, err = lines.ReadByte()
		assert.ErrorIs(t, err, io.EOF)
		assert.Equal(t, left, s.read("/app/events.peek"))
	}
}

func TestAReaderThatLeftTakesNothing(t *testing.T) {
	s := newSite(t)
	server := httptest.NewServer(s.handler)
	got, err := http.Get(server.URL + "/app/events.wait")
	require.NoError(t, err)
	got.Body.Close()
	server.Close() // which waits for the handler
	s.write("/app/events", "kept\n")
	assert.Equal(t, "kept\n", s.read("/app/events.peek"))
}

// peer is a client that is told of each flush, and may fail it.
type peer struct {
	*httptest.ResponseRecorder
	flushed func(sent string) error
}

func (p peer) FlushError() error { return p.flushed(p.Body.String()) }

func (s *site) stream(ctx context.Context, path string, flushed func(sent string) error) {
	s.handler.ServeHTTP(peer{httptest.NewRecorder(), flushed}, httptest.NewRequestWithContext(ctx, "GET", path, nil))
}

func TestARecordThatWasNotDeliveredGoesBack(t *testing.T) {
	rest := strings.Repeat("long", 30_000) + "\nthree\n"
	for _, path := range []string{"/app/events", "/app/events.wait"} {
		s := newSite(t)
		s.write("/app/events", "one\n"+rest)
		s.stream(s.ctx, path, func(sent string) error {
			if len(sent) > 50_000 {
				return errors.New("broken pipe")
			}
			return nil
		})
		assert.Equal(t, rest, s.read("/app/events"))

		s.write("/app/events", "one\ntwo\n")
		s.stream(s.ctx, path, func(sent string) error {
			if sent != "" {
				return errors.New("broken pipe")
			}
			return nil
		})
		assert.Equal(t, "one\ntwo\n", s.read("/app/events"))

		s.write("/app/events", "one\n"+rest)
		ctx, leave := context.WithCancel(s.ctx)
		s.stream(ctx, path, func(sent string) error {
			if sent != "" {
				leave()
			}
			return nil
		})
		leave()
		assert.Equal(t, rest, s.read("/app/events"))
	}
}

func TestAFollowerThatFellBehindIsCutOff(t *testing.T) {
	s := newSite(t)
	assert.PanicsWithValue(t, http.ErrAbortHandler, func() {
		s.stream(s.ctx, "/app/events.follow", func(sent string) error {
			for i := 0; sent == "" && i < 10; i++ {
				s.write("/app/events", strings.Repeat("x", 1<<19))
				s.read("/app/events")
			}
			return nil
		})
	})
}

func TestAPageCannotTakeFromAStream(t *testing.T) {
	s := newSite(t)
	s.write("/app/events", "one\n")
	s.do("GET", "/app/events", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "no-cors").fails(403, "EACCES")
	s.do("GET", "/app/events", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate").fails(403, "EACCES")
	s.do("GET", "/app/events", "", "Sec-Fetch-Site", "none", "Sec-Purpose", "prefetch;prerender").fails(403, "EACCES")
	assert.Equal(t, "one\n", s.do("GET", "/app/events", "", "Sec-Fetch-Site", "none", "Sec-Fetch-Mode", "navigate").is(200).body)
}
