package sqlite_test

import (
	"database/sql"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/examples/sqlite"
	"github.com/skills-fs/skills-fs/vfs/storage"
	"github.com/skills-fs/skills-fs/vfs/vfstest"
)

func open(t *testing.T, file string) *sqlite.Backend {
	b, err := sqlite.Open(t.Context(), file)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	return b
}

func TestConformance(t *testing.T) {
	require.NoError(t, vfstest.TestBackend(t.Context(), open(t, filepath.Join(t.TempDir(), "files.db"))))
}

func TestFilesOutliveTheProcessThatWroteThem(t *testing.T) {
	ctx, file := t.Context(), filepath.Join(t.TempDir(), "odd name?#%.db")
	b := open(t, file)
	require.NoError(t, b.Mkdir(ctx, "\xff", 0o755))
	require.NoError(t, b.WriteFile(ctx, "\xff/\xfe", strings.NewReader("kept"), 0o644))
	require.NoError(t, b.Rename(ctx, "\xff", "é"))
	require.NoError(t, b.Close())
	require.FileExists(t, file)
	data, err := open(t, file).ReadFile(ctx, "é/\xfe")
	require.NoError(t, err)
	require.Equal(t, "kept", string(data))
}

func TestOtherDatabasesAreRefusedUnchanged(t *testing.T) {
	for statement, want := range map[string]string{
		"PRAGMA application_id = 0x736b6673; PRAGMA user_version = 2": "has format 2", "CREATE TABLE theirs (x)": "another program",
		"PRAGMA user_version = 1; CREATE TABLE theirs (x)": "another program",
	} {
		file := filepath.Join(t.TempDir(), "other.db")
		db, err := sql.Open("sqlite", file)
		require.NoError(t, err)
		_, err = db.Exec(statement)
		require.NoError(t, err)
		require.NoError(t, db.Close())
		before, _ := os.ReadFile(file)
		_, err = sqlite.Open(t.Context(), file)
		require.ErrorContains(t, err, want)
		after, _ := os.ReadFile(file)
		require.Equal(t, before, after)
	}
	_, err := sqlite.Open(t.Context(), "")
	require.ErrorContains(t, err, "name")
}

// These are the calls that arrive when another caller changed the tree after
// the filesystem's checks.
func TestALostRaceLeavesTheTreeWhole(t *testing.T) {
	ctx, b := t.Context(), open(t, filepath.Join(t.TempDir(), "files.db"))
	require.NoError(t, b.Mkdir(ctx, "dir", 0o755))
	require.NoError(t, b.WriteFile(ctx, "file", strings.NewReader(""), 0o644))
	require.ErrorIs(t, b.Mkdir(ctx, "gone/dir", 0o755), syscall.ENOENT)
	require.ErrorIs(t, b.Mkdir(ctx, "file/dir", 0o755), syscall.ENOTDIR)
	require.ErrorIs(t, b.WriteFile(ctx, "dir", strings.NewReader(""), 0o644), syscall.EEXIST)
	require.ErrorIs(t, b.Rename(ctx, "gone", "new"), syscall.ENOENT)
	require.ErrorIs(t, b.Rename(ctx, "file", "gone/file"), syscall.ENOENT)
	require.ErrorIs(t, b.Rename(ctx, "dir", "dir/in"), syscall.EINVAL)
	require.ErrorIs(t, b.SetAttr(ctx, "gone", storage.Attr{}), syscall.ENOENT)
	require.ErrorIs(t, b.SetAttr(ctx, "file", storage.Attr{UID: new(uint32(7))}), syscall.EPERM)
	var endless io.Reader = rand.NewChaCha8([32]byte{})
	require.ErrorIs(t, b.WriteFile(ctx, "file", endless, 0o644), syscall.EFBIG)
}
