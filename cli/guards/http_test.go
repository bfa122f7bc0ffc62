//go:build linux

package guards

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	ws "github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/httpserve"
	"github.com/skills-fs/skills-fs/webdav"
	"github.com/skills-fs/skills-fs/websocket"
)

// serve puts signing in, and the server's own paths, around a front end.
func (w *world) serve(handler http.Handler) http.Handler {
	server, err := httpserve.New(w.fs, handler, httpserve.Options{Metrics: w.metrics})
	require.NoError(w, err)
	w.Cleanup(func() { require.NoError(w, server.Shutdown(context.Background())) })
	return server
}

// record makes a request as the agent. The headers are names and values by turns.
func record(server http.Handler, method, path, body string, headers ...string) *httptest.ResponseRecorder {
	req, reply := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	req.SetBasicAuth(user, password)
	for header := range slices.Chunk(headers, 2) {
		req.Header.Set(header[0], header[1])
	}
	server.ServeHTTP(reply, req)
	return reply
}

const lockInfo = `<lockinfo xmlns="DAV:"><lockscope><exclusive/></lockscope><locktype><write/></locktype></lockinfo>`

func overWebDAV(w *world) map[string]operation {
	handler := webdav.New(w.fs, webdav.Options{})
	w.Cleanup(handler.Close)
	server := w.serve(handler)
	do := func(method, path, body string, headers ...string) string {
		reply := record(server, method, path, body, headers...)
		reply.Header().Del("Content-Length") // of the body, which is compared without its times
		return fmt.Sprint(reply.Code, reply.Header(), reply.Body)
	}
	method := func(method, body string, headers ...string) operation {
		return func(p string) string { return do(method, p, body, headers...) }
	}
	from := func(method string) operation {
		return func(p string) string {
			copied := "/mem/copied.md"
			return do(method, p, "", "Destination", copied) + do("PROPFIND", copied, "") + do("DELETE", copied, "")
		}
	}
	to := func(method, overwrite string) operation {
		return func(p string) string {
			do("PUT", "/mem/spare.md", "x")
			return do(method, "/mem/spare.md", "", "Destination", p, "Overwrite", overwrite)
		}
	}
	return map[string]operation{
		"GET": method("GET", ""), "GET JSON": method("GET", "", "Accept", "application/json"), "HEAD": method("HEAD", ""),
		"GET unless there": method("GET", "", "If-None-Match", "*"),
		"PROPFIND 0":       method("PROPFIND", "", "Depth", "0"), "PROPFIND 1": method("PROPFIND", "", "Depth", "1"), "PROPFIND all": method("PROPFIND", ""),
		"PUT": method("PUT", "x"), "PUT if there": method("PUT", "x", "If-Match", "*"), "POST unless there": method("POST", "x", "If-None-Match", "*"),
		"MKCOL": method("MKCOL", ""), "DELETE": method("DELETE", ""),
		"PROPPATCH": method("PROPPATCH", `<propertyupdate xmlns="DAV:"><set><prop><a xmlns="x">b</a></prop></set></propertyupdate>`),
		"LOCK":      method("LOCK", lockInfo, "Depth", "0"),
		"COPY from": from("COPY"), "MOVE from": from("MOVE"), "COPY to": to("COPY", "T"), "MOVE to": to("MOVE", "F"),
		"metrics": once(func() string { return do("GET", "/metrics", "") }),
	}
}

func overWebSocket(w *world) map[string]operation {
	server := httptest.NewServer(w.serve(websocket.New(w.fs, websocket.Options{})))
	w.Cleanup(server.Close)
	conn, _, err := ws.Dial(w.Context(), server.URL, &ws.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + password}}}) //nolint:bodyclose // the connection owns it
	require.NoError(w, err)
	w.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1)

	type message = map[string]any
	next := func() string {
		_, reply, err := conn.Read(w.Context())
		require.NoError(w, err)
		return string(reply)
	}
	do := func(request message) string {
		require.NoError(w, wsjson.Write(w.Context(), conn, request))
		if request["op"] == "write-binary" {
			require.NoError(w, conn.Write(w.Context(), ws.MessageBinary, []byte("x")))
		}
		return next()
	}
	operations := map[string]operation{
		"write":       func(p string) string { return do(message{"op": "write", "path": p, "data": "x", "exclusive": true}) },
		"mkdir all":   func(p string) string { return do(message{"op": "mkdir", "path": p, "recursive": true}) },
		"remove all":  func(p string) string { return do(message{"op": "remove", "path": p, "recursive": true}) },
		"rename from": func(p string) string { return do(message{"op": "rename", "path": p, "data": beside(p, "moved.md")}) },
		"rename to": func(p string) string {
			spare := beside(p, "spare.md")
			return do(message{"op": "batch", "ops": []message{{"op": "write", "path": spare, "data": ""}, {"op": "rename", "path": spare, "data": p}}})
		},
		"lock": func(p string) string {
			return do(message{"op": "batch", "ops": []message{{"op": "lock", "path": p}, {"op": "unlock", "path": p}}})
		},
		"read-binary": func(p string) string {
			reply := do(message{"op": "read-binary", "path": p})
			if strings.Contains(reply, `"size"`) {
				return next()
			}
			return reply
		},
		"subscribe": once(func() string {
			events := do(message{"op": "subscribe"})
			for w.stir(); !strings.Contains(events, sentinel); {
				events += next()
			}
			return events
		}),
	}
	for _, op := range []string{"read", "write-binary", "stat", "list", "mkdir", "remove", "follow"} {
		operations[op] = func(p string) string { return do(message{"op": op, "path": p}) }
	}
	return operations
}
