package toolkit

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// onTree has /m in memory, the stream /q, and the action /send, which it counts.
func onTree(t *testing.T, opts Options) (*Toolkit, *atomic.Int32) {
	fs, actions := must(vfs.NewFileSystem(vfs.Config{})), new(atomic.Int32)
	require.NoError(t, fs.AddProvider("p", vfs.ProviderFunc(func(_ context.Context, r vfs.Request) ([]byte, error) {
		if actions.Add(1); strings.Contains(string(r.Params), "bad") {
			return nil, vfs.Errorf(syscall.ENOENT, "no such room")
		}
		return r.Params, nil
	})))
	require.NoError(t, fs.Mount(vfs.MountEntry{Path: "/m", Kind: vfs.KindMemory}, vfs.MountEntry{Path: "/app/q", Kind: vfs.KindStream},
		vfs.MountEntry{Path: "/app/send", Kind: vfs.KindAPI, Provider: "p", Write: "send"}))
	k := must(New(t.Context(), fs.Client, opts))
	t.Cleanup(func() { assert.NoError(t, k.Close()); assert.NoError(t, fs.Close()) })
	return k, actions
}

func onFolder(t *testing.T, opts Options) (*Toolkit, string) {
	k, err := Open(t.Context(), t.TempDir(), opts)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, k.Close()) })
	return k, k.host.dir
}

// play runs lines of the form "tool {json} => what its text or error holds".
func play(t *testing.T, k *Toolkit, script string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(script)) {
		call, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		name, args, _ := strings.Cut(call, " ")
		reply, err := k.Call(t.Context(), name, json.RawMessage(args))
		if err != nil {
			reply.Text = err.Error()
		}
		assert.Contains(t, "<"+strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(reply.Text)+">", want, call)
	}
}

func TestFileTools(t *testing.T) {
	k, _ := onFolder(t, Options{Programs: ProgramsOff})
	play(t, k, `
		write {"path":"a/f","content":"one\r\ntwo\né two\r\n"} => <wrote 17 bytes to a/f>
		read {"path":"a/f","startLine":2,"endLine":2} => <two\n>
		search {"query":"TWO","ignoreCase":true} => <a/f:2:1: two\na/f:3:3: é two\n>
		search {"query":"t.o","regex":true,"limit":1} => [cut
		search {"query":"t.o"} => <[no matches]>
		edit {"path":"a/f","old":"two","new":"x"} => matches 2 times
		edit {"path":"a/f","old":"none","new":"x"} => matches nothing
		edit {"path":"a/f","old":"two","new":"$$ $& $1","all":true} => replaced 2
		read {"path":"a/f"} => <one\r\n$$ $& $1\né $$ $& $1\r\n>
		edit {"path":"a/f","old":"one\n$$","new":"1\n2"} => replaced 1
		edit {"path":"a/f","old":"^(é).*1","new":"${1}!","regex":true,"expand":true} => replaced 1
		edit {"path":"a/f","old":"(2)","new":"$1","regex":true} => replaced 1
		read {"path":"a/f"} => <1\r\n$1 $& $1\né!\r\n>
		write {"path":"a/bin","content":"/wAk","base64":true} => wrote 3
		read {"path":"a/bin","json":true} => "content":"/wAk","encoding":"base64"
		search {"query":"$","path":"a/bin"} => no matches
		shell {"command":"ln -s f a/link; chmod 700 a/f"} => COMPLETED
		edit {"path":"a/link","old":"!","new":"?"} => replaced 1
		cp {"from":"a","to":"a/in","recursive":true} => into itself
		cp {"from":"a","to":"b"} => set recursive
		cp {"from":"a","to":"b/c","recursive":true} => copied: b/c
		cp {"from":"a","to":"b/c","recursive":true} => FILE_EXISTS
		cp {"from":"a","to":"b/c","recursive":true,"overwrite":true} => copied
		stat {"path":"b/c/f"} => bytes) 0700
		stat {"path":"b/c/link","json":true} => "target":"f"
		ls {"path":"b","recursive":true} => <b/c (directory)\nb/c/bin (3 bytes)\n
		mv {"from":"a/f","to":"a/bin"} => FILE_EXISTS
		mv {"from":"a/f","to":"a/bin","overwrite":true} => moved
		read {"path":"a/f"} => FILE_NOT_FOUND
		ls {"path":"a/bin"} => NOT_A_DIRECTORY
		mkdir {"path":"a/bin"} => FILE_EXISTS
		mkdir {"path":"x/y"} => made: x/y
		mkdir {"path":"x"} => exists: x
		rm {"path":"x"} => set recursive
		rm {"path":"x","recursive":true} => removed: x
		rm {"path":"x","force":true} => absent: x
		write {"path":"a/bin"} => INVALID_INPUT
		read {"path":"a/bin","line":1} => read takes path, startLine
		read null => INVALID_INPUT
		read {"path":"a/bin","startLine":3,"endLine":1} => INVALID_INPUT
		search {"query":"(","regex":true} => INVALID_INPUT
		nothing {} => no tool
		shell {"command":"command -v sync"} => <[FAILED, exit code 1]>
		shell {"command":"sync"} => host programs are off`)
}

