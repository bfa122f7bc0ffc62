//go:build linux

package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var client = &http.Client{Timeout: patience}

// request returns the body of a success, and else marks the test as failed.
func request(s *site, method, target, body string) string {
	req, _ := http.NewRequest(method, "http://"+target, strings.NewReader(body))
	response, err := client.Do(req)
	if !assert.NoError(s, err) {
		return ""
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	assert.NoError(s, err)
	assert.Less(s, response.StatusCode, 300, "%s", reply)
	return string(reply)
}

func dial(s *site, addr string) *websocket.Conn {
	conn, _, err := websocket.Dial(s.Context(), "ws://"+addr, nil) //nolint:bodyclose // the library owns it
	require.NoError(s, err)
	s.Cleanup(func() { _ = conn.CloseNow() })
	return conn
}

func receive(s *site, conn *websocket.Conn) (message map[string]any) {
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()
	assert.NoError(s, wsjson.Read(ctx, conn, &message))
	return message
}

func ask(s *site, conn *websocket.Conn, message string) map[string]any {
	assert.NoError(s, conn.Write(s.Context(), websocket.MessageText, []byte(message)))
	return receive(s, conn)
}

func TestPutReachesEveryFrontEnd(t *testing.T) {
	t.Parallel()
	needTools(t, "inotifywait")
	s := newSite(t)
	addr := s.listen("serve --mountpoint mnt")
	follower := s.start("exec < mnt/events.follow; echo open > follower; grep -m1 wake")
	watcher := s.start("inotifywait --format '%e %f' mnt/scratch -e create 2> watcher")
	subscriber := dial(s, addr)
	assert.EqualValues(t, 200, ask(s, subscriber, `{"op": "subscribe", "prefix": "/scratch"}`)["code"])
	s.until("both wait", func() bool { return s.read("follower") != "" && strings.Contains(s.read("watcher"), "established") })

	request(s, http.MethodPut, addr+"/channels/general/send", `{"text": "wake up"}`)
	request(s, http.MethodPut, addr+"/scratch/note", "text")

	output, _ := s.wait(follower)
	assert.JSONEq(t, `{"id": 3, "channel": "general", "from": "agent", "text": "wake up"}`, output)
	output, _ = s.wait(watcher)
	assert.Equal(t, "CREATE note\n", output)
	assert.Subset(t, receive(s, subscriber)["event"], map[string]any{"path": "/scratch/note", "kind": "create"})
	assert.Equal(t, "text", s.run("cat mnt/scratch/note"))
	assert.Contains(t, request(s, http.MethodGet, addr+"/metrics", ""), "skills_fs_operations_total")
}

func TestReloadUnderLoadFailsNoRequest(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	provider := newStandIn(t)
	configure := func(generation int) {
		// The provider's definition changes too, so that each reload closes one.
		s.write("fs.json", fmt.Sprintf(`{"auditLog": "audit",
			"providers": [{"id": "p", "url": %q, "headers": {"X-Generation": "%d"}}],
			"mounts": [
				{"path": "/generation", "kind": "blob", "data": "%[2]d"},
				{"path": "/hello", "kind": "blob", "data": "world"},
				{"path": "/scratch", "kind": "memory"},
				{"path": "/act", "kind": "api", "provider": "p", "write": "act"}]}`, provider.URL, generation))
	}
	configure(0)
	addr := s.listen("serve --config fs.json --mountpoint mnt")

	onMount := s.start(`set -e; n=0
		until [ -e enough ]; do
			[ "$(< mnt/hello)" = world ]
			echo '{}' > mnt/act
			echo $((++n)) > mnt/scratch/n
			[ "$(< mnt/scratch/n)" = $n ]
			echo >> busy
		done
		echo $n`)
	var requests atomic.Int64
	var load sync.WaitGroup
	loading, enough := context.WithCancel(t.Context())
	defer load.Wait()
	defer enough()
	conn := dial(s, addr)
	for _, step := range []func(){
		func() { assert.Equal(t, "world", request(s, http.MethodGet, addr+"/hello", "")) },
		func() { request(s, http.MethodPost, addr+"/act", "{}") },
		func() {
			assert.EqualValues(t, 200, ask(s, conn, `{"op": "write", "path": "/act", "data": {}}`)["code"])
		},
	} {
		load.Go(func() {
			for loading.Err() == nil && !t.Failed() {
				step()
				requests.Add(1)
			}
		})
	}
	s.until("the load is on", func() bool { return requests.Load() > 10 && s.read("busy") != "" })
	const reloads = 20
	for generation := 1; generation <= reloads; generation++ {
		configure(generation)
		assert.NotContains(t, s.reload(), "not reloaded")
	}
	s.write("enough", "")
	enough()
	load.Wait()
	output, status := s.wait(onMount)
	assert.Zero(t, status, output)
	assert.Equal(t, fmt.Sprint(reloads), s.run("cat mnt/generation"))
	assert.Equal(t, len(provider.callsOf("act")), strings.Count(s.read("audit"), "\n"), "each action is audited once")
}

func TestDemoPrintsThreeCommandsThatWork(t *testing.T) {
	t.Parallel()
	needTools(t, "curl")
	for name, test := range map[string]struct{ flags, says string }{
		"mounted":      {"--mountpoint 'new/my demo'", "Mounted at"},
		"cannot mount": {"--mountpoint file", "Not mounted: "},
		"no mount":     {"", "Listening at"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.write("file", "")
			output := s.run("skills-fs demo --addr 127.0.0.1:0 " + test.flags + inBackground)
			assert.Contains(t, output, test.says)
			commands := indented(output)
			require.Len(t, commands, 3)
			assert.Contains(t, s.run(commands[0]), "name: demo-chat")
			s.run(commands[1])
			assert.Contains(t, s.run(commands[2]), `"text":"hello"`)
		})
	}
}

// indented returns the commands that some output offers.
func indented(output string) (commands []string) {
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "  ") {
			commands = append(commands, strings.TrimSpace(line))
		}
	}
	return commands
}
