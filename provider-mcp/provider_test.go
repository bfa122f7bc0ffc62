package providermcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func overEachTransport(t *testing.T, test func(*testing.T, mounted)) {
	for name, config := range map[string]func(*testing.T) Config{
		"stdio":  func(*testing.T) Config { return program("sdk") },
		"events": func(t *testing.T) Config { return serve(t, sdkHandler(nil)) },
		"json":   func(t *testing.T) Config { return serve(t, sdkHandler(&mcp.StreamableHTTPOptions{JSONResponse: true})) },
		"sse": func(t *testing.T) Config {
			cfg := serve(t, mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return newServer() }, nil))
			cfg.SSE = true
			return cfg
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := mount(t, config(t))
			require.NoError(t, m.p.Health())
			test(t, m)
		})
	}
}

func TestToolsAreActionFiles(t *testing.T) {
	overEachTransport(t, func(t *testing.T, m mounted) {
		assert.Equal(t, strings.Fields("INSTRUCTIONS.md calls change crash either environment hang lookup pid prompts resources search send wipe"), m.ls(""))
		assert.Equal(t, "Be brief.", m.cat("INSTRUCTIONS.md"))
		assert.Contains(t, m.cat("send"), "About send")
		m.refuses("send", `{"id": "x"}`, syscall.EINVAL, "nothing was sent")
		m.call("send", `{"id": 9007199254740993}`)
		assert.Equal(t, `{"id":9007199254740993}`, m.cat("send"))

		_, err := m.p.Call(t.Context(), vfs.Request{Action: "tool:send", Intent: vfs.IntentWrite, Params: []byte("{bad")})
		assert.ErrorIs(t, err, syscall.EINVAL)

		assert.Equal(t, "{}", m.cat("search"))
		m.call("search", `{"q": "x"}`)
		assert.Equal(t, `{"q":"x"}`, m.cat("search"))
		m.call("calls", `{}`)
		assert.Equal(t, "send search search calls calls", m.cat("calls"), "a tool with no arguments is never served stale")
	})
}

func TestLookingRunsOnlyWhatIsReadOnlyAndNeedsNoInput(t *testing.T) {
	m := mount(t, program("sdk"))
	var files []string
	for entry, err := range m.Walk(t.Context(), "/") {
		require.NoError(t, err)
		_, err = m.Stat(t.Context(), entry.Path())
		require.NoError(t, err)
		if !entry.IsDir() {
			files = append(files, entry.Path())
		}
	}
	assert.Equal(t, "calls", m.cat("calls"), "listings and stats call no tool")
	for _, name := range files {
		_, err := m.ReadFile(t.Context(), name)
		assert.NoError(t, err)
	}
	assert.Equal(t, "calls calls pid search calls", m.cat("calls"))

	_, err := m.p.Call(t.Context(), vfs.Request{Action: "tool:wipe", Intent: vfs.IntentRead})
	assert.ErrorIs(t, err, syscall.EACCES, "not even for a mount that asks for it")
}

func TestResourcesAndPrompts(t *testing.T) {
	overEachTransport(t, func(t *testing.T, m mounted) {
		for name, uri := range map[string]string{
			"db/users/_content": "db://users", "db/users/7/_content": "db://users/7", "db/users/a b/_content": "db://users/a%20b",
			"db/users/7/posts": "db://users/7/posts", "file/a b.txt": "file:///a%20b.txt", "file/%2Eenv": "file:///.env",
			"logs/web/monday/txt": "logs://web-monday.txt", "tree/a%2Fb": "tree:///a/b", "walk/top/a%2Fb": "walk://top/a/b",
		} {
			assert.Equal(t, uri, m.cat("resources/"+name))
		}
		assert.Equal(t, "db://users/7/posts?limit=10000000", m.call("resources/db/users/7/posts", `{"limit": 10000000}`))
		m.refuses("resources/db/users/7/posts", `{"limt": 1}`, syscall.EINVAL, "limt")
		assert.ErrorIs(t, m.catError("resources/tree/gone"), syscall.ENOENT)
		assert.ErrorIs(t, m.catError("resources/tree/a%2F..%2Fb"), syscall.EINVAL)

		assert.Equal(t, "Greet ", m.cat("prompts/plain"))
		assert.Contains(t, m.cat("prompts/greet"), "Whom")
		m.refuses("prompts/greet", `{}`, syscall.EINVAL, "who")
		m.call("prompts/greet", `{"who": "Ann"}`)
		assert.Equal(t, "Greet Ann", m.cat("prompts/greet"))
		assert.Empty(t, m.skipped())
	})
}

