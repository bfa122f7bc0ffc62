//go:build unix

package hostdir

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

var ctx = context.Background()

func errorOf[T any](_ T, err error) error { return err }

func open(t *testing.T) (*Backend, string) {
	root := filepath.Join(t.TempDir(), "root")
	require.NoError(t, os.Mkdir(root, 0o755))
	b, err := Open(root)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	return b, root
}

func (b *Backend) put(name, text string) error {
	return b.WriteFile(ctx, name, strings.NewReader(text), 0o644)
}

func (b *Backend) list(ctx context.Context, name string) (names []string, err error) {
	for info, err := range b.ReadDir(ctx, name) {
		if err != nil {
			return nil, err
		}
		names = append(names, info.Name)
	}
	return names, nil
}

func TestNoNameLeavesTheFolder(t *testing.T) {
	// Without direct, folders are opened as on a system that has no openat2.
	for _, direct := range []bool{true, false} {
		b, root := open(t)
		b.host.direct = b.host.direct && direct
		outside := filepath.Dir(root)
		require.NoError(t, os.WriteFile(outside+"/f", []byte("outside"), 0o644))
		require.NoError(t, b.Mkdir(ctx, "d", 0o755))
		require.NoError(t, b.put("d/own", "x"))
		require.NoError(t, b.Symlink(ctx, "..", "up"))
		require.NoError(t, b.Symlink(ctx, outside, "abs"))
		for _, name := range []string{"../f", "up/f", "abs/f", outside + "/f", "d/../../f", ".."} {
			for i, err := range []error{
				errorOf(b.Lstat(ctx, name)), errorOf(b.ReadFile(ctx, name)), errorOf(b.Readlink(ctx, name)), errorOf(b.list(ctx, name)),
				errorOf(b.OpenFile(ctx, name, os.O_WRONLY|os.O_TRUNC, 0)), b.put(name, "x"), b.Mkdir(ctx, name, 0o755),
				b.Remove(ctx, name), b.Rename(ctx, name, "in"), b.Rename(ctx, "d/own", name), b.Link(ctx, name, "in"),
				b.Symlink(ctx, "x", name), b.SetAttr(ctx, name, storage.Attr{Mode: new(fs.FileMode(0))}),
			} {
				require.Equal(t, syscall.EACCES, err, "%s, case %d", name, i)
			}
		}
		require.NoError(t, b.Symlink(ctx, "../f", "last"))
		require.Equal(t, syscall.ELOOP, errorOf(b.ReadFile(ctx, "last")))
		require.Equal(t, syscall.ELOOP, b.put("last", "x"))
		require.Equal(t, syscall.ENOTSUP, b.SetAttr(ctx, "last", storage.Attr{Mode: new(fs.FileMode(0))}))
		data, _ := os.ReadFile(outside + "/f")
		require.Equal(t, "outside", string(data))
	}
}

func TestAFIFOIsListedButNeverOpened(t *testing.T) {
	b, root := open(t)
	require.NoError(t, syscall.Mkfifo(root+"/fifo", 0o644))
	info, err := b.Lstat(ctx, "fifo")
	require.NoError(t, err)
	require.Equal(t, fs.ModeNamedPipe, info.Mode.Type())
	require.Equal(t, syscall.EACCES, errorOf(b.ReadFile(ctx, "fifo")))
	require.Equal(t, syscall.EACCES, b.put("fifo", "x"))
	require.Equal(t, syscall.EISDIR, errorOf(b.ReadFile(ctx, ".")))
	require.ErrorIs(t, errorOf(Open(root+"/fifo")), syscall.ENOTDIR)
	require.ErrorIs(t, errorOf(Open("")), fs.ErrNotExist)
}

func TestWrittenFilesAreNeverSetuid(t *testing.T) {
	b, root := open(t)
	const all = fs.ModeSetuid | fs.ModeSetgid | 0o755
	for name, change := range map[string]func(name string) error{
		"replaced": func(name string) error { return b.put(name, "x") },
		"chmod":    func(name string) error { return b.SetAttr(ctx, name, storage.Attr{Mode: new(all)}) },
		"opened": func(name string) error {
			f, err := b.OpenFile(ctx, name, os.O_WRONLY|os.O_CREATE, 0)
			require.NoError(t, err)
			return f.Close()
		},
	} {
		require.NoError(t, b.put(name, ""))
		require.NoError(t, os.Chmod(root+"/"+name, all))
		before, _ := b.Lstat(ctx, name)
		require.NotZero(t, before.Mode&fs.ModeSetuid)
		require.NoError(t, change(name))
		after, _ := b.Lstat(ctx, name)
		require.EqualValues(t, 0o755, after.Mode, name)
	}
}

