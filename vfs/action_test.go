package vfs_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skills-fs/skills-fs/vfs"
)

func base64At(path string) mountEntry {
	return with(actionAt(path), func(e *mountEntry) { e.WriteParams = vfs.WriteBase64 })
}

func TestJSONCommitsInTheWriteThatCompletesIt(t *testing.T) {
	r := newRig(t, actionAt("/send"))
	h := r.writer("/send")
	require.NoError(t, push(bg, h, "\ufeff{\r\n  \"id\": 9007199254740993\n"))
	assert.True(t, h.Pending())
	r.called()
	require.NoError(t, push(bg, h, "}{\"b\": 1.10}\n"))
	assert.False(t, h.Pending())
	r.called(`do {"id":9007199254740993}`, `do {"b":1.10}`)
	assert.Equal(t, `{"b":1.10}`, string(h.Result()))
	require.NoError(t, push(bg, h, "\n"))
	require.NoError(t, h.Close(bg))
	assert.Len(t, r.seen(), 2)
}

func TestWhatAPayloadBecomes(t *testing.T) {
	for _, c := range []struct{ path, text, params string }{
		{"/json", "", ""}, {"/raw", "", ""}, {"/base64", "", ""},
		{"/json", " \n", `{}`},
		{"/raw", "\n", `{"_payload":""}`},
		{"/raw", "\ufeff a\n\"<名>\" \r\n", `{"_payload":"a\n\"<名>\""}`},
		{"/base64", "\xff\x00\n", `{"_payload_base64":"/wAK"}`},
		{"/123/json", `{"id": 123, "a": [1, {"id": 2}]}`, `{"a":[1,{"id":2}],"id":"123"}`},
		{"/123/json", `{"a": 1, "\u0069d": "1\u00323", "b": 2}`, `{"a":1,"b":2,"id":"123"}`},
		{"/123/raw", `x`, `{"_payload":"x","id":"123"}`},
	} {
		r := newRig(t, actionAt("/json"), rawAt("/raw"), base64At("/base64"), actionAt("/:id/json"), rawAt("/:id/raw"))
		require.NoError(t, r.open(c.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, c.text).Close(bg))
		r.write(c.path, c.text)
		if c.params == "" {
			r.called()
		} else {
			r.called("do "+c.params, "do "+c.params)
		}
	}
}

func TestABadPayloadSendsNothing(t *testing.T) {
	r := rigWith(t, vfs.Config{Limits: vfs.Limits{Payload: 20_000}}, actionAt("/:id/json"), rawAt("/raw"), base64At("/base64"))
	large := strings.Repeat("x", 20_001)
	for _, c := range []struct {
		path, text string
		code       syscall.Errno
		atClose    bool
		words      string
	}{
		{"/1/json", `{bad`, syscall.EINVAL, false, "byte 2 is 'b'"},
		{"/1/json", `[1]`, syscall.EINVAL, false, "an object"},
		{"/1/json", `{"a":1}}`, syscall.EINVAL, false, "byte 8"},
		{"/1/json", `{"a":-x`, syscall.EINVAL, false, "a digit"},
		{"/1/json", "{\"a\":\"\xff\"}", syscall.EINVAL, false, "UTF-8"},
		{"/1/json", `{"a":` + strings.Repeat("[", 10_000), syscall.EINVAL, false, "nested"},
		{"/1/json", `{"a":1`, syscall.EINVAL, true, "ends before"},
		{"/1/json", `{} {"id":999}`, syscall.EINVAL, false, "999"},
		{"/1/json", `{"id":1,"id":2}`, syscall.EINVAL, false, "this path"},
		{"/null/json", `{"id":null}`, syscall.EINVAL, false, "this path"},
		{"/1/json", `{"a":"` + large, syscall.EFBIG, false, "20000"},
		{"/raw", "a\xffb", syscall.EINVAL, false, "UTF-8"},
		{"/raw", "a\xe5", syscall.EINVAL, true, "UTF-8"},
		{"/raw", large, syscall.EFBIG, false, "20000"},
		{"/base64", large, syscall.EFBIG, false, "20000"},
	} {
		h := r.writer(c.path)
		if err := push(bg, h, c.text); c.atClose {
			require.NoError(t, err)
		} else {
			r.fails(c.code, err, c.words)
			r.fails(c.code, push(bg, h, "{}")) // the tail of a bad payload is no payload
		}
		r.fails(c.code, h.Close(bg), c.words)
		assert.Contains(t, r.text("/sys/error"), c.words)
		r.fails(c.code, r.put(c.path, c.text), c.words)
		r.fails(c.code, storedErr(r.WriteFrom(bg, c.path, strings.NewReader(c.text), vfs.WriteOptions{})), c.words)
	}
	r.called()
}

