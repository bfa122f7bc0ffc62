package websocket_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	ws "github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/websocket"
)

func TestLocks(t *testing.T) {
	s := newSite(t, websocket.Options{})
	a, b := s.dial(), s.dial()
	a.ok(`{"op":"lock","path":"/hello","shared":true}`)
	b.ok(`{"op":"lock","path":"/hello","shared":true,"nowait":true}`)
	holders, shared := s.fs.Locked(t.Context(), "/hello")
	assert.True(t, holders == 2 && shared)
	b.ok(`{"op":"unlock","path":"/hello"}`)
	assert.Equal(t, "EINVAL", b.ask(`{"op":"unlock","path":"/hello"}`).Errno)
	assert.Equal(t, 423, b.ask(`{"op":"lock","path":"/hello","nowait":true}`).Code)
	b.send(`{"op":"lock","path":"/hello"}`)
	b.quiet()
	a.ok(`{"op":"unlock","path":"/hello"}`)
	assert.Equal(t, 200, b.next().Code)
}

// leavings are the ways in which a client goes.
var leavings = map[string]struct {
	opts  websocket.Options
	leave func(*client)
}{
	"closes":       {leave: func(c *client) { _ = c.Close(ws.StatusNormalClosure, "") }},
	"is killed":    {leave: func(c *client) { _ = c.raw.Close() }},
	"falls silent": {websocket.Options{Heartbeat: 500 * time.Millisecond}, func(*client) {}},
}

func TestClientThatLeavesKeepsNothingAndLosesNoRecord(t *testing.T) {
	for name, way := range leavings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, way.opts)
			c := s.dial()
			c.ok(`{"op":"batch","ops":[{"op":"lock","path":"/hello"},{"op":"subscribe","prefix":"/tmp"}]}`)
			c.send(`{"op":"read","id":1,"path":"/slow"}`, `{"op":"read","id":2,"path":"/jobs.wait"}`)
			<-s.started
			s.await("open_handles", 1)
			s.put("/jobs", "a\nb\nc\n")
			way.leave(c)
			s.awaitConnections(0)
			assert.Equal(t, "a\nb\nc\n", s.get("/jobs"))
			assert.Zero(t, s.figure("locks"))
			assert.Zero(t, s.figure("event_subscribers"))
		})
	}
}

func TestBatchWhoseClientLeavesReturnsItsRecords(t *testing.T) {
	s := newSite(t, websocket.Options{})
	s.put("/jobs", "a\nb\nc\n")
	c := s.dial()
	c.send(`{"op":"batch","ops":[{"op":"read","path":"/jobs"},{"op":"read","path":"/slow"}]}`)
	c.CloseRead(context.Background()) // which answers pings
	<-s.started
	require.NoError(t, c.raw.Close())
	s.awaitConnections(0)
	assert.Equal(t, "a\nb\nc\n", s.get("/jobs"))
}

func TestHeartbeatKeepsAClientThatAnswers(t *testing.T) {
	t.Parallel()
	s := newSite(t, websocket.Options{Heartbeat: 400 * time.Millisecond})
	pings := 0
	c := s.dialWith("", ws.DialOptions{OnPingReceived: func(context.Context, []byte) bool {
		if pings++; pings == 3 {
			s.put("/jobs", "still here")
		}
		return true
	}})
	assert.Equal(t, "still here\n", c.ok(`{"op":"read","path":"/jobs.wait"}`).Data)
}

func TestClientThatNeverReadsIsDropped(t *testing.T) {
	t.Parallel()
	s := newSite(t, websocket.Options{Heartbeat: 300 * time.Millisecond})
	s.put("/tmp/big", strings.Repeat("x", 32<<20))
	c := s.dial()
	c.send(`{"op":"read-binary","path":"/tmp/big"}`)
	// It goes on talking, so it is not its silence that ends it.
	require.Eventually(t, func() bool { return c.Write(t.Context(), ws.MessageText, []byte(`{"op":"stat","path":"/"}`)) != nil }, hung, 20*time.Millisecond)
	s.awaitConnections(0)
}

func TestCloseRightBehindARequestIsAnswered(t *testing.T) {
	c := newSite(t, websocket.Options{}).dial()
	const read = `{"op":"read","path":"/hello"}`
	c.ok(read)
	// A text frame and a close frame in one packet, with masks of zeros.
	_, err := fmt.Fprintf(c.raw, "\x81%s\x00\x00\x00\x00%s\x88\x82\x00\x00\x00\x00\x03\xe8", []byte{0x80 | byte(len(read))}, read)
	require.NoError(t, err)
	for err == nil {
		_, _, err = c.read()
	}
	assert.Equal(t, ws.StatusNormalClosure, ws.CloseStatus(err), "%v", err)
}