func TestOnlyWriteAndShellActAndOnlyReadTakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k, actions := onTree(t, Options{})
		play(t, k, `
			write {"path":"m/p","content":"{}"} => wrote
			write {"path":"app/q","content":"r1\nr2\n"} => wrote
			cp {"from":"m/p","to":"app/send","overwrite":true} => use write
			cp {"from":"app/q","to":"m/q"} => is a stream
			cp {"from":"app","to":"m/app","recursive":true} => left out
			mv {"from":"m/p","to":"app/send","overwrite":true} => PERMISSION_DENIED
			edit {"path":"app/send","old":"e","new":"{}"} => action file
			search {"query":"r1","path":"app/q"} => is a stream
			search {"query":"r2","path":"app"} => <
			write {"path":"app/send","content":""} => performs no action
			write {"path":"app/sned","content":"{}"} => FILE_NOT_FOUND
			rm {"path":".","recursive":true} => refusing
			rm {"path":"m/.","recursive":true} => refusing
			read {"path":"m/p"} => <{}>
			read {"path":"app/q","endLine":1} => <r1\n>
			read {"path":"app/q.wait"} => <r2\n>
			read {"path":"app/q.wait"} => no record came`)
		require.Zero(t, actions.Load())
		play(t, k, `
			shell {"command":"echo '{\"n\":1}' > app/send"} => COMPLETED
			read {"path":"app/send"} => {"n":1}
			write {"path":"app/send","content":"{\"n\":2}"} => {"n":2}
			shell {"command":"cat app/send"} => {"n":2}
			write {"path":"app/send","content":"{\"bad\":1}"} => no such room`)
		require.EqualValues(t, 3, actions.Load())
	})
}

func TestWhatIsCutIsNotLost(t *testing.T) {
	k, _ := onTree(t, Options{MaxOutput: 8})
	play(t, k, `
		write {"path":"app/q","content":"first\nsecond one\n"} => wrote
		read {"path":"app/q"} => <first\n[cut
		read {"path":"app/q"} => <second one\n>
		write {"path":"app/send","content":"{\"n\":12345678}"} => result is cut
		read {"path":"/sys/result","offset":8} => 45678}
		ls {} => list on with offset 1`)
	rapid.Check(t, func(r *rapid.T) {
		want, got := rapid.StringOf(rapid.RuneFrom([]rune("a\r\né世😀"))).Draw(r, "text"), ""
		must(k.Write(t.Context(), WriteInput{Path: "m/f", Content: want}))
		for page := (Page{Truncated: true}); page.Truncated; got += page.Content.Content {
			page = must(k.Read(t.Context(), ReadInput{Path: "m/f", Offset: page.NextOffset}))
			require.LessOrEqual(r, len(page.Content.Content), 8)
		}
		require.Equal(r, want, got)
	})
}

func TestOnePageOfAHugeFile(t *testing.T) {
	k, dir := onFolder(t, Options{})
	file := must(os.Create(filepath.Join(dir, "huge")))
	must(file.WriteAt([]byte("\nlast\n"), 100<<20))
	require.NoError(t, file.Close())
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	play(t, k, `
		read {"path":"huge"} => offset 65536
		read {"path":"huge","startLine":2} => <last\n>`)
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4<<20))
}

func TestJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k, _ := onTree(t, Options{MaxJobs: 1, History: 2, MaxOutput: 32})
		play(t, k, `
			shell {"command":"cd m; sleep 14; echo a"} => <a\n>
			shell {"command":"pwd; sleep 20; echo b"} => </m\n[RUNNING as jobId job-2
			shell {"command":"true"} => the limit
			wait {"jobId":"job-2","json":true} => "status":"COMPLETED","output":"/m\nb\n","truncated":false,"exitCode":0
			shell {"command":"sleep 99","background":true} => RUNNING
			abort {"jobId":"job-3"} => ABORTED
			status {"jobId":"job-3"} => ABORTED
			status {"jobId":"job-1"} => no job
			shell {"command":"sleep 9","timeout":1} => TIMEOUT, exit code 124
			shell {"command":"seq 1000; exit 3"} => 1000\n[FAILED, exit code 3]
			shell {"command":"seq 1000"} => <[earlier output is cut]
			shell {"command":"sleep 99"} => RUNNING`)
	})
}

func TestBadInputNamesItsCause(t *testing.T) {
	k, _ := onTree(t, Options{})
	play(t, k, `
		write {"path":"m/f","content":"a"} => wrote
		write {"path":"m/f","content":"?","base64":true} => INVALID_INPUT: content
		write {"path":"m/f/g","content":"a"} => NOT_A_DIRECTORY
		read {"path":""} => is not a path
		read {"path":"m"} => INVALID_INPUT
		read {"path":"app/q","startLine":2} => .peek
		edit {"path":"m/f","old":"","new":"b"} => old is empty
		edit {"path":"m/f","old":"a","new":"b","expand":true} => expand needs regex
		edit {"path":"sys/status","old":"a","new":"b"} => PERMISSION_DENIED
		ls {"offset":-1} => offset is negative
		search {"query":"a\nb"} => within one line
		search {"query":"a","glob":"m/*"} => give the folder as path
		search {"query":"a","limit":-1} => limit is negative
		cp {"from":"m/f","to":"m","overwrite":true} => cannot replace each other
		mv {"from":"m/none","to":"m/d/g"} => FILE_NOT_FOUND
		stat {"path":"m/d"} => FILE_NOT_FOUND
		shell {"command":" "} => command is empty
		shell {"command":"true","timeout":-1} => timeout is in seconds
		wait {"jobId":"job-9"} => no job
		read {"path":"m/f"} => <a>`)
}

func TestAWalkTellsWhatItCouldNotRead(t *testing.T) {
	k, _ := onTree(t, Options{})
	fs := k.Client().FileSystem()
	require.NoError(t, fs.AddProvider("down", vfs.ProviderFunc(func(context.Context, vfs.Request) ([]byte, error) {
		return nil, vfs.Errorf(syscall.EHOSTDOWN, "it is down")
	})))
	require.NoError(t, fs.Mount(vfs.MountEntry{Path: "/app/rooms", Kind: vfs.KindDynamicDir, Provider: "down", Read: "list"},
		vfs.MountEntry{Path: "/app/news", Kind: vfs.KindAPI, Provider: "down", Read: "news"}))
	play(t, k, `
		ls {"path":"app","recursive":true} => [1 could not be read; the first: OPERATION_FAILED
		search {"path":"app","query":"x","glob":"news","json":true} => "failures":2
		ls {"path":"app/rooms"} => it is down`)
}

func TestEndlessScriptsEndInAnError(t *testing.T) {
	k, _ := onTree(t, Options{MaxOutput: 100, Block: time.Minute})
	play(t, k, `
		shell {"command":"f(){ f; }; f"} => [FAILED, exit code 137]
		shell {"command":"yes"} => [FAILED, exit code 137]
		shell {"command":"echo still here"} => <still here\n>`)
}

func TestACallThatIsCancelledOrClosedAbortsItsScript(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k, _ := onTree(t, Options{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.Equal(t, Aborted, must(k.Shell(ctx, ShellInput{Command: "sleep 5"})).Status)
		play(t, k, `shell {"command":"sleep 99"} => RUNNING`)
		require.NoError(t, k.Close())
		play(t, k, `
			status {"jobId":"job-2"} => ABORTED
			shell {"command":"true"} => closed`)
	})
}
