package websocket_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	ws "github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/websocket"
)

var malformed = []struct{ message, reason string }{
	{`{"id":1,"op":"write","path":"/chat/send","data":{bad`, "not valid JSON"},
	{`{"id":1,"op":"write","path":"/chat/send","data":{}} {}`, "not valid JSON"},
	{`{"id":1,"op":"write","path":"/chat/send","path":"/tmp/f","data":{}}`, "duplicate"},
	{`{"id":1,"op":"write","path":"/tmp/f","data":"caf` + "\xe9" + `"}`, "UTF-8"},
	{`{"op":"write","path":"/tmp/f","data":"\ud800","id":1}`, "surrogate"},
	{`{"op":"write","path":"/tmp/f","data":"x","apend":true,"id":1}`, `no member "apend"`},
	{`{"id":1,"op":"write","path":"/tmp/f"}`, "needs the content"},
	{`{"id":1,"op":"write","path":"/tmp/f","data":null}`, "needs the content"},
	{`{"id":1,"op":"write","path":"/tmp/f","data":"","data_base64":""}`, "not both"},
	{`{"id":1,"op":"write","path":"/tmp/f","data_base64":"!"}`, "base64"},
	{`{"id":1,"op":"write","data":"x"}`, "needs a path"},
	{`{"id":1,"op":"rename","path":"/tmp/f"}`, "needs the new path"},
	{`{"id":1,"op":"read","path":"/chat/send","data":{}}`, "takes no data"},
	{`{"id":1,"op":"read","path":7}`, "path must be a string"},
	{`{"id":1,"op":"raed"}`, "use one of batch, follow"},
	{`{"id":1}`, "is not an op"},
	{`{"id":1,"op":"batch","ops":{}}`, "needs a list"},
	{`{"id":1,"op":"unsubscribe"}`, "needs the sub_id"},
	{`{"id":1,"op":"subscribe","sub_id":[]}`, "a string or a number"},
	{`{"id":{},"op":"ping"}`, "a string or a number"},
	{`{"id":"` + strings.Repeat("x", 300) + `","op":"ping"}`, "at most 256"},
	{`{"op":"ping","id":12`, "not valid JSON"},
	{`[]`, "is a JSON object"},
	{`ls /`, "not valid JSON"},
	{``, "not valid JSON"},
	{strings.Repeat("[", 70_000), ""},
}

func TestMalformedMessageGetsAReplyAndDoesNothing(t *testing.T) {
	s := newSite(t, websocket.Options{})
	s.put("/tmp/f", "kept")
	c := s.dial()
	for _, bad := range malformed {
		got := c.ask(bad.message)
		assert.Equal(t, "EINVAL", got.Errno, bad.message)
		assert.Equal(t, 400, got.Code)
		assert.Contains(t, got.Error, bad.reason)
		if strings.Contains(bad.message, `"id":1,`) || strings.Contains(bad.message, `"id":1}`) {
			assert.Equal(t, 1.0, got.ID, bad.message)
		} else {
			assert.Nil(t, got.ID, bad.message)
		}
	}
	assert.Equal(t, "kept", c.ok(`{"op":"read","path":"/tmp/f"}`).Data)
	assert.Empty(t, s.performed())
}

func TestSeventyKilobytesIsAnOrdinaryMessage(t *testing.T) {
	s := newSite(t, websocket.Options{})
	payload := `{"text":"` + strings.Repeat("x", 70_000) + `"}`
	c := s.dial()
	assert.Equal(t, payload, c.ok(`{"op":"write","path":"/chat/send","data":`+payload+`}`).Data)
	assert.Equal(t, []string{payload}, s.performed())
	c.quiet()
}

func TestMessagePastTheLimit(t *testing.T) {
	for _, mode := range []ws.CompressionMode{ws.CompressionDisabled, ws.CompressionNoContextTakeover} {
		s := newSite(t, websocket.Options{MaxMessageSize: 2000})
		c := s.dialWith("", ws.DialOptions{CompressionMode: mode})
		write := `{"op":"write","id":5,"path":"/chat/send","data":{}}`
		got := c.ask(fmt.Sprintf("%-2001s", write))
		assert.Equal(t, message{Op: "write", ID: 5.0, Code: 413, Errno: "EFBIG", Error: got.Error}, got)

		c.send(`{"op":"write-binary","path":"/chat/photo"}`)
		c.sendBinary(make([]byte, 70_000))
		assert.Equal(t, "EFBIG", c.next().Errno)
		assert.Empty(t, s.performed())
		c.ok(fmt.Sprintf("%-2000s", write))
	}
}

