//go:build unix

package toolkit

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoToolLeavesTheWorkspace(t *testing.T) {
	outside := t.TempDir()
	canary := filepath.Join(outside, "canary")
	require.NoError(t, os.WriteFile(canary, []byte("alive"), 0o600))
	k, dir := onFolder(t, Options{Programs: ProgramsOff})
	require.NoError(t, os.Symlink(outside, filepath.Join(dir, "absolute")))
	require.NoError(t, os.Symlink(must(filepath.Rel(dir, outside)), filepath.Join(dir, "relative")))
	play(t, k, `write {"path":"f","content":"mine"} => wrote`)
	for _, way := range []string{outside, must(filepath.Rel(dir, outside)), "absolute", "relative"} {
		play(t, k, strings.NewReplacer(`"OUT`, `"`+way, ` OUT`, ` `+way).Replace(`
			read {"path":"OUT/canary"} => PATH_OUT_OF_BOUNDS
			write {"path":"OUT/canary","content":"x"} => PATH_OUT_OF_BOUNDS
			write {"path":"OUT/new/file","content":"x"} => PATH_OUT_OF_BOUNDS
			edit {"path":"OUT/canary","old":"alive","new":"x"} => PATH_OUT_OF_BOUNDS
			ls {"path":"OUT"} => PATH_OUT_OF_BOUNDS
			stat {"path":"OUT/canary"} => PATH_OUT_OF_BOUNDS
			search {"path":"OUT","query":"alive"} => PATH_OUT_OF_BOUNDS
			mkdir {"path":"OUT/new"} => PATH_OUT_OF_BOUNDS
			rm {"path":"OUT/canary","force":true} => PATH_OUT_OF_BOUNDS
			mv {"from":"OUT/canary","to":"g"} => PATH_OUT_OF_BOUNDS
			mv {"from":"f","to":"OUT/canary","overwrite":true} => PATH_OUT_OF_BOUNDS
			cp {"from":"OUT/canary","to":"g"} => PATH_OUT_OF_BOUNDS
			cp {"from":"f","to":"OUT/new"} => PATH_OUT_OF_BOUNDS
			shell {"command":"cat OUT/canary || echo x > OUT/canary || cp f OUT/new"} => FAILED`))
	}
	play(t, k, `
		search {"query":"alive"} => <[no matches]>
		stat {"path":"absolute"} => absolute (link)
		rm {"path":"absolute","recursive":true} => removed`)
	assert.Equal(t, "alive", string(must(os.ReadFile(canary))))
	assert.Len(t, must(os.ReadDir(outside)), 1)
}

func TestAWorkspaceAnswersToBothOfItsNames(t *testing.T) {
	dir, link := must(filepath.EvalSymlinks(t.TempDir())), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(dir, link))
	k := must(Open(t.Context(), link, Options{}))
	defer k.Close()
	play(t, k, `
		write {"path":"`+link+`/f","content":"x"} => <wrote 1 bytes to f>
		read {"path":"`+dir+`/f"} => <x>
		stat {"path":"`+link+`"} => <. (directory)
		rm {"path":"`+link+`","recursive":true} => refusing`)
}

func TestWhatCannotBeAWorkspace(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(dir+"/file", nil, 0o600))
	require.NoError(t, os.MkdirAll(dir+"/{{name}}/src", 0o700))
	for name, reason := range map[string]string{"none": "FILE_NOT_FOUND", "file": "NOT_A_DIRECTORY", "{{name}}/src": "open a folder above"} {
		_, err := Open(t.Context(), filepath.Join(dir, name), Options{})
		assert.ErrorContains(t, err, reason)
	}
	_, err := Open(t.Context(), dir, Options{MaxJobs: -1})
	assert.ErrorContains(t, err, "negative")

	k := must(Open(t.Context(), dir, Options{}))
	defer k.Close()
	play(t, k, `write {"path":"{{name}}/src/:a","content":"x"} => wrote`)
}

func TestANamedPipeHoldsNoToolUp(t *testing.T) {
	k, dir := onFolder(t, Options{})
	require.NoError(t, os.Mkdir(dir+"/d", 0o700))
	require.NoError(t, syscall.Mkfifo(dir+"/d/pipe", 0o600))
	play(t, k, `
		ls {"path":"d"} => d/pipe (other)
		search {"query":"x"} => <[no matches]>
		cp {"from":"d","to":"e","recursive":true} => left out 1
		read {"path":"d/pipe"} => <PERMISSION_DENIED
		edit {"path":"d/pipe","old":"a","new":"b"} => <PERMISSION_DENIED`)
}
