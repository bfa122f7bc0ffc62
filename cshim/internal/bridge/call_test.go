package bridge

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHandlesCountUpAndAreNeverReused(t *testing.T) {
	first := NewQueue(nil)
	require.True(t, Release(first))
	second := NewQueue(nil)
	defer Release(second)
	assert.Equal(t, first+1, second)
	assert.False(t, Release(first))
}

func TestAStaleOrWrongHandleIsAnError(t *testing.T) {
	h := newHost(t)
	file := h.open(h.fs, "open", `{"path": "/hello", "flags": "r"}`)
	h.ok(file, "close", "")
	for _, stale := range []Handle{file, ^Handle(0)} {
		h.fails(syscall.EBADF, stale, "read", "")
		h.fails(syscall.EBADF, stale, "close", "")
		assert.False(t, Release(stale))
	}
	h.fails(syscall.EBADF, h.queue, "close", "")
	for _, wrong := range []Handle{file, h.fs} {
		_, live := Wait(wrong, -1)
		assert.False(t, live)
		assert.False(t, Cancel(wrong))
		assert.False(t, Answer(wrong, 0, nil))
		assert.Zero(t, start(wrong, h.fs, "list", ""))
	}
	assert.EqualValues(t, -1, Read(file, "/hello", nil))
	assert.Equal(t, "world", h.ok(h.fs, "read", `{"path": "/hello"}`))
}

func TestClosingAFilesystemEndsAllOnIt(t *testing.T) {
	h := newHost(t)
	events := h.open(h.fs, "subscribe", `{"path": "/"}`)
	children := []Handle{
		events, h.open(h.fs, "open", `{"path": "/hello", "flags": "r"}`), h.open(h.fs, "lock", `{"path": "/hello"}`),
		h.open(h.fs, "shell", ""), h.open(h.fs, "toolkit", ""), h.open(h.fs, "serve", `{"addr": "127.0.0.1:0"}`),
	}
	waiting := start(0, events, "next", "")
	h.ok(h.fs, "close", "")
	h.failure(syscall.EBADF, waiting)
	for _, child := range children {
		assert.False(t, Release(child))
	}
}

func TestErrorsCarryCodePathAndMessage(t *testing.T) {
	h := newHost(t)
	assert.JSONEq(t, `{"code": "ENOENT", "op": "read", "path": "/tmp/no", "message": "no such file or directory"}`,
		h.fails(syscall.ENOENT, h.fs, "read", `{"path": "/tmp/no"}`))
	assert.Contains(t, h.fails(syscall.EINVAL, h.fs, "frob", ""), "frob")
	assert.Contains(t, h.fails(syscall.EINVAL, h.fs, "read", `{"paht": "/hello"}`), "paht")
	h.fails(syscall.EINVAL, h.fs, "read", `{"path": 1}`)
	h.fails(syscall.EINVAL, h.fs, "close", `{`)
	assert.Equal(t, "true", h.ok(h.fs, "exists", `{"path": "/hello"}`))
}

type faulty struct{ life }

func (faulty) operation(string) operation {
	return func(*call) (any, error) { panic("a bug") }
}

func TestAPanicIsAReply(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.DiscardHandler))
	h := newHost(t)
	assert.Contains(t, h.fails(syscall.EIO, add(h.fs, faulty{newLife()}), "any", ""), "a bug")
}

func TestAQueueNotifiesWhenItStopsBeingEmpty(t *testing.T) {
	h := newHost(t)
	var notices atomic.Int32
	queue := NewQueue(func() { notices.Add(1) })
	calls := []Handle{ended(start(queue, h.fs, "list", "")), ended(start(queue, h.fs, "list", "")), ended(start(queue, h.fs, "list", ""))}
	assert.EqualValues(t, 1, notices.Load())
	require.True(t, Cancel(calls[1]))
	assert.Equal(t, calls[0], h.next(queue).ID)
	assert.Equal(t, calls[2], h.next(queue).ID)
	m, live := Wait(queue, 1)
	assert.True(t, m == nil && live)
	ended(start(queue, h.fs, "list", ""))
	assert.EqualValues(t, 2, notices.Load())

	waiting := start(queue, h.fs, "read", `{"path": "/jobs.wait"}`)
	require.True(t, Release(queue))
	assert.False(t, Cancel(waiting))
}

func TestCancellingUndoesACallThatHasEnded(t *testing.T) {
	h := newHost(t)
	require.True(t, Cancel(ended(start(0, h.fs, "lock", `{"path": "/hello"}`))))
	h.open(h.fs, "lock", `{"path": "/hello", "noWait": true}`)
	h.fails(syscall.EAGAIN, h.fs, "lock", `{"path": "/hello", "noWait": true}`)

	events := h.open(h.fs, "subscribe", `{"path": "/jobs"}`)
	h.ok(h.fs, "write", `{"path": "/jobs"}`, "a\nb\nc\n")
	Cancel(ended(start(0, events, "next", "")))
	assert.JSONEq(t, `{"path": "/jobs", "kind": "write", "isDir": false, "origin": ""}`, h.ok(events, "next", ""))

	jobs := h.open(h.fs, "open", `{"path": "/jobs.wait", "flags": "r"}`)
	Cancel(ended(start(0, jobs, "line", "")))
	assert.Equal(t, "a\n", h.ok(jobs, "read", `{"size": -1}`))
	Cancel(ended(start(0, jobs, "read", "")))
	h.ok(jobs, "close", "")
	for _, view := range []string{"/jobs.peek", "/hello", "/jobs"} {
		Cancel(ended(start(0, h.fs, "read", fmt.Sprintf(`{"path": %q}`, view))))
	}
	jobs = h.open(h.fs, "open", `{"path": "/jobs.wait", "flags": "r"}`)
	assert.Equal(t, "b\n", h.ok(jobs, "line", ""))
	assert.Equal(t, "c\n", h.ok(jobs, "line", ""))
	assert.Empty(t, h.ok(h.fs, "read", `{"path": "/jobs"}`))
}

