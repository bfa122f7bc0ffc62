package websocket_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/websocket"
)

func event(subID any, path, kind string) (m message) {
	m.Op, m.SubID, m.Event.Path, m.Event.Kind = "event", subID, path, kind
	return m
}

func TestSubscriptions(t *testing.T) {
	s := newSite(t, websocket.Options{MaxSubscriptions: 3})
	s.put("/tmp/f", "")
	c := s.dial()
	assert.Equal(t, "s1", c.ok(`{"op":"subscribe","prefix":"/tmp","sub_id":"s1"}`).SubID)
	given := c.ok(`{"op":"subscribe","prefix":"/chat"}`).SubID
	assert.Equal(t, "s2", given)
	assert.Equal(t, "EEXIST", c.ask(`{"op":"subscribe","sub_id":"s1"}`).Errno)
	c.ok(`{"op":"subscribe","path":"/elsewhere","sub_id":7}`)
	assert.Equal(t, "EMFILE", c.ask(`{"op":"follow","path":"/jobs"}`).Errno)
	assert.Equal(t, "EINVAL", c.ask(`{"op":"subscribe","prefix":"/a\u0000"}`).Errno)

	s.dial().ok(`{"op":"write","path":"/chat/send","data":{}}`)
	assert.Equal(t, event(given, "/chat/send", "write"), c.next())
	require.NoError(t, s.fs.Rename(t.Context(), "/tmp/f", "/tmp/g", vfs.RenameOptions{}))
	assert.Equal(t, event("s1", "/tmp/f", "remove"), c.next())
	assert.Equal(t, event("s1", "/tmp/g", "create"), c.next())

	c.ok(`{"op":"unsubscribe","sub_id":"\u00731"}`)
	s.put("/tmp/g", "unseen")
	s.await("event_subscribers", 2)
	assert.Equal(t, "ENOENT", c.ask(`{"op":"unsubscribe","sub_id":"s1"}`).Errno)
	c.ok(`{"op":"subscribe","sub_id":"s1"}`)
}

func TestEventsComeOnlyBetweenTheTwoReplies(t *testing.T) {
	s := newSite(t, websocket.Options{})
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stop:
				return
			default:
				s.put("/tmp/f", "x")
			}
		}
	}()
	defer func() { close(stop); <-stopped }()
	c := s.dial()
	for range 10 {
		require.Equal(t, "batch", c.ask(`{"op":"batch","id":1,"ops":[{"op":"subscribe","sub_id":"s"}]}`).Op)
		require.Equal(t, "event", c.next().Op)
		for got := c.ask(`{"op":"unsubscribe","id":2,"sub_id":"s"}`); got.Op != "unsubscribe"; {
			got = c.next()
		}
	}
}

func TestFollowShowsRecordsAndTakesNone(t *testing.T) {
	s := newSite(t, websocket.Options{})
	s.put("/jobs", "before\n")
	c := s.dial()
	assert.Equal(t, "ENOENT", c.ask(`{"op":"follow","path":"/nope"}`).Errno)
	assert.Equal(t, "EINVAL", c.ask(`{"op":"follow","path":"/hello"}`).Errno)
	assert.Equal(t, "EINVAL", c.ask(`{"op":"follow","path":"/jobs.wait"}`).Errno)
	c.ok(`{"op":"follow","path":"/jobs.follow","sub_id":"f"}`)

	long := strings.Repeat("中", 100_000) + "\n"
	s.put("/jobs", long+notText+"\n")
	assert.Equal(t, message{Op: "record", SubID: "f", Path: "/jobs", Data: long}, c.next())
	assert.Equal(t, message{Op: "record", SubID: "f", Path: "/jobs", DataBase64: []byte(notText + "\n")}, c.next())
	assert.Equal(t, "before\n"+long+notText+"\n", s.get("/jobs"))

	require.NoError(t, s.fs.Unmount("/jobs"))
	assert.Equal(t, message{Op: "end", SubID: "f", Code: 410, Errno: "EPIPE", Error: "the stream is no longer mounted"}, c.next())
	c.ok(`{"op":"subscribe","sub_id":"f"}`)
}

func TestFollowerThatFallsBehindIsToldAndGoesOn(t *testing.T) {
	s := newSite(t, websocket.Options{})
	require.NoError(t, s.fs.Mount(vfs.MountEntry{Path: "/log", Kind: vfs.KindStream, Backpressure: vfs.BackpressureDrop}))
	c := s.dial()
	c.ok(`{"op":"follow","path":"/log","sub_id":"f"}`)
	for range 64 {
		s.put("/log", strings.Repeat("x", 512<<10))
	}
	got := c.next()
	for got.Op == "record" {
		got = c.next()
	}
	assert.Equal(t, event("f", "/log", "overflow"), got)
	for s.put("/log", "last"); got.Data != "last\n"; {
		got = c.next()
	}
}

func TestSubscriptionEndsWithTheFilesystem(t *testing.T) {
	s := newSite(t, websocket.Options{})
	c := s.dial()
	c.ok(`{"op":"subscribe"}`)
	require.NoError(t, s.fs.Close())
	got := c.next()
	assert.Equal(t, []string{"end", "ESHUTDOWN"}, []string{got.Op, got.Errno})
}

func TestReadingAStream(t *testing.T) {
	s := newSite(t, websocket.Options{})
	c := s.dial()
	assert.Empty(t, c.ok(`{"op":"read","path":"/jobs"}`).Data)
	s.put("/jobs", "a\nb\nc\n")
	assert.Equal(t, "a\nb\nc\n", c.ok(`{"op":"read","path":"/jobs"}`).Data)

	for _, test := range []struct{ view, left string }{{"/jobs.wait", ""}, {"/jobs.follow", "d\n"}} {
		s.await("open_handles", 0)
		c.send(`{"op":"read","path":"` + test.view + `"}`)
		s.await("open_handles", 1)
		s.put("/jobs", "d\n")
		assert.Equal(t, "d\n", c.next().Data)
		assert.Equal(t, test.left, s.get("/jobs.peek"))
	}
}
