package skillgen

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWritersTakeTurns(t *testing.T) {
	w, dir := newWriter(t)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			report, err := NewWriter(w.root, w.owner).Write([]Folder{folder("a", "SKILL.md", fmt.Sprint(i))})
			assert.NoError(t, err)
			assert.Empty(t, report.Kept)
		})
	}
	group.Wait()
	write(t, w)
	assert.Empty(t, contents(t, dir))
}

func TestLinksAreNeitherFollowedNorReplaced(t *testing.T) {
	w, dir := newWriter(t)
	save(t, dir, "real/SKILL.md", "own")
	require.NoError(t, os.Mkdir(filepath.Join(dir, "b"), 0o755))
	for link, target := range map[string]string{"a": "real", "b/SKILL.md": "missing", "b/scripts": "."} {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "b/pipe"), 0o644))
	report := write(t, w, folder("a", "new", "1"), folder("b", "SKILL.md", "1", "scripts/x", "1", "pipe", "1"))
	assert.Equal(t, []string{"a", "b/SKILL.md", "b/scripts/x", "b/pipe"}, keptPaths(report))
	assert.Equal(t, map[string]string{"real/SKILL.md": "own"}, contents(t, dir))
}

func TestScriptsAreExecutable(t *testing.T) {
	w, dir := newWriter(t)
	f := folder("a", "scripts/x", "true")
	for _, executable := range []bool{true, false, true} {
		f.Files[0].Executable = executable
		write(t, w, f)
		info, err := os.Lstat(filepath.Join(dir, "a/scripts/x"))
		require.NoError(t, err)
		assert.Equal(t, executable, info.Mode()&0o100 != 0)
	}
}

// The test runs itself again in namespaces of its own, where it may mount.
func TestWritesGoUnderACoveringMount(t *testing.T) {
	if os.Getenv("SKILLGEN_TEST_MAY_MOUNT") == "" {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "SKILLGEN_TEST_MAY_MOUNT=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil && os.Getenv("CI") != "true" {
			t.Skip("needs user namespaces:", err)
		}
		require.NoError(t, err, "%s", out)
		return
	}
	for _, covered := range []string{".", "a"} {
		w, dir := newWriter(t)
		write(t, w, folder("a", "SKILL.md", "1", "old", "1"))
		point := filepath.Join(dir, covered)
		require.NoError(t, w.Hold(point))
		require.NoError(t, syscall.Mount("cover", point, "tmpfs", syscall.MS_RDONLY, ""))
		_, err := w.Write([]Folder{folder("a", "SKILL.md", "2"), folder("b", "SKILL.md", "2")})
		require.NoError(t, syscall.Unmount(point, 0))
		require.NoError(t, err)
		assert.Equal(t, map[string]string{"a/SKILL.md": "2", "b/SKILL.md": "2"}, contents(t, dir))
	}
}

func TestHeldFolderIsNotRemoved(t *testing.T) {
	w, dir := newWriter(t)
	write(t, w, folder("a", "SKILL.md", "1"))
	assert.ErrorIs(t, w.Hold(filepath.Join(dir, "missing")), os.ErrNotExist)
	require.NoError(t, w.Hold(t.TempDir()))
	require.NoError(t, w.Hold(filepath.Join(dir, "a")))
	assert.Equal(t, []string{"a/SKILL.md"}, write(t, w).Removed)
	assert.DirExists(t, filepath.Join(dir, "a"))
}
