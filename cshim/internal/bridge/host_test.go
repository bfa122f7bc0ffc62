package bridge

import (
	"bytes"
	"encoding/json"
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience bounds what would otherwise hang.
const patience = time.Minute

const sample = `{"mounts": [
	{"path": "/hello", "kind": "blob", "data": "world"},
	{"path": "/tmp", "kind": "memory"},
	{"path": "/jobs", "kind": "stream"},
	{"path": "/app", "kind": "api", "provider": "app", "read": "get", "write": "put"},
	{"path": "/note", "kind": "api", "provider": "app", "write": "note", "writeParams": "raw"}]}`

// host uses the bridge as a wrapper does. Its test fails if a handle is left.
type host struct {
	*testing.T
	queue, fs Handle
}

func newHost(t *testing.T) *host {
	before := Handles()
	h := &host{T: t, queue: NewQueue(nil)}
	h.fs = h.open(0, "open", fmt.Sprintf(`{"queue": %d, "providers": {"app": 7}}`, h.queue), sample)
	t.Cleanup(func() {
		Release(h.fs)
		Release(h.queue)
		h.ok(0, "settle", "")
		require.Equal(t, before, Handles())
	})
	return h
}

func start(queue, target Handle, op, args string, data ...string) Handle {
	var content []byte
	if data != nil {
		content = []byte(data[0])
	}
	return Start(queue, target, op, []byte(args), content)
}

func (h *host) next(source Handle) *Message {
	h.Helper()
	m, live := Wait(source, patience)
	require.True(h, live)
	require.NotNil(h, m)
	return m
}

func (h *host) finish(call Handle) *Message {
	h.Helper()
	m := h.next(call)
	require.Equal(h, Reply, m.Kind)
	require.True(h, Release(call))
	return m
}

// ended waits for a call without taking its reply.
func ended(id Handle) Handle {
	c, _ := lookup[*call](id)
	<-c.ended
	return id
}

// ok gives the JSON of a reply and then its bytes.
func (h *host) ok(target Handle, op, args string, data ...string) string {
	h.Helper()
	return h.result(start(0, target, op, args, data...))
}

func (h *host) result(call Handle) string {
	h.Helper()
	m := h.finish(call)
	require.Zero(h, m.Code, "%s", m.JSON)
	return string(m.JSON) + string(m.Data)
}

func (h *host) fails(code syscall.Errno, target Handle, op, args string, data ...string) string {
	h.Helper()
	return h.failure(code, start(0, target, op, args, data...))
}

func (h *host) failure(code syscall.Errno, call Handle) string {
	h.Helper()
	m := h.finish(call)
	require.Equal(h, code, m.Code, "%s", m.JSON)
	require.Empty(h, m.Data)
	return string(m.JSON)
}

func (h *host) open(target Handle, op, args string, data ...string) Handle {
	h.Helper()
	return decoded[opened](h, h.ok(target, op, args, data...)).Handle
}

func decoded[T any](h *host, text string) (value T) {
	h.Helper()
	require.NoError(h, json.Unmarshal([]byte(text), &value))
	return value
}

// serve expects a request from source, and answers it.
func (h *host) serve(source Handle, about, data string, code syscall.Errno, answer string) {
	h.Helper()
	m := h.next(source)
	require.Equal(h, Request, m.Kind)
	require.JSONEq(h, about, string(m.JSON))
	require.Equal(h, data, string(m.Data))
	require.True(h, Answer(m.ID, code, bytes.Clone([]byte(answer))))
}
