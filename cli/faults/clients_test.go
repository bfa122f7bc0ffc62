//go:build linux

package faults

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"

	ws "github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// outcome is what a client may conclude from one try.
type outcome int

const (
	unknown      outcome = iota // it failed, so its action ran once or not at all
	acknowledged                // its action ran
	unsent                      // it had no whole action to send
	answered                    // it sent no action, and was given a whole answer
	wrong                       // it was given bytes that the provider never answered
)

// client makes one try with an id that no other has.
type client func(ctx context.Context, d *daemon, id int64) outcome

var clients = map[string]client{
	"mount: JSON":         piped(bash, `cat > app/items/a/send`, object),
	"mount: raw":          piped(bash, `cat > app/raw`, text),
	"mount: killed, JSON": killed(bash, "app/send", object),
	"mount: killed, raw":  killed(bash, "app/raw", text),
	"mount: read": func(ctx context.Context, d *daemon, _ int64) outcome {
		return read(bash(ctx, d, `cat app/data`).Output())
	},
	"mount: look": func(ctx context.Context, d *daemon, _ int64) outcome {
		_ = bash(ctx, d, `grep -r x app; ls -lR app; echo x > app/queue; echo x > app/scratch/f; cat app/queue`).Run()
		return unsent
	},
	"WebDAV: PUT":     sent("PUT", "/app/raw", text),
	"WebDAV: POST":    sent("POST", "/app/send", object),
	"WebDAV: cut PUT": cutPut,
	"WebDAV: read": func(ctx context.Context, d *daemon, id int64) outcome {
		_, _ = request(ctx, d, "PROPFIND", "/app/", "")
		return read(request(ctx, d, "GET", fmt.Sprintf("/app/items/%d/data", id%50), ""))
	},
	"WebSocket: write":     socketWrite,
	"WebSocket: cut write": cutSocketWrite,
	"shell: JSON":          piped(sh, `cat > app/items/a/send`, object),
	"shell: killed, raw":   killed(sh, "app/raw", text),
	"MCP: write":           toolWrite,
	"MCP: script":          toolScript,
	"MCP: read":            toolRead,
	"MCP: aborted script":  abortedScript,
}

func object(id int64) string { return fmt.Sprintf("{\n  \"text\": %q\n}\n", text(id)) }

func wrote(err error) outcome {
	if err != nil {
		return unknown
	}
	return acknowledged
}

func read(data []byte, err error) outcome {
	if err != nil {
		return unsent
	}
	if _, whole := idOf(string(data)); !whole {
		return wrong
	}
	return answered
}

// interpreter prepares a script that starts at the top of the tree.
type interpreter func(ctx context.Context, d *daemon, script string) *exec.Cmd

func bash(ctx context.Context, d *daemon, script string) *exec.Cmd {
	return d.process(ctx, "bash", "-c", `cd "$0" || exit; `+script, d.mount)
}

// sh is the program's own shell, which has a tree of its own and the same provider.
func sh(ctx context.Context, d *daemon, script string) *exec.Cmd {
	return d.process(ctx, d.binary, "sh", "--config", d.steadyConfig, "-c", script)
}

func (d *daemon) process(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append(os.Environ(), d.mark())
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

func piped(run interpreter, script string, payload func(int64) string) client {
	return func(ctx context.Context, d *daemon, id int64) outcome {
		cmd := run(ctx, d, script)
		cmd.Stdin = strings.NewReader(payload(id))
		return wrote(cmd.Run())
	}
}

func killed(run interpreter, path string, payload func(int64) string) client {
	return func(ctx context.Context, d *daemon, id int64) outcome {
		cmd := run(ctx, d, `exec 3> `+path+` || exit; cat >&3; echo; sleep 100; :`)
		cmd.Stdin = strings.NewReader(payload(id)[:len(payload(id))/2+5])
		if out, err := cmd.StdoutPipe(); err == nil && cmd.Start() == nil {
			bufio.NewScanner(out).Scan()
			_ = cmd.Cancel()
			_ = cmd.Wait()
		}
		return unsent
	}
}

// Without kept connections, net/http has no occasion to repeat a request itself.
var web = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func request(ctx context.Context, d *daemon, method, path, body string) ([]byte, error) {
	req, _ := http.NewRequestWithContext(ctx, method, *d.url.Load()+path, strings.NewReader(body))
	resp, err := web.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= 300 {
		return nil, fmt.Errorf("status %d", resp.StatusCode)
	}
	return io.ReadAll(resp.Body)
}

func sent(method, path string, payload func(int64) string) client {
	return func(ctx context.Context, d *daemon, id int64) outcome {
		_, err := request(ctx, d, method, path, payload(id))
		return wrote(err)
	}
}

func cutPut(_ context.Context, d *daemon, id int64) outcome {
	host := strings.TrimPrefix(*d.url.Load(), "http://")
	if conn, err := net.Dial("tcp", host); err == nil {
		_, _ = fmt.Fprintf(conn, "PUT /app/raw HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s", host, len(text(id))+1, text(id))
		_ = conn.Close()
	}
	return unsent
}

func socketWrite(ctx context.Context, d *daemon, id int64) outcome {
	conn, _, err := ws.Dial(ctx, *d.url.Load(), nil) //nolint:bodyclose // the connection owns it
	if err != nil {
		return unsent
	}
	defer conn.CloseNow() //nolint:errcheck // the daemon may be gone
	for _, message := range []map[string]string{
		{"op": "subscribe", "prefix": "/app/scratch"}, {"op": "follow", "path": "/app/queue"},
		{"op": "write", "id": "w", "path": "/app/send", "data": object(id)},
	} {
		err = wsjson.Write(ctx, conn, message)
	}
	var reply struct{ ID, Errno string }
	for err == nil && reply.ID != "w" {
		reply.Errno = ""
		err = wsjson.Read(ctx, conn, &reply)
	}
	if reply.Errno != "" {
		return unknown
	}
	return wrote(err)
}

func cutSocketWrite(ctx context.Context, d *daemon, id int64) outcome {
	conn, _, err := ws.Dial(ctx, *d.url.Load(), nil) //nolint:bodyclose // the connection owns it
	if err != nil {
		return unsent
	}
	defer conn.CloseNow() //nolint:errcheck // the daemon may be gone
	_ = wsjson.Write(ctx, conn, map[string]string{"op": "write-binary", "path": "/app/raw"})
	if unfinished, err := conn.Writer(ctx, ws.MessageBinary); err == nil {
		_, _ = io.WriteString(unfinished, text(id)+strings.Repeat(" ", 10_000))
	}
	return unsent
}