func TestACancelledReadLeavesAStreamAsItWas(t *testing.T) {
	h := newHost(t)
	h.ok(h.fs, "write", `{"path": "/jobs"}`, "a\nb\n")
	follower := h.open(h.fs, "open", `{"path": "/jobs.follow", "flags": "r"}`)
	read := ended(start(0, h.fs, "read", `{"path": "/jobs"}`))
	h.ok(h.fs, "write", `{"path": "/jobs"}`, "c\n")
	Cancel(read)
	h.ok(h.fs, "write", `{"path": "/jobs"}`, "d\n")
	assert.Equal(t, "c\nd\n", h.ok(follower, "line", "")+h.ok(follower, "line", ""))
	assert.Equal(t, "a\nb\nc\nd\n", h.ok(h.fs, "read", `{"path": "/jobs"}`))
}

func TestOnlyACallThatCannotWaitRunsOnItsCallersThread(t *testing.T) {
	h := newHost(t)
	h.ok(h.fs, "mount", `{"backends": {"/own": {"host": 8}}}`)
	for name, target := range map[string]string{"toApp": "../app", "toOwn": "../own/f"} {
		h.ok(h.fs, "symlink", fmt.Sprintf(`{"path": "/tmp/%s", "target": %q}`, name, target))
	}
	for text, want := range map[string]bool{
		"stat /app": true, "exists /nothing": true, "write /tmp/new": true, "list /tmp": true, "stat /.git": true,
		"read /app": false, "write /jobs": false, "write /tmp/toApp": false, "stat /tmp/toOwn": false,
		"stat /own/f": false, "lock /tmp": false,
	} {
		op, path, _ := strings.Cut(text, " ")
		perform, lifetime := find(h.fs, op)
		c := &call{target: h.fs, args: fmt.Appendf(nil, `{"path": %q}`, path), private: true, replyTo: newQueue(nil), ended: make(chan struct{})}
		c.Context, c.cancel = context.WithCancel(lifetime)
		assert.Equal(t, want, worthTrying(c, op) && c.runAtOnce(op, perform), text)
	}
	m, _ := Wait(h.queue, 0)
	assert.Nil(t, m, "the host was asked nothing")
}

func TestAHostWithOneThreadOutlivesTheListingsThatItsCallsUse(t *testing.T) {
	h := newHost(t)
	h.ok(h.fs, "mount", `{"mounts": [{"path": "/d", "kind": "dynamic_dir", "provider": "app", "read": "ls", "cacheTTL": "100us", "timeout": "5s"}]}`)
	for listings := 0; listings < 500; {
		id := start(h.queue, h.fs, "stat", `{"path": "/d/x"}`)
		m := h.next(h.queue)
		for ; m.Kind == Request; m = h.next(h.queue) {
			listings++
			Answer(m.ID, 0, []byte(`["x"]`))
		}
		require.Zero(t, m.Code, "%s", m.JSON)
		Release(id)
	}
}

func TestReadersOfOneFileLoseNoRecordToEachOther(t *testing.T) {
	h := newHost(t)
	jobs := h.open(h.fs, "open", `{"path": "/jobs.wait", "flags": "r"}`)
	h.ok(h.fs, "write", `{"path": "/jobs"}`, "a\n")
	first := ended(start(0, jobs, "line", ""))
	second := start(0, jobs, "line", "")
	early, _ := Wait(second, settleTime)
	require.Nil(t, early)
	Cancel(first)
	assert.Equal(t, "a\n", h.result(second))

	h.ok(h.fs, "write", `{"path": "/jobs"}`, "b\nc\n")
	first = ended(start(0, jobs, "line", ""))
	assert.Equal(t, "c\n", h.ok(jobs, "line", ""))
	Cancel(first)
	h.ok(jobs, "close", "")
	assert.Equal(t, "b\n", h.ok(h.fs, "read", `{"path": "/jobs.wait"}`))
}

func TestManyThreads(t *testing.T) {
	h := newHost(t)
	var threads sync.WaitGroup
	for n := range 8 {
		threads.Go(func() {
			path, buffer := fmt.Sprintf("/tmp/%d", n), make([]byte, 8)
			for i := range 100 {
				call := start(0, h.fs, "write", fmt.Sprintf(`{"path": %q}`, path), fmt.Sprint(i))
				Wait(call, patience)
				Release(call)
				if size := Read(h.fs, path, buffer); assert.Positive(t, size) {
					assert.Equal(t, fmt.Sprint(i), string(buffer[:size]))
				}
				// Whoever comes first ends it, and nothing that it opened is left.
				call = start(0, h.fs, "open", `{"path": "/hello", "flags": "r"}`)
				threads.Go(func() { Cancel(call) })
				Release(call)
			}
		})
	}
	threads.Wait()
	assert.Eventually(t, func() bool {
		table.RLock()
		defer table.RUnlock()
		return len(table.slots[h.fs].children) == 0
	}, patience, time.Millisecond)
}

func TestTheHostsEnvironmentIsAdopted(t *testing.T) {
	t.Setenv("SFS_GONE", "1")
	t.Setenv("SFS_NEW", "old")
	var variables []string
	for _, variable := range os.Environ() {
		if variable != "SFS_GONE=1" {
			variables = append(variables, variable)
		}
	}
	AdoptEnvironment(append([]string{"SFS_NEW=a=b"}, variables...))
	assert.Equal(t, "a=b", os.Getenv("SFS_NEW"))
	assert.NotContains(t, os.Environ(), "SFS_GONE=1")
}
