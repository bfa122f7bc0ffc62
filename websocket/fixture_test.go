package websocket_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	ws "github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/websocket"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// hung is when a test gives up on what should have come at once.
const hung = 20 * time.Second

const notText = "\xff\xfe\x00caf\xe9"

// site is a tree behind a handler. The query ?user= stands in for signing in.
type site struct {
	t       testing.TB
	fs      *vfs.FileSystem
	tree    vfs.Tree
	handler *websocket.Handler
	url     string
	serving atomic.Int32

	started chan struct{} // gets a value when a slow call begins
	proceed chan struct{} // lets one end, or all when closed

	mu      sync.Mutex
	actions []string // the parameters of each
}

func newSite(t testing.TB, opts websocket.Options, configure ...func(*vfs.Config)) *site {
	config := vfs.Config{Logger: slog.New(slog.DiscardHandler)}
	for _, change := range configure {
		change(&config)
	}
	fs, err := vfs.NewFileSystem(config)
	require.NoError(t, err)
	s := &site{t: t, fs: fs, handler: websocket.New(fs, opts), started: make(chan struct{}, 4096), proceed: make(chan struct{})}
	s.tree = vfs.Tree{
		Providers: map[string]vfs.Provider{"app": vfs.ProviderFunc(s.call)},
		Mounts: []vfs.MountEntry{
			{Path: "/hello", Kind: vfs.KindBlob, BlobData: []byte("world")},
			{Path: "/latin1", Kind: vfs.KindBlob, BlobData: []byte(notText)},
			{Path: "/slow", Kind: vfs.KindAPI, Provider: "app", Read: "slow"},
			{Path: "/chat/send", Kind: vfs.KindAPI, Provider: "app", Write: "echo"},
			{Path: "/chat/slow", Kind: vfs.KindAPI, Provider: "app", Write: "slow"},
			{Path: "/chat/fail", Kind: vfs.KindAPI, Provider: "app", Write: "fail"},
			{Path: "/chat/photo", Kind: vfs.KindAPI, Provider: "app", Write: "photo", WriteParams: vfs.WriteBase64},
			{Path: "/jobs", Kind: vfs.KindStream},
			{Path: "/tmp", Kind: vfs.KindMemory},
		},
	}
	s.reload()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.serving.Add(1)
		defer s.serving.Add(-1)
		if user := r.URL.Query().Get("user"); user != "" {
			caller := fs.Owner()
			caller.User = user
			r = r.WithContext(vfs.WithCaller(r.Context(), caller))
		}
		s.handler.ServeHTTP(w, r)
	}))
	s.url = server.URL
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), hung)
		defer cancel()
		assert.NoError(t, s.handler.Shutdown(ctx))
		server.Close()
		for _, name := range []string{"open_handles", "locks", "event_subscribers"} {
			assert.Zero(t, s.figure(name), name)
		}
		assert.NoError(t, fs.Close())
	})
	return s
}

func (s *site) reload() { require.NoError(s.t, s.fs.Reload(s.tree)) }

func (s *site) call(ctx context.Context, req vfs.Request) ([]byte, error) {
	if req.Intent == vfs.IntentWrite {
		s.mu.Lock()
		s.actions = append(s.actions, string(req.Params))
		s.mu.Unlock()
	}
	switch req.Action {
	case "fail":
		return nil, vfs.Errorf(syscall.EBUSY, "the room is busy")
	case "photo":
		return []byte(notText), nil
	case "slow":
		s.started <- struct{}{}
		select {
		case <-s.proceed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return req.Params, nil
}

func (s *site) performed() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.actions)
}

func (s *site) figure(name string) int {
	samples := s.fs.Stats()
	return int(samples[slices.IndexFunc(samples, func(sample vfs.Sample) bool { return sample.Name == "skills_fs_"+name })].Value)
}

func (s *site) await(name string, want int) {
	s.t.Helper()
	require.Eventually(s.t, func() bool { return s.figure(name) == want }, hung, time.Millisecond, "%s never became %d", name, want)
}

