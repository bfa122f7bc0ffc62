package vfs_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestStoredEventsComeFromEveryChange(t *testing.T) {
	storedEach(t, "/m", func(t *testing.T, entry vfs.MountEntry) {
		s := storedMount(t, vfs.Config{}, entry)
		sub, err := s.Subscribe(storedCtx, "/m", vfs.SubscribeOptions{})
		require.NoError(t, err)
		expect := func(err error, want ...string) {
			t.Helper()
			require.NoError(t, err)
			// The marker shows that no further event came.
			require.NoError(t, s.Mkdir(storedCtx, "/m/marker", 0o755))
			require.NoError(t, s.rm("/m/marker"))
			for _, w := range append(want, "create /m/marker", "remove /m/marker") {
				e, err := sub.Next(t.Context())
				require.NoError(t, err)
				require.Equal(t, w, fmt.Sprint(e.Kind, " ", e.Path))
			}
		}
		expect(s.MkdirAll(storedCtx, "/m/a/b", 0o755), "create /m/a", "create /m/a/b")
		expect(s.put("/m/a/f", "x"), "create /m/a/f", "write /m/a/f")
		expect(storedErr(s.WriteFile(storedCtx, "/m/a/f", []byte("y"), vfs.WriteOptions{Append: true})), "write /m/a/f")
		expect(s.Truncate(storedCtx, "/m/a/f", 1), "write /m/a/f")
		expect(s.SetAttr(storedCtx, "/m/a/f", vfs.Attr{Mode: new(fs.FileMode(0o600))}), "write /m/a/f")
		h := s.open("/m/a/f", os.O_WRONLY|os.O_TRUNC, "z")
		expect(nil, "write /m/a/f", "write /m/a/f")
		expect(s.mv("/m/a", "/m/c"), "remove /m/a", "create /m/c")
		expect(storedErr(h.WriteAt(storedCtx, []byte("z"), 1)), "write /m/c/f")
		expect(s.Remove(storedCtx, "/m/c", vfs.RemoveOptions{Recursive: true}), "remove /m/c/b", "remove /m/c/f", "remove /m/c")
		expect(h.Truncate(0))
		expect(h.SetAttr(vfs.Attr{Mode: new(fs.FileMode(0o640)), ModTime: time.Unix(7, 0)}))
		info, err := h.Stat()
		require.NoError(t, err)
		require.Equal(t, []any{fs.FileMode(0o640), int64(7)}, []any{info.Mode, info.ModTime.Unix()})
		if entry.Kind != vfs.KindBackend {
			expect(s.Symlink(storedCtx, "x", "/m/l"), "create /m/l")
			expect(s.Link(storedCtx, "/m/l", "/m/k"), "create /m/k")
			expect(s.mv("/m/l", "/m/k"))
		}
	})
}

func TestStoredReadOnlyRefusesEveryChange(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(root, "f"), []byte("kept"), 0o644))
	mount := storedHost("/m", root)
	whole := storedMount(t, vfs.Config{ReadOnly: true}, mount)
	mount.ReadOnly = true
	for _, s := range []storedTree{whole, storedMount(t, vfs.Config{}, mount)} {
		for _, err := range []error{
			s.put("/m/f", "x"), s.put("/m/new", "x"), s.rm("/m/f"), s.mv("/m/f", "/m/g"),
			s.Mkdir(storedCtx, "/m/d", 0o755), s.Symlink(storedCtx, "f", "/m/l"), s.Link(storedCtx, "/m/f", "/m/l"),
			s.Truncate(storedCtx, "/m/f", 0), s.SetAttr(storedCtx, "/m/f", vfs.Attr{ModTime: time.Now()}),
			storedErr(s.Open(storedCtx, "/m/f", os.O_RDONLY|os.O_TRUNC, 0)),
			storedErr(s.Open(storedCtx, "/m/new", os.O_RDONLY|os.O_CREATE, 0)),
			s.open("/m/f", os.O_RDONLY, "").SetAttr(vfs.Attr{Mode: new(fs.FileMode(0))}),
		} {
			storedFails(t, syscall.EROFS, err)
		}
		s.holds("/m/f", "kept")
		require.Equal(t, []string{"f"}, s.names("/m"))
	}
}

