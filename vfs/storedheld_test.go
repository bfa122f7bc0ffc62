package vfs_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/vfs/storage"
	"github.com/skills-fs/skills-fs/vfs/storage/memory"
	"github.com/skills-fs/skills-fs/vfs/vfstest"
)

// storedHooked is a minimal backend that asks before each write.
type storedHooked struct {
	storage.Backend
	before   func(ctx context.Context, name string) error
	modeless bool
}

func (b *storedHooked) WriteFile(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	if b.before != nil {
		if err := b.before(ctx, name); err != nil {
			return err
		}
	}
	if b.modeless {
		perm = 0o644
	}
	return b.Backend.WriteFile(ctx, name, content, perm)
}

func (b *storedHooked) has(name string) string {
	data, _ := b.ReadFile(storedCtx, name)
	return string(data)
}

func storedHeld(t *testing.T, limit int64) (storedTree, *storedHooked) {
	b := &storedHooked{Backend: storedMinimal()}
	return storedMount(t, vfs.Config{Limits: vfs.Limits{Payload: limit}}, storedCustom("/m", b)), b
}

func TestStoredHeldFailureComesOutOfCommit(t *testing.T) {
	s, b := storedHeld(t, 0)
	s.write("/m/f", "old")
	s.write("/m/target", "kept")
	reader := s.open("/m/f", os.O_RDONLY, "")
	h := s.open("/m/f", os.O_WRONLY|os.O_TRUNC, "newer")
	b.before = func(context.Context, string) error { return syscall.EDQUOT }
	storedFails(t, syscall.EDQUOT, h.Commit(storedCtx))
	storedFails(t, syscall.EDQUOT, h.Sync())
	storedFails(t, syscall.EDQUOT, s.mv("/m/f", "/m/target"))
	storedFails(t, syscall.EDQUOT, h.SetAttr(vfs.Attr{ModTime: time.Now()}))
	storedFails(t, syscall.EDQUOT, storedErr(s.Open(storedCtx, "/m/new", os.O_WRONLY|os.O_CREATE, 0o644)))
	storedFails(t, syscall.EDQUOT, storedErr(s.WriteFile(storedCtx, "/m/target", []byte("x"), vfs.WriteOptions{Append: true})))
	s.holds("/m/target", "kept")
	require.Equal(t, "old", b.has("f"))

	b.before = func(ctx context.Context, _ string) error { return ctx.Err() }
	interrupted, cancel := context.WithCancel(storedCtx)
	cancel()
	require.NoError(t, h.Commit(interrupted), "a signal must not lose what close was to store")
	require.Equal(t, "newer", b.has("f"))

	b.before = func(context.Context, string) error { return errors.New("down") }
	require.NoError(t, h.Commit(storedCtx), "there is nothing to store")
	require.NoError(t, h.Truncate(1))
	require.ErrorContains(t, h.Close(storedCtx), "down")
	s.holds("/m/f", "newer")
	reader.Abort()
}

func TestStoredHeldMemoryIsBounded(t *testing.T) {
	s, _ := storedHeld(t, 100)
	full := strings.Repeat("x", 100)
	s.write("/m/large", full+"x")
	storedFails(t, syscall.EFBIG, storedErr(s.Open(storedCtx, "/m/large", os.O_RDONLY, 0)))
	s.holds("/m/large", full+"x")
	var last *vfs.Handle
	for _, name := range []string{"large", "b", "c", "d"} {
		last = s.open("/m/"+name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, full)
	}
	storedFails(t, syscall.EFBIG, storedErr(last.WriteAt(storedCtx, []byte("x"), 1<<63-1)))
	storedFails(t, syscall.EFBIG, last.Truncate(101))
	h := s.open("/m/e", os.O_WRONLY|os.O_CREATE, "")
	storedFails(t, syscall.ENOSPC, h.Truncate(1))
	require.NoError(t, last.Close(storedCtx))
	require.NoError(t, h.Truncate(100))
	storedFails(t, syscall.ENOSPC, storedErr(s.Open(storedCtx, "/m/d", os.O_RDONLY, 0)))

	s.write("/m/e", full+"!")
	require.NoError(t, h.Close(storedCtx))
	s.holds("/m/e", full+"!")
}

func TestStoredHeldSlowStoreHoldsUpOnlyItsName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, b := storedHeld(t, 0)
		h := s.open("/m/slow", os.O_WRONLY|os.O_CREATE, "first")
		gate := make(chan struct{})
		b.before = func(ctx context.Context, name string) error {
			if name == "slow" {
				select {
				case <-gate:
				case <-ctx.Done():
				}
			}
			return ctx.Err()
		}
		storedFails(t, syscall.ETIMEDOUT, h.Sync())
		soon, stop := context.WithTimeout(storedCtx, time.Second)
		defer stop()
		began := time.Now()
		storedFails(t, syscall.ETIMEDOUT, h.Commit(soon))
		require.Equal(t, time.Second, time.Since(began))
		done := make(chan error)
		go func() { done <- h.Sync() }()
		synctest.Wait()
		s.write("/m/other", "x")
		require.NoError(t, storedErr(h.WriteAt(storedCtx, []byte("later"), 0)))
		ctx, cancel := context.WithTimeout(storedCtx, time.Second)
		defer cancel()
		storedFails(t, syscall.ETIMEDOUT, s.Remove(ctx, "/m/slow", vfs.RemoveOptions{}))
		close(gate)
		require.NoError(t, <-done)
		require.Equal(t, "first", b.has("slow"))
		require.NoError(t, s.FileSystem().Close())
		require.Equal(t, "later", b.has("slow"), "shutting down stores open files")
	})
}