func TestAnySplitOfAPayloadGivesTheSameActions(t *testing.T) {
	r := newRig(t, actionAt("/:id/json"), rawAt("/:id/raw"), base64At("/:id/base64"))
	object := rapid.MapOf(rapid.StringMatching(`[a-c"\\{}名]{0,3}`), rapid.OneOf(
		rapid.String().AsAny(), rapid.Float64().AsAny(), rapid.SliceOf(rapid.Bool()).AsAny(), rapid.Just[any](nil)))
	rapid.Check(t, func(t *rapid.T) {
		var payload []byte
		var want []string
		form := rapid.SampledFrom([]string{"json", "raw", "base64"}).Draw(t, "form")
		expect := func(members map[string]any) {
			members["id"] = "7"
			text, _ := json.Marshal(members)
			want = append(want, string(text))
		}
		switch form {
		case "json":
			for _, members := range rapid.SliceOfN(object, 1, 4).Draw(t, "objects") {
				text, _ := json.MarshalIndent(members, "", " ")
				payload = append(append(payload, text...), rapid.StringMatching(`[ \r\n]*`).Draw(t, "gap")...)
				expect(members)
			}
		case "raw":
			payload = []byte("a" + rapid.String().Draw(t, "text"))
			expect(map[string]any{"_payload": strings.TrimSpace(string(payload))})
		default:
			payload = rapid.SliceOfN(rapid.Byte(), 1, -1).Draw(t, "bytes")
			expect(map[string]any{"_payload_base64": payload})
		}
		before := len(r.seen())
		h, err := r.Open(bg, "/7/"+form, os.O_WRONLY, 0)
		require.NoError(t, err)
		for rest := payload; len(rest) > 0; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "piece")
			require.NoError(t, push(bg, h, string(rest[:n])))
			rest = rest[n:]
		}
		require.NoError(t, h.Close(bg))
		require.NoError(t, storedErr(r.WriteFrom(bg, "/7/"+form, iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(payload))), vfs.WriteOptions{})))
		got := r.seen()[before:]
		require.Len(t, got, 2*len(want))
		for i, call := range got {
			require.JSONEq(t, want[i%len(want)], strings.TrimPrefix(call, "do "))
		}
	})
}

func TestALongTextArrivesExact(t *testing.T) {
	r, text := newRig(t, rawAt("/raw")), strings.Repeat("名\"\x01é", 200_000)
	result, err := r.WriteFrom(bg, "/raw", strings.NewReader(text), vfs.WriteOptions{})
	require.NoError(t, err)
	var got map[string]string
	require.NoError(t, json.Unmarshal(result, &got))
	assert.True(t, got["_payload"] == text)
}

func TestAPayloadCutShortSendsNothing(t *testing.T) {
	r := newRig(t, rawAt("/raw"), actionAt("/json"))
	r.open("/raw", os.O_WRONLY, "half").Abort()
	assert.Contains(t, r.text("/raw"), "ECANCELED")
	cut := io.MultiReader(strings.NewReader("{}"), iotest.ErrReader(io.ErrUnexpectedEOF))
	r.fails(syscall.EIO, storedErr(r.WriteFrom(bg, "/json", cut, vfs.WriteOptions{})), "cut short")
	r.called()
}

func TestThePayloadLimitIsForEachObject(t *testing.T) {
	r := rigWith(t, vfs.Config{Limits: vfs.Limits{Payload: 7}}, actionAt("/send"))
	result, err := r.WriteFile(bg, "/send", []byte(`{"a":1} {"a":2}`), vfs.WriteOptions{})
	require.NoError(t, err)
	assert.Equal(t, "{\"a\":1}\n{\"a\":2}", string(result))
	r.fails(syscall.EFBIG, r.put("/send", `{"a":3} {"a":44}`))
	r.fails(syscall.EFBIG, r.put("/send", strings.Repeat("{}", 600_000)), "in parts")
	assert.Len(t, r.seen(), 2)
}

