package providermcp

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

// The test binary is also the programs that the tests run.
func TestMain(m *testing.M) {
	switch os.Getenv("FIXTURE") {
	case "":
		goleak.VerifyTestMain(m)
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
		_ = newServer().Run(context.Background(), &mcp.StdioTransport{})
		time.Sleep(time.Minute)
	case "sdk":
		_ = newServer().Run(context.Background(), &mcp.StdioTransport{})
	case "script":
		var s script
		_ = json.Unmarshal([]byte(os.Args[1]), &s)
		fmt.Println("a banner that is not JSON")
		for input := bufio.NewScanner(os.Stdin); input.Scan(); {
			fmt.Printf("%s\r\n", s.answer(input.Bytes()))
		}
	case "host":
		p, _ := New(Config{Command: []string{"sh", "-c", `"$0"; true`, os.Args[0]}, Env: map[string]string{"FIXTURE": "stubborn"}})
		<-p.Start(nil, nil)
		pid, _ := p.Call(context.Background(), vfs.Request{Action: "tool:pid"})
		fmt.Printf("%s\n", pid)
		time.Sleep(time.Minute)
	}
}

func program(kind string, args ...string) Config {
	self, _ := os.Executable()
	return Config{Command: append([]string{self}, args...), Env: map[string]string{"FIXTURE": kind, "GORACE": "atexit_sleep_ms=0"}}
}

func text(s string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
}

// newServer is a server on the SDK, with two items to a page.
func newServer() *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "fixture"}, &mcp.ServerOptions{PageSize: 2, Instructions: "Be brief."})
	var mu sync.Mutex
	var calls []string
	add := func(name, schema string, readOnly bool, run func(context.Context, string) string) {
		s.AddTool(&mcp.Tool{
			Name: name, Description: "About " + name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly},
			InputSchema: json.RawMessage(`{"type":"object"` + schema + `}`),
		}, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			mu.Lock()
			calls = append(calls, name)
			mu.Unlock()
			return text(run(ctx, string(req.Params.Arguments))), nil
		})
	}
	echo := func(_ context.Context, arguments string) string { return arguments }
	add("send", `,"properties":{"id":{"type":"integer"}},"required":["id"]`, false, echo)
	add("wipe", ``, false, echo)
	add("lookup", `,"required":["id"]`, true, echo)
	add("either", `,"anyOf":[{"required":["a"]},{"required":["b"]}]`, true, echo)
	add("search", `,"properties":{"q":{"type":"string"}}`, true, echo)
	add("pid", ``, true, func(context.Context, string) string { return fmt.Sprint(os.Getpid()) })
	add("calls", ``, true, func(context.Context, string) string {
		mu.Lock()
		defer mu.Unlock()
		return strings.Join(calls, " ")
	})
	add("environment", ``, false, func(context.Context, string) string { return strings.Join(os.Environ(), "\n") })
	add("hang", ``, false, func(ctx context.Context, _ string) string { <-ctx.Done(); return "" })
	add("change", ``, false, func(context.Context, string) string {
		s.RemoveTools("wipe")
		add("fresh", ``, false, echo)
		return ""
	})
	add("crash", ``, false, func(context.Context, string) string {
		_ = exec.Command("sh", "-c", `echo crash >> "$JOURNAL"`).Run()
		fmt.Fprintln(os.Stderr, "fatal: cannot use", os.Getenv("DSN"))
		os.Exit(3)
		return ""
	})

	uri := func(_ context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		if strings.HasSuffix(req.Params.URI, "gone") {
			return nil, mcp.ResourceNotFoundError(req.Params.URI)
		}
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: req.Params.URI}}}, nil
	}
	for _, name := range []string{"db://users", "db://users/7", "file:///a%20b.txt", "file:///.env"} {
		s.AddResource(&mcp.Resource{URI: name, Name: "same"}, uri)
	}
	for _, name := range []string{"db://users/{id}", "db://users/{user}/posts{?limit}", "logs://{app}-{day}.txt", "tree:///{+path}", "walk://top{/steps*}"} {
		s.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: name, Name: "same"}, uri)
	}
	greet := func(_ context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: "Greet " + req.Params.Arguments["who"]}}}}, nil
	}
	s.AddPrompt(&mcp.Prompt{Name: "plain"}, greet)
	s.AddPrompt(&mcp.Prompt{Name: "greet", Arguments: []*mcp.PromptArgument{{Name: "who", Description: "Whom", Required: true}}}, greet)
	return s
}

