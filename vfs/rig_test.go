package vfs_test

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var bg = context.Background()

// bubble runs a test in virtual time. It fails if a goroutine is left behind.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

// spy is a provider that notes its calls. It answers with their parameters
// until it is told otherwise.
type spy struct {
	mu     sync.Mutex
	calls  []string
	answer vfs.ProviderFunc
	health error
}

func (s *spy) Call(ctx context.Context, req vfs.Request) ([]byte, error) {
	s.mu.Lock()
	s.calls = append(s.calls, req.Action+" "+string(req.Params))
	answer := s.answer
	s.mu.Unlock()
	if answer == nil {
		return req.Params, nil
	}
	return answer(ctx, req)
}

func (s *spy) Health() error { return s.health }

func (s *spy) seen() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

func (s *spy) does(answer vfs.ProviderFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
}

func (s *spy) says(text string) {
	s.does(func(context.Context, vfs.Request) ([]byte, error) { return []byte(text), nil })
}

func (s *spy) failsWith(err error) {
	s.does(func(context.Context, vfs.Request) ([]byte, error) { return nil, err })
}

// stalls makes each call wait for a value from the channel, or for its closing.
func (s *spy) stalls() chan struct{} {
	gate := make(chan struct{})
	s.does(func(ctx context.Context, req vfs.Request) ([]byte, error) {
		select {
		case <-gate:
			return req.Params, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	})
	return gate
}

// rig is a filesystem as one caller sees it, with a spy as its provider "p".
type rig struct {
	storedTree
	*spy
	fs *vfs.FileSystem
}

func newRig(t testing.TB, mounts ...vfs.MountEntry) rig { return rigWith(t, vfs.Config{}, mounts...) }

func rigWith(t testing.TB, config vfs.Config, mounts ...vfs.MountEntry) rig {
	t.Helper()
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	config.DefaultUID, config.DefaultGID = 1000, 1000
	fsys, err := vfs.NewFileSystem(config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, fsys.Close()) })
	r := rig{storedTree{fsys.Client, t}, &spy{}, fsys}
	require.NoError(t, fsys.AddProvider("p", r.spy))
	require.NoError(t, fsys.Mount(mounts...))
	return r
}

func (r rig) tree(mounts ...vfs.MountEntry) vfs.Tree {
	return vfs.Tree{Providers: map[string]vfs.Provider{"p": r.spy}, Mounts: mounts}
}

func (r rig) reload(mounts ...vfs.MountEntry) {
	r.t.Helper()
	require.NoError(r.t, r.fs.Reload(r.tree(mounts...)))
}

func (r rig) by(caller vfs.Caller) rig {
	r.Client = r.fs.As(caller)
	return r
}

// session is the owner, in these sessions.
func (r rig) session(ids ...uint64) rig {
	caller := r.fs.Owner()
	caller.Sessions = func() []uint64 { return ids }
	return r.by(caller)
}

func (r rig) text(path string) string {
	r.t.Helper()
	data, err := r.ReadFile(bg, path)
	require.NoError(r.t, err)
	return string(data)
}

func (r rig) reads(path, want string) { r.t.Helper(); require.Equal(r.t, want, r.text(path)) }

func (r rig) readErr(path string) error { return storedErr(r.ReadFile(bg, path)) }
func (r rig) statErr(path string) error { return storedErr(r.Stat(bg, path)) }

func (r rig) called(want ...string) { r.t.Helper(); require.Equal(r.t, want, r.seen()) }

func (r rig) writer(path string) *vfs.Handle { r.t.Helper(); return r.open(path, os.O_WRONLY, "") }
func (r rig) reader(path string) *vfs.Handle { r.t.Helper(); return r.open(path, os.O_RDONLY, "") }

// fails checks an error's code, and that its text has each of the words.
func (r rig) fails(code syscall.Errno, err error, words ...string) {
	r.t.Helper()
	storedFails(r.t, code, err)
	for _, word := range words {
		require.ErrorContains(r.t, err, word)
	}
}

func push(ctx context.Context, h *vfs.Handle, text string) error {
	return storedErr(h.WriteAt(ctx, []byte(text), 0))
}

// pull makes one read.
func pull(ctx context.Context, h *vfs.Handle) (string, error) {
	buf := make([]byte, 1024)
	n, err := h.ReadAt(ctx, buf, 0)
	return string(buf[:n]), err
}

// begun is a call that has gone as far as it can, within a bubble.
type begun struct {
	cancel context.CancelFunc
	done   chan error
}

func begin(do func(ctx context.Context) error) begun {
	ctx, cancel := context.WithCancel(bg)
	b := begun{cancel, make(chan error, 1)}
	go func() { b.done <- do(ctx) }()
	synctest.Wait()
	return b
}

func (b begun) waiting() bool    { synctest.Wait(); return len(b.done) == 0 }
func (b begun) wait() error      { defer b.cancel(); return <-b.done }
func (b begun) interrupt() error { b.cancel(); return b.wait() }

func (r rig) beginWrite(path, text string) begun {
	return begin(func(ctx context.Context) error {
		return storedErr(r.WriteFile(ctx, path, []byte(text), vfs.WriteOptions{}))
	})
}

func (r rig) beginRead(path string) begun {
	return begin(func(ctx context.Context) error { return storedErr(r.ReadFile(ctx, path)) })
}

func beginPush(h *vfs.Handle, text string) begun {
	return begin(func(ctx context.Context) error { return push(ctx, h, text) })
}

func blobAt(path, data string) vfs.MountEntry {
	return vfs.MountEntry{Path: path, Kind: vfs.KindBlob, BlobData: []byte(data)}
}

func linkAt(path, target string) vfs.MountEntry {
	return vfs.MountEntry{Path: path, Kind: vfs.KindLink, Link: target}
}

func dirAt(path string) vfs.MountEntry    { return vfs.MountEntry{Path: path, Kind: vfs.KindDir} }
func streamAt(path string) vfs.MountEntry { return vfs.MountEntry{Path: path, Kind: vfs.KindStream} }

func queryAt(path string) vfs.MountEntry {
	return vfs.MountEntry{Path: path, Kind: vfs.KindAPI, Provider: "p", Read: "get"}
}

func actionAt(path string) vfs.MountEntry {
	return vfs.MountEntry{Path: path, Kind: vfs.KindAPI, Provider: "p", Write: "do"}
}

func listAt(path string) vfs.MountEntry {
	return vfs.MountEntry{Path: path, Kind: vfs.KindDynamicDir, Provider: "p", Read: "list", NoAgents: true}
}

type mountEntry = vfs.MountEntry

func with(entry mountEntry, change func(*mountEntry)) mountEntry {
	change(&entry)
	return entry
}

func rawAt(path string) mountEntry {
	return with(actionAt(path), func(e *mountEntry) { e.WriteParams = vfs.WriteRaw })
}

func serial(entry mountEntry) mountEntry { return with(entry, func(e *mountEntry) { e.Serial = true }) }

func moded(entry mountEntry, mode os.FileMode) mountEntry {
	return with(entry, func(e *mountEntry) { e.Mode = mode })
}
