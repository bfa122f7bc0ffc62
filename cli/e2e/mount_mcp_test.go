//go:build linux

package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newMCPSite has the official servers in $SERVERS, and a folder "shared" for them.
func newMCPSite(t *testing.T) *site {
	t.Parallel() // they mostly wait
	needTools(t, "node", "jq")
	servers, err := filepath.Abs("../../.ci/node_modules/.bin")
	require.NoError(t, err)
	_, err = os.Stat(servers + "/mcp-server-everything")
	need(t, err)
	s := newSite(t)
	s.env = append(s.env, "SERVERS="+servers, "MEMORY_FILE_PATH="+s.path("shared/memory.jsonl"))
	s.write("shared/note.txt", "first line\n")
	return s
}

func (s *site) untilListed(names ...string) {
	s.Helper()
	s.until("the servers are up", func() bool {
		_, status := s.try("ls " + strings.Join(names, " "))
		return status == 0
	})
}

const addAda = `echo '{"entities": [{"name": "Ada", "entityType": "person", "observations": ["日本語"]}]}' > `

func TestOfficialMCPServers(t *testing.T) {
	s := newMCPSite(t)
	s.env = append(s.env, "API_TOKEN=tok-0123456789abcdef", "BOT=swordfish")
	// tee records what the everything server is sent. Its tool that fetches a URL is out of reach.
	s.write(".mcp.json", `{"mcpServers": {
		"all": {"command": "sh", "args": ["-c", "tee sent.jsonl | ${SERVERS}/mcp-server-everything"], "exclude": ["gzip-*"]},
		"files": {"type": "stdio", "command": "${SERVERS}/mcp-server-filesystem", "args": ["shared"]},
		"memory": {"command": "${SERVERS}/mcp-server-memory"}}}`)
	s.mount(`{"includes": [".mcp.json"], "users": [{"name": "bot", "password": "${BOT}"}]}`)
	s.untilListed("mnt/all/echo", "mnt/files/write_file", "mnt/memory/read_graph")
	called := func() []string {
		return strings.Fields(s.run(`jq -r 'select(.method == "tools/call").params.name' sent.jsonl`))
	}

	s.run(`ls -lR mnt; find mnt -exec stat {} +; du -a mnt`)
	assert.Empty(t, called())

	s.run(addAda + "mnt/memory/create_entities")
	const state = `cd shared; find . -printf '%p %s %T@\n' | sort; cat ./*`
	before := s.run(state)
	assert.Equal(t, "mnt/memory/read_graph\nmnt/memory/resources/memory/knowledge-graph\n", s.run(`grep -rl 日本語 mnt --exclude-dir sys --exclude create_entities | sort`))
	assert.Equal(t, before, s.run(state))
	assert.ElementsMatch(t, []string{"get-env", "get-resource-links", "get-resource-reference", "get-tiny-image", "trigger-long-running-operation"}, called())

	for _, step := range [][2]string{
		{`echo '{"a": 2, "b": 3}' > all/get-sum; cat all/get-sum`, "The sum of 2 and 3 is 5."},
		{`echo '{"location": "Chicago"}' > all/get-structured-content; jq -c keys all/get-structured-content`, `["conditions","humidity","temperature"]` + "\n"},
		{`jq -r '.content[] | select(.type == "image").mimeType' all/get-tiny-image`, "image/png\n"},
		{`jq -r '.API_TOKEN, .BOT' all/get-env`, strings.Repeat("***hidden-by-skills-fs***\n", 2)},
		{`cut -d: -f1 all/resources/demo/resource/dynamic/{text/7,blob/8}`, "Resource 7\nResource 8\n"},
		{`cmp all/resources/demo/resource/static/document/features.md $SERVERS/../@modelcontextprotocol/server-everything/dist/docs/features.md`, ""},
		{`echo '{"city": "Oslo"}' > all/prompts/args-prompt; grep -o Oslo all/prompts/args-prompt`, "Oslo\n"},
		{`ls all/prompts`, "AGENTS.md\nargs-prompt\ncompletable-prompt\nresource-prompt\nsimple-prompt\n"},
		{`echo '{"path": "note.txt"}' > files/read_text_file; cat files/read_text_file`, "first line\n"},
		{`jq '{path: "out.txt", content: .entities[0].observations[0]}' memory/read_graph > files/write_file; cat ../shared/out.txt`, "日本語"},
		{`head -c 300000 /dev/urandom > ../shared/a.png; echo '{"path": "a.png"}' > files/read_media_file; cmp files/read_media_file ../shared/a.png`, ""},
		{`echo '{"entityNames": ["Ada"]}' > memory/delete_entities; jq -c .entities memory/read_graph`, "[]\n"},
	} {
		assert.Equal(t, step[1], s.run("cd mnt\n"+step[0]), step[0])
	}
	s.refuses(`echo '{"a": "two"}' > mnt/all/get-sum`, "Invalid argument")
	s.refuses(`echo '{"path": "missing.txt"}' > mnt/files/read_text_file || { cat mnt/sys/error; exit 1; }`, "no such file")
	s.write("shared/env", "API_TOKEN=tok-0123456789abcdef\n")
	s.refuses(`cd mnt/files; echo '{"path": "env"}' > read_text_file
		jq -Rs '{path: "env", content: .}' read_text_file > ../../back.json; cat ../../back.json > write_file || { cat ../sys/error; exit 1; }`, "stands for a credential")
	assert.Equal(t, "API_TOKEN=tok-0123456789abcdef\n", s.read("shared/env"))
	s.refuses(`cat mnt/all/gzip-file-as-resource`, "No such file")
}

