//go:build linux

package guards

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	ws "github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const mib = 1 << 20

func letters(n int) string { return strings.Repeat("x", n) }

// padded is a text of exactly n bytes, with letters between its two ends.
func padded(start, end string, n int) string { return start + letters(n-len(start)-len(end)) + end }

// sizer is a provider whose answers are as large as their path says.
type sizer struct{ actions atomic.Int32 }

func (s *sizer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength > 1<<10 {
		s.actions.Add(1)
		_, _ = io.Copy(io.Discard, r.Body)
		return
	}
	var req struct {
		Action string
		Params struct{ N json.Number }
	}
	_ = json.NewDecoder(r.Body).Decode(&req)
	n, _ := strconv.Atoi(req.Params.N.String())
	switch req.Action {
	case "list":
		names := []byte("[")
		for i := range n {
			names = append(strconv.AppendInt(append(names, '"'), int64(i), 10), `",`...)
		}
		_, _ = w.Write(append(names[:len(names)-1], ']'))
	case "stated":
		w.Header().Set("Content-Length", strconv.Itoa(n))
		fallthrough
	default:
		for piece := letters(mib); n > 0; n -= mib {
			_, _ = io.WriteString(w, piece[:min(n, mib)])
		}
	}
}

// defaults is a configuration that sets no limit.
const defaults = `{
  "providers": [{"id": "p", "url": %q, "timeout": "2m"}, {"id": "cmd", "timeout": "2m", "command": ["sh", "-c", "head -c $(tr -cd 0-9) /dev/zero"]}],
  "mounts": [%s
    {"path": "/json", "kind": "api", "provider": "p", "write": "act"},
    {"path": "/raw", "kind": "api", "provider": "p", "write": "act", "writeParams": "raw"},
    {"path": "/stated/:n", "kind": "api", "provider": "p", "read": "stated"},
    {"path": "/cached/:n", "kind": "api", "provider": "p", "read": "stated", "cacheTTL": "1h"},
    {"path": "/results/:n", "kind": "api", "provider": "p", "write": "stated"},
    {"path": "/chunked/:n", "kind": "api", "provider": "p", "read": "chunked"},
    {"path": "/printed/:n", "kind": "api", "provider": "cmd", "read": "print"},
    {"path": "/listed/:n", "kind": "dynamic_dir", "provider": "p", "read": "list"},
    {"path": "/queue", "kind": "stream", "backpressure": "drop"},
    {"path": "/scratch", "kind": "memory"},
    {"path": "/host", "kind": "hostdir", "root": "host"},
    {"path": "/link0", "kind": "blob", "data": "x"}
  ]
}`

func serveDefaults(t *testing.T, binary string) (daemon, *sizer) {
	app, p := new(sizer), program{t, binary, t.TempDir()}
	server := httptest.NewServer(app)
	t.Cleanup(server.Close)
	var links string
	for i := range 41 {
		links += fmt.Sprintf(`{"path": "/link%d", "kind": "link", "link": "link%d"},`, i+1, i)
	}
	p.save("host/zeros", "")
	p.save("fs.json", fmt.Sprintf(defaults, server.URL, links))
	return p.serve(), app
}

func numbered(op, format string) func(int) request {
	return func(n int) request { return request{op: op, path: fmt.Sprintf(format, n)} }
}

// treeLimits concern every front end.
var treeLimits = map[string]struct {
	value   int
	of      func(n int) request
	refusal string
}{
	"JSON payload":       {64 * mib, func(n int) request { return request{"write", "/json", padded(`{"a":"`, `"}`, n)} }, "limit of 67108864 bytes"},
	"raw payload":        {64 * mib, func(n int) request { return request{"write", "/raw", letters(n)} }, "limit of 67108864 bytes"},
	"response":           {64 * mib, numbered("read", "/stated/%d"), "limit of 67108864 bytes"},
	"chunked response":   {64 * mib, numbered("read", "/chunked/%d"), "limit of 67108864 bytes"},
	"a program's output": {64 * mib, numbered("read", "/printed/%d"), "limit of 67108864 bytes"},
	"listing":            {1_000_000, numbered("list", "/listed/%d"), "limit of 1000000 entries"},
	"record":             {mib, func(n int) request { return request{"write", "/queue", padded("", "\n", n)} }, "1048576 bytes"},
	"links":              {40, numbered("read", "/link%d"), "more than 40 links|Too many levels of symbolic links"},
	"name":               {255, func(n int) request { return request{"write", "/scratch/" + letters(n), "x"} }, "(?i)name too long"},
	"path": {4096, func(n int) request {
		return request{op: "read", path: padded("/scratch"+strings.Repeat("/"+letters(199), 20)+"/", "", n)}
	}, "4096 bytes|File name too long"},
}