func (s *site) awaitConnections(want int32) {
	s.t.Helper()
	require.Eventually(s.t, func() bool { return s.serving.Load() == want }, hung, time.Millisecond)
}

func (s *site) put(path, content string) {
	_, err := s.fs.WriteFile(context.Background(), path, []byte(content), vfs.WriteOptions{})
	require.NoError(s.t, err)
}

func (s *site) get(path string) string {
	data, err := s.fs.OpenRead(path)
	require.NoError(s.t, err)
	return string(data)
}

type client struct {
	t testing.TB
	*ws.Conn
	raw *countingConn
}

type countingConn struct {
	net.Conn
	received atomic.Int64
}

func (c *countingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.received.Add(int64(n))
	return n, err
}

func (s *site) dial() *client { return s.dialWith("", ws.DialOptions{}) }

func (s *site) dialWith(user string, opts ws.DialOptions) *client {
	c, status := s.try(user, opts)
	require.Equal(s.t, http.StatusSwitchingProtocols, status)
	return c
}

func (s *site) try(user string, opts ws.DialOptions) (*client, int) {
	c := &client{t: s.t, raw: new(countingConn)}
	opts.HTTPClient = &http.Client{Transport: &http.Transport{Dial: func(network, addr string) (_ net.Conn, err error) {
		c.raw.Conn, err = net.Dial(network, addr)
		return c.raw, err
	}}}
	defer opts.HTTPClient.CloseIdleConnections()
	conn, response, err := ws.Dial(context.Background(), s.url+"?user="+user, &opts) //nolint:bodyclose // Dial does
	require.NotNil(s.t, response, "%v", err)
	if c.Conn = conn; err == nil {
		c.SetReadLimit(-1)
		s.t.Cleanup(func() { _ = c.CloseNow() })
	}
	return c, response.StatusCode
}

// message is what the server sends, as a client in another module would declare it.
type message struct {
	Op, Path, Error, Errno string
	ID                     any
	SubID                  any `json:"sub_id"`
	Code, Size             int
	Data                   any
	DataBase64             []byte `json:"data_base64"`
	Event                  struct{ Path, Kind string }
	Results                []message
}

func (c *client) send(texts ...string) {
	for _, text := range texts {
		require.NoError(c.t, c.Write(context.Background(), ws.MessageText, []byte(text)))
	}
}

func (c *client) sendBinary(data []byte) {
	require.NoError(c.t, c.Write(context.Background(), ws.MessageBinary, data))
}

func (c *client) read() (ws.MessageType, []byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), hung)
	defer cancel()
	return c.Read(ctx)
}

func (c *client) receive(want ws.MessageType) []byte {
	c.t.Helper()
	kind, data, err := c.read()
	require.NoError(c.t, err)
	require.Equal(c.t, want, kind)
	return data
}

func (c *client) next() (m message) {
	c.t.Helper()
	require.NoError(c.t, json.Unmarshal(c.receive(ws.MessageText), &m))
	return m
}

func (c *client) ask(text string) message {
	c.t.Helper()
	c.send(text)
	return c.next()
}

func (c *client) ok(text string) message {
	c.t.Helper()
	m := c.ask(text)
	require.Equal(c.t, http.StatusOK, m.Code, "%s: %s", text, m.Error)
	return m
}

// quiet checks that the server has read all that was sent, and has sent nothing.
func (c *client) quiet() {
	c.t.Helper()
	require.Equal(c.t, "pong", c.ask(`{"op":"ping"}`).Op)
}

func (c *client) closedWith() ws.StatusCode {
	c.t.Helper()
	_, data, err := c.read()
	require.Error(c.t, err, "got %s", data)
	return ws.CloseStatus(err)
}

func encode(t require.TestingT, request map[string]any) string {
	text, err := json.Marshal(request)
	require.NoError(t, err)
	return string(text)
}
