package bridge

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/vfs/vfstest"
)

const (
	get = `{"method": "call", "action": "get", "intent": "read"}`
	put = `{"method": "call", "action": "put", "intent": "write"}`
	app = `{"path": "/app"}`
)

func TestAProviderOfTheHost(t *testing.T) {
	h := newHost(t)
	call := start(0, h.fs, "write", app, `{"n": 1}`)
	request := h.next(h.queue)
	assert.Equal(t, []any{call, uint64(7), `{"n":1}`}, []any{request.Cause, request.Host, string(request.Data)})
	require.True(t, Answer(request.ID, 0, []byte("\x00done")))
	assert.False(t, Answer(request.ID, 0, nil))
	assert.Equal(t, "\x00done", h.result(call))

	file := h.open(h.fs, "open", `{"path": "/note", "flags": "w"}`)
	h.ok(file, "write", "", "text")
	call = start(0, file, "commit", "")
	h.serve(h.queue, `{"method": "call", "action": "note", "intent": "write"}`, `{"_payload":"text"}`, 0, "noted")
	assert.Equal(t, "noted", h.result(call))
}

func TestTheCodeOfAnAnswer(t *testing.T) {
	h := newHost(t)
	for answered, got := range map[syscall.Errno]syscall.Errno{
		syscall.EBUSY: syscall.EBUSY, syscall.EDEADLK: syscall.EDEADLK, syscall.EINTR: syscall.EIO, 9999: syscall.EIO,
	} {
		call := start(0, h.fs, "read", app)
		h.serve(h.queue, get, "{}", answered, "why")
		assert.Contains(t, h.failure(got, call), `"message":"why"`)
		call = start(0, h.fs, "write", app, "{}")
		h.serve(h.queue, put, "{}", answered, "why")
		assert.Contains(t, h.failure(got, call), `"message":"why"`)
	}
}

func TestCancellingWithdrawsAReadAndNotAnAction(t *testing.T) {
	h := newHost(t)
	call := start(0, h.fs, "read", app)
	request := h.next(h.queue)
	Cancel(call)
	withdrawn := h.next(h.queue)
	assert.Equal(t, []any{Withdrawn, request.ID}, []any{withdrawn.Kind, withdrawn.ID})
	require.True(t, Answer(request.ID, 0, nil))

	call = start(0, h.fs, "write", app, "{}")
	request = h.next(h.queue)
	Cancel(call)
	closing := start(0, h.fs, "close", "")
	early, _ := Wait(closing, settleTime)
	assert.Nil(t, early)
	require.True(t, Answer(request.ID, 0, nil))
	h.result(closing)
}

func TestClosingWaitsOnlyAsLongAsItIsTold(t *testing.T) {
	h := newHost(t)
	call := start(0, h.fs, "write", app, "{}")
	h.next(h.queue)
	assert.Contains(t, h.fails(syscall.ETIMEDOUT, h.fs, "close", `{"timeoutMs": 1}`), "may or may not")
	Cancel(call)
}

func TestAHostThatHasGoneFailsItsRequests(t *testing.T) {
	h := newHost(t)
	call := start(0, h.fs, "read", app)
	h.next(h.queue)
	Release(h.queue)
	h.failure(syscall.EHOSTDOWN, call)
	h.fails(syscall.EHOSTDOWN, h.fs, "read", app)
}

// folderHost serves a backend from a folder, as a wrapper's user might.
func folderHost(root string, m *Message) ([]byte, error) {
	var r struct {
		Method           string
		Path, To, Target text
		Mode             fs.FileMode
	}
	if err := json.Unmarshal(m.JSON, &r); err != nil {
		return nil, err
	}
	at := filepath.Join(root, string(r.Path))
	describe := func(i fs.FileInfo) info {
		return infoOf(vfs.Info{Name: i.Name(), Mode: i.Mode(), Size: i.Size(), ModTime: i.ModTime()})
	}
	switch r.Method {
	case "lstat":
		i, err := os.Lstat(at)
		if err != nil {
			return nil, err
		}
		return json.Marshal(describe(i))
	case "list":
		entries, err := os.ReadDir(at)
		var infos []info
		for _, entry := range entries {
			if i, err := entry.Info(); err == nil {
				infos = append(infos, describe(i))
			}
		}
		data, _ := json.Marshal(infos)
		return data, err
	case "read":
		return os.ReadFile(at)
	case "write":
		return nil, os.WriteFile(at, m.Data, r.Mode)
	case "mkdir":
		return nil, os.Mkdir(at, r.Mode)
	case "remove":
		return nil, os.Remove(at)
	case "rename":
		return nil, syscall.Rename(at, filepath.Join(root, string(r.To)))
	case "symlink":
		return nil, os.Symlink(string(r.Target), at)
	}
	target, err := os.Readlink(at)
	return []byte(target), err
}

func TestABackendOfTheHostConforms(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	queue, root := NewQueue(nil), t.TempDir()
	var serving sync.WaitGroup
	serving.Go(func() {
		for m, live := Wait(queue, -1); live; m, live = Wait(queue, -1) {
			if m.Kind == Request {
				data, err := folderHost(root, m)
				Answer(m.ID, vfs.Code(err), data)
			}
		}
	})
	defer serving.Wait()
	defer Release(queue)
	entry, err := line{Queue: queue}.mountOf("/", backendArgs{Symlinks: true})
	require.NoError(t, err)
	require.NoError(t, vfstest.TestBackend(t.Context(), entry.Backend))
}

func TestABackendsUnusableAnswerIsAnError(t *testing.T) {
	h := newHost(t)
	h.ok(h.fs, "mount", `{"backends": {"/b": {"host": 1}}}`)
	store := h.open(0, "store", fmt.Sprintf(`{"backend": {"host": 2}, "queue": %d}`, h.queue))
	defer h.ok(store, "close", "")
	for _, answer := range []string{"", `{"type": "folder"}`, `{"type": "dir", "size": -1}`} {
		for fs, path := range map[Handle]string{h.fs: `{"path": "/b"}`, store: `{"path": "/"}`} {
			call := start(0, fs, "stat", path)
			h.serve(h.queue, `{"method": "lstat", "path": "/"}`, "", 0, answer)
			assert.Contains(t, h.failure(syscall.EIO, call), "the backend")
		}
	}
}