func TestStoredMemoryIsFullAtItsCapacity(t *testing.T) {
	entry := storedMemory("/m")
	entry.Capacity = 10_000
	s := storedMount(t, vfs.Config{}, entry)
	big := strings.Repeat("x", 6000)
	s.write("/m/a", big)
	storedFails(t, syscall.ENOSPC, s.put("/m/b", big))
	storedFails(t, syscall.ENOSPC, s.put("/m/a", big+big))
	storedFails(t, syscall.ENOSPC, s.Truncate(storedCtx, "/m/a", 1<<40))
	storedFails(t, syscall.ENOSPC, storedErr(s.WriteFile(storedCtx, "/m/c", []byte(big), vfs.WriteOptions{Exclusive: true})))
	s.write("/m/a", big) // in the room of the old content
	h := s.open("/m/a", os.O_RDONLY, "")
	require.NoError(t, s.rm("/m/a"))
	storedFails(t, syscall.ENOSPC, s.put("/m/b", big))
	h.Abort()
	total, free, err := s.Space(storedCtx, "/m")
	require.NoError(t, err)
	require.Equal(t, []int64{10_000, 10_000}, []int64{total, free})
	storedFails(t, syscall.ENOTSUP, func() error { _, _, err := s.Space(storedCtx, "/sys"); return err }())
}

type storedZeros struct{}

func (storedZeros) Read(p []byte) (int, error) { clear(p); return len(p), nil }

func TestStoredHostFilesAreStreamed(t *testing.T) {
	const size = 96 << 20
	s := storedMount(t, vfs.Config{}, storedHost("/m", t.TempDir()))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	require.NoError(t, storedErr(s.WriteFrom(storedCtx, "/m/big", io.LimitReader(storedZeros{}, size), vfs.WriteOptions{})))
	h := s.open("/m/big", os.O_RDONLY, "")
	n, err := io.Copy(io.Discard, h.IO(storedCtx))
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	require.EqualValues(t, size, n)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(size/16))
	_, direct := h.Fd()
	require.True(t, direct)
}

func TestStoredWriteShowsNothingUntilItIsComplete(t *testing.T) {
	storedEach(t, "/m", func(t *testing.T, entry vfs.MountEntry) {
		s := storedMount(t, vfs.Config{Limits: vfs.Limits{Payload: 1000}}, entry)
		s.write("/m/f", "old")
		r, w := io.Pipe()
		done := make(chan error)
		go func() { done <- storedErr(s.WriteFrom(storedCtx, "/m/f", r, vfs.WriteOptions{})) }()
		for _, part := range []string{"ne", "w"} {
			require.NoError(t, storedErr(io.WriteString(w, part)))
			s.holds("/m/f", "old")
			require.Equal(t, []string{"f"}, s.names("/m"))
		}
		require.NoError(t, w.Close())
		require.NoError(t, <-done)
		storedFails(t, syscall.EFBIG, storedErr(s.WriteFrom(storedCtx, "/m/f", storedZeros{}, vfs.WriteOptions{Append: true})))
		s.holds("/m/f", "new")
	})
}

func TestStoredCreationSurvivesRaces(t *testing.T) {
	storedEach(t, "/m", func(t *testing.T, entry vfs.MountEntry) {
		s := storedMount(t, vfs.Config{}, entry)
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				for range 200 {
					assert.NoError(t, storedErr(s.WriteFile(storedCtx, "/m/f", []byte("x"), vfs.WriteOptions{Append: true})))
					if err := s.mv("/m/f", "/m/g"); err != nil {
						assert.ErrorIs(t, err, fs.ErrNotExist)
					}
					assert.NoError(t, s.Remove(storedCtx, "/m/g", vfs.RemoveOptions{Force: true}))
				}
			})
		}
		wg.Wait()
		require.Empty(t, s.names("/m"), "no store brought a name back")
	})
}

func TestStoredTreeAtTheRootWithMountsBelow(t *testing.T) {
	storedEach(t, "/", func(t *testing.T, entry vfs.MountEntry) {
		s := storedMount(t, vfs.Config{}, entry, storedMemory("/inner"),
			vfs.MountEntry{Path: "/fixed/deep/blob", Kind: vfs.KindBlob, BlobData: []byte("blob")})
		s.mkdir("/a/b")
		s.write("/a/b/f", "outer")
		s.write("/inner/f", "inner")
		require.Equal(t, []string{"a", "fixed", "inner", "sys"}, s.names("/"))
		s.holds("/inner/../../a/b/f", "outer")
		s.holds("/a/../fixed/deep/blob", "blob")
		s.holds("/inner/f", "inner")
		storedFails(t, syscall.EXDEV, s.mv("/a/b/f", "/inner/g"))
		storedFails(t, syscall.EXDEV, s.Link(storedCtx, "/fixed/deep/blob", "/inner/g"))
		for _, path := range []string{"/", "/inner", "/fixed", "/fixed/deep/blob"} {
			storedFails(t, syscall.EPERM, s.Remove(storedCtx, path, vfs.RemoveOptions{Recursive: true, Force: true}))
			storedFails(t, syscall.EPERM, s.mv("/a", path))
		}
		require.NoError(t, s.SetAttr(storedCtx, "/fixed/deep/blob", vfs.Attr{ModTime: time.Now()}))
		storedFails(t, syscall.EPERM, s.SetAttr(storedCtx, "/fixed/deep/blob", vfs.Attr{Mode: new(fs.FileMode(0o777))}))
	})
}

