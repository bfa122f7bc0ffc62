package skillgen

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newWriter(t *testing.T) (*Writer, string) {
	t.Helper()
	dir := t.TempDir()
	root, err := os.OpenRoot(dir)
	require.NoError(t, err)
	w := NewWriter(root, "mine.json")
	t.Cleanup(func() {
		assert.NoError(t, w.Close())
		assert.NoError(t, root.Close())
	})
	return w, dir
}

// folder takes names and contents in turn.
func folder(name string, files ...string) Folder {
	f := Folder{Name: name}
	for i := 0; i < len(files); i += 2 {
		f.Files = append(f.Files, File{Name: files[i], Data: []byte(files[i+1])})
	}
	return f
}

func write(t *testing.T, w *Writer, folders ...Folder) Report {
	t.Helper()
	report, err := w.Write(folders)
	require.NoError(t, err)
	return report
}

func save(t *testing.T, dir, name, text string) {
	t.Helper()
	name = filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
	require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
}

// contents has every regular file but the manifests.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	all, fsys := map[string]string{}, os.DirFS(dir)
	require.NoError(t, fs.WalkDir(fsys, ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.Type().IsRegular() && e.Name() != manifestName {
			var data []byte
			data, err = fs.ReadFile(fsys, name)
			all[name] = string(data)
		}
		return err
	}))
	return all
}

func keptPaths(r Report) []string {
	var paths []string
	for _, k := range r.Kept {
		paths = append(paths, k.Path)
	}
	return paths
}

func TestWriteUpdatesAndRemoves(t *testing.T) {
	w, dir := newWriter(t)
	first := []Folder{folder("a", "SKILL.md", "1", "scripts/x", "x"), folder("b", "references/deep/y", "y")}
	assert.Equal(t, Report{Written: []string{"a/SKILL.md", "a/scripts/x", "b/references/deep/y"}}, write(t, w, first...))

	w.step = func() { t.Error("an unchanged skill was written") }
	assert.Zero(t, write(t, w, first...))
	w.step = func() {}

	report := write(t, w, folder("a", "SKILL.md", "2", "scripts/x/now-a-folder", "z"))
	assert.Equal(t, []string{"a/scripts/x", "b/references/deep/y"}, report.Removed)
	assert.Equal(t, map[string]string{"a/SKILL.md": "2", "a/scripts/x/now-a-folder": "z"}, contents(t, dir))
	assert.NoDirExists(t, filepath.Join(dir, "b"))

	_, err := w.Update([]Folder{folder("c", "SKILL.md", "3")})
	require.NoError(t, err)
	assert.Len(t, contents(t, dir), 3)
}

func TestUsersFilesStay(t *testing.T) {
	w, dir := newWriter(t)
	save(t, dir, "a/SKILL.md", "own")
	save(t, dir, "a/same", "same")
	report := write(t, w, folder("a", "SKILL.md", "1", "AGENTS.md", "1", "same", "same", "plain", "1"))
	assert.Equal(t, []string{"a/SKILL.md"}, keptPaths(report))

	save(t, dir, "a/AGENTS.md", "edited")
	report = write(t, w, folder("a", "SKILL.md", "2", "AGENTS.md", "2", "same", "2", "plain", "2"))
	assert.Equal(t, []string{"a/SKILL.md", "a/AGENTS.md", "a/same"}, keptPaths(report))
	assert.Contains(t, report.Kept[1].Reason, "edited")

	assert.Equal(t, []string{"a/AGENTS.md"}, keptPaths(write(t, w)))
	assert.Equal(t, map[string]string{"a/SKILL.md": "own", "a/AGENTS.md": "edited", "a/same": "same"}, contents(t, dir))
}

func TestEditDuringAWriteStays(t *testing.T) {
	w, dir := newWriter(t)
	write(t, w, folder("a", "SKILL.md", "1"))
	w.step = func() { save(t, dir, "a/SKILL.md", "edited") }
	assert.Equal(t, []string{"a/SKILL.md"}, keptPaths(write(t, w, folder("a", "SKILL.md", "2"))))
	assert.Equal(t, map[string]string{"a/SKILL.md": "edited"}, contents(t, dir))
}