func TestChangesSentBeforeACloseAreMade(t *testing.T) {
	s := newSite(t, websocket.Options{})
	c := s.dial()
	c.send(`{"op":"write","path":"/chat/slow","data":{"n":0}}`, `{"op":"read","path":"/slow"}`, `{"op":"lock","path":"/hello"}`)
	want := []string{`{"n":0}`}
	for n := 1; n < 20; n++ {
		want = append(want, fmt.Sprintf(`{"n":%d}`, n))
		c.send(`{"op":"write","path":"/chat/send","data":` + want[n] + `}`)
	}
	require.NoError(t, c.Close(ws.StatusNormalClosure, ""))
	close(s.proceed)
	s.awaitConnections(0)
	assert.Equal(t, want, s.performed())
}

func TestChangeBehindAnAbandonedLockIsNotMade(t *testing.T) {
	s := newSite(t, websocket.Options{})
	s.dial().ok(`{"op":"lock","path":"/hello"}`)
	c := s.dial()
	c.send(`{"op":"lock","path":"/hello"}`, `{"op":"write","path":"/chat/send","data":{}}`)
	require.NoError(t, c.Close(ws.StatusNormalClosure, ""))
	s.awaitConnections(1)
	assert.Empty(t, s.performed())
}

func TestShutdownLetsStartedRequestsFinish(t *testing.T) {
	s := newSite(t, websocket.Options{})
	holder := s.fs.NewLocker()
	defer holder.Close()
	require.NoError(t, holder.Lock(t.Context(), "/hello", vfs.LockOptions{}))
	c := s.dial()
	c.send(`{"op":"write","path":"/chat/slow","data":{}}`, `{"op":"write","path":"/chat/send","data":{}}`,
		`{"op":"lock","id":1,"path":"/hello"}`, `{"op":"read","id":2,"path":"/jobs.wait"}`)
	<-s.started
	s.await("open_handles", 1)

	done := make(chan error)
	go func() { done <- s.handler.Shutdown(context.Background()) }()
	assert.Equal(t, "ESHUTDOWN", c.next().Errno)
	assert.Equal(t, "ESHUTDOWN", c.next().Errno)
	assert.Equal(t, 503, c.ask(`{"op":"write","id":3,"path":"/chat/send","data":{}}`).Code)
	_, status := s.try("", ws.DialOptions{})
	assert.Equal(t, 503, status)
	c.send(`{"op":"write","path":"/chat/send","data":{}}`)
	c.quiet()

	close(s.proceed)
	assert.Equal(t, message{Op: "write", Path: "/chat/slow", Code: 200, Data: "{}"}, c.next())
	assert.Equal(t, "ESHUTDOWN", c.next().Errno)
	assert.Equal(t, "ESHUTDOWN", c.next().Errno)
	assert.Equal(t, ws.StatusGoingAway, c.closedWith())
	assert.NoError(t, <-done)
	assert.Len(t, s.performed(), 1)
}

func TestShutdownEndsAWriteToAFullStream(t *testing.T) {
	s := newSite(t, websocket.Options{})
	require.NoError(t, s.fs.Mount(vfs.MountEntry{Path: "/small", Kind: vfs.KindStream, Capacity: 3}))
	c := s.dial()
	c.send(`{"op":"write","path":"/small","data":"a\nb\n"}`)
	s.await("stream_records", 1)
	go func() { _ = s.handler.Shutdown(context.Background()) }() // the site's cleanup checks it
	got := c.next()
	assert.Equal(t, "ESHUTDOWN", got.Errno)
	assert.Contains(t, got.Error, "after 1 record")
	assert.Equal(t, ws.StatusGoingAway, c.closedWith())
}

func TestShutdownOutOfTimeCutsConnections(t *testing.T) {
	s := newSite(t, websocket.Options{})
	c := s.dial()
	c.send(`{"op":"read","path":"/slow"}`)
	<-s.started
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, s.handler.Shutdown(ctx), context.Canceled)
	s.awaitConnections(0)
	c.closedWith()
}

func TestOrigins(t *testing.T) {
	for _, test := range []struct {
		name, host, origin string
		alone              int
	}{
		{"not a browser", "files.example", "", 101},
		{"own page", "localhost:8081", "http://localhost:8081", 101},
		{"own page by address", "[::1]:8081", "http://[::1]:8081", 101},
		{"foreign page", "localhost:8081", "https://elsewhere.example", 403},
		{"another port", "localhost:8081", "http://localhost:3000", 403},
		{"sandboxed page", "localhost:8081", "null", 403},
		{"rebound name", "elsewhere.example:8081", "http://elsewhere.example:8081", 403},
	} {
		for checked, want := range map[bool]int{false: test.alone, true: 101} {
			t.Run(fmt.Sprint(test.name, "/checked=", checked), func(t *testing.T) {
				_, status := newSite(t, websocket.Options{OriginChecked: checked}).try("", ws.DialOptions{Host: test.host, HTTPHeader: http.Header{"Origin": {test.origin}}})
				assert.Equal(t, want, status)
			})
		}
	}
}

