//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// standIn answers as the provider of napcat-cli does.
type standIn struct {
	*httptest.Server
	mu    sync.Mutex
	calls map[string][]string // the params, by action
}

func newStandIn(t *testing.T) *standIn {
	p := &standIn{calls: map[string][]string{}}
	p.Server = httptest.NewServer(p)
	t.Cleanup(p.Close)
	return p
}

func (p *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var call struct {
		Action string
		Params json.RawMessage
	}
	if r.ContentLength < 0 || json.NewDecoder(r.Body).Decode(&call) != nil || !strings.HasPrefix(string(call.Params), "{") {
		http.Error(w, "bad request", http.StatusBadRequest)
		return
	}
	p.mu.Lock()
	p.calls[call.Action] = append(p.calls[call.Action], string(call.Params))
	p.mu.Unlock()
	switch {
	case strings.Contains(string(call.Params), "crash"):
		http.Error(w, "Traceback: it crashed", http.StatusInternalServerError)
	case strings.Contains(string(call.Params), "refuse"):
		fmt.Fprint(w, `{"error": "not an admin"}`)
	case call.Action == "list_groups":
		fmt.Fprint(w, `{"entries": [{"name": "123", "kind": "dynamic_dir", "time": 1}, {"name": "456", "kind": "api", "time": 2}]}`)
	case strings.HasPrefix(call.Action, "list_"):
		fmt.Fprint(w, `{"entries": []}`)
	default:
		fmt.Fprintf(w, `{"did": %q}`, call.Action)
	}
}

func (p *standIn) callsOf(action string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.calls[action]
}

// The sample is a user's own configuration, and is not part of the repository.
func TestNapcatSample(t *testing.T) {
	t.Parallel()
	sample, _ := filepath.Abs("../../../shared/samples/napcat/skills-fs.json")
	if _, err := os.Stat(sample); err != nil {
		t.Skip("the sample is not here")
	}
	if conf, _ := os.ReadFile("/etc/fuse.conf"); os.Geteuid() != 0 && !strings.Contains("\n"+string(conf), "\nuser_allow_other") {
		need(t, fmt.Errorf("--allow-other is not permitted to user %d", os.Geteuid()))
	}
	s, provider := newSite(t), newStandIn(t)
	s.env = append(s.env, "NAPCAT_PROVIDER_URL="+provider.URL, "C="+sample, "M="+s.path("mnt"), "P="+s.path("fs.pid"), "L="+s.path("fs.log"))
	s.write("mnt/SKILL.md", "the user's own")

	s.run(`skills-fs fuse --config "$C" --mountpoint "$M" --allow-other --pidfile "$P" --log-file "$L" --log-level info --daemon`)
	pid := s.pid()
	assert.Equal(t, []string{s.path("mnt")}, s.mounts())
	assert.Contains(t, s.run(fmt.Sprintf(`tr '\0' ' ' < /proc/%d/cmdline`, pid)), "skills-fs fuse")

	assert.Contains(t, s.run("cat mnt/SKILL.md"), "name: napcat-cli")
	assert.Contains(t, s.run("cat mnt/persona.md"), "示例人设")
	assert.Equal(t, "123/\n456/\n", s.run("ls -p mnt/napcat/groups | grep -v AGENTS.md"))
	assert.Subset(t, strings.Fields(s.run("ls mnt/napcat/groups/123")), []string{"info", "kick", "send"})
	assert.Equal(t, `{"did": "napcat_get_group_info"}`, s.run("cat mnt/napcat/groups/123/info"))

	s.run("grep -r anything mnt/napcat/groups/123 > /dev/null || true")
	assert.Empty(t, provider.callsOf("set_group_kick"), "looking never acts")

	const group = "cd mnt/napcat/groups/123; "
	assert.Equal(t, `{"did": "send_group_text"}`, s.run(group+"echo '你好' > send/text; cat send/text"))
	sent := provider.callsOf("send_group_text")
	require.Len(t, sent, 1)
	assert.JSONEq(t, `{"group_id": "123", "_payload": "你好"}`, sent[0])
	assert.Equal(t, `{"did": "set_group_kick"}`, s.run(group+`echo '{"user_id": 7}' > kick; cat kick`))
	for word, reason := range map[string]string{"refuse": "not an admin", "crash": "it crashed"} {
		s.refuses(group+`echo '{"user_id": "`+word+`"}' > kick || { cat "$M/sys/error"; exit 1; }`, reason)
	}
	assert.Len(t, provider.callsOf("set_group_kick"), 3)

	require.NoError(t, syscall.Kill(pid, syscall.SIGTERM))
	s.until("the daemon ends", func() bool { return gone(pid) })
	assert.Empty(t, s.mounts())
	assert.Equal(t, "the user's own", s.read("mnt/SKILL.md"))
}
