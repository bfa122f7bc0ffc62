//go:build linux

package bench

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills-fs/skills-fs/mcp"
	"github.com/skills-fs/skills-fs/toolkit"
)

const officialServer = nodeModules + "@modelcontextprotocol/server-filesystem/dist/index.js"

var mcpFace = face{name: "MCP", lacks: []string{"lock", "event"}, sides: []*side{
	{name: ours, start: func(st *stage) runner { return overMCP(st.spawn("mcp", ""), "", ourTools) }},
	{name: "floor", start: func(st *stage) runner { return overMCP(st.spawn("mcp-floor", ""), "", ourTools) }},
	{name: "official", needs: file(officialServer), start: func(st *stage) runner {
		ready := overMCP(start(st, quiet(exec.Command("node", officialServer, st.dir))), st.dir, map[string]string{
			"stat": "get_file_info", "list": "list_directory_with_sizes", "read": "read_text_file", "write": "write_file",
		})
		if _, timed := st.TB.(*testing.B); timed {
			must(ready(st, jobs(1, read(blob(small), small)))(2000)) // Node compiles what runs often
		}
		return ready
	}},
}}

var ourTools = map[string]string{"stat": "stat", "list": "ls", "read": "read", "write": "write", "call": "write", "search": "search"}

func init() {
	servers["mcp"] = func(v venue, _ string) {
		fs, _ := v.daemon()
		// By default a large file would come in pages, and from the others it comes whole.
		must(0, mcp.New(fs, mcp.Options{Toolkit: toolkit.Options{MaxOutput: 2 * large}}).ServeStdio(bg))
	}
	servers["mcp-floor"] = func(v venue, _ string) {
		server, files := sdk.NewServer(&sdk.Implementation{Name: "floor"}, nil), v.bare()
		for _, name := range ourTools {
			server.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)}, files.callTool)
		}
		_ = server.Run(bg, &sdk.StdioTransport{}) // it ends with its input
	}
}

// overMCP puts all the callers in one session.
func overMCP(server process, root string, tools map[string]string) runner {
	var sending sync.Mutex
	m := newMux(func(message []byte) error {
		sending.Lock()
		defer sending.Unlock()
		_, err := server.in.Write(message)
		return err
	}, func(into *bytes.Buffer) error {
		for {
			piece, err := server.out.ReadSlice('\n')
			if into.Write(piece); !errors.Is(err, bufio.ErrBufferFull) {
				return err
			}
		}
	})
	ask := func(caller int, method, params string) op {
		return m.ask(caller, `{"jsonrpc":"2.0",`, `,"method":"`+method+`","params":`+params+"}\n", func(reply []byte) bool {
			head, tail := margins(reply)
			return bytes.Contains(head, []byte(`"result":`)) && !bytes.Contains(tail, []byte(`"isError":true`))
		})
	}
	must(ask(0, "initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)())
	must(io.WriteString(server.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"))
	return goroutines(func(_ testing.TB, caller int) client {
		return func(s step) op {
			arguments := `"path":` + quoted(root+s.Path)
			switch {
			case tools[s.Op] == "":
				return nil
			case s.From != "":
				arguments += `,"content":` + quoted(fixtures()[s.From])
			case s.Op == "search":
				arguments += `,"query":` + quoted(needle)
			}
			return ask(caller, "tools/call", `{"name":"`+tools[s.Op]+`","arguments":{`+arguments+`}}`)
		}
	})
}

// callTool is the floor: the official Go SDK, with tools that check nothing.
func (b bare) callTool(_ context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	var in struct{ Path, Content string }
	must(0, json.Unmarshal(req.Params.Arguments, &in))
	var text string
	switch f := b[in.Path]; req.Params.Name {
	case "stat":
		text = fmt.Sprint(len(f.BlobData))
	case "ls":
		text = strings.Join(must(f.list()), "\n")
	case "read":
		text = string(must(f.read()))
	case "write":
		text = string(must(f.write([]byte(in.Content))))
	case "search":
		text = string(b.search(in.Path))
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil
}
