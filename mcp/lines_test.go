package mcp

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/stretchr/testify/require"
)

func readAll(t *testing.T, l *lines) (messages []jsonrpc.Message, err error) {
	conn := must(l.Connect(t.Context()))
	t.Cleanup(func() { _ = conn.Close() })
	for {
		message, err := conn.Read(t.Context())
		if err != nil {
			return messages, err
		}
		messages = append(messages, message)
	}
}

func TestABatchIsAnsweredOnOneLine(t *testing.T) {
	var out bytes.Buffer
	l := &lines{limit: 1 << 20, out: &out, in: strings.NewReader("\r\n" +
		`[{"jsonrpc":"2.0","id":1,"method":"a"},{"jsonrpc":"2.0","method":"b"},{"jsonrpc":"2.0","id":"1","method":"c"}]` + "\r\n" +
		`{"jsonrpc":"2.0","id":2,"method":"d"}`)}
	messages, err := readAll(t, l)
	require.Equal(t, io.EOF, err)
	require.Len(t, messages, 4)
	for _, i := range []int{2, 3, 0} {
		require.NoError(t, l.Write(t.Context(), &jsonrpc.Response{ID: messages[i].(*jsonrpc.Request).ID, Result: json.RawMessage("{}")}))
	}
	require.Equal(t, `{"jsonrpc":"2.0","id":2,"result":{}}`+"\n"+
		`[{"jsonrpc":"2.0","id":"1","result":{}},{"jsonrpc":"2.0","id":1,"result":{}}]`+"\n", out.String())
}

func TestABadLineEndsTheSessionWithItsReason(t *testing.T) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"a"}`
	for line, reason := range map[string]string{
		"[]":                                     "empty",
		"[" + call:                               "end of JSON",
		"[" + call + "," + call + "]":            "two requests have the id 1",
		call + call:                              "after top-level value",
		`[{"jsonrpc":"1.0","method":"a"}]`:       "version",
		`{"jsonrpc":"2.0","id":[],"method":"a"}`: "ID",
		call + strings.Repeat(" ", 100<<10):      "longer than the limit",
	} {
		messages, err := readAll(t, &lines{limit: 80 << 10, in: strings.NewReader(line + "\n")})
		require.Empty(t, messages)
		require.ErrorContains(t, err, reason)
	}
}

func FuzzLinesAgreeWithTheSDK(f *testing.F) {
	for _, seed := range []string{
		request("tools/call", `{"name": "<read>"}`), `{"jsonrpc":"2.0","method":"a"}`, `{"jsonrpc":"2.0","id":null,"method":"a"}`,
		`{"jsonrpc":"2.0","id":"é\n","result":{"a":1}}`, `{"jsonrpc":"2.0","id":3,"error":{"code":1,"message":"no"}}`,
		`{"jsonrpc":"2.0","id":4,"Method":"a","result":1}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := decode(text)
		want, refused := jsonrpc.DecodeMessage(text)
		if err == nil && refused == nil {
			require.JSONEq(t, string(must(jsonrpc.EncodeMessage(want))), string(must(encode(got))))
		}
	})
}