func TestDraftsAreHiddenAndGoWithTheirFolder(t *testing.T) {
	b, root := open(t)
	require.NoError(t, b.Mkdir(ctx, "d", 0o755))
	require.NoError(t, os.WriteFile(root+"/d/"+draftPrefix+"crashed", nil, 0o600))
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	require.ErrorIs(t, b.WriteFile(cancelled, "d/f", strings.NewReader("x"), 0o644), context.Canceled)
	require.ErrorIs(t, errorOf(b.list(cancelled, "d")), context.Canceled)
	onHost, _ := os.ReadDir(root + "/d")
	require.Len(t, onHost, 1, "the cancelled write left no draft")
	names, err := b.list(ctx, "d")
	require.NoError(t, err)
	require.Empty(t, names)
	require.Equal(t, syscall.EACCES, b.put("d/"+draftPrefix+"mine", ""))
	require.NoError(t, b.Remove(ctx, "d"))
}

func TestHardLinksStayTogether(t *testing.T) {
	b, _ := open(t)
	require.NoError(t, b.put("a", "old"))
	require.NoError(t, b.Link(ctx, "a", "b"))
	for _, text := range []string{"much longer", "s", ""} {
		require.NoError(t, b.put("a", text))
		data, err := b.ReadFile(ctx, "b")
		require.NoError(t, err)
		require.Equal(t, text, string(data))
	}
}

func TestOpenFilesOutliveTheBackend(t *testing.T) {
	b, _ := open(t)
	f, err := b.OpenFile(ctx, "f", os.O_RDWR|os.O_CREATE, 0o644)
	require.NoError(t, err)
	require.NoError(t, b.Close())
	require.ErrorIs(t, errorOf(b.Lstat(ctx, "f")), fs.ErrClosed)
	require.Equal(t, syscall.EINVAL, errorOf(f.WriteAt([]byte{1}, -1)))
	require.Equal(t, syscall.EINVAL, errorOf(f.ReadAt([]byte{1}, -1)))
	require.NoError(t, f.SetAttr(storage.Attr{AccessTime: time.Unix(5, 0), GID: new(uint32(os.Getgid()))}))
	require.NoError(t, f.SetAttr(storage.Attr{ModTime: time.Unix(6, 0)}))
	info, err := f.Stat()
	require.NoError(t, err)
	require.Equal(t, []int64{5, 6}, []int64{info.AccessTime.Unix(), info.ModTime.Unix()})
	require.NoError(t, f.Close())
	require.ErrorIs(t, errorOf(f.Stat()), fs.ErrClosed)
}

func TestAttributesByName(t *testing.T) {
	b, _ := open(t)
	require.NoError(t, b.Mkdir(ctx, "d", fs.ModeSticky|0o777))
	require.NoError(t, b.SetAttr(ctx, "d", storage.Attr{GID: new(uint32(os.Getgid())), Mode: new(fs.ModeSticky | fs.ModeSetgid | 0o770)}))
	require.NoError(t, b.Mkdir(ctx, "d/e", 0o777))
	info, err := b.Lstat(ctx, "d")
	require.NoError(t, err)
	require.Equal(t, fs.ModeDir|fs.ModeSticky|fs.ModeSetgid|0o770, info.Mode)
	require.Equal(t, syscall.ENOENT, b.SetAttr(ctx, "missing", storage.Attr{}))
	require.Equal(t, syscall.EINVAL, errorOf(b.Lstat(ctx, "d/")))
	require.Equal(t, syscall.ENOTEMPTY, b.Remove(ctx, "d"))
}

func TestAFileThatMisstatesItsSizeIsReadWhole(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs /proc")
	}
	b, err := Open("/proc/self")
	require.NoError(t, err)
	defer b.Close()
	want, _ := os.ReadFile("/proc/self/cmdline")
	got, err := b.ReadFile(ctx, "cmdline")
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestReplaced(t *testing.T) {
	_, root := open(t)
	current := root + ".current"
	require.NoError(t, os.Symlink(root, current))
	b, err := Open(current)
	require.NoError(t, err)
	defer b.Close()
	require.False(t, b.Replaced())
	require.NoError(t, os.Remove(current))
	require.False(t, b.Replaced(), "nothing has taken its place")
	require.NoError(t, os.Symlink(t.TempDir(), current))
	require.True(t, b.Replaced())
	require.NoError(t, os.Remove(current))
	require.NoError(t, os.Symlink("/dev", current))
	require.True(t, b.Replaced(), "on another device")
}

func TestIdentitiesOfOtherDevicesDoNotCollide(t *testing.T) {
	ids := identities{home: 1}
	require.EqualValues(t, 7, ids.of(1, 7))
	seen := map[uint64]bool{0: true, 7: true}
	for _, file := range [][2]uint64{{2, 7}, {3, 7}, {2, 8}, {1, 1<<60 | 7}} {
		id := ids.of(file[0], file[1])
		require.False(t, seen[id])
		require.Equal(t, id, ids.of(file[0], file[1]))
		seen[id] = true
	}
	for device := range uint64(1 << 16) {
		ids.of(device, 7)
	}
	require.Zero(t, ids.of(1<<20, 7), "no identity is better than a shared one")
}