func TestStoredHeldOpenSeesAChangeMadeElsewhere(t *testing.T) {
	s, b := storedHeld(t, 0)
	s.write("/m/f", "old")
	s.open("/m/f", os.O_RDONLY, "")
	require.NoError(t, b.WriteFile(storedCtx, "f", strings.NewReader("newer"), 0))
	data, err := io.ReadAll(s.open("/m/f", os.O_RDONLY, "").IO(storedCtx))
	require.NoError(t, err)
	require.Equal(t, "newer", string(data))
}

func TestStoredAttributesWithoutAnAttrSetterAreRealOrRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, b := storedHeld(t, 0)
		s.mkdir("/m/d")
		s.write("/m/d/f", "text")
		set := func(attr vfs.Attr) error { return s.as(0, 0).SetAttr(storedCtx, "/m/d/f", attr) }
		time.Sleep(time.Hour)
		require.NoError(t, set(vfs.Attr{ModTime: time.Now(), AccessTime: time.Now()}))
		require.WithinDuration(t, time.Now(), s.info("/m/d/f").ModTime, 0)
		require.NoError(t, set(vfs.Attr{Mode: new(fs.FileMode(0o755))}))
		info, err := b.Lstat(storedCtx, "d/f")
		require.NoError(t, err)
		require.EqualValues(t, 0o755, info.Mode)
		storedFails(t, syscall.ENOTSUP, set(vfs.Attr{ModTime: time.Unix(1, 0)}))
		storedFails(t, syscall.ENOTSUP, set(vfs.Attr{UID: new(uint32(77))}))
		b.modeless = true
		storedFails(t, syscall.ENOTSUP, set(vfs.Attr{Mode: new(fs.FileMode(0o600))}))
		s.holds("/m/d/f", "text")
		storedFails(t, syscall.ENOTEMPTY, s.rm("/m/d"))

		require.NoError(t, s.rm("/m/d/f"))
		require.NoError(t, b.Remove(storedCtx, "d"), "no draft is left")
		s.mkdir("/m/d")
		require.NoError(t, b.WriteFile(storedCtx, "d/.skills-fs-draft-crashed", strings.NewReader(""), 0))
		storedFails(t, syscall.EACCES, s.put("/m/d/.skills-fs-draft-mine", ""))
		require.Empty(t, s.names("/m/d"))
		require.NoError(t, s.rm("/m/d"))
	})
}

// storedPanicking answers Lstat, and panics on its nil interfaces for the rest.
type storedPanicking struct {
	storage.Backend
	storage.Symlinker
	storage.HardLinker
	storage.AttrSetter
	storage.Sizer
	storage.Confiner
	tree *memory.Backend
}

func (b storedPanicking) Lstat(ctx context.Context, name string) (storage.Info, error) {
	if name == "crash" {
		panic("in Lstat")
	}
	return b.tree.Lstat(ctx, name)
}

func (storedPanicking) OpenFile(context.Context, string, int, fs.FileMode) (storage.File, error) {
	return struct{ storage.File }{}, nil
}

func TestStoredPanicOfABackendIsAnError(t *testing.T) {
	tree := memory.New(1 << 20)
	require.NoError(t, tree.WriteFile(storedCtx, "f", strings.NewReader(""), 0o644))
	require.NoError(t, tree.Symlink(storedCtx, "f", "l"))
	s := storedMount(t, vfs.Config{}, storedCustom("/m", storedPanicking{tree: tree}))
	h := s.open("/m/f", os.O_RDWR, "")
	_, _, spaceErr := s.Space(storedCtx, "/m")
	for _, err := range []error{
		storedErr(s.Stat(storedCtx, "/m/crash")), storedErr(s.ReadDir(storedCtx, "/m")), storedErr(s.ReadFile(storedCtx, "/m/f")),
		storedErr(s.Readlink(storedCtx, "/m/l")), s.put("/m/f", "x"), s.rm("/m/f"), s.mv("/m/f", "/m/g"), spaceErr,
		s.Mkdir(storedCtx, "/m/d", 0o755), s.Symlink(storedCtx, "f", "/m/k"), s.Link(storedCtx, "/m/f", "/m/k"),
		s.SetAttr(storedCtx, "/m/f", vfs.Attr{ModTime: time.Now()}),
		storedErr(h.ReadAt(storedCtx, []byte{0}, 0)), storedErr(h.WriteAt(storedCtx, []byte{0}, 0)),
		storedErr(h.Stat()), h.Truncate(0), h.Sync(), h.Close(storedCtx),
	} {
		storedFails(t, syscall.EIO, err)
		require.ErrorContains(t, err, "crashed")
	}
	storedFails(t, syscall.EACCES, s.Symlink(storedCtx, "/sys", "/m/k"))
}

type storedListing struct {
	storage.Backend
	name string
	err  error
}

func (b storedListing) ReadDir(context.Context, string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) { yield(storage.Info{Name: b.name}, b.err) }
}

func TestStoredBadListingIsAnError(t *testing.T) {
	for _, b := range []storedListing{{name: ".."}, {name: "a/b"}, {name: ""}, {name: "a", err: errors.New("down")}} {
		b.Backend = storedMinimal()
		storedFails(t, syscall.EIO, storedErr(storedMount(t, vfs.Config{}, storedCustom("/m", b)).ReadDir(storedCtx, "/m")))
	}
}

func TestStoredCustomBackendsConform(t *testing.T) {
	type opening interface {
		storage.Backend
		storage.Opener
	}
	type attributed interface {
		storage.Backend
		storage.AttrSetter
	}
	for _, b := range []storage.Backend{memory.New(1 << 30), struct{ opening }{memory.New(1 << 30)}, struct{ attributed }{memory.New(1 << 30)}} {
		require.NoError(t, vfstest.TestBackend(storedCtx, b), "%T", b)
	}
}
