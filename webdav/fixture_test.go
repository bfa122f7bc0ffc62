package webdav_test

import (
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/webdav"
)

func TestMain(m *testing.M) {
	// The filesystem's cache stops its goroutine when it is collected.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/maypok86/otter/v2.(*cache[...]).periodicCleanUp"))
}

// app is a provider that notes its calls.
type app struct {
	mu             sync.Mutex
	actions, reads []string
}

func sized(size, call int) []byte {
	line := fmt.Sprintf("call %d\n", call)
	return []byte(strings.Repeat(line, size/len(line)+1)[:size])
}

func (a *app) Call(ctx context.Context, req vfs.Request) ([]byte, error) {
	a.mu.Lock()
	switch req.Intent {
	case vfs.IntentWrite:
		a.actions = append(a.actions, string(req.Params))
	case vfs.IntentRead:
		a.reads = append(a.reads, req.Action)
	}
	call := len(a.reads)
	a.mu.Unlock()
	var size int
	if _, err := fmt.Sscanf(req.Action, "sized %d", &size); err == nil {
		return sized(size, call), nil
	}
	switch req.Action {
	case "hang":
		<-ctx.Done()
		return nil, ctx.Err()
	case "fail":
		return nil, vfs.Errorf(syscall.EHOSTDOWN, "the <app> is down")
	case "list":
		return []byte(`["1","2"]`), nil
	case "status":
		return []byte(`{"up":true}`), nil
	}
	return fmt.Appendf(nil, `{"did":%s}`, req.Params), nil
}

func (a *app) calls() (actions, reads []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return append(actions, a.actions...), append(reads, a.reads...)
}

func (a *app) acted() []string {
	actions, _ := a.calls()
	return actions
}

func api(path, read, write string) vfs.MountEntry {
	return vfs.MountEntry{Path: path, Kind: vfs.KindAPI, Provider: "app", Read: read, Write: write}
}

func blob(path, data string) vfs.MountEntry {
	return vfs.MountEntry{Path: path, Kind: vfs.KindBlob, BlobData: []byte(data)}
}

func link(path, to string) vfs.MountEntry {
	return vfs.MountEntry{Path: path, Kind: vfs.KindLink, Link: to}
}

func listed(path, action string) vfs.MountEntry {
	return vfs.MountEntry{Path: path, Kind: vfs.KindDynamicDir, Provider: "app", Read: action, NoAgents: true}
}

// site is a tree behind a handler.
type site struct {
	t       testing.TB
	ctx     context.Context
	fs      *vfs.FileSystem
	app     *app
	handler *webdav.Handler
}

func newSite(t testing.TB, more ...vfs.MountEntry) *site {
	return newSiteWith(t, vfs.Config{}, webdav.Options{}, vfs.Tree{Mounts: more})
}

func newSiteWith(t testing.TB, config vfs.Config, opts webdav.Options, tree vfs.Tree) *site {
	fs, err := vfs.NewFileSystem(config)
	require.NoError(t, err)
	s := &site{t: t, ctx: t.Context(), fs: fs, app: &app{}, handler: webdav.New(fs, opts)}
	t.Cleanup(func() { s.handler.Close(); fs.Close() })
	tree.Providers = map[string]vfs.Provider{"app": s.app}
	raw := api("/app/say", "", "say")
	raw.WriteParams = vfs.WriteRaw
	tree.Mounts = append(tree.Mounts,
		blob("/hello.txt", "hello, world\n"),
		vfs.MountEntry{Path: "/mem", Kind: vfs.KindMemory},
		vfs.MountEntry{Path: "/app", Kind: vfs.KindDir, NoAgents: true},
		vfs.MountEntry{Path: "/app/events", Kind: vfs.KindStream},
		api("/app/status", "status", ""), api("/app/send", "", "send"), raw,
	)
	require.NoError(t, fs.Reload(tree))
	return s
}

// as signs in, as the wrapping server would.
func (s *site) as(user string) *site {
	signed, caller := *s, s.fs.Owner()
	caller.User = user
	signed.ctx = vfs.WithCaller(s.ctx, caller)
	return &signed
}

func (s *site) serve() string {
	server := httptest.NewServer(s.handler)
	s.t.Cleanup(func() { s.handler.Close(); server.Close() })
	return server.URL
}

func (s *site) write(path, content string) {
	s.t.Helper()
	require.NoError(s.t, s.fs.MkdirAll(s.ctx, path[:strings.LastIndex(path, "/")+1], 0o755))
	_, err := s.fs.WriteFile(s.ctx, path, []byte(content), vfs.WriteOptions{})
	require.NoError(s.t, err)
}

