package vfs_test

import (
	"context"
	"log/slog"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/vfs/storage"
	"github.com/skills-fs/skills-fs/vfs/storage/memory"
)

var storedCtx = context.Background()

// storedTree is a filesystem as one caller sees it, with calls that must succeed.
type storedTree struct {
	vfs.Client
	t testing.TB
}

func storedMount(t testing.TB, config vfs.Config, mounts ...vfs.MountEntry) storedTree {
	config.Logger = slog.New(slog.DiscardHandler)
	fsys, err := vfs.NewFileSystem(config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = fsys.Close() })
	require.NoError(t, fsys.Mount(mounts...))
	return storedTree{fsys.Client, t}
}

func storedMemory(path string) vfs.MountEntry {
	return vfs.MountEntry{Path: path, Kind: vfs.KindMemory}
}

func storedHost(path, root string) vfs.MountEntry {
	return vfs.MountEntry{Path: path, Kind: vfs.KindHostDir, Root: root}
}

func storedCustom(path string, backend storage.Backend) vfs.MountEntry {
	return vfs.MountEntry{Path: path, Kind: vfs.KindBackend, Backend: backend}
}

// storedMinimal has the seven required methods alone.
func storedMinimal() storage.Backend { return struct{ storage.Backend }{memory.New(1 << 30)} }

// storedEach runs test on each sort of storage, given as a mount at path.
func storedEach(t *testing.T, path string, test func(t *testing.T, entry vfs.MountEntry)) {
	for _, entry := range []vfs.MountEntry{storedMemory(path), storedHost(path, t.TempDir()), storedCustom(path, storedMinimal())} {
		t.Run(string(entry.Kind), func(t *testing.T) { test(t, entry) })
	}
}

func storedErr[T any](_ T, err error) error { return err }

func storedFails(t testing.TB, code syscall.Errno, err error) {
	t.Helper()
	require.Equal(t, vfs.CodeName(code), vfs.CodeName(vfs.Code(err)), "%v", err)
}

func (s storedTree) as(uid, gid uint32) storedTree {
	return storedTree{s.FileSystem().As(vfs.Caller{UID: uid, GID: gid}), s.t}
}

func (s storedTree) put(path, text string) error {
	return storedErr(s.WriteFile(storedCtx, path, []byte(text), vfs.WriteOptions{}))
}

func (s storedTree) write(path, text string) { s.t.Helper(); require.NoError(s.t, s.put(path, text)) }

func (s storedTree) mkdir(path string) {
	s.t.Helper()
	require.NoError(s.t, s.MkdirAll(storedCtx, path, 0o755))
}

func (s storedTree) rm(path string) error { return s.Remove(storedCtx, path, vfs.RemoveOptions{}) }

func (s storedTree) mv(from, to string) error {
	return s.Rename(storedCtx, from, to, vfs.RenameOptions{})
}

func (s storedTree) holds(path, want string) {
	s.t.Helper()
	data, err := s.ReadFile(storedCtx, path)
	require.NoError(s.t, err)
	require.Equal(s.t, want, string(data))
}

func (s storedTree) info(path string) vfs.Info {
	s.t.Helper()
	info, err := s.Lstat(storedCtx, path)
	require.NoError(s.t, err)
	return info
}

func (s storedTree) names(path string) (names []string) {
	s.t.Helper()
	entries, err := s.ReadDir(storedCtx, path)
	require.NoError(s.t, err)
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names
}

// open opens a file, and writes text at its start.
func (s storedTree) open(path string, flag int, text string) *vfs.Handle {
	s.t.Helper()
	h, err := s.Open(storedCtx, path, flag, 0o644)
	require.NoError(s.t, err)
	s.t.Cleanup(h.Abort)
	if text != "" {
		require.NoError(s.t, storedErr(h.WriteAt(storedCtx, []byte(text), 0)))
	}
	return h
}
