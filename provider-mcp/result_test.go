package providermcp

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/assert"
)

func TestResultsComeThroughIntact(t *testing.T) {
	const image, whole = `{"type":"image","mimeType":"image/png","data":"AP+A"}`, "the whole result"
	results := map[string][2]string{
		"text":       {`{"content":[{"type":"text","text":" 日本\r\n<a>"}]}`, " 日本\r\n<a>"},
		"texts":      {`{"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]}`, "a\nb"},
		"nothing":    {`{"content":[],"structuredContent":null}`, ""},
		"structured": {`{"content":[{"type":"text","text":"x"}],"structuredContent":{"z":9007199254740993,"a":1.10,"big":1e999}}`, `{"z":9007199254740993,"a":1.10,"big":1e999}` + "\n"},
		"wrapped":    {`{"content":[{"type":"text","text":"x"}],"structuredContent":{"result":"x"}}`, "x"},
		"other":      {`{"content":[{"type":"text","text":"x"}],"structuredContent":{"id":"y"}}`, `{"id":"y"}` + "\n"},
		"image":      {`{"content":[` + image + `]}`, "\x00\xff\x80"},
		"media":      {`{"content":[` + image + `],"structuredContent":{"content":[` + image + `]}}`, "\x00\xff\x80"},
		"embedded":   {`{"content":[{"type":"resource","resource":{"uri":"a:b","blob":"AA=="}}]}`, "\x00"},
		"mixed":      {`{"content":[{"type":"text","text":"x"},` + image + `]}`, whole},
		"both":       {`{"content":[` + image + `],"structuredContent":{"width":1}}`, whole},
		"link":       {`{"content":[{"type":"resource_link","uri":"a:b"}]}`, whole},
		"unknown":    {`{"content":[{"type":"hologram","depth":3}]}`, whole},
	}
	failures := map[string]struct {
		answer, reason string
		code           syscall.Errno
	}{
		"failed":    {`"result":{"isError":true,"content":[{"type":"text","text":"no such\nuser"}]}`, "no such user", syscall.EIO},
		"mute":      {`"result":{"isError":true}`, "no reason", syscall.EIO},
		"malformed": {`"result":{"isError":"true"}`, "malformed", syscall.EIO},
		"null":      {`"result":null`, "", syscall.EIO},
		"asks":      {`"result":{"resultType":"input_required","inputRequests":{}}`, "did not finish", syscall.ENOTSUP},
		"invalid":   {`"error":{"code":-32602,"message":"bad id","data":{"id":1}}`, `bad id {"id":1}`, syscall.EINVAL},
		"internal":  {`"error":{"code":-32603,"message":"oops"}`, "oops", syscall.EIO},
	}
	s := script{"tools/list": toolsNamed(slices.AppendSeq(slices.Collect(maps.Keys(results)), maps.Keys(failures))...)}
	for name, r := range results {
		s["tools/call "+name] = `"result":` + r[0]
	}
	for name, f := range failures {
		s["tools/call "+name] = f.answer
	}
	for _, cfg := range []Config{s.program(), serve(t, s.handler(false)), serve(t, s.handler(true))} {
		m := mount(t, cfg)
		for name, f := range failures {
			m.refuses(name, "{}", f.code, f.reason)
		}
		for name, r := range results {
			assert.Equal(t, strings.Replace(r[1], whole, r[0]+"\n", 1), m.call(name, "{}"), name)
		}
	}
}

func TestSeveralPartsStayJSON(t *testing.T) {
	const contents = `{"contents":[{"text":"a"},{"blob":"AA=="}]}`
	got, err := resourceResult(json.RawMessage(contents), &secrets{})
	assert.NoError(t, err)
	assert.Equal(t, contents+"\n", string(got))

	const messages = `{"messages":[{"role":"assistant","content":{"type":"text","text":"a"}}]}`
	got, err = promptResult(json.RawMessage(messages), &secrets{})
	assert.NoError(t, err)
	assert.Equal(t, messages+"\n", string(got))
}

func FuzzResult(f *testing.F) {
	f.Add(`{"content":[{"type":"resource","resource":{"blob":"AA"}}],"structuredContent":{"a":[{}]},"isError":false}`)
	f.Fuzz(func(t *testing.T, raw string) {
		data, err := toolResult(json.RawMessage(raw), &secrets{})
		var flag struct{ IsError bool }
		if json.Unmarshal([]byte(raw), &flag) != nil || flag.IsError {
			assert.NotZero(t, vfs.Code(err))
			assert.Empty(t, data)
		}
	})
}
