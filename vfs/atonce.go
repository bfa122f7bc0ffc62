package vfs

import (
	"context"
	"errors"
	"syscall"
)

// ErrWouldWait is the cause of the failure of what cannot be done [AtOnce].
var ErrWouldWait = errors.New("this cannot be done without waiting")

var errWouldWait = Errorf(syscall.EAGAIN, "%w", ErrWouldWait)

type atOnceKey struct{}

// AtOnce is for a thread that must not wait, such as that of an event loop. Under
// the context that it returns, looking, listing, reading, writing, opening, and
// making or removing a name succeed or fail as ever if this process's memory has
// all that they need. Otherwise they fail with [ErrWouldWait], of which no observer
// is told, before they reach a provider, a stream, a disk or a custom backend.
func AtOnce(ctx context.Context) context.Context { return context.WithValue(ctx, atOnceKey{}, true) }

// mayWait comes before anything that could.
func mayWait(ctx context.Context) error {
	if ctx.Value(atOnceKey{}) != nil {
		return errWouldWait
	}
	return nil
}

// mayWaitFor is mayWait for using a file. A stored one has passed it to be found,
// and the read of an api file asks only if it has no answer at hand.
func mayWaitFor(ctx context.Context, at *place, flag int) error {
	switch at.mount.node.(type) {
	case *blob, *stored:
		return nil
	case *api:
		if !writes(flag) {
			return nil
		}
	}
	return mayWait(ctx)
}