func (s *site) read(path string) string {
	s.t.Helper()
	content, err := s.fs.ReadFile(s.ctx, path)
	require.NoError(s.t, err)
	return string(content)
}

func (s *site) exists(path string) bool {
	_, err := s.fs.Lstat(s.ctx, path)
	return err == nil
}

type reply struct {
	t      testing.TB
	status int
	header http.Header
	body   string
}

// do sends a request, with headers as names and values in turn.
func (s *site) do(method, path, body string, headers ...string) reply {
	return s.send(method, path, strings.NewReader(body), headers...)
}

func (s *site) send(method, path string, body io.Reader, headers ...string) reply {
	r, w := httptest.NewRequestWithContext(s.ctx, method, path, body), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	s.handler.ServeHTTP(w, r)
	return reply{s.t, w.Code, w.Header(), w.Body.String()}
}

func (r reply) is(status int) reply {
	r.t.Helper()
	require.Equal(r.t, status, r.status, r.body)
	return r
}

func (r reply) fails(status int, errno string) reply {
	r.t.Helper()
	require.Equal(r.t, errno, r.is(status).header.Get("X-Errno"), r.body)
	require.Contains(r.t, r.body, errno)
	return r
}

// described is one response of a 207.
type described struct {
	status  string            // of the whole response, if it has one
	values  map[string]string // inner XML by local name
	refused map[string]string // status by local name
}

func (r reply) multistatus() (hrefs []string, byHref map[string]described) {
	r.t.Helper()
	var document struct {
		Responses []struct {
			Href      string `xml:"DAV: href"`
			Status    string `xml:"DAV: status"`
			Propstats []struct {
				Status string `xml:"DAV: status"`
				Prop   struct {
					All []struct {
						XMLName xml.Name
						Inner   string `xml:",innerxml"`
					} `xml:",any"`
				} `xml:"DAV: prop"`
			} `xml:"DAV: propstat"`
		} `xml:"DAV: response"`
	}
	require.NoError(r.t, xml.Unmarshal([]byte(r.is(207).body), &document))
	byHref = map[string]described{}
	for _, response := range document.Responses {
		d := described{response.Status, map[string]string{}, map[string]string{}}
		for _, propstat := range response.Propstats {
			for _, p := range propstat.Prop.All {
				require.NotContains(r.t, d.values, p.XMLName.Local)
				if code := strings.Fields(propstat.Status)[1]; code == "200" {
					d.values[p.XMLName.Local] = p.Inner
				} else {
					d.refused[p.XMLName.Local] = code
				}
			}
		}
		hrefs, byHref[response.Href] = append(hrefs, response.Href), d
	}
	return hrefs, byHref
}

func (r reply) only() described {
	r.t.Helper()
	hrefs, byHref := r.multistatus()
	require.Len(r.t, hrefs, 1)
	return byHref[hrefs[0]]
}

func (s *site) list(path, depth string) []string {
	s.t.Helper()
	hrefs, _ := s.do("PROPFIND", path, "", "Depth", depth).multistatus()
	return hrefs
}

func (s *site) props(path string) map[string]string {
	s.t.Helper()
	return s.do("PROPFIND", path, "", "Depth", "0").only().values
}

func update(instructions string) string {
	return `<D:propertyupdate xmlns:D="DAV:" xmlns:x="urn:x">` + instructions + `</D:propertyupdate>`
}

func set(name, value string) string {
	return fmt.Sprintf(`<D:set><D:prop><x:%s>%s</x:%[1]s></D:prop></D:set>`, name, value)
}

func (s *site) tag(path, value string) {
	s.t.Helper()
	require.Contains(s.t, s.do("PROPPATCH", path, update(set("tag", value))).only().values, "tag")
}

func lockInfo(scope string) string {
	return `<lockinfo xmlns="DAV:"><lockscope><` + scope + `/></lockscope><locktype><write/></locktype><owner>the owner</owner></lockinfo>`
}

// lock returns the token in its angle brackets.
func (s *site) lock(path string, headers ...string) string {
	s.t.Helper()
	r := s.do("LOCK", path, lockInfo("exclusive"), headers...)
	require.Contains(s.t, []int{200, 201}, r.status, r.body)
	return r.header.Get("Lock-Token")
}

// tool prepares an installed program, to run in a folder of its own.
func tool(t testing.TB, name string, args ...string) *exec.Cmd {
	if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") != "true" {
		t.Skip(name, "is not installed")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "no_proxy=*", "NO_PROXY=*", "http_proxy=", "HTTP_PROXY=", "RCLONE_CONFIG="+os.DevNull)
	return cmd
}

func output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, "%s\n%s\n%s", cmd, stdout, &stderr)
	return string(stdout)
}
