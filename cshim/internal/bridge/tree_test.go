package bridge

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnyBytesUnderAnyName(t *testing.T) {
	h := newHost(t)
	data := make([]byte, 256)
	for i := range data {
		data[i] = byte(i)
	}
	h.ok(h.fs, "write", `{"path": "/tmp/\udcff"}`, string(data))
	assert.Equal(t, string(data), h.ok(h.fs, "read", `{"path": "/tmp/\udcff"}`))
	assert.Contains(t, h.ok(h.fs, "list", `{"path": "/tmp"}`), `"name":"\udcff"`)
	buffer := make([]byte, 256)
	assert.EqualValues(t, 256, Read(h.fs, "/tmp/\xff", buffer))
	assert.Equal(t, data, buffer)
}

func TestOperationsOnPaths(t *testing.T) {
	h := newHost(t)
	for _, step := range [][3]string{
		{"mkdir", `{"path": "/tmp/a/b", "parents": true}`},
		{"mkdir", `{"path": "/tmp/a/shared", "mode": 448}`},
		{"setattr", `{"path": "/tmp/a/shared", "mode": 1023, "mtime": 1500000}`},
		{"write", `{"path": "/tmp/a/f", "exclusive": true}`},
		{"truncate", `{"path": "/tmp/a/f", "size": 2}`},
		{"link", `{"path": "/tmp/a/f", "to": "/tmp/a/hard"}`},
		{"symlink", `{"path": "/tmp/a/soft", "target": "hard"}`},
		{"rename", `{"path": "/tmp/a", "to": "/tmp/z", "noReplace": true}`},
		{"remove", `{"path": "/tmp/z/b", "recursive": true}`},
		{"access", `{"path": "/hello", "mode": 4}`},
		{"readlink", `{"path": "/tmp/z/soft"}`, `"hard"`},
		{"realpath", `{"path": "/tmp/z/soft"}`, `"/tmp/z/hard"`},
		{"read", `{"path": "/tmp/z/soft"}`, "\x00\x00"},
		{"exists", `{"path": "/tmp/a"}`, "false"},
	} {
		assert.Equal(t, step[2], h.ok(h.fs, step[0], step[1]), step[0])
	}
	var found []string
	for _, i := range decoded[[]info](h, h.ok(h.fs, "walk", `{"path": "/tmp/z"}`)) {
		found = append(found, fmt.Sprintf("%s %s %o", i.Name, i.Type, i.Mode))
	}
	assert.Equal(t, []string{"/tmp/z/f file 644", "/tmp/z/hard file 644", "/tmp/z/shared dir 1777", "/tmp/z/soft link 777"}, found)
	assert.EqualValues(t, 1500000, decoded[info](h, h.ok(h.fs, "lstat", `{"path": "/tmp/z/shared"}`)).Mtime)
	assert.EqualValues(t, 2, decoded[info](h, h.ok(h.fs, "stat", `{"path": "/tmp/z/soft"}`)).Links)
	assert.Equal(t, 256<<20, decoded[[]int](h, h.ok(h.fs, "space", `{"path": "/tmp"}`))[0])
	h.fails(syscall.EACCES, h.fs, "access", `{"path": "/hello", "mode": 2}`)
	h.fails(syscall.ENOENT, h.fs, "walk", `{"path": "/nothing"}`)
}

func TestReadTakesOnlyWhatIsAtHand(t *testing.T) {
	h := newHost(t)
	h.ok(h.fs, "write", `{"path": "/tmp/f"}`, "stored")
	h.ok(h.fs, "write", `{"path": "/jobs"}`, "record\n")
	h.ok(h.fs, "symlink", `{"path": "/tmp/link", "target": "../jobs"}`)
	for path, want := range map[string]string{"/hello": "world", "/tmp/f": "stored"} {
		buffer := make([]byte, len(want))
		assert.EqualValues(t, len(want), Read(h.fs, path, buffer[:1]))
		assert.Zero(t, buffer[0])
		assert.EqualValues(t, len(want), Read(h.fs, path, buffer))
		assert.Equal(t, want, string(buffer))
	}
	for _, path := range []string{"/app", "/jobs", "/jobs.wait", "/tmp/link", "/tmp", "/tmp/no", "/nothing"} {
		assert.EqualValues(t, -1, Read(h.fs, path, make([]byte, 64)), path)
	}
	request, _ := Wait(h.queue, 0)
	assert.Nil(t, request)
	assert.Equal(t, "record\n", h.ok(h.fs, "read", `{"path": "/jobs"}`))
}

