package providermcp

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// onCall serves one tool, "t", and gives its calls to handle.
func onCall(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("tools/call")) {
			handle(w, r)
			return
		}
		w.Header().Set("Mcp-Session-Id", "1")
		script{"tools/list": toolsNamed("t")}.handler(false)(w, r)
	}
}

func TestFailedRequestIsNeverRepeated(t *testing.T) {
	for status, want := range map[int]struct {
		code   syscall.Errno
		reason string
	}{
		0: {syscall.EIO, "the outcome is unknown"}, 500: {syscall.EIO, "the outcome is unknown"},
		401: {syscall.EACCES, "401"}, 429: {syscall.EBUSY, "429"},
		404: {syscall.EHOSTDOWN, "forgotten the session"}, 400: {syscall.EHOSTDOWN, "forgotten the session"},
	} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			var calls atomic.Int32
			m := mount(t, serve(t, onCall(func(w http.ResponseWriter, r *http.Request) {
				if calls.Add(1) > 1 {
					script{"tools/call": `"result":{}`}.handler(false)(w, r)
				} else if status == 0 {
					panic(http.ErrAbortHandler)
				} else {
					http.Error(w, "No valid session ID provided", status)
				}
			})))
			m.refuses("t", "{}", want.code, want.reason)
			eventually(t, func() bool { _, err := m.write("t", "{}"); return err == nil })
			assert.EqualValues(t, 2, calls.Load())
		})
	}
}

func TestServerThatStopsListening(t *testing.T) {
	server := httptest.NewUnstartedServer(onCall(nil))
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	m := mount(t, Config{URL: server.URL + "/mcp?key=hunter2"})
	server.Close()
	assert.NotContains(t, m.refuses("t", "{}", syscall.EHOSTDOWN, "nothing was sent"), "hunter2")
	eventually(t, func() bool { return m.p.Health() != nil })
}

func TestCredentialsGoToTheirOriginAloneAndAreNotShown(t *testing.T) {
	var strays atomic.Int32
	other := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	cfg := serve(t, onCall(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Mode") == "" {
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
			return
		}
		assert.Equal(t, "Bearer hunter2", r.Header.Get("Authorization"))
		script{"tools/call": `"error":{"code":1,"message":"hunter2 has expired"}`}.handler(true)(w, r)
	}))
	cfg.Headers = map[string]string{"Authorization": "Bearer hunter2"}
	mount(t, cfg).refuses("t", "{}", syscall.EIO, "307")
	assert.Zero(t, strays.Load())
	cfg.Headers = map[string]string{"authorization": "Bearer hunter2", "X-Mode": "1"}
	mount(t, cfg).refuses("t", "{}", syscall.EIO, "*** has expired")
}

func TestRefusalAtStartIsLoggedWithoutTheURL(t *testing.T) {
	cfg := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	cfg.URL = strings.Replace(cfg.URL, "//", "//ann:hunter2@", 1) + "/hunter2-in-the-path"
	p, err := New(cfg)
	require.NoError(t, err)
	var log strings.Builder
	<-p.Start(slog.New(slog.NewTextHandler(&log, nil)), nil)
	require.NoError(t, p.Close())
	assert.Contains(t, log.String(), "Unauthorized")
	assert.NotContains(t, log.String(), "hunter2")
}

func TestEndlessAnswerIsCutOff(t *testing.T) {
	m := mount(t, serve(t, onCall(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for err := error(nil); err == nil; {
			_, err = w.Write(bytes.Repeat([]byte(" "), 1<<16))
		}
	})))
	_, err := m.p.Call(t.Context(), vfs.Request{Action: "tool:t", Intent: vfs.IntentWrite, MaxResponse: 100})
	assert.ErrorIs(t, err, syscall.EFBIG)
}