func sdkHandler(opts *mcp.StreamableHTTPOptions) http.Handler {
	s := newServer()
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, opts)
}

func serve(t testing.TB, h http.Handler) Config {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return Config{URL: server.URL}
}

// script is a server that says what an SDK would not. It maps a method, or one
// with the name or cursor that it is given, to the rest of its answer.
type script map[string]string

func (s script) answer(message []byte) string {
	var req struct {
		ID     json.RawMessage
		Method string
		Params struct{ Name, Cursor string }
	}
	if _ = json.Unmarshal(message, &req); req.ID == nil {
		return ""
	}
	answer := `"error":{"code":-32601,"message":"no such method"}`
	if req.Method == "initialize" {
		answer = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"resources":{},"prompts":{}}}`
	}
	for _, key := range []string{req.Method, req.Method + " " + req.Params.Name + req.Params.Cursor} {
		if s[key] != "" {
			answer = s[key]
		}
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`, req.ID, answer)
}

func (s script) program() Config {
	encoded, _ := json.Marshal(s)
	return program("script", string(encoded))
}

func (s script) handler(events bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var message json.RawMessage
		_ = json.NewDecoder(r.Body).Decode(&message)
		switch answer := s.answer(message); {
		case r.Method != http.MethodPost:
			w.WriteHeader(http.StatusMethodNotAllowed)
		case answer == "":
			w.WriteHeader(http.StatusAccepted)
		case events:
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, ": ping\r\n\r\ndata: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/message\",\"params\":{}}\n\ndata: %s\r\n\r\n",
				strings.Replace(answer, ",", ",\ndata:", 1))
		default:
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, answer)
		}
	}
}

func toolsNamed(names ...string) string {
	var tools []map[string]string
	for _, name := range names {
		tools = append(tools, map[string]string{"name": name})
	}
	list, _ := json.Marshal(tools)
	return `"result":{"tools":` + string(list) + `}`
}

// mounted is a provider at /s in a filesystem that follows it.
type mounted struct {
	*vfs.FileSystem
	t testing.TB
	p *Provider
}

func mount(t testing.TB, cfg Config) mounted {
	p, err := New(cfg)
	require.NoError(t, err)
	quiet := slog.New(slog.DiscardHandler)
	fsys, err := vfs.NewFileSystem(vfs.Config{Logger: quiet})
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, p.Close())
		assert.NoError(t, fsys.Close())
	})
	show := func() {
		mounts, _ := p.Mounts("s", "/s")
		assert.NoError(t, fsys.Reload(vfs.Tree{Providers: map[string]vfs.Provider{"s": p}, Mounts: mounts}))
	}
	show()
	<-p.Start(quiet, show)
	return mounted{fsys, t, p}
}

func (m mounted) cat(name string) string {
	m.t.Helper()
	data, err := m.ReadFile(m.t.Context(), "/s/"+name)
	require.NoError(m.t, err)
	return string(data)
}

func (m mounted) catError(name string) error {
	_, err := m.ReadFile(m.t.Context(), "/s/"+name)
	return err
}

func (m mounted) write(name, payload string) (string, error) {
	result, err := m.WriteFile(m.t.Context(), "/s/"+name, []byte(payload), vfs.WriteOptions{})
	return string(result), err
}

func (m mounted) call(name, payload string) string {
	m.t.Helper()
	result, err := m.write(name, payload)
	require.NoError(m.t, err)
	return result
}

func (m mounted) refuses(name, payload string, code syscall.Errno, reason string) (whole string) {
	m.t.Helper()
	_, err := m.write(name, payload)
	assert.ErrorIs(m.t, err, code)
	assert.ErrorContains(m.t, err, reason)
	return fmt.Sprint(err)
}

func (m mounted) ls(name string) (names []string) {
	m.t.Helper()
	entries, err := m.ReadDir(m.t.Context(), "/s/"+name)
	require.NoError(m.t, err)
	for _, e := range entries {
		if e.Name != "AGENTS.md" {
			names = append(names, e.Name)
		}
	}
	return names
}

func (m mounted) has(name string) bool {
	found, _ := m.Exists(m.t.Context(), "/s/"+name)
	return found
}

func (m mounted) skipped() string {
	_, skipped := m.p.Mounts("s", "/s")
	return strings.Join(skipped, "\n")
}

func eventually(t testing.TB, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, 30*time.Second, 5*time.Millisecond)
}
