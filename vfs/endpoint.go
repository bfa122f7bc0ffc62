package vfs

import (
	"context"
	"errors"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/semaphore"
)

// provider is a [Provider] in a table.
type provider struct {
	id    string
	impl  Provider
	state *providerState
}

// providerState outlives the reloads that keep a provider's id.
type providerState struct {
	// generation moves before and after each action. A cached read is good only
	// within the generation in which its call began.
	generation      atomic.Uint64
	calls, failures atomic.Uint64
	outage          atomic.Pointer[Error] // why the last call got no answer
}

func (p *provider) health() error {
	if h, ok := p.impl.(HealthReporter); ok {
		return h.Health()
	}
	return nil
}

// providerError is a failure that a provider answered with.
type providerError struct{ cause *Error }

func (e *providerError) Error() string { return e.cause.Error() }
func (e *providerError) Unwrap() error { return e.cause }

// endpoint makes the provider calls of one mount.
type endpoint struct {
	fs       *FileSystem
	provider *provider
	timeout  time.Duration
	queue    *semaphore.Weighted // nil unless the mount is serial
}

func (b builder) endpoint(m *mount) endpoint {
	e := endpoint{fs: b.fs, provider: b.providers[m.entry.Provider], timeout: m.entry.Timeout}
	if limited, ok := e.provider.impl.(TimeLimiter); ok && e.timeout == 0 {
		e.timeout = limited.Timeout()
	}
	if e.timeout <= 0 {
		e.timeout = DefaultTimeout
	}
	return e
}

// start waits for the mount's turn, and starts a call that ctx does not stop.
// settle, if there is one, runs before any waiter learns the outcome.
func (e *endpoint) start(ctx context.Context, c Client, at place, req Request, settle func(*call)) (*call, error) {
	if e.queue != nil && !e.queue.TryAcquire(1) {
		if err := e.queue.Acquire(ctx, 1); err != nil {
			return nil, Errorf(Code(err), "stopped while waiting for an earlier call to this file; nothing was sent")
		}
	}
	fence, err := e.fence(ctx, c, at, req.Intent)
	if err != nil {
		e.leaveQueue()
		return nil, err
	}
	if req.Intent == IntentWrite {
		if !e.fs.actions.enter() {
			fence.lift()
			e.leaveQueue()
			return nil, errShutdown
		}
		e.provider.state.generation.Add(1)
	}
	req.MaxResponse = e.fs.config.Limits.Response
	running := &call{endpoint: e, client: c, at: at, req: req, started: time.Now(), settle: settle}
	running.bounded.caller, running.bounded.deadline = ctx, running.started.Add(e.timeout)
	fence.watch(running)
	e.fs.runners.start(running)
	return running, nil
}

func (e *endpoint) leaveQueue() {
	if e.queue != nil {
		e.queue.Release(1)
	}
}

// judge turns what a provider returned into an outcome, and counts it.
func (e *endpoint) judge(ctx context.Context, req Request, data []byte, err error) ([]byte, error) {
	state := e.provider.state
	state.calls.Add(1)
	var failure *Error
	switch own, isOwn := errors.AsType[*Error](err); {
	case err == nil && int64(len(data)) <= req.MaxResponse:
		if state.outage.Load() != nil {
			state.outage.Store(nil)
		}
		return data, nil
	case err == nil && req.Intent == IntentWrite:
		failure = Errorf(syscall.EFBIG, "the action was performed, but its result is larger than the limit of %d bytes", req.MaxResponse)
	case err == nil:
		failure = Errorf(syscall.EFBIG, "the response is larger than the limit of %d bytes; ask for less", req.MaxResponse)
	case errors.Is(ctx.Err(), context.Canceled):
		return nil, ctx.Err() // its reader has left
	case ctx.Err() != nil && req.Intent == IntentWrite:
		failure = Errorf(syscall.ETIMEDOUT, "provider %s did not answer within %v; the action may or may not have happened, so check before you repeat it", e.provider.id, e.timeout)
	case ctx.Err() != nil:
		failure = Errorf(syscall.ETIMEDOUT, "provider %s did not answer within %v; try again later", e.provider.id, e.timeout)
	case isOwn && own == nil:
		failure = Errorf(syscall.EIO, "the provider returned a nil *vfs.Error as its error; an action may have happened")
	case isOwn && finalCode(own.Code):
		failure = own
	default:
		// EINTR and EAGAIN end here too, since programs repeat a call that gives them.
		failure = &Error{Code: syscall.EIO, Reason: err.Error(), Err: err}
	}
	state.failures.Add(1)
	if failure.Code == syscall.EHOSTDOWN || failure.Code == syscall.ETIMEDOUT {
		state.outage.Store(failure)
	} else {
		state.outage.Store(nil)
	}
	return nil, &providerError{failure}
}

// fetch makes a call that has no effect, so it is dropped if its reader leaves.
func (e *endpoint) fetch(ctx context.Context, c Client, at place, intent Intent) ([]byte, error) {
	if err := mayWait(ctx); err != nil {
		return nil, err
	}
	req := Request{Action: at.mount.entry.Read, Params: pathParams(at), Intent: intent}
	running, err := e.start(ctx, c, at, req, nil)
	if err != nil {
		return nil, err
	}
	if !running.wait(ctx) {
		running.bounded.cancel()
		return nil, ctx.Err()
	}
	return running.data, running.err
}
