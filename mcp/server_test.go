package mcp

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skills-fs/skills-fs/vfs"
)

// TestMain doubles as a stdio server, with the argument "serve".
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "serve" {
		goleak.VerifyTestMain(m)
	}
	must(0, New(tree(), Options{}).ServeStdio(context.Background()))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tree(users ...vfs.User) *vfs.FileSystem {
	fs := must(vfs.NewFileSystem(vfs.Config{}))
	echo := vfs.ProviderFunc(func(_ context.Context, r vfs.Request) ([]byte, error) { return r.Body(), nil })
	return must(fs, fs.Reload(vfs.Tree{
		Providers: map[string]vfs.Provider{"p": echo}, Users: users, Profiles: map[string]vfs.Profile{"guest": {Read: []string{"/sys/**"}}},
		Mounts: append(must(vfs.SkillMounts([]vfs.Skill{vfs.DefaultSkill("chat")})), vfs.MountEntry{Path: "/chat/send", Kind: vfs.KindAPI, Provider: "p", Write: "send"}),
	}))
}

func needPackage(t testing.TB, name string) string {
	dir := "../.ci/node_modules/@modelcontextprotocol/" + name
	if _, err := os.Stat(dir); err != nil && os.Getenv("CI") != "true" {
		t.Skip("run npm ci in .ci")
	}
	return dir
}

func TestOfficialClient(t *testing.T) {
	needPackage(t, "sdk")
	fs := tree()
	defer fs.Close()
	server := New(fs, Options{})
	web := httptest.NewServer(server)
	defer web.Close()
	defer server.Close()
	for _, target := range [][]string{{web.URL}, {os.Args[0], "serve"}} {
		client := exec.Command("node", append([]string{"testdata/client.mjs", "/chat/send", `{"n":1}`}, target...)...)
		client.Stderr = t.Output()
		out, err := client.Output()
		require.NoError(t, err, string(out))
		var got struct {
			Tools, ToolBytes                 int
			Skill, Listing, Result, ReadBack string
		}
		require.NoError(t, json.Unmarshal(out, &got))
		t.Log(got.ToolBytes, "bytes of tools")
		require.Equal(t, 14, got.Tools)
		require.Less(t, got.ToolBytes, 6<<10)
		require.Contains(t, got.Skill, "name: chat")
		require.Contains(t, got.Listing, "/chat/send (action)")
		require.JSONEq(t, `{"action":"send","params":{"n":1}}`, got.Result)
		require.JSONEq(t, got.Result, got.ReadBack)
	}
}

const hello = `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}`

func request(method, params string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":` + params + "}\n"
}

func send(s *Server, verb, user, id, body string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(verb, "/mcp", strings.NewReader(body)), httptest.NewRecorder()
	r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"*/*"}, "Mcp-Session-Id": {id}}
	if caller, ok := s.fs.Authenticate(user, user); ok {
		r = r.WithContext(vfs.WithCaller(r.Context(), caller))
	}
	s.ServeHTTP(w, r)
	return w
}

func open(s *Server, user string) string {
	return send(s, "POST", user, "", request("initialize", hello)).Header().Get("Mcp-Session-Id")
}

func TestSessions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fs := tree(vfs.User{Name: "a", Password: "a"}, vfs.User{Name: "b", Password: "b", Profile: "guest"})
		defer fs.Close()
		s := New(fs, Options{IdleTimeout: time.Minute, MaxSessions: 2})
		defer s.Close()
		ask := func(user, id, method, params string) string {
			return send(s, "POST", user, id, request(method, params)).Body.String()
		}
		a, b := open(s, "a"), open(s, "b")
		require.Equal(t, http.StatusForbidden, send(s, "POST", "", a, "").Code)
		require.Contains(t, ask("b", a, "ping", "{}"), "session not found")
		require.Contains(t, ask("b", b, "tools/call", `{"name":"write","arguments":{"path":"/chat/send","content":"{}"}}`), `"isError":true`)
		require.Contains(t, ask("b", b, "resources/list", "{}"), `"resources":[]`)
		require.Contains(t, ask("b", b, "resources/read", `{"uri":"skill://chat/SKILL.md"}`), "not found")
		require.Contains(t, ask("a", a, "resources/read", `{"uri":"skill://chat/SKILL.md"}`), "name: chat")
		require.Contains(t, ask("a", a, "tools/call", `{"name":"read","arguments":{"path":1}}`), "INVALID_INPUT")
		require.Contains(t, ask("a", a, "tools/call", `{"name":"shell","arguments":{"command":"false"}}`), `"isError":true`)
		require.Equal(t, http.StatusNoContent, send(s, "DELETE", "b", b, "").Code)
		require.Contains(t, ask("b", b, "ping", "{}"), "session not found")
		time.Sleep(time.Second)
		open(s, "a")
		last := open(s, "a")
		require.Contains(t, ask("a", a, "ping", "{}"), "session not found")
		require.Contains(t, ask("a", last, "tools/call", `{"name":"shell","arguments":{"command":"sleep 500"}}`), "RUNNING")
		time.Sleep(2 * time.Minute)
		synctest.Wait()
		require.Empty(t, s.sessions, "idle sessions are released, which waits for their jobs")
	})
}

func TestWorkspaceRunsNoProgramsByDefault(t *testing.T) {
	s := must(NewWorkspace(t.TempDir(), Options{}))
	defer s.Close()
	reply := send(s, "POST", "", open(s, ""), request("tools/call", `{"name":"shell","arguments":{"command":"go version"}}`))
	require.Contains(t, reply.Body.String(), "host programs are off")
}

func TestServeEndsWithItsInputItsContextOrTheServer(t *testing.T) {
	fs := tree()
	defer fs.Close()
	s := New(fs, Options{})
	require.NoError(t, s.Serve(t.Context(), strings.NewReader(""), io.Discard))
	require.ErrorContains(t, s.Serve(t.Context(), strings.NewReader("hello\n"), io.Discard), "must send JSON-RPC")

	ctx, cancel := context.WithCancel(t.Context())
	for _, end := range []func(){cancel, func() { require.NoError(t, s.Close()) }} {
		session, served := connect(ctx, t, s)
		require.NoError(t, session.Ping(t.Context(), nil))
		end()
		require.NoError(t, <-served)
		ctx = t.Context()
	}
	require.ErrorContains(t, s.Serve(t.Context(), strings.NewReader(""), io.Discard), "closed")
	require.Equal(t, http.StatusServiceUnavailable, send(s, "POST", "", "", request("initialize", hello)).Code)
}

// connect gives a client of [Server.Serve], and what that returns.
func connect(ctx context.Context, t *testing.T, s *Server) (*sdk.ClientSession, <-chan error) {
	near, far := net.Pipe()
	served := make(chan error, 1)
	go func() { served <- s.Serve(ctx, far, far) }()
	session := must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: near, Writer: near}, nil))
	t.Cleanup(func() { _ = session.Close() })
	return session, served
}