func TestListChangesAreFollowed(t *testing.T) {
	overEachTransport(t, func(t *testing.T, m mounted) {
		m.call("change", "{}")
		eventually(t, func() bool { return m.has("fresh") && !m.has("wipe") })
		assert.Equal(t, "{}", m.call("fresh", "{}"))
		_, err := m.p.Call(t.Context(), vfs.Request{Action: "tool:wipe", Intent: vfs.IntentWrite})
		assert.ErrorIs(t, err, syscall.ENOENT)
	})
}

func TestConcurrentCallsGetTheirOwnResults(t *testing.T) {
	overEachTransport(t, func(t *testing.T, m mounted) {
		var calls sync.WaitGroup
		for i := range 40 {
			calls.Go(func() {
				payload := fmt.Sprintf(`{"id":%d,"pad":"%s"}`, i, strings.Repeat("é", i*2000))
				result, err := m.write("send", payload)
				assert.NoError(t, err)
				assert.True(t, payload == result)
			})
		}
		calls.Wait()
	})
}

func TestHungCallEndsAndTheServerLives(t *testing.T) {
	overEachTransport(t, func(t *testing.T, m mounted) {
		ctx, cancel := context.WithCancel(t.Context())
		failed := make(chan error)
		go func() {
			_, err := m.p.Call(ctx, vfs.Request{Action: "tool:hang", Intent: vfs.IntentWrite})
			failed <- err
		}()
		eventually(t, func() bool { return strings.Contains(m.cat("calls"), "hang") })
		cancel()
		assert.ErrorContains(t, <-failed, "the outcome is unknown")

		ctx, cancel = context.WithTimeout(t.Context(), -time.Second)
		defer cancel()
		_, err := m.p.Call(ctx, vfs.Request{Action: "tool:pid"})
		assert.ErrorIs(t, err, syscall.ETIMEDOUT)
		assert.Equal(t, 1, strings.Count(m.cat("calls"), "hang"))
	})
}

func TestIncludeAndExclude(t *testing.T) {
	cfg := script{"tools/list": toolsNamed("get_a", "get_repo/delete", "get_b", "put")}.program()
	cfg.Include, cfg.Exclude = []string{"get_*"}, []string{"*delete*", "get_[b-c]", "typo"}
	m := mount(t, cfg)
	assert.Equal(t, []string{"get_a"}, m.ls(""))
	assert.Equal(t, `"typo", in include or exclude, matches no tool`, m.skipped())
	_, err := m.p.Call(t.Context(), vfs.Request{Action: "tool:put", Intent: vfs.IntentWrite})
	assert.ErrorIs(t, err, syscall.ENOENT)
}