func TestSubprotocolThatHoldsATokenIsNotEchoed(t *testing.T) {
	c := newSite(t, websocket.Options{}).dialWith("", ws.DialOptions{Subprotocols: []string{"bearer.c2VjcmV0", websocket.Subprotocol}})
	assert.Equal(t, "skills-fs", c.Subprotocol())
}

func TestReloadOfUsers(t *testing.T) {
	s := newSite(t, websocket.Options{})
	anonymous := s.dial()
	anonymous.quiet()
	s.tree.Users = []vfs.User{{Name: "ann", Password: "a", Profile: "none"}, {Name: "bob", Password: "b"}}
	s.tree.Profiles = map[string]vfs.Profile{"none": {}}
	s.reload()
	assert.Equal(t, ws.StatusPolicyViolation, anonymous.closedWith())
	_, status := s.try("", ws.DialOptions{})
	assert.Equal(t, 403, status)

	ann, bob := s.dialWith("ann", ws.DialOptions{}), s.dialWith("bob", ws.DialOptions{})
	bob.ok(`{"op":"read","path":"/hello"}`)
	assert.Equal(t, "ENOENT", ann.ask(`{"op":"read","path":"/hello"}`).Errno)
	bob.ok(`{"op":"lock","path":"/hello"}`)
	bob.ok(`{"op":"follow","path":"/jobs"}`)
	s.tree.Users = s.tree.Users[:1]
	s.reload()
	s.put("/jobs", "not for bob")
	s.await("locks", 0)
	assert.Equal(t, ws.StatusPolicyViolation, bob.closedWith())
	ann.quiet()
}

func TestNarrowedProfileEndsWhatWasOpen(t *testing.T) {
	s := newSite(t, websocket.Options{})
	s.tree.Users = []vfs.User{{Name: "ann", Password: "a", Profile: "p"}}
	s.tree.Profiles = map[string]vfs.Profile{"p": {Read: []string{"/jobs"}, Write: []string{"/jobs"}}}
	s.reload()
	c := s.dialWith("ann", ws.DialOptions{})
	c.ok(`{"op":"subscribe","prefix":"/jobs"}`)
	c.ok(`{"op":"follow","path":"/jobs"}`)
	c.send(`{"op":"read","id":1,"path":"/jobs.wait"}`)
	s.await("open_handles", 2)

	s.tree.Profiles = map[string]vfs.Profile{"p": {Read: []string{"/hello"}}}
	s.reload()
	s.put("/jobs", "secret")
	assert.Equal(t, "ENOENT", c.next().Errno)
	assert.Equal(t, "ENOENT", c.next().Errno)
	s.await("open_handles", 0)
	assert.Equal(t, "secret\n", s.get("/jobs"))
	c.quiet()
}

func TestObserversSeeTheFrontEnd(t *testing.T) {
	origins := make(chan string, 1)
	s := newSite(t, websocket.Options{}, func(c *vfs.Config) {
		c.Observers = []vfs.Observer{vfs.ObserverFunc(func(op vfs.Operation) { origins <- op.Caller.Origin })}
	})
	s.dial().ok(`{"op":"read","path":"/hello"}`)
	assert.Equal(t, "websocket", <-origins)
}

func TestAStreamBehindALinkIsStillAStream(t *testing.T) {
	s := newSite(t, websocket.Options{})
	require.NoError(t, s.fs.Mount(vfs.MountEntry{Path: "/small", Kind: vfs.KindStream, Capacity: 3}))
	require.NoError(t, s.fs.Symlink(t.Context(), "/small", "/tmp/full"))
	require.NoError(t, s.fs.Symlink(t.Context(), "/jobs.wait", "/tmp/next"))
	c := s.dial()
	c.send(`{"op":"write","id":1,"path":"/tmp/full","data":"a\nb\n"}`, `{"op":"read","id":2,"path":"/tmp/next"}`)
	s.await("stream_records", 1)
	s.await("open_handles", 1) // by which a record that is not sent goes back

	go func() { _ = s.handler.Shutdown(context.Background()) }() // the site's cleanup checks it
	assert.Equal(t, "ESHUTDOWN", c.next().Errno)
	assert.Equal(t, "ESHUTDOWN", c.next().Errno)
	assert.Equal(t, ws.StatusGoingAway, c.closedWith())
}
