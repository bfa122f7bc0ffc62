package websocket_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	ws "github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/websocket"
)

func TestRepliesOnTheWire(t *testing.T) {
	c := newSite(t, websocket.Options{}).dial()
	for _, step := range [][2]string{
		{`{"op":"ping","id":"p"}`, `{"op":"pong","id":"p","code":200}`},
		{`{"op":"read","id":9007199254740993,"path":"/hello"}`, `{"op":"read","id":9007199254740993,"path":"/hello","code":200,"data":"world"}`},
		{`{"op":"read","id":null,"path":"hello","data":"","prefix":"","sub_id":null,"ops":null}`, `{"op":"read","path":"hello","code":200,"data":"world"}`},
		{`{"op":"read","id":"","path":"hello","sub_id":""}`, `{"op":"read","path":"hello","code":200,"data":"world"}`},
		{"\uFEFF" + `{"op":"read","path":"/latin1"}` + "\r\n", `{"op":"read","path":"/latin1","code":200,"data_base64":"//4AY2Fm6Q=="}`},
		{`{"op":"read","path":"/nope"}`, `{"op":"read","path":"/nope","code":404,"errno":"ENOENT","error":"no such file or directory"}`},
		{`{"op":"write","path":"/chat/send","data":{"n": 9007199254740993}}`, `{"op":"write","path":"/chat/send","code":200,"data":"{\"n\":9007199254740993}"}`},
		{`{"op":"write","path":"/chat/send","data":"{\"a\":\"\u4e2d\"}"}`, `{"op":"write","path":"/chat/send","code":200,"data":"{\"a\":\"中\"}"}`},
		{`{"op":"write","path":"/chat/fail","data":{}}`, `{"op":"write","path":"/chat/fail","code":409,"errno":"EBUSY","error":"the room is busy"}`},
		{`{"op":"write","path":"/chat/photo","data_base64":"AP8="}`, `{"op":"write","path":"/chat/photo","code":200,"data_base64":"//4AY2Fm6Q=="}`},
		{`{"op":"write","path":"/tmp/empty","data":""}`, `{"op":"write","path":"/tmp/empty","code":200,"data":""}`},
		{`{"op":"list","path":"/tmp/empty"}`, `{"op":"list","path":"/tmp/empty","code":409,"errno":"ENOTDIR","error":"not a directory"}`},
		{`{"op":"batch","ops":[]}`, `{"op":"batch","code":200,"results":[]}`},
	} {
		c.send(step[0])
		assert.Equal(t, step[1], string(c.receive(ws.MessageText)))
	}
}

func TestStoredFiles(t *testing.T) {
	s := newSite(t, websocket.Options{})
	c := s.dial()
	assert.Equal(t, "ENOENT", c.ask(`{"op":"mkdir","path":"/tmp/a/b"}`).Errno)
	c.ok(`{"op":"mkdir","path":"/tmp/a/b","recursive":true}`)
	c.ok(`{"op":"write","path":"/tmp/a/f","data":"one"}`)
	c.ok(`{"op":"write","path":"/tmp/a/f","data":"two","append":true}`)
	assert.Equal(t, "EEXIST", c.ask(`{"op":"write","path":"/tmp/a/f","data":"x","exclusive":true}`).Errno)
	c.ok(`{"op":"write","path":"/tmp/a/g","data":"old"}`)
	assert.Equal(t, "EEXIST", c.ask(`{"op":"rename","path":"/tmp/a/f","data":"/tmp/a/g","exclusive":true}`).Errno)
	c.ok(`{"op":"rename","path":"/tmp/a/f","data":"/tmp/a/g"}`)
	assert.Equal(t, "onetwo", s.get("/tmp/a/g"))

	info, err := s.fs.Stat(t.Context(), "/tmp/a/g")
	require.NoError(t, err)
	file := map[string]any{"name": "g", "type": "file", "kind": "memory", "size": 6.0, "mode": "0644", "mtime": info.ModTime.UTC().Format(time.RFC3339Nano)}
	assert.Equal(t, file, c.ok(`{"op":"stat","path":"/tmp/a/g"}`).Data)
	listed := c.ok(`{"op":"list","path":"/tmp/a"}`).Data.([]any)
	require.Len(t, listed, 2)
	assert.Subset(t, listed[0], map[string]any{"name": "b", "type": "dir"})
	assert.Equal(t, file, listed[1])
	assert.Equal(t, []any{}, c.ok(`{"op":"list","path":"/tmp/a/b"}`).Data)

	assert.Equal(t, "ENOTEMPTY", c.ask(`{"op":"remove","path":"/tmp/a"}`).Errno)
	c.ok(`{"op":"remove","path":"/tmp/a","recursive":true}`)
	assert.Equal(t, 404, c.ask(`{"op":"stat","path":"/tmp/a"}`).Code)
}

