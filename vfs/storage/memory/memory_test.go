package memory_test

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skills-fs/skills-fs/vfs/storage"
	"github.com/skills-fs/skills-fs/vfs/storage/memory"
	"github.com/skills-fs/skills-fs/vfs/vfstest"
)

var ctx = context.Background()

func errorOf[T any](_ T, err error) error { return err }

func used(b *memory.Backend) int64 {
	total, free, _ := b.Space(ctx)
	return total - free
}

func TestConformanceGivesBackAllItsRoom(t *testing.T) {
	b := memory.New(8 << 20)
	require.NoError(t, vfstest.TestBackend(ctx, b))
	require.Zero(t, used(b))
}

func TestContentAgreesWithASlice(t *testing.T) {
	nearPages := rapid.Custom(func(t *rapid.T) int {
		return max(0, rapid.IntRange(0, 5).Draw(t, "page")<<16+rapid.IntRange(-2, 2).Draw(t, "off"))
	})
	rapid.Check(t, func(t *rapid.T) {
		b := memory.New(1 << 20)
		f, err := b.OpenFile(ctx, "f", os.O_RDWR|os.O_CREATE, 0o644)
		require.NoError(t, err)
		empty := used(b)
		var want []byte
		grow := func(size int) { want = append(want, make([]byte, max(0, size-len(want)))...) }
		for i := range byte(8) {
			at := nearPages.Draw(t, "at")
			if rapid.Bool().Draw(t, "truncate") {
				require.NoError(t, f.Truncate(int64(at)))
				grow(at)
				want = want[:at]
			} else {
				p := bytes.Repeat([]byte{i + 1}, rapid.SampledFrom([]int{1, 3, 70_000}).Draw(t, "length"))
				require.NoError(t, errorOf(f.WriteAt(p, int64(at))))
				grow(at + len(p))
				copy(want[at:], p)
			}
		}
		got, err := b.ReadFile(ctx, "f")
		require.NoError(t, err)
		require.True(t, bytes.Equal(want, got))
		require.EqualValues(t, len(want), used(b)-empty)
	})
}

// The filesystem checks these first, so they come from a race or from direct use.
func TestRefusals(t *testing.T) {
	b := memory.New(1 << 20)
	text := strings.NewReader("")
	require.NoError(t, b.Mkdir(ctx, "d", 0o755))
	require.NoError(t, b.Mkdir(ctx, "d/e", 0o755))
	require.NoError(t, b.Symlink(ctx, "d", "l"))
	writer, err := b.OpenFile(ctx, "f", os.O_WRONLY|os.O_CREATE, 0o644)
	require.NoError(t, err)
	reader, err := b.OpenFile(ctx, "f", os.O_RDONLY, 0)
	require.NoError(t, err)
	list := func(name string) error {
		for _, err := range b.ReadDir(ctx, name) {
			return err
		}
		return nil
	}
	one := []byte{1}
	for code, errs := range map[syscall.Errno][]error{
		syscall.ENOENT: {
			errorOf(b.OpenFile(ctx, "x", os.O_RDONLY, 0)), errorOf(b.ReadFile(ctx, "x")), errorOf(b.Readlink(ctx, "x")), list("x"),
			b.Remove(ctx, "x"), b.Rename(ctx, "x", "y"), b.Rename(ctx, "x/y", "y"), b.Rename(ctx, "f", "x/y"), b.Link(ctx, "x", "y"),
			b.SetAttr(ctx, "x", storage.Attr{}), b.Symlink(ctx, "", "x"), b.WriteFile(ctx, "x/y", text, 0),
		},
		syscall.ENOTDIR:      {errorOf(b.Lstat(ctx, "l/e")), list("f"), b.Rename(ctx, "d", "f")},
		syscall.EISDIR:       {errorOf(b.ReadFile(ctx, "d")), b.WriteFile(ctx, "d", text, 0), b.Rename(ctx, "f", "d")},
		syscall.EEXIST:       {b.Symlink(ctx, "x", "f"), b.Link(ctx, "f", "l")},
		syscall.ENOTEMPTY:    {b.Rename(ctx, "d/e", "d")},
		syscall.ELOOP:        {errorOf(b.OpenFile(ctx, "l", os.O_RDONLY, 0))},
		syscall.EPERM:        {b.Link(ctx, "d", "x")},
		syscall.EBUSY:        {b.Rename(ctx, ".", "x")},
		syscall.ENOTSUP:      {b.SetAttr(ctx, "l", storage.Attr{Mode: new(fs.FileMode(0))})},
		syscall.EBADF:        {errorOf(writer.ReadAt(one, 0)), errorOf(reader.WriteAt(one, 0))},
		syscall.EFBIG:        {errorOf(writer.WriteAt(one, math.MaxInt64))},
		syscall.ENAMETOOLONG: {b.Mkdir(ctx, strings.Repeat("n", 256), 0), b.Symlink(ctx, strings.Repeat("n", 4096), "x")},
		syscall.EINVAL: {
			b.Mkdir(ctx, "..", 0), b.Remove(ctx, "."), b.Rename(ctx, "d", "d/x"), b.Symlink(ctx, "\x00", "x"), errorOf(b.Readlink(ctx, "f")),
			errorOf(reader.ReadAt(one, -1)), errorOf(writer.WriteAt(one, -1)), reader.Truncate(0),
		},
	} {
		for i, err := range errs {
			require.ErrorIs(t, err, code, "case %d", i)
		}
	}
	require.NoError(t, writer.Close())
	for _, err := range []error{
		errorOf(writer.ReadAt(one, 0)), errorOf(writer.WriteAt(one, 0)), errorOf(writer.Stat()),
		writer.Truncate(0), writer.Sync(), writer.SetAttr(storage.Attr{}), writer.Close(),
	} {
		require.ErrorIs(t, err, fs.ErrClosed)
	}
}

func TestAFullTreeLosesNothing(t *testing.T) {
	b := memory.New(1 << 20)
	require.NoError(t, b.WriteFile(ctx, "f", strings.NewReader("kept"), 0o644))
	before := used(b)
	b.SetCapacity(before)
	f, err := b.OpenFile(ctx, "f", os.O_RDWR|os.O_APPEND, 0)
	require.NoError(t, err)
	for _, err := range []error{
		b.Mkdir(ctx, "d", 0), b.Link(ctx, "f", "g"), b.Rename(ctx, "f", "longer"), f.Truncate(5), errorOf(f.WriteAt([]byte{1}, 0)),
		b.WriteFile(ctx, "f", strings.NewReader("longer"), 0),
	} {
		require.ErrorIs(t, err, syscall.ENOSPC)
	}
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	require.ErrorIs(t, b.WriteFile(cancelled, "f", strings.NewReader("x"), 0), context.Canceled)
	data, err := io.ReadAll(io.NewSectionReader(f, 0, 99))
	require.NoError(t, err)
	require.Equal(t, "kept", string(data))
	require.Equal(t, before, used(b))
}

func TestOwnerAndAccessTimeAreKept(t *testing.T) {
	b, at := memory.New(0), time.Unix(5, 0)
	require.NoError(t, b.SetAttr(ctx, ".", storage.Attr{UID: new(uint32(7)), GID: new(uint32(8)), AccessTime: at}))
	info, err := b.Lstat(ctx, ".")
	require.NoError(t, err)
	require.Equal(t, []any{true, uint32(7), uint32(8), at}, []any{info.HasOwner, info.UID, info.GID, info.AccessTime})
}