func TestLifeOfAnMCPServer(t *testing.T) {
	s := newMCPSite(t)
	config := func(hello, mark string) string {
		return fmt.Sprintf(`{"mounts": [{"path": "/hello", "kind": "blob", "data": %q}],
			"skillsRoot": "skills", "skills": [{"name": "app", "description": "Remember."}], "providers": [{"id": "memory", "mcp": {"command":
			["sh", "-c", "echo $$$$ > server.id; until [ -e go ]; do sleep 0.05; done; exec $SERVERS/mcp-server-memory", %q]}}]}`, hello, mark)
	}
	server := func() int {
		pid, err := strconv.Atoi(strings.TrimSpace(s.read("server.id")))
		require.NoError(t, err)
		return pid
	}
	s.write("fs.json", config("one", "a"))
	s.run("skills-fs validate --config fs.json")
	assert.NoFileExists(t, s.path("server.id"))

	s.run(mountConfig)
	assert.Equal(t, "one", s.run("cat mnt/hello"))
	s.refuses("ls mnt/memory || exit 1", "Host is down")
	s.refuses("cat mnt/memory/read_graph", "mnt/memory/read_graph")
	assert.Contains(t, s.read("skills/app/SKILL.md"), "`hello`")
	assert.NotContains(t, s.read("skills/app/SKILL.md"), "read_graph")
	s.write("go", "")
	s.until("the skill tells of the late tools", func() bool { return strings.Contains(s.read("skills/app/SKILL.md"), "memory/read_graph") })
	s.untilListed("mnt/memory/read_graph", "mnt/memory")
	s.run(addAda + "mnt/memory/create_entities")

	first := server()
	s.write("fs.json", config("two", "a"))
	s.reload()
	assert.Equal(t, "twoAda\n", s.run(`cat mnt/hello; jq -r '.entities[].name' mnt/memory/read_graph`))
	assert.Equal(t, first, server())

	s.run(fmt.Sprint("kill -9 ", first))
	s.until("it is restarted", func() bool { _, status := s.try("cat mnt/memory/read_graph"); return status == 0 })
	second := server()
	assert.NotEqual(t, first, second)

	s.write("fs.json", config("two", "b"))
	s.reload()
	assert.True(t, gone(second))
	s.untilListed("mnt/memory/read_graph")
	s.run(stop)
	assert.True(t, gone(server()))
}

func TestMCPFlag(t *testing.T) {
	s := newMCPSite(t)
	const flag = ` --mcp '$SERVERS/mcp-server-memory'`
	s.run("skills-fs fuse --mountpoint mnt" + flag + inBackground)
	s.run(addAda + "mnt/create_entities")
	s.reload()
	assert.Contains(t, s.run("cat mnt/SKILL.md"), "name: mcp-server-memory\n")
	assert.Contains(t, s.run("cat mnt/AGENTS.md"), "| `search_nodes` | write JSON: query | Search for nodes")
	s.run(stop)

	assert.Equal(t, "Ada\n", s.run("skills-fs sh"+flag+` -c 'jq -r ".entities[].name" read_graph'`))
	needTools(t, "curl")
	assert.Contains(t, s.run("curl -sf http://"+s.listen("serve --mountpoint mnt"+flag)+"/read_graph"), `"Ada"`)
	s.run(stop)

	s.refuses(`skills-fs fuse --mountpoint mnt --mcp 'sh -c "echo no key >&2; exit 3"'`+inBackground, "(exit status 3); its last output: no key")
	s.refuses("skills-fs sh --config fs.json"+flag, "serves one provider alone")
}

func TestMCPFlagWithAURL(t *testing.T) {
	s := newMCPSite(t)
	// The server listens wherever PORT says, and a socket keeps it off the network.
	s.start("PORT=./all.sock exec $SERVERS/mcp-server-everything streamableHttp")
	dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", s.path("all.sock")) }
	s.until("it listens", func() bool { _, err := os.Stat(s.path("all.sock")); return err == nil })
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", "localhost" },
		Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true},
	})
	defer proxy.Close()
	assert.Equal(t, "Echo: hi", s.run("skills-fs sh --log-level error --mcp "+proxy.URL+`/mcp -c "echo '{\"message\": \"hi\"}' > echo; cat echo"`))
}