func TestALargeBlobIsNotCopiedOnThisSide(t *testing.T) {
	h := newHost(t)
	file, buffer := filepath.Join(t.TempDir(), "large"), make([]byte, 16<<20)
	require.NoError(t, os.WriteFile(file, buffer, 0o600))
	h.ok(h.fs, "mount", fmt.Sprintf(`{"mounts": [{"path": "/large", "kind": "blob", "dataFile": %q}]}`, file))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	assert.EqualValues(t, len(buffer), Read(h.fs, "/large", buffer))
	assert.Equal(t, len(buffer), len(h.finish(start(0, h.fs, "read", `{"path": "/large"}`)).Data))
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

func TestAnOpenFile(t *testing.T) {
	h := newHost(t)
	long := strings.Repeat("x", 3*chunk) + "\n"
	file := h.open(h.fs, "open", `{"path": "/tmp/f", "flags": "w+"}`)
	h.ok(file, "write", "", "one\n"+long+"end")
	h.ok(file, "write", `{"offset": 0}`, "O")
	h.ok(file, "sync", "")
	assert.Equal(t, "0", h.ok(file, "seek", `{"offset": 0}`))
	Cancel(ended(start(0, file, "line", "")))
	assert.Equal(t, "One\n", h.ok(file, "line", ""))
	assert.Equal(t, "ne", h.ok(file, "read", `{"offset": 1, "size": 2}`))
	assert.Equal(t, long+"end", h.ok(file, "read", `{"size": -1}`))
	assert.Empty(t, h.ok(file, "line", ""))
	h.ok(file, "truncate", `{"size": 3}`)
	assert.EqualValues(t, 3, decoded[info](h, h.ok(file, "stat", "")).Size)
	h.fails(syscall.EINVAL, file, "read", `{"size": -2}`)
	h.fails(syscall.EINVAL, file, "seek", `{"whence": 3}`)
	h.fails(syscall.EINVAL, h.fs, "open", `{"path": "/tmp/f", "flags": "rw"}`)

	file = h.open(h.fs, "open", `{"path": "/tmp/f", "flags": "a+"}`)
	h.ok(file, "write", "", "!")
	assert.Equal(t, "4", h.ok(file, "seek", `{"offset": 0, "whence": 1}`))
	assert.Equal(t, "orl", h.ok(h.open(h.fs, "open", `{"path": "/hello", "flags": "r"}`), "read", `{"offset": 1, "size": 3}`))
}

func TestReleasingAFileDropsItsUnfinishedRecord(t *testing.T) {
	h := newHost(t)
	file := h.open(h.fs, "open", `{"path": "/jobs", "flags": "w"}`)
	h.ok(file, "write", "", "whole\nhalf")
	Release(file)
	assert.Equal(t, "whole\n", h.ok(h.fs, "read", `{"path": "/jobs"}`))
}

func TestConfiguring(t *testing.T) {
	h := newHost(t)
	assert.Contains(t, h.fails(syscall.EINVAL, 0, "open", "", `{"mount": []}`), "mounts")
	assert.Contains(t, h.fails(syscall.EINVAL, 0, "open", `{"providers": {"a": 1}}`), "queue")
	h.fails(syscall.ENOENT, 0, "open", fmt.Sprintf(`{"file": %q}`, filepath.Join(t.TempDir(), "none")))
	demo := h.open(0, "open", `{"readonly": true, "logLevel": "error"}`)
	h.fails(syscall.EROFS, demo, "mkdir", `{"path": "/scratch/d"}`)
	h.ok(demo, "close", "")

	h.ok(h.fs, "mount", `{"mounts": [{"path": "/mine", "kind": "blob", "data": "kept"}]}`)
	assert.Equal(t, "[]", h.ok(h.fs, "reload", ""))
	assert.Equal(t, `["serialQueue"]`, h.ok(h.fs, "reload", "", `{"serialQueue": 2}`))
	assert.Equal(t, "kept", h.ok(h.fs, "read", `{"path": "/mine"}`))
	h.ok(h.fs, "unmount", `{"path": "/mine"}`)
	h.fails(syscall.ENOENT, h.fs, "read", `{"path": "/mine"}`)

	store := h.open(0, "store", "")
	h.ok(store, "write", `{"path": "/f"}`, "x")
	assert.Len(t, decoded[[]info](h, h.ok(store, "list", `{"path": "/"}`)), 1)
	h.fails(syscall.ENOTSUP, store, "reload", "")
	h.ok(store, "close", "")
}

func TestServing(t *testing.T) {
	h := newHost(t)
	h.fails(syscall.EINVAL, h.fs, "serve", "")
	served := decoded[struct {
		opened
		URL string
	}](h, h.ok(h.fs, "serve", `{"addr": "127.0.0.1:0"}`))
	reply, err := http.Get(served.URL + "/hello")
	require.NoError(t, err)
	reply.Body.Close()
	assert.Equal(t, http.StatusOK, reply.StatusCode)
	again := fmt.Sprintf(`{"addr": %q}`, strings.TrimPrefix(served.URL, "http://"))
	assert.Contains(t, h.fails(syscall.EADDRINUSE, h.fs, "serve", again), `"EADDRINUSE"`)
	Release(served.Handle)
	h.ok(0, "settle", "")
	h.open(h.fs, "serve", again)
}

func TestTheShell(t *testing.T) {
	h := newHost(t)
	shell := h.open(h.fs, "shell", `{"dir": "/tmp", "env": {"A": "1"}}`)
	assert.Equal(t, `"/tmp"`, h.ok(shell, "dir", ""))
	assert.Equal(t, `{"exitCode":3,"stdoutSize":2}`+"\x00\xff1 *\n",
		h.ok(shell, "exec", `{"script": "cat; echo $A $1 >&2; exit 3", "args": ["*"]}`, "\x00\xff"))
	assert.Equal(t, `{"exitCode":0,"stdoutSize":11}[a b][; no]`,
		h.ok(shell, "exec", `{"parts": ["printf [%s] ", ""], "values": [["a b", "; no"]]}`))
	assert.Contains(t, h.ok(shell, "exec", `{"script": "sleep 1000", "timeoutMs": 1}`), `"stopped"`)
}

func TestTheToolkit(t *testing.T) {
	h := newHost(t)
	tools := h.open(h.fs, "toolkit", "")
	assert.Len(t, decoded[[]any](h, h.ok(tools, "tools", "")), 14)
	assert.JSONEq(t, `{"text": "world", "value": {"content": "world", "truncated": false}, "failed": false}`,
		h.ok(tools, "call", `{"name": "read"}`, `{"path": "/hello"}`))
	assert.Contains(t, h.fails(syscall.ENOENT, tools, "call", `{"name": "read"}`, `{"path": "/no"}`), `"toolCode":"FILE_NOT_FOUND"`)

	workspace := h.open(0, "workspace", fmt.Sprintf(`{"root": %q}`, t.TempDir()))
	assert.Contains(t, h.fails(syscall.EACCES, workspace, "call", `{"name": "ls"}`, `{"path": ".."}`), `"toolCode":"PATH_OUT_OF_BOUNDS"`)
	h.ok(workspace, "close", "")
}