func TestLookingNeverActs(t *testing.T) {
	s := newSite(t, websocket.Options{})
	s.put("/jobs", "one\n")
	c := s.dial()
	assert.Subset(t, c.ok(`{"op":"stat","path":"/chat/send"}`).Data, map[string]any{"kind": "api", "action": true})
	assert.Contains(t, fmt.Sprint(c.ok(`{"op":"list","path":"/"}`).Data), "type:link")
	c.ok(`{"op":"stat","path":"/jobs"}`)
	c.ok(`{"op":"read","path":"/chat/send"}`)
	c.ok(`{"op":"write","path":"/chat/send","data":""}`)
	assert.Equal(t, "one\n", c.ok(`{"op":"read","path":"/jobs.peek"}`).Data)
	assert.Empty(t, s.performed())
	assert.Equal(t, "one\n", s.get("/jobs"))
}

func TestEachConnectionReadsItsOwnResult(t *testing.T) {
	s := newSite(t, websocket.Options{})
	a, b := s.dial(), s.dial()
	a.ok(`{"op":"write","path":"/chat/send","data":{"from":"a"}}`)
	b.ok(`{"op":"write","path":"/chat/send","data":{"from":"b"}}`)
	assert.Equal(t, `{"from":"a"}`, a.ok(`{"op":"read","path":"/chat/send"}`).Data)
	assert.Equal(t, `{"from":"b"}`, b.ok(`{"op":"read","path":"/sys/result"}`).Data)
}

func TestAnyBytesSurviveEveryForm(t *testing.T) {
	s := newSite(t, websocket.Options{})
	c := s.dialWith("", ws.DialOptions{CompressionMode: ws.CompressionContextTakeover})
	text := rapid.Map(rapid.String(), func(s string) []byte { return []byte(s) })
	rapid.Check(t, func(t *rapid.T) {
		content := bytes.Repeat(rapid.OneOf(text, rapid.SliceOf(rapid.Byte())).Draw(t, "part"), rapid.IntRange(1, 300).Draw(t, "times"))
		switch form := rapid.IntRange(0, 2).Draw(t, "form"); {
		case form == 0:
			c.send(`{"op":"write-binary","path":"/tmp/f"}`)
			c.sendBinary(content)
		case form == 1 && utf8.Valid(content):
			c.send(encode(t, map[string]any{"op": "write", "path": "/tmp/f", "data": string(content)}))
		default:
			c.send(encode(t, map[string]any{"op": "write", "path": "/tmp/f", "data_base64": content}))
		}
		require.Empty(t, c.next().Error)
		require.Equal(t, string(content), s.get("/tmp/f"))

		if got := c.ok(`{"op":"read","path":"/tmp/f"}`); utf8.Valid(content) {
			require.Equal(t, string(content), got.Data)
		} else {
			require.Nil(t, got.Data)
			require.Equal(t, content, got.DataBase64)
		}
		require.Equal(t, len(content), c.ok(`{"op":"read-binary","path":"/tmp/f"}`).Size)
		require.Equal(t, string(content), string(c.receive(ws.MessageBinary)))
	})
}

func TestBlobsThatShareOrChangeTheirBytes(t *testing.T) {
	s := newSite(t, websocket.Options{})
	c := s.dial()
	text := []byte(strings.Repeat("\"中\n", 200))
	for _, content := range [][]byte{text, text[:500], text[5:505], text[:502]} {
		s.tree.Mounts[0].BlobData, s.tree.Mounts[1].BlobData = content, text
		s.reload()
		for range 2 {
			require.Equal(t, string(text), c.ok(`{"op":"read","path":"/latin1"}`).Data)
			if got := c.ok(`{"op":"read","path":"/hello"}`); utf8.Valid(content) {
				assert.Equal(t, string(content), got.Data)
			} else {
				assert.Equal(t, content, got.DataBase64)
			}
			c.ok(`{"op":"read-binary","path":"/hello"}`)
			assert.Equal(t, content, c.receive(ws.MessageBinary))
		}
	}
}

func TestBinaryMessageFollowsItsOwnReply(t *testing.T) {
	s := newSite(t, websocket.Options{})
	c := s.dial()
	const files = 40
	content := func(i int) string { return strings.Repeat(string(rune('A'+i)), i*i*500) }
	for i := range files {
		s.put(fmt.Sprint("/tmp/", i), content(i))
		c.send(fmt.Sprintf(`{"op":"read-binary","id":%d,"path":"/tmp/%[1]d"}`, i))
	}
	for range files {
		want := content(int(c.next().ID.(float64)))
		require.True(t, want == string(c.receive(ws.MessageBinary)))
	}
	assert.Equal(t, "ENOENT", c.ask(`{"op":"read-binary","path":"/nope"}`).Errno)
	c.quiet()
}