func TestStoredFilesAndHandlesCarryOverAReload(t *testing.T) {
	storedEach(t, "/m", func(t *testing.T, entry vfs.MountEntry) {
		s := storedMount(t, vfs.Config{}, entry)
		h := s.open("/m/f", os.O_WRONLY|os.O_CREATE, "one")
		mount := s.info("/m/f").Mount
		entry.Description = "changed"
		require.NoError(t, s.FileSystem().Reload(vfs.Tree{Mounts: []vfs.MountEntry{entry}}))
		s.holds("/m/f", "one")
		require.NoError(t, s.mv("/m/f", "/m/g"))
		require.NoError(t, storedErr(h.WriteAt(storedCtx, []byte("!"), 3)))
		require.NoError(t, h.Close(storedCtx))
		broken := vfs.Tree{Mounts: []vfs.MountEntry{entry, storedHost("/n", filepath.Join(t.TempDir(), "missing"))}}
		storedFails(t, syscall.ENOENT, s.FileSystem().Reload(broken))
		s.holds("/m/g", "one!")
		require.Equal(t, []string{"g"}, s.names("/m"))
		require.Equal(t, mount, s.info("/m/g").Mount)
	})
}

func TestStoredReloadFollowsAReplacedHostFolder(t *testing.T) {
	root := filepath.Join(t.TempDir(), "root")
	require.NoError(t, os.Mkdir(root, 0o755))
	tree := vfs.Tree{Mounts: []vfs.MountEntry{storedHost("/m", root)}}
	s := storedMount(t, vfs.Config{}, tree.Mounts...)
	for _, away := range []func() error{
		func() error { return os.Rename(root, root+".old") },
		func() error { return os.RemoveAll(root) },
	} {
		s.write("/m/old", "old")
		mount := s.info("/m").Mount
		require.NoError(t, away())
		require.NoError(t, os.Mkdir(root, 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, "new"), nil, 0o644))
		require.NoError(t, s.FileSystem().Reload(tree))
		require.Equal(t, []string{"new"}, s.names("/m"))
		require.NotEqual(t, mount, s.info("/m").Mount)
	}
}

func TestStoredMountsAreChecked(t *testing.T) {
	fsys := storedMount(t, vfs.Config{}).FileSystem()
	require.ErrorContains(t, fsys.Mount(storedHost("/m", "")), "set root")
	require.ErrorContains(t, fsys.Mount(storedCustom("/m", nil)), "needs its Backend")
}

func BenchmarkStored(b *testing.B) {
	ctx, root := context.Background(), b.TempDir()
	const name = "/src/pkg/util/main.go"
	for _, entry := range []vfs.MountEntry{storedMemory("/m"), storedHost("/m", root)} {
		for _, uid := range []uint32{0, 1000} {
			s := storedMount(b, vfs.Config{DefaultUID: uid, RootOwned: true}, entry)
			s.mkdir("/m" + filepath.ToSlash(filepath.Dir(name)))
			s.write("/m"+name, strings.Repeat("x", 1000))
			prefix := fmt.Sprintf("%s/uid%d/", entry.Kind, uid)
			storedBench(b, prefix+"Stat", func() error { return storedErr(s.Stat(ctx, "/m"+name)) })
			storedBench(b, prefix+"ReadFile", func() error { return storedErr(s.ReadFile(ctx, "/m"+name)) })
			storedBench(b, prefix+"Open", func() error {
				h, err := s.Open(ctx, "/m"+name, os.O_RDONLY, 0)
				if err != nil {
					return err
				}
				return h.Close(ctx)
			})
		}
	}
	confined, err := os.OpenRoot(root)
	require.NoError(b, err)
	defer confined.Close()
	storedBench(b, "os/Stat", func() error { return storedErr(os.Stat(root + name)) })
	storedBench(b, "os/ReadFile", func() error { return storedErr(os.ReadFile(root + name)) })
	storedBench(b, "os.Root/Stat", func() error { return storedErr(confined.Stat(name[1:])) })
	storedBench(b, "os.Root/ReadFile", func() error { return storedErr(confined.ReadFile(name[1:])) })
}

func storedBench(b *testing.B, name string, do func() error) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if err := do(); err != nil {
				b.Fatal(err)
			}
		}
	})
}