func TestOddItemsCostNoOtherItsFile(t *testing.T) {
	m := mount(t, script{
		"tools/list": `"result":{"tools":[7, {"name":""}, {"name":"twice"}, {"name":"twice"},
			{"name":"task","execution":{"taskSupport":"required"}},
			{"name":"claims","annotations":{"readOnlyHint":"true"}},
			{"name":"broken","annotations":{"readOnlyHint":true},"inputSchema":{"$ref":"file:///missing.json"}},
			{"name":"mail","inputSchema":{"required":["to"],"properties":{"to":{"allOf":[{"pattern":"^(?!\\.).*"},{"pattern":"@"}]}}}}]}`,
		"tools/call":               `"result":{"content":[{"type":"text","text":"ran"}]}`,
		"prompts/list":             `"error":{"code":-32603,"message":"no database"}`,
		"resources/list":           `"result":{"resources":[{"uri":""},{"uri":"a://b"},{"uri":"a://b/"}],"nextCursor":null}`,
		"resources/templates/list": `"result":{"resourceTemplates":[{"uriTemplate":"a://{open"}]}`,
	}.oneLine().program())
	assert.Equal(t, []string{"broken", "claims", "mail", "resources", "twice"}, m.ls(""))
	assert.NotEqual(t, "ran", m.cat("claims"))
	assert.Contains(t, m.cat("broken"), "missing.json")
	assert.Equal(t, "ran", m.call("broken", `{}`))
	assert.Equal(t, "ran", m.call("mail", `{"to": "a@b"}`))
	m.refuses("mail", `{"to": "ab"}`, syscall.EINVAL, "pattern")
	for _, want := range []string{"tool 1 of", "no name", "listed twice", "only as a task", `"broken" are checked by the server`, "no database", "no URI", "second resource", "a://{open"} {
		assert.Contains(t, m.skipped(), want)
	}
}

func (s script) oneLine() script {
	for key, answer := range s {
		s[key] = strings.ReplaceAll(answer, "\n", "")
	}
	return s
}

func TestBadListIsAnErrorNotAnEmptyFolder(t *testing.T) {
	for answer, want := range map[string]string{
		`"result":{"tools":[],"nextCursor":"again"}`: "form a loop",
		`"result":{"tools":"none"}`:                  "not a list of tools",
	} {
		m := mount(t, script{"tools/list": answer}.program())
		_, err := m.ReadDir(t.Context(), "/s")
		assert.ErrorIs(t, err, syscall.EHOSTDOWN)
		assert.ErrorContains(t, err, want)
	}
}

func TestServerOfTheStatelessProtocolAlone(t *testing.T) {
	s := script{
		"initialize":      `"error":{"code":-32601,"message":"no handshake here"}`,
		"server/discover": `"result":{"supportedVersions":["2026-07-28"],"capabilities":{"resources":{}}}`,
		"resources/list":  `"result":{"resources":[{"uri":"a://b"}],"ttlMs":60000}`,
		"resources/read":  `"result":{"contents":[{"uri":"a://b","text":"x"}],"ttlMs":60000,"resultType":"complete"}`,
	}
	for _, cfg := range []Config{s.program(), serve(t, s.handler(false))} {
		m := mount(t, cfg)
		assert.Equal(t, "xx", m.cat("resources/a/b")+m.cat("resources/a/b"))
	}
}

func TestBadConfigIsRefusedWithoutQuotingSecrets(t *testing.T) {
	command, pair := []string{"x"}, map[string]string{"A": "hunter2"}
	for want, cfg := range map[string]Config{
		"either a command or a url": {}, "env is for": {URL: "http://localhost", Env: pair}, "headers are for": {Command: command, Headers: pair},
		"negative": {Command: command, Timeout: -1}, "valid pattern": {Command: command, Exclude: []string{"a["}}, "name a host": {URL: "http://a:hunter2@:x"},
	} {
		_, err := New(cfg)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func BenchmarkCall(b *testing.B) {
	for _, size := range []int{16, 1 << 20} {
		payload := []byte(`{"id":1,"pad":"` + strings.Repeat("x", size) + `"}`)
		b.Run(fmt.Sprint("file/", size), func(b *testing.B) {
			m := mount(b, program("sdk"))
			for b.Loop() {
				_, err := m.WriteFile(b.Context(), "/s/send", payload, vfs.WriteOptions{})
				require.NoError(b, err)
			}
		})
		b.Run(fmt.Sprint("sdk/", size), func(b *testing.B) {
			b.Setenv("FIXTURE", "sdk")
			transport := &mcp.CommandTransport{Command: exec.Command(program("sdk").Command[0])}
			session, err := mcp.NewClient(&mcp.Implementation{Name: "b"}, nil).Connect(b.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: handshakeVersion})
			require.NoError(b, err)
			defer session.Close()
			for b.Loop() {
				_, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: "send", Arguments: json.RawMessage(payload)})
				require.NoError(b, err)
			}
		})
	}
}