func TestAFailureEndsABatchAndSaysWhere(t *testing.T) {
	r := newRig(t, actionAt("/send"))
	r.does(func(_ context.Context, req vfs.Request) ([]byte, error) {
		if string(req.Params) == "{}" {
			return nil, vfs.Errorf(syscall.EBUSY, "later")
		}
		return nil, nil
	})
	const batch = `{"a":1}{}{"a":3}`
	r.fails(syscall.EBUSY, r.put("/send", batch), "action 2 of 3: later")
	assert.Contains(t, r.text("/sys/error"), "action 2 of 3")
	h := r.writer("/send")
	for range 2 { // as a program does that tries its buffer again
		r.fails(syscall.EBUSY, push(bg, h, batch), "action 2 of 3")
	}
	r.fails(syscall.EBUSY, h.Err())
	r.called(`do {"a":1}`, "do {}", `do {"a":1}`, "do {}")
}

func TestOpeningFailsWhileTheProviderIsDown(t *testing.T) {
	r := newRig(t, rawAt("/raw"))
	for _, code := range []syscall.Errno{syscall.EHOSTDOWN, syscall.EINTR} {
		r.health = vfs.Errorf(code, "breaker open")
		r.fails(syscall.EHOSTDOWN, storedErr(r.Open(bg, "/raw", os.O_WRONLY, 0)), "breaker open")
		r.fails(syscall.EHOSTDOWN, r.put("/raw", "x"))
	}
	r.called()
}

func TestADescriptorReadsItsOwnResult(t *testing.T) {
	r := newRig(t, rawAt("/raw"))
	h := r.open("/raw", os.O_RDWR, "")
	usage, _ := pull(bg, h)
	assert.Contains(t, usage, "raw")
	file := h.IO(bg)
	for _, text := range []string{"one", "two"} {
		require.NoError(t, storedErr(io.WriteString(file, text)))
		r.write("/raw", "another's")
		for range 2 {
			result, err := io.ReadAll(file)
			require.NoError(t, err)
			assert.Equal(t, `{"_payload":"`+text+`"}`, string(result))
			require.NoError(t, storedErr(file.Seek(0, io.SeekStart)))
		}
	}
}

func logAt(path string, flush vfs.Flush) mountEntry {
	return with(rawAt(path), func(e *mountEntry) { e.Flush = flush })
}

func TestALog(t *testing.T) {
	sent := func(texts ...string) (calls []string) {
		for _, text := range texts {
			calls = append(calls, fmt.Sprintf(`do {"_payload":%q}`, text))
		}
		return calls
	}
	bubble(t, "sends whole lines", func(t *testing.T) {
		r := newRig(t, logAt("/log", vfs.Flush{Newline: true}))
		h := r.open("/log", os.O_WRONLY, "a\nb\nc")
		r.called(sent("a\nb")...)
		require.NoError(t, push(bg, h, "d\n"))
		require.NoError(t, push(bg, h, "\n"))
		assert.False(t, h.Pending())
		h.Abort()
		r.reads("/sys/error", "")
		require.NoError(t, storedErr(r.WriteFrom(bg, "/log", iotest.OneByteReader(strings.NewReader("e\nf")), vfs.WriteOptions{})))
		r.called(sent("a\nb", "cd", "e\nf")...)
	})
	bubble(t, "sends at its size, but no half character", func(t *testing.T) {
		r := newRig(t, logAt("/log", vfs.Flush{Bytes: 4}))
		h := r.open("/log", os.O_WRONLY, "abc")
		r.called()
		require.NoError(t, push(bg, h, "名"[:1]))
		require.NoError(t, push(bg, h, "名"[1:]))
		require.NoError(t, h.Close(bg))
		r.called(sent("abc", "名")...)
	})
	bubble(t, "sends after its delay, and reports a failure later", func(t *testing.T) {
		r := newRig(t, logAt("/log", vfs.Flush{Delay: time.Second}))
		h := r.open("/log", os.O_WRONLY, "a")
		time.Sleep(900 * time.Millisecond)
		require.NoError(t, push(bg, h, "b"))
		r.called()
		time.Sleep(200 * time.Millisecond)
		r.called(sent("ab")...)
		assert.False(t, h.Pending())
		r.failsWith(errors.New("full"))
		require.NoError(t, push(bg, h, "c"))
		time.Sleep(2 * time.Second)
		r.fails(syscall.EIO, h.Err(), "full")
		r.fails(syscall.EIO, h.Close(bg), "full")
	})
	bubble(t, "is sent at shutdown, unlike half a payload", func(t *testing.T) {
		r := newRig(t, logAt("/log", vfs.Flush{Delay: time.Hour}), rawAt("/raw"))
		r.open("/log", os.O_WRONLY, "last words")
		r.open("/raw", os.O_WRONLY, "half")
		require.NoError(t, r.fs.Close())
		r.called(sent("last words")...)
	})
}
