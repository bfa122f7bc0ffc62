package vfs_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func ExampleClient_FS() {
	fsys, _ := vfs.NewFileSystem(vfs.Config{})
	defer fsys.Close()
	_ = fsys.Mount(vfs.MountEntry{Path: "/docs/intro.txt", Kind: vfs.KindBlob, BlobData: []byte("hello")})
	fmt.Println(fs.Glob(fsys.FS(context.Background()), "docs/*.txt"))
	// Output: [docs/intro.txt] <nil>
}

func TestStoredIOFSConforms(t *testing.T) {
	storedEach(t, "/m", func(t *testing.T, entry vfs.MountEntry) {
		s := storedMount(t, vfs.Config{NoSys: true}, entry,
			vfs.MountEntry{Path: "/docs/a/blob", Kind: vfs.KindBlob, BlobData: []byte("blob")},
			vfs.MountEntry{Path: "/docs/empty", Kind: vfs.KindDir, NoAgents: true},
			vfs.MountEntry{Path: "/docs/link", Kind: vfs.KindLink, Link: "/docs/a/blob"})
		s.mkdir("/m/a/empty")
		s.write("/m/a/f", "stored")
		if entry.Kind != vfs.KindBackend {
			require.NoError(t, s.Symlink(storedCtx, "a/f", "/m/l"))
		}
		require.NoError(t, fstest.TestFS(s.FS(storedCtx), "docs/a/blob", "docs/link", "docs/empty", "m/a/f", "m/a/empty"))
	})
}

func TestStoredIOFSErrors(t *testing.T) {
	s := storedMount(t, vfs.Config{}, storedMemory("/m"))
	require.NoError(t, s.Mkdir(storedCtx, "/m/private", 0o700))
	require.NoError(t, storedErr(s.WriteFile(storedCtx, "/m/secret", nil, vfs.WriteOptions{Mode: 0o600})))
	view := s.as(4321, 4321).FS(storedCtx)
	_, err := fs.Stat(view, "m/missing")
	require.True(t, os.IsNotExist(err))
	require.Equal(t, "m/missing", err.(*fs.PathError).Path) //nolint:errorlint // io/fs promises this very type
	require.ErrorIs(t, storedErr(view.Open("/m")), fs.ErrInvalid)
	require.ErrorIs(t, storedErr(view.Open("m/secret")), fs.ErrPermission)
	dir, err := view.Open("m/private")
	require.NoError(t, err)
	require.ErrorIs(t, storedErr(dir.Read(nil)), syscall.EISDIR)
	require.ErrorContains(t, storedErr(dir.(fs.ReadDirFile).ReadDir(1)), "permission bits")
	info, err := dir.Stat()
	require.NoError(t, err)
	require.Equal(t, vfs.KindMemory, info.Sys().(vfs.Info).Kind)
}

func TestStoredIOFSWalkNeverActsOrTakes(t *testing.T) {
	s := storedMount(t, vfs.Config{})
	require.NoError(t, s.FileSystem().AddProvider("p", vfs.ProviderFunc(func(_ context.Context, req vfs.Request) ([]byte, error) {
		assert.Equal(t, "get", req.Action)
		return []byte("got"), nil
	})))
	require.NoError(t, s.FileSystem().Mount(
		vfs.MountEntry{Path: "/send", Kind: vfs.KindAPI, Provider: "p", Write: "send"},
		vfs.MountEntry{Path: "/both", Kind: vfs.KindAPI, Provider: "p", Read: "kick", Write: "kick"},
		vfs.MountEntry{Path: "/get", Kind: vfs.KindAPI, Provider: "p", Read: "get"},
		vfs.MountEntry{Path: "/queue", Kind: vfs.KindStream}))
	s.write("/queue", "record\n")
	view, read := s.FS(storedCtx), map[string]string{}
	require.NoError(t, fs.WalkDir(view, ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.Type().IsRegular() {
			var data []byte
			data, err = fs.ReadFile(view, name)
			read[name] = string(data)
		}
		return err
	}))
	require.Subset(t, read, map[string]string{"get": "got", "queue.peek": "record\n"})
	require.Contains(t, read, "both")
	f, err := view.Open("queue")
	require.NoError(t, err)
	defer f.Close()
	require.ErrorIs(t, storedErr(f.(io.ReaderAt).ReadAt(make([]byte, 9), 0)), syscall.ESPIPE)
	s.holds("/queue", "record\n")
}