func TestLimits(t *testing.T) {
	t.Parallel()
	binary := build(t)
	for name, limit := range treeLimits {
		t.Run(name, func(t *testing.T) {
			d, app := serveDefaults(t, binary)
			past := limit.of(limit.value + 1)
			for via, do := range clients {
				t.Run(via, func(t *testing.T) {
					assert.Regexp(t, limit.refusal, do(daemon{program{t, binary, d.dir}, d.url}, past))
				})
			}
			assert.Zero(t, app.actions.Load(), "actions that were sent")
			if failure := clients["WebSocket"](d, limit.of(limit.value)); name == "path" {
				assert.Contains(t, failure, "ENOENT")
			} else {
				assert.Empty(t, failure, "at the limit")
			}
		})
	}
	for name, limit := range serverLimits {
		t.Run(name, func(t *testing.T) {
			d, _ := serveDefaults(t, binary)
			assert.Regexp(t, limit.refusal, limit.try(d, limit.value+1))
			assert.Empty(t, limit.try(d, limit.value), "at the limit")
		})
	}
	t.Run("objects in one write", func(t *testing.T) {
		d, _ := serveDefaults(t, binary)
		const each = len("{}") + 128 // but for the first
		assert.Regexp(t, "^413 .*nothing was sent", clients["WebDAV"](d, request{"write", "/json", strings.Repeat("{}", (128*mib+128)/each+1)}))
	})
	t.Run("cache and results", func(t *testing.T) {
		d, _ := serveDefaults(t, binary)
		for _, n := range []int{43 * mib, 43*mib + 1, 43*mib + 2} {
			require.Empty(t, d.http("GET", fmt.Sprint("/cached/", n), nil))
			require.Empty(t, d.http("PUT", fmt.Sprint("/results/", n), strings.NewReader("{}")))
		}
		assert.Empty(t, complaint(d.bash(`until (($(awk '/^skills_fs_cache_bytes/ {printf "%d", $2}' mnt/sys/metrics) <= 128 << 20)); do sleep .1; done`)))
		assert.Empty(t, complaint(d.bash(`(($(wc -c < mnt/results/$0) < 4096 && $(wc -c < mnt/results/$(($0 + 1))) == $0 + 1))`, fmt.Sprint(43*mib))), "only the oldest result is gone")
	})
	for script, refusal := range map[string]string{`f() { f; }; f`: "recursion limit", `x=x; while :; do x=$x$x; done`: "memory limit"} {
		t.Run("script "+script, func(t *testing.T) {
			assert.Regexp(t, "^exit status 137: .*"+refusal, complaint(program{t, binary, t.TempDir()}.capped("sh", "-c", script)))
		})
	}
	for name, limit := range configLimits {
		t.Run(name, func(t *testing.T) {
			validate := func(n int) string {
				p := program{t, binary, t.TempDir()}
				p.save("fs.json", limit.config(p, n))
				return complaint(p.capped("validate", "--config", "fs.json"))
			}
			assert.Regexp(t, "^exit status 1: .*"+limit.refusal, validate(limit.value+1))
			assert.Empty(t, validate(limit.value), "at the limit")
		})
	}
}

func propfind(d daemon, body string) string {
	return d.http("PROPFIND", "/link0", strings.NewReader(body), "Depth", "0")
}

