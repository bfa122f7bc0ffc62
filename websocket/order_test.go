package websocket_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/websocket"
)

func TestPongOvertakesASlowRead(t *testing.T) {
	for _, id := range []string{`"id":1,`, ``} {
		s := newSite(t, websocket.Options{MaxInFlight: 1})
		c := s.dial()
		c.send(`{` + id + `"op":"read","path":"/slow"}`)
		<-s.started
		assert.Equal(t, "pong", c.ask(`{`+id+`"op":"ping"}`).Op)
		close(s.proceed)
		assert.Equal(t, "{}", c.next().Data)
	}
}

func TestRequestsWithAnIDRunConcurrentlyUpToTheBound(t *testing.T) {
	s := newSite(t, websocket.Options{MaxInFlight: 3})
	c := s.dial()
	for id := range 5 {
		c.send(fmt.Sprintf(`{"op":"read","id":%d,"path":"/slow"}`, id))
	}
	for range 3 {
		<-s.started
	}
	c.ok(`{"op":"read","path":"/hello"}`)
	assert.Empty(t, s.started)
	close(s.proceed)
	var ids []any
	for range 5 {
		ids = append(ids, c.next().ID)
	}
	assert.ElementsMatch(t, []any{0.0, 1.0, 2.0, 3.0, 4.0}, ids)
}

func TestRequestsWithoutAnIDRunInOrder(t *testing.T) {
	s := newSite(t, websocket.Options{})
	c := s.dial()
	c.ok(`{"op":"read","path":"/hello"}`)
	c.send(`{"op":"write","path":"/chat/slow","data":{"n":1}}`, `{bad`, `{"op":"read","path":"/hello"}`, `{"op":"write","path":"/chat/send","data":{"n":2}}`)
	<-s.started
	assert.Equal(t, "x", c.ok(`{"op":"read","id":"x","path":"/hello"}`).ID)
	assert.Len(t, s.performed(), 1)
	close(s.proceed)
	assert.Equal(t, `{"n":1}`, c.next().Data)
	assert.Equal(t, "EINVAL", c.next().Errno)
	assert.Equal(t, "world", c.next().Data)
	assert.Equal(t, `{"n":2}`, c.next().Data)
}

// More is sent than the server queues, so it stops reading, and cannot hear the
// answer to the ping that comes before a record is handed over.
func TestLongPipelineLosesNothing(t *testing.T) {
	for name, opts := range map[string]websocket.Options{"by count": {}, "by bytes": {MaxMessageSize: 200}} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, opts)
			c := s.dial()
			const records = 1200
			go func() {
				for i := range records {
					c.send(fmt.Sprintf(`{"op":"write","path":"/jobs","data":"%d"}`, i), `{"op":"read","path":"/jobs"}`)
				}
			}()
			for i := range records {
				require.Equal(t, "write", c.next().Op)
				require.Equal(t, fmt.Sprintln(i), c.next().Data)
			}
		})
	}
}

func TestClientThatStopsReadingStallsNoOther(t *testing.T) {
	s := newSite(t, websocket.Options{Heartbeat: time.Hour})
	s.put("/tmp/big", strings.Repeat("x", 1<<20))
	slow, other := s.dial(), s.dial()
	slow.ok(`{"op":"subscribe","prefix":"/tmp"}`)
	slow.ok(`{"op":"follow","path":"/jobs"}`)
	for range 32 {
		slow.send(`{"op":"read-binary","id":1,"path":"/tmp/big"}`)
	}
	for range 1500 {
		other.ok(`{"op":"write","path":"/tmp/f","data":"x"}`)
		other.ok(`{"op":"write","path":"/jobs","data":"x"}`)
	}
	s.reload()

	for overflowed := false; !overflowed; {
		_, data, err := slow.read()
		require.NoError(t, err)
		overflowed = strings.HasSuffix(string(data), `"event":{"path":"/tmp","kind":"overflow"}}`)
	}
}
