package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// line is a filesystem's way to the providers and backends of the host.
type line struct{ Queue Handle }

func (l line) check() error {
	if _, ok := lookup[*queue](l.Queue); !ok {
		return vfs.Errorf(syscall.EINVAL, "a provider or a backend of the host needs the filesystem to have a queue")
	}
	return nil
}

type request struct {
	loan   loan
	answer chan answer
}

type answer struct {
	data []byte
	err  error
}

var errHostGone = vfs.Errorf(syscall.EHOSTDOWN, "the program no longer serves this")

// errDeadlock carries EDEADLK, which vfs does not know, back to the host's own call.
var errDeadlock = errors.New("the host's thread is waiting for this call")

func (r *request) release() { r.finish(answer{err: errHostGone}) }

func (r *request) finish(a answer) {
	r.loan.end()
	r.answer <- a
}

// Answer is sfs_answer. It keeps data.
func Answer(h Handle, code syscall.Errno, data []byte) bool {
	r, _, ok := take[*request](h)
	if !ok {
		return false
	}
	if code == 0 {
		r.finish(answer{data: data})
		return true
	}
	// Front ends can carry only the codes that vfs knows, and would retry EINTR.
	err := &vfs.Error{Code: vfs.Code(code), Reason: string(data)}
	switch code {
	case syscall.EINTR:
		err.Code = syscall.EIO
	case syscall.EDEADLK:
		err.Err = errDeadlock
	}
	r.finish(answer{err: err})
	return true
}

// ask sends the host a request, and waits for its answer.
func (l line) ask(ctx context.Context, host uint64, about map[string]any, data []byte) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	home, ok := lookup[*queue](l.Queue)
	if !ok {
		return nil, errHostGone
	}
	described, err := json.Marshal(about)
	if err != nil {
		return nil, err
	}
	r := &request{answer: make(chan answer, 1)}
	id := add(l.Queue, r)
	if id == 0 {
		return nil, errHostGone
	}
	m := &Message{Kind: Request, ID: id, Host: host, JSON: described, Data: data, loan: &r.loan}
	if cause, ok := ctx.Value(callKey{}).(*call); ok {
		m.Cause = cause.id
	}
	home.push(m)
	select {
	case a := <-r.answer:
		return a.data, a.err
	case <-ctx.Done():
	}
	if r.loan.recall() {
		Release(id)
	} else {
		home.push(&Message{Kind: Withdrawn, ID: id, Host: host, loan: &r.loan})
	}
	return nil, ctx.Err()
}

// hosted is one provider or backend of the host.
type hosted struct {
	line line
	host uint64
}

type provider hosted

var intents = map[vfs.Intent]string{vfs.IntentRead: "read", vfs.IntentList: "list", vfs.IntentWrite: "write"}

func (p provider) Call(ctx context.Context, req vfs.Request) ([]byte, error) {
	return p.line.ask(ctx, p.host, map[string]any{"method": "call", "action": req.Action, "intent": intents[req.Intent]}, req.Params)
}

func (l line) providers(hosts map[string]uint64) (map[string]vfs.Provider, error) {
	providers := map[string]vfs.Provider{}
	for id, host := range hosts {
		if err := l.check(); err != nil {
			return nil, err
		}
		providers[id] = provider{l, host}
	}
	return providers, nil
}