// serverLimits concern one front end each.
var serverLimits = map[string]struct {
	value   int
	try     func(d daemon, n int) string
	refusal string
}{
	"open files": {1024, func(d daemon, n int) string {
		return complaint(d.bash(`ulimit -n 2000; (for i in $(seq $0); do exec {fd}< mnt/link0 || exit; done)
			status=$?; until curl -s $1/metrics | grep -qx 'skills_fs_open_handles 0'; do sleep .01; done; exit $status`, strconv.Itoa(n), d.url))
	}, "Too many open files"},
	"request body": {64 * mib, func(d daemon, n int) string {
		return d.http("PUT", "/scratch/f", strings.NewReader(letters(n)), "Expect", "100-continue")
	}, "413 .*limit of 67108864 bytes"},
	"request header": {64 << 10, func(d daemon, n int) string {
		conn, err := net.Dial("tcp", strings.TrimPrefix(d.url, "http://"))
		require.NoError(d, err)
		defer conn.Close()
		_, err = io.WriteString(conn, padded("GET /link0 HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nX: ", "\r\n\r\n", n))
		require.NoError(d, err)
		reply, _ := io.ReadAll(conn) // a refusal may end in a reset
		status, _, _ := strings.Cut(string(reply), "\r")
		return strings.TrimPrefix(status, "HTTP/1.1 200 OK")
	}, "431"},
	"XML body": {128 << 10, func(d daemon, n int) string {
		return propfind(d, padded(`<propfind xmlns="DAV:"><allprop/><!--`, "--></propfind>", n))
	}, "413 .*131072"},
	"XML levels": {64, func(d daemon, n int) string {
		return propfind(d, `<propfind xmlns="DAV:"><allprop/>`+strings.Repeat("<a>", n-1)+strings.Repeat("</a>", n-1)+"</propfind>")
	}, "400 .*64"},
	"XML properties": {256, func(d daemon, n int) string {
		var names string
		for i := range n {
			names += fmt.Sprintf("<p%d/>", i)
		}
		return propfind(d, `<propfind xmlns="DAV:"><prop>`+names+"</prop></propfind>")
	}, "256"},
	"entries at any depth": {10_000, func(d daemon, n int) string { return d.http("PROPFIND", fmt.Sprint("/listed/", n), nil) }, "(?s)403 .*10000"},
	"WebSocket message": {64*mib + 64*mib/3 + 64<<10, func(d daemon, n int) string {
		conn := d.dial()
		require.NoError(d, conn.Write(d.Context(), ws.MessageText, []byte(`{"op":"ping"}`+strings.Repeat(" ", n-len(`{"op":"ping"}`)))))
		return d.reply(conn)
	}, "EFBIG .*limit of 89544021 bytes"},
	"WebSocket batch": {256, func(d daemon, n int) string {
		return d.ask(d.dial(), map[string]any{"op": "batch", "ops": slices.Repeat([]map[string]string{{"op": "ping"}}, n)})
	}, "EFBIG .*256"},
	"WebSocket subscriptions": {128, func(d daemon, n int) (failures string) {
		for conn := d.dial(); n > 0; n-- {
			failures += d.ask(conn, map[string]string{"op": "subscribe"})
		}
		return failures
	}, "^EMFILE .*128"},
	"a stored file in a WebSocket reply": {64*mib + 64*mib/3 + 64<<10, func(d daemon, n int) string {
		d.saveZeros("host/zeros", n)
		return clients["WebSocket"](d, request{op: "read", path: "/host/zeros"})
	}, "EFBIG .*limit of 89544021 bytes"},
	// A file costs a little beside its content, so this one counts whole mebibytes.
	"memory": {255, func(d daemon, n int) string {
		return complaint(d.bash(`dd if=/dev/zero of=mnt/scratch/f bs=1M count=$0; status=$?; rm mnt/scratch/f; exit $status`, strconv.Itoa(n)))
	}, "No space left on device"},
}

var configLimits = map[string]struct {
	value   int
	config  func(p program, n int) string
	refusal string
}{
	"configuration": {16 * mib, func(_ program, n int) string {
		return padded(`{"mounts": [{"path": "/a", "kind": "blob", "data": "`, `"}]}`, n)
	}, "16 ?MiB"},
	"include depth": {32, func(p program, n int) string {
		const including = `{"includes": ["%d.json"]}`
		for i := 1; i < n; i++ {
			p.save(fmt.Sprint(i, ".json"), fmt.Sprintf(including, i+1))
		}
		p.save(fmt.Sprint(n, ".json"), "{}")
		return fmt.Sprintf(including, 1)
	}, "32"},
	"data file": {64 * mib, func(p program, n int) string {
		p.saveZeros("data", n)
		return `{"mounts": [{"path": "/a", "kind": "blob", "dataFile": "data"}]}`
	}, "64 ?MiB"},
	"JSON nesting": {200, func(_ program, n int) string {
		return `{"providers": [{"id": "p", "command": ["true"]}], "mounts": [{"path": "/a", "kind": "api", "provider": "p", "write": "w", "schema": ` +
			strings.Repeat(`{"a":`, n-3) + "1" + strings.Repeat("}", n-3) + "}]}"
	}, "200"},
}