func TestOtherOwnersAndCopiesStay(t *testing.T) {
	w, dir := newWriter(t)
	write(t, NewWriter(w.root, "theirs.json"), folder("a", "SKILL.md", "theirs"))
	report := write(t, w, folder("a", "SKILL.md", "mine"), folder("b", "SKILL.md", "mine"))
	require.Len(t, report.Kept, 1)
	assert.Contains(t, report.Kept[0].Reason, "theirs.json")

	require.NoError(t, os.CopyFS(filepath.Join(dir, "copy"), os.DirFS(filepath.Join(dir, "b"))))
	save(t, dir, "README.md", "notes")
	write(t, w)
	assert.Equal(t, map[string]string{"a/SKILL.md": "theirs", "copy/SKILL.md": "mine", "README.md": "notes"}, contents(t, dir))
}

func TestUnreadableManifestProtectsTheFolder(t *testing.T) {
	for text, says := range map[string]string{
		`{"version": 2, "files": 7}`: "newer",
		`{"vers`:                     "damaged",
		`{"version": 1, "files": {"../b/x": []}}`: "../b/x",
	} {
		w, dir := newWriter(t)
		write(t, w, folder("a", "SKILL.md", "1"))
		save(t, dir, "a/"+manifestName, text)
		report := write(t, w, folder("a", "SKILL.md", "2"))
		require.Len(t, report.Kept, 1)
		assert.Contains(t, report.Kept[0].Reason, says)
		write(t, w)
		assert.Equal(t, map[string]string{"a/SKILL.md": "1"}, contents(t, dir))
	}
}

func TestBadFoldersAreRefusedBeforeAnyChange(t *testing.T) {
	w, dir := newWriter(t)
	for _, bad := range []Folder{folder(".."), folder("b", "../x", ""), folder("b", manifestName, ""), folder("a")} {
		_, err := w.Write([]Folder{folder("a", "SKILL.md", "1"), bad})
		assert.Error(t, err)
	}
	assert.Empty(t, contents(t, dir))
}

func TestOneFailureDoesNotStopTheRest(t *testing.T) {
	w, dir := newWriter(t)
	_, err := w.Write([]Folder{folder("a", strings.Repeat("x", 300), "1"), folder("b", "SKILL.md", "1")})
	assert.ErrorContains(t, err, `skill "a"`)
	assert.Equal(t, map[string]string{"b/SKILL.md": "1"}, contents(t, dir))
}

// crash stops a write at its nth change, leaving the disk as it was then, and
// reports whether there was one.
func crash(t *testing.T, w *Writer, dir string, n int, folders ...Folder) bool {
	t.Helper()
	frozen := filepath.Join(t.TempDir(), "frozen")
	w.step = func() {
		if n--; n == -1 {
			require.NoError(t, os.CopyFS(frozen, os.DirFS(dir)))
		}
	}
	write(t, w, folders...)
	w.step = func() {}
	if n >= 0 {
		return false
	}
	for _, name := range []string{"a", "b", "c"} {
		require.NoError(t, os.RemoveAll(filepath.Join(dir, name)))
	}
	require.NoError(t, os.CopyFS(dir, os.DirFS(frozen)))
	return true
}

func TestCrashAtAnyStepLosesNothing(t *testing.T) {
	version := func(v string) Folder { return folder("a", "SKILL.md", v, "own", v, "scripts/"+v, v) }
	for n := 0; ; n++ {
		w, dir := newWriter(t)
		save(t, dir, "a/own", "own")
		write(t, w, version("1"), folder("b", "SKILL.md", "1"))
		if !crash(t, w, dir, n, version("2"), folder("c", "SKILL.md", "2")) {
			require.Greater(t, n, 15)
			return
		}
		assert.Contains(t, []string{"1", "2"}, contents(t, dir)["a/SKILL.md"])
		crash(t, w, dir, n%7, version("3"))

		assert.Equal(t, []string{"a/own"}, keptPaths(write(t, w, version("4"))), "step %d", n)
		assert.Equal(t, map[string]string{"a/own": "own", "a/SKILL.md": "4", "a/scripts/4": "4"}, contents(t, dir), "step %d", n)
	}
}
