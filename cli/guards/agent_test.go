//go:build linux

package guards

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/mcp"
	"github.com/skills-fs/skills-fs/shell"
)

// scripts have the path in $1, and the name of a new file beside it in $2.
var scripts = []string{
	`cat "$1"`, `wc -c < "$1"`, `ls -aRF "$1"`, `stat -c '%n %F' "$1"`, `find "$1"`, `tree -a "$1"`, `du -a "$1" | cut -f2`,
	`grep -R secret "$1"`, `echo "$1"* "$1"/*`, `cd "$1" && pwd -P; cd /`, `realpath "$1"; readlink -f "$1"; readlink "$1"`,
	`for is in e f d L r w s; do test -$is "$1" && echo $is; done`, `diff -r "$1" /app/box`, `type "$1"; source "$1"; "$1"`,
	`echo x > "$1"; cat /sys/error /sys/result`, `set -C; echo x > "$1"`, `touch "$1"`, `chmod -R 750 "$1"`, `sed -i s/text/x/ "$1"`,
	`mkdir -p "$1"`, `rmdir "$1"`, `rm -r "$1"`, `cp -r "$1" /mem/copied.md; ls -R /mem/copied.md; rm -r /mem/copied.md`,
	`mv "$1" "$2"`, `touch "$2"; mv "$2" "$1"`, `ln -s spare.md "$1"`,
}

func inShell(w *world) map[string]operation {
	sh, err := shell.New(w.Context(), w.agent(), shell.Options{})
	require.NoError(w, err)
	operations := map[string]operation{}
	for _, script := range scripts {
		operations[strings.ReplaceAll(script, "/", "|")] = func(p string) string {
			result, err := sh.Exec(w.Context(), shell.Command{Script: script, Args: []string{p, beside(p, "new.md")}, NoThrow: true})
			return fmt.Sprint(result.Text(), string(result.Stderr), result.ExitCode, err)
		}
	}
	return operations
}

func overMCP(w *world) map[string]operation {
	handler := mcp.New(w.fs, mcp.Options{})
	server := w.serve(handler)
	w.Cleanup(func() { require.NoError(w, handler.Close()) })

	type object = map[string]any
	session, id := "", 0
	call := func(method string, params object) string {
		id++
		body, err := json.Marshal(object{"jsonrpc": "2.0", "id": id, "method": method, "params": params})
		require.NoError(w, err)
		reply := record(server, "POST", "/mcp", string(body),
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream", "Mcp-Session-Id", session)
		require.Equal(w, http.StatusOK, reply.Code, reply.Body)
		if session == "" {
			session = reply.Header().Get("Mcp-Session-Id")
		}
		return strings.ReplaceAll(reply.Body.String(), `\n`, "\n")
	}
	call("initialize", object{"protocolVersion": "2025-06-18", "clientInfo": object{"name": "test", "version": "1"}, "capabilities": object{}})
	use := func(name string, arguments object) string {
		return call("tools/call", object{"name": name, "arguments": arguments})
	}
	tool := func(name, key string, arguments object) operation {
		return func(p string) string {
			arguments[key] = p
			return use(name, arguments)
		}
	}
	return map[string]operation{
		"read": tool("read", "path", object{}), "stat": tool("stat", "path", object{}), "mkdir": tool("mkdir", "path", object{}),
		"ls": tool("ls", "path", object{"recursive": true}), "search": tool("search", "path", object{"query": "secret"}),
		"write": tool("write", "path", object{"content": "x"}), "edit": tool("edit", "path", object{"old": "text", "new": "x"}),
		"rm": tool("rm", "path", object{"recursive": true}), "cp to": tool("cp", "to", object{"from": "/app/note.md"}),
		"cp from": func(p string) string {
			return use("cp", object{"from": p, "to": "/mem/copied.md", "recursive": true}) + use("rm", object{"path": "/mem/copied.md", "recursive": true})
		},
		"mv": func(p string) string {
			return use("mv", object{"from": p, "to": beside(p, "moved.md"), "overwrite": true})
		},
		"shell":          func(p string) string { return use("shell", object{"command": "ls " + p}) },
		"resources/list": once(func() string { return call("resources/list", object{}) + call("tools/list", object{}) }),
		"resources/read": func(p string) string {
			return call("resources/read", object{"uri": "skill://" + strings.TrimPrefix(strings.TrimPrefix(p, "/skills"), "/")})
		},
	}
}
