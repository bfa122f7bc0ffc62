package httpserve_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/httpserve"
	"github.com/skills-fs/skills-fs/vfs"
)

func basic(name, password string) string {
	return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(name+":"+password))
}

var asAnn, asBob = basic("ann", users[0].Password), "Authorization: Bearer bob-token"

func TestWithNoUsersOnlyThisMachineIsServed(t *testing.T) {
	s := newSite(t, nil, httpserve.Options{})
	for _, test := range []struct {
		peer, header string
		status       int
	}{
		{local, "Host: localhost", 200},
		{local, "Host: LocalHost.:8080", 200},
		{"127.9.9.9:1", "Host: 127.0.0.1:8080", 200},
		{"[::1]:1", "Host: [::1]:8080", 200},
		{"[::ffff:127.0.0.1]:1", "Host: [::1]", 200},
		{local, asBob, 200},
		{remote, "Host: localhost", 403},
		{remote, "X-Forwarded-For: 127.0.0.1", 403},
		{"[2001:db8::1]:1", "Host: [::1]", 403},
		{"", "Host: localhost", 403},
		{local, "Host: rebound.example:8080", 403},
		{local, "Host: localhost.example", 403},
		{local, "Host: 127.0.0.1.example", 403},
		{local, "Host: 0.0.0.0:8080", 403},
		{local, "Host: ", 403},
		{local, "X-Forwarded-For: 192.0.2.7", 403},
		{local, "X-Real-IP: 192.0.2.7", 403},
		{local, "Forwarded: for=192.0.2.7", 403},
	} {
		for _, line := range []string{"PUT /f", "GET /healthz", "GET /metrics"} {
			got := s.record(test.peer, line, test.header)
			assert.Equal(t, test.status, got.Code, "%v %s", test, line)
			assert.Equal(t, test.status == 403, strings.Contains(got.Body.String(), "add users"))
		}
	}
}

func TestSignIn(t *testing.T) {
	s := newSite(t, nil, httpserve.Options{}, users...)
	for header, user := range map[string]string{
		asAnn:                              "ann",
		asBob:                              "bob",
		"Authorization: bearer  bob-token": "bob",
		basic("", "bob-token"):             "bob",
		"Sec-WebSocket-Protocol: skills-fs, bearer." + base64.RawURLEncoding.EncodeToString([]byte(users[0].Password)): "ann",

		"Accept: */*":                      "",
		basic("ann", "bob-token"):          "",
		basic("ann", ""):                   "",
		"Authorization: Bearer":            "",
		"Authorization: Bearer bob-token2": "",
		"Authorization: Basic !!!":         "",
		"Authorization: bob-token":         "",
		"Sec-WebSocket-Protocol: bearer.!": "",
	} {
		for _, peer := range []string{local, remote} {
			got := s.record(peer, "GET /", "Host: files.example", header)
			if user != "" {
				assert.Equal(t, fmt.Sprintf("served %q, 0 bytes", user), got.Body.String(), header)
				continue
			}
			assert.Equal(t, 401, got.Code, header)
			assert.Equal(t, "EACCES", got.Header().Get("X-Errno"))
			assert.Len(t, got.Header().Values("WWW-Authenticate"), 2)
		}
	}
}

func TestOnlyHealthNeedsNoCredentials(t *testing.T) {
	s := newSite(t, nil, httpserve.Options{Debug: true}, users...)
	assert.Equal(t, "ok\n", s.record(remote, "GET /healthz").Body.String())
	for _, line := range []string{"GET /metrics", "PUT /healthz", "GET /healthz/../hello", "OPTIONS /", "GET /debug/pprof/heap"} {
		assert.Equal(t, 401, s.record(local, line, "Access-Control-Request-Method: PUT").Code, line)
	}
	for _, line := range []string{"GET /metrics", "GET /debug/pprof/heap"} {
		assert.Equal(t, 200, s.record(remote, line, asAnn).Code)
		assert.Equal(t, 403, s.record(remote, line, asBob).Code, "his profile hides /sys/metrics")
	}
}

func TestReloadAppliesToNewRequestsAndRunningOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-r.Context().Done():
				assert.ErrorIs(t, context.Cause(r.Context()), syscall.EACCES)
				w.WriteHeader(http.StatusGone)
			case <-time.After(time.Hour):
			}
		}), httpserve.Options{})
		l := s.listen()
		anonymous := l.dial().send("GET /")
		synctest.Wait()
		s.reload(users...)
		ended := anonymous.head()
		assert.Equal(t, 410, ended.status)
		assert.True(t, ended.closes, "the client is told not to use the connection again")
		assert.Equal(t, 401, l.dial().send("GET /").status())

		ann, bob := l.dial().send("GET /", asAnn), l.dial().send("GET /", asBob)
		synctest.Wait()
		s.reload(users[0], vfs.User{Name: "bob", Password: "changed"})
		assert.Equal(t, 410, bob.status())
		assert.Equal(t, 401, l.dial().send("GET /", asBob).status())
		assert.Equal(t, 200, ann.status())

		s.reload()
		assert.Equal(t, 403, s.record(remote, "GET /", asAnn).Code)
	})
}

func TestGuessingIsSlowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, nil, httpserve.Options{}, users...)
		for range 100 {
			require.Equal(t, 401, s.record(remote, "GET /", basic("ann", "stale")).Code)
		}
		require.Equal(t, 200, s.record(remote, "GET /", asAnn).Code, "a stale password locks nobody out")

		for i := range 20 {
			require.Equal(t, 401, s.record(fmt.Sprintf("[2001:db8::%x]:1", i), "GET /", basic("ann", fmt.Sprint(i))).Code)
		}
		const guesser = "[2001:db8::ffff]:2"
		wrong, right := s.record(guesser, "GET /", basic("ann", "next")), s.record(guesser, "GET /", asAnn)
		assert.Equal(t, 429, right.Code)
		assert.Equal(t, wrong, right)
		assert.Equal(t, 200, s.record(remote, "GET /", asAnn).Code)
		time.Sleep(time.Second)
		assert.Equal(t, 200, s.record(guesser, "GET /", asAnn).Code)
	})
}

func TestRefusalsAreAuditedAndNoSecretIsWritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, nil, httpserve.Options{Debug: true}, users...)
		s.record(remote, "GET /a")
		s.record(remote, "GET /b?token=secret", asBob)
		assert.Empty(t, s.audit.String())
		s.record(remote, "PUT /c%0Aforged?token=secret", basic("secret", "secret"))
		assert.JSONEq(t, `{"v":1,"time":"2000-01-01T00:00:00Z","outcome":"refused","op":"request","path":"/c\nforged","uid":65534,"via":"http",
			"errno":"EACCES","reason":"from 192.0.2.7:50000: the user name or the password is wrong","ms":0}`, s.audit.String())
		assert.Contains(t, s.log.String(), "method=GET path=/b status=200 user=bob")
		assert.Equal(t, 3, strings.Count(s.log.String(), "\n"))
		assert.NotRegexp(t, "secret|bob-token", s.log.String())

		for range 3000 {
			s.record(remote, "GET /", "Origin: null")
		}
		assert.Equal(t, 1000, strings.Count(s.audit.String(), "\n"), "a flood is cut off")
	})
}

func TestPasswordsWithoutTLSGetAWarning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, nil, httpserve.Options{}, users...)
		s.listen()
		synctest.Wait()
		assert.Empty(t, s.log.String())
		s.listenAs(&net.TCPAddr{IP: net.IPv6unspecified, Port: 8080})
		synctest.Wait()
		assert.Contains(t, s.log.String(), "use TLS")
	})
}

// Whatever its headers, a request is let in only with a password that it holds.
func FuzzCredentials(f *testing.F) {
	f.Add("Bearer bob-token", "", "localhost")
	f.Add("Basic OmJvYi10b2tlbg==", "bearer.!", "[::1]:80")
	f.Add("", "skills-fs, bearer.Ym9iLXRva2Vu", "127.0.0.1.example")
	guarded, open := newSite(f, nil, httpserve.Options{}, users[1]), newSite(f, nil, httpserve.Options{})
	var tries uint32
	f.Fuzz(func(t *testing.T, authorization, protocols, host string) {
		tries++ // so that no address runs out of guesses
		peer := fmt.Sprintf("10.%d.%d.%d:1", byte(tries>>16), byte(tries>>8), byte(tries))
		got := guarded.record(peer, "GET /", "Authorization: "+authorization, "Sec-WebSocket-Protocol: "+protocols)
		offered := strings.NewReplacer("\r", "", "\n", "").Replace(authorization + protocols) // which base64 skips
		if got.Code == http.StatusOK {
			require.Regexp(t, "bob-token|Ym9iLXRva2Vu|JvYi10b2tlb|ib2ItdG9rZW", offered) // in base64, at each offset
		} else {
			require.Contains(t, []int{401, 429}, got.Code)
		}
		if open.record(local, "GET /", "Host: "+host).Code == http.StatusOK {
			require.Regexp(t, `(?is)^\[?(localho.t\.?|127(\.\d+){3}|[0:]+[\df:.]*(%.*)?)\]?(:\d*)?$`, host)
		}
	})
}

func TestAResponseThatAReloadEndsTakesItsConnectionAlong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/follow" {
				assert.NoError(t, http.NewResponseController(w).Flush())
				<-r.Context().Done()
			} else {
				assert.NoError(t, r.Context().Err())
			}
		}), httpserve.Options{})
		l := s.listen()
		follower, idle := l.dial().send("GET /follow"), l.dial().send("GET /")
		assert.Equal(t, 200, idle.status())
		time.AfterFunc(time.Second, func() { s.reload(users...) })
		follower.whole()
		follower.awaitClose()
		assert.Equal(t, 200, idle.send("GET /", asAnn).status())
	})
}

func TestARequestPipelinedBehindOneThatWasEndedIsNotServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "/follow", r.URL.Path)
			assert.NoError(t, http.NewResponseController(w).Flush())
			<-r.Context().Done()
		}), httpserve.Options{}, users...)
		p := s.listen().dial().send("GET /follow", asBob, "", "GET /next HTTP/1.1", "Host: localhost", asAnn)
		time.AfterFunc(time.Second, func() { s.reload(users[0]) })
		p.whole()
		rest, err := io.ReadAll(p.in)
		assert.NoError(t, err)
		assert.Empty(t, rest)
	})
}
