package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// call is one operation, from its start until the host lets go of its reply. It is
// the context of that operation, which is how a request finds its cause.
type call struct {
	context.Context
	cancel context.CancelFunc

	id, target Handle
	args, data []byte
	replyTo    *queue
	private    bool // replyTo is the call's own
	loan       loan
	ended      chan struct{}

	// undo takes back a result that the host never got, and keep confirms one that
	// it did. The operation sets them.
	undo, keep func()

	mu                  sync.Mutex // guards the two below
	finished, abandoned bool
}

type callKey struct{}

func (c *call) Value(key any) any {
	if key == (callKey{}) {
		return c
	}
	return c.Context.Value(key)
}

// Start is sfs_start. It keeps args and data; data is nil if there is none.
func Start(queueID, target Handle, op string, args, data []byte) Handle {
	c := &call{target: target, args: args, data: data, private: queueID == 0, ended: make(chan struct{})}
	if c.private {
		c.replyTo = newQueue(nil)
	} else if c.replyTo, _ = lookup[*queue](queueID); c.replyTo == nil {
		return 0
	}
	// The target is found now, so that releasing it next cannot make the call stale.
	perform, lifetime := find(target, op)
	c.Context, c.cancel = context.WithCancel(lifetime)
	id := add(queueID, c)
	if id == 0 {
		c.cancel()
		return 0
	}
	c.id = id
	// Waking two threads takes longer than most work.
	if !worthTrying(c, op) || !c.runAtOnce(op, perform) {
		go c.run(op, perform)
	}
	return id
}

// runAtOnce reports whether the call has ended, and has otherwise done nothing.
func (c *call) runAtOnce(op string, perform operation) bool {
	patient := c.Context
	c.Context = vfs.AtOnce(patient)
	m, err := c.attempt(perform)
	if c.Context = patient; errors.Is(err, vfs.ErrWouldWait) {
		return false
	}
	c.finish(op, m, err)
	return true
}

func (c *call) run(op string, perform operation) {
	m, err := c.attempt(perform)
	c.finish(op, m, err)
}

func (c *call) finish(op string, m *Message, err error) {
	if err != nil {
		if vfs.Code(err) == syscall.EINTR && errors.Is(context.Cause(c), errStale) {
			err = errStale
		}
		m.Code, m.JSON = describe(op, err)
		m.Data = nil
	}
	c.cancel()
	c.mu.Lock()
	c.finished = true
	abandoned := c.abandoned
	c.mu.Unlock()
	if abandoned {
		c.takeBack()
	} else {
		c.replyTo.push(m)
	}
	close(c.ended)
}

// mixed is a result with both JSON and bytes. Any other is []byte, nil, or for JSON.
type mixed struct {
	value any
	data  []byte
}

func (c *call) attempt(perform operation) (m *Message, err error) {
	m = &Message{Kind: Reply, ID: c.id, loan: &c.loan}
	defer Survive(func(fault any) { err = vfs.Errorf(syscall.EIO, "the library failed: %v", fault) })
	result, err := perform(c)
	if err != nil {
		return m, err
	}
	switch r := result.(type) {
	case mixed:
		result, m.Data = r.value, r.data
	case []byte:
		result, m.Data = nil, r
	}
	if result != nil {
		m.JSON, err = json.Marshal(result)
	}
	return m, err
}

// Survive logs a panic and hands it to instead. It must be deferred.
func Survive(instead func(fault any)) {
	if fault := recover(); fault != nil {
		slog.Error("libgobridge panicked", "panic", fault, "stack", string(debug.Stack()))
		instead(fault)
	}
}

func (c *call) takeBack() {
	defer Survive(func(any) {})
	if c.undo != nil {
		c.undo()
	}
}

func (c *call) mailbox() *queue {
	if c.private {
		return c.replyTo
	}
	return nil
}

func (c *call) release() {
	taken := c.end()
	c.mu.Lock()
	kept := taken && c.finished
	c.mu.Unlock()
	if !kept {
		c.abandon()
	} else if c.keep != nil {
		c.keep()
	}
}

// end reports whether the host had taken the reply.
func (c *call) end() (taken bool) {
	if c.private {
		c.replyTo.release()
	}
	return c.loan.end()
}

func (c *call) abandon() {
	c.cancel()
	c.mu.Lock()
	c.abandoned = true
	finished := c.finished
	c.mu.Unlock()
	if finished {
		c.takeBack()
	}
}

// settleTime is how long Cancel gives a call to stop, so that the host's next call
// finds it undone. Nearly all stop at once.
const settleTime = 50 * time.Millisecond

// Cancel is sfs_cancel.
func Cancel(h Handle) bool {
	c, _, ok := take[*call](h)
	if !ok {
		return false
	}
	c.end()
	c.abandon()
	select {
	case <-c.ended:
	case <-time.After(settleTime):
	}
	return true
}

type opened struct {
	Handle Handle `json:"handle"`
}

// give hands the host an object that ends with the call's target.
func (c *call) give(o object) (opened, error) {
	h := add(c.target, o)
	if h == 0 {
		o.release()
		return opened{}, errStale
	}
	c.undo = func() { Release(h) }
	return opened{h}, nil
}