func TestEndlessMessageEndsTheConnection(t *testing.T) {
	c := newSite(t, websocket.Options{MaxMessageSize: 2000}).dialWith("", ws.DialOptions{CompressionMode: ws.CompressionNoContextTakeover})
	c.sendBinary(make([]byte, 65<<20))
	assert.Equal(t, ws.StatusMessageTooBig, c.closedWith())
}

func TestBinaryMessageOutOfPlace(t *testing.T) {
	s := newSite(t, websocket.Options{})
	c := s.dial()
	c.sendBinary([]byte(`{"op":"write","path":"/chat/send","data":{}}`))
	assert.Contains(t, c.next().Error, "must follow")

	c.send(`{"op":"write-binary","path":"/chat/photo"}`, `{"op":"read","path":"/hello"}`)
	assert.Contains(t, c.next().Error, "must be followed")
	assert.Equal(t, "world", c.next().Data)

	c.send(`{"op":"write-binary","paht":"/chat/photo"}`)
	c.sendBinary([]byte("x"))
	assert.Contains(t, c.next().Error, "paht")
	assert.Equal(t, "world", c.ok(`{"op":"read","path":"/hello"}`).Data, "one reply for the two messages")
	assert.Empty(t, s.performed())
}

func TestPayloadCutShortDoesNothing(t *testing.T) {
	// Each is the start of a binary message, with a mask of zeros.
	for name, frames := range map[string]string{
		"nothing":                  "",
		"a header":                 "\x82\x8a\x00\x00\x00\x00",
		"half a frame":             "\x82\x8a\x00\x00\x00\x00hello",
		"a first frame":            "\x02\x85\x00\x00\x00\x00hello",
		"half a deflated frame":    "\xc2\x9a\x00\x00\x00\x00" + "\x00\x05\x00\xfa\xffhello",
		"a first frame, and close": "\x02\x85\x00\x00\x00\x00hello" + "\x88\x80\x00\x00\x00\x00",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, websocket.Options{})
			c := s.dialWith("", ws.DialOptions{CompressionMode: ws.CompressionNoContextTakeover})
			c.send(`{"op":"write-binary","path":"/chat/photo"}`)
			_, err := c.raw.Write([]byte(frames))
			require.NoError(t, err)
			require.NoError(t, c.raw.Close())
			s.awaitConnections(0)
			assert.Empty(t, s.performed())
		})
	}
}

// Whatever is sent, the replies are valid JSON, a failure is marked in all three
// ways, and the connection lives.
func FuzzMessage(f *testing.F) {
	for _, bad := range malformed[:len(malformed)-1] {
		f.Add(bad.message)
	}
	f.Add(`{"op":"batch","id":"\u0061","ops":[{"op":"list","path":"/"},{"op":"write","path":"/chat/send","data":{"a":[1e400]}}]}`)
	f.Add(`{"op":"rename","path":"/tmp/a","data_base64":"/w=="}`)
	f.Add(`{"op":"read-binary","id":-0.0e1,"path":"/../latin1"}`)
	s := newSite(f, websocket.Options{})
	s.tree.Mounts = append(s.tree.Mounts[:2:2], s.tree.Mounts[3], s.tree.Mounts[8]) // none that waits
	s.reload()
	connection := s.dial()
	f.Fuzz(func(t *testing.T, text string) {
		c := &client{t: t, Conn: connection.Conn}
		c.send(text, `{"op":"read","id":"the last","path":"/hello"}`)
		for replies := 0; replies < 2; {
			raw := c.receive(ws.MessageText)
			require.True(t, utf8.Valid(raw) && json.Valid(raw), "%q", raw)
			var got struct {
				Op, Error, Errno string
				Code             int
			}
			require.NoError(t, json.Unmarshal(raw, &got))
			if got.Code == 0 {
				continue // pushed by an earlier input's subscription
			}
			require.Equal(t, got.Code != 200, got.Error != "", "%s", raw)
			require.Equal(t, got.Code != 200, got.Errno != "", "%s", raw)
			if replies++; got.Op == "read-binary" && got.Code == 200 {
				c.receive(ws.MessageBinary)
			}
		}
	})
}