func TestDeflate(t *testing.T) {
	content := strings.Repeat("the same line again\n", 50_000)
	for _, declined := range []bool{false, true} {
		s := newSite(t, websocket.Options{NoCompression: declined})
		s.put("/tmp/f", content)
		c := s.dialWith("", ws.DialOptions{CompressionMode: ws.CompressionContextTakeover})
		assert.True(t, content == c.ok(`{"op":"read","path":"/tmp/f"}`).Data)
		assert.Equal(t, declined, c.raw.received.Load() > int64(len(content)/10))
	}
}

func TestBatch(t *testing.T) {
	const send, fail = `{"op":"write","path":"/chat/send","data":{}}`, `{"op":"write","path":"/chat/fail","data":{}}`
	const big = `{"op":"read","path":"/tmp/big"}`
	for name, test := range map[string]struct {
		members string
		errno   string
		results []string
		actions int
	}{
		"in order":            {`"ops":[{"op":"mkdir","path":"/tmp/d"},{"op":"list","path":"/tmp/d"},` + send + `]`, "", []string{"", "", ""}, 1},
		"goes on":             {`"ops":[` + fail + `,` + send + `]`, "EBUSY", []string{"EBUSY", ""}, 2},
		"stops if asked":      {`"stop_on_error":true,"ops":[` + fail + `,` + send + `]`, "EBUSY", []string{"EBUSY", "ECANCELED"}, 1},
		"stops without lock":  {`"ops":[{"op":"lock","path":"/nope"},` + send + `]`, "ENOENT", []string{"ENOENT", "ECANCELED"}, 0},
		"results are bounded": {`"ops":[` + big + `,` + big + `,` + send + `]`, "EFBIG", []string{"", "", "EFBIG"}, 0},
		"at the limit":        {`"ops":[` + strings.Repeat(send+",", 255) + send + `]`, "", make([]string, 256), 256},
		"past the limit":      {`"ops":[` + strings.Repeat(send+",", 256) + send + `]`, "EFBIG", nil, 0},
		"a bad op":            {`"ops":[` + send + `,{"op":"raed"}]`, "EINVAL", nil, 0},
		"a null op":           {`"ops":[` + send + `,null]`, "EINVAL", nil, 0},
		"a batch within":      {`"ops":[` + send + `,{"op":"batch","ops":[]}]`, "EINVAL", nil, 0},
		"a binary op":         {`"ops":[` + send + `,{"op":"read-binary","path":"/hello"}]`, "EINVAL", nil, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, websocket.Options{}, func(c *vfs.Config) { c.Limits.Response = 1000 })
			s.put("/tmp/big", strings.Repeat("x", 600))
			got := s.dial().ask(`{"op":"batch","id":"b",` + test.members + `}`)
			assert.Equal(t, "b", got.ID)
			assert.Equal(t, test.errno, got.Errno, got.Error)
			var results []string
			for _, result := range got.Results {
				results = append(results, result.Errno)
			}
			assert.Equal(t, test.results, results)
			assert.Len(t, s.performed(), test.actions)
		})
	}
}

func TestPanicFailsOnlyItsRequest(t *testing.T) {
	s := newSite(t, websocket.Options{})
	require.NoError(t, s.fs.Mount(vfs.MountEntry{Path: "/boom", Kind: vfs.KindRendered, Render: func(context.Context, vfs.Client, string) ([]byte, error) {
		panic("boom")
	}}))
	c := s.dial()
	assert.Equal(t, "EIO", c.ask(`{"op":"read","path":"/boom"}`).Errno)
	c.ok(`{"op":"read","path":"/hello"}`)
}

// The manual's transcripts are one conversation: "> " is sent, and "< " is expected.
func TestManual(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "docs", "websocket.md"))
	if os.IsNotExist(err) && os.Getenv("CI") != "true" {
		t.Skip("the module was fetched without the repository's docs")
	}
	require.NoError(t, err)
	c := newSite(t, websocket.Options{}).dial()
	var expected, got []string
	for line := range strings.Lines(string(page)) {
		if request, ok := strings.CutPrefix(line, "> {"); ok {
			c.send("{" + request)
		} else if reply, ok := strings.CutPrefix(strings.TrimSpace(line), "< {"); ok {
			expected, got = append(expected, "{"+reply), append(got, string(c.receive(ws.MessageText)))
		}
	}
	require.NotEmpty(t, expected)
	assert.ElementsMatch(t, expected, got) // a push may overtake the reply that caused it
}
