//go:build linux

package guards

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"

	ws "github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
)

// request is a "read", "list" or "write" for a running program.
type request struct{ op, path, data string }

// clients make a request through each front end, and give its failure, if any.
var clients = map[string]func(daemon, request) string{
	"FUSE": func(d daemon, r request) string { return r.feed(d.bash("cd mnt && " + r.script())) },
	"shell": func(d daemon, r request) string {
		return r.feed(d.capped("sh", "--config", "fs.json", "-c", r.script()))
	},
	"WebDAV": func(d daemon, r request) string {
		// With no stated length, the server must find out for itself.
		body := struct{ io.Reader }{strings.NewReader(r.data)}
		return d.http(map[string]string{"read": "GET", "list": "GET", "write": "PUT"}[r.op], r.path, body)
	},
	"WebSocket": func(d daemon, r request) string {
		conn := d.dial()
		op := map[string]string{"read": "read-binary", "list": "list", "write": "write-binary"}[r.op]
		require.NoError(d, wsjson.Write(d.Context(), conn, map[string]string{"op": op, "path": r.path}))
		if r.op == "write" {
			require.NoError(d, conn.Write(d.Context(), ws.MessageBinary, []byte(r.data)))
		}
		return d.reply(conn)
	},
	"MCP": func(d daemon, r request) string {
		// Over HTTP the limit on a request's body would come before that on a payload.
		server := &sdk.CommandTransport{Command: d.capped("mcp", "--config", "fs.json")}
		session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(d.Context(), server, nil)
		require.NoError(d, err)
		defer session.Close()
		arguments := map[string]string{"path": r.path}
		if r.op == "write" {
			arguments["content"] = r.data
		}
		result, err := session.CallTool(d.Context(), &sdk.CallToolParams{Name: cmp.Or(map[string]string{"list": "ls"}[r.op], r.op), Arguments: arguments})
		if err != nil {
			return err.Error()
		} else if result.IsError {
			return result.Content[0].(*sdk.TextContent).Text
		}
		return ""
	},
}

func (r request) script() string {
	command := map[string]string{"read": "wc -c <", "list": "ls", "write": "cat >"}[r.op]
	return command + " ." + r.path + " || { cat sys/error; exit 1; }"
}

func (r request) feed(cmd *exec.Cmd) string {
	cmd.Stdin = strings.NewReader(r.data)
	return complaint(cmd)
}

// http makes a request, and gives its failure. The headers are names and values by turns.
func (d daemon) http(method, path string, body io.Reader, headers ...string) string {
	req, err := http.NewRequestWithContext(d.Context(), method, d.url+path, body)
	require.NoError(d, err)
	for header := range slices.Chunk(headers, 2) {
		req.Header.Set(header[0], header[1])
	}
	resp, err := http.DefaultClient.Do(req)
	require.NoError(d, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if resp.StatusCode < 400 {
		require.NoError(d, err)
		return ""
	}
	return fmt.Sprint(resp.StatusCode, " ", string(text))
}

func (d daemon) dial() *ws.Conn {
	conn, _, err := ws.Dial(d.Context(), d.url, nil) //nolint:bodyclose // the connection owns it
	require.NoError(d, err)
	d.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1)
	return conn
}

// reply gives the failure in the next message.
func (d daemon) reply(conn *ws.Conn) string {
	var reply struct{ Errno, Error string }
	require.NoError(d, wsjson.Read(d.Context(), conn, &reply))
	return strings.TrimSpace(reply.Errno + " " + reply.Error)
}

func (d daemon) ask(conn *ws.Conn, message any) string {
	require.NoError(d, wsjson.Write(d.Context(), conn, message))
	return d.reply(conn)
}
