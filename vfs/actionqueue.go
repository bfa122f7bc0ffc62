package vfs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
)

var errInterrupted = &actionError{cause: Errorf(syscall.EINTR,
	"interrupted; an action that had started goes on, so read /sys/result before you repeat it")}

// All the actions of one write are held until the last has been checked. Beyond
// one payload they may take batchRoom bytes, each costing actionCost besides its own.
const (
	batchRoom  = 64 << 20
	actionCost = 128
)

// accept queues the payloads that p completes. It goes piece by piece, so that
// a flood of tiny objects is refused before it fills the memory.
func (f *actionFile) accept(p []byte) error {
	for piece := range slices.Chunk(p, 1<<20) {
		if err := f.enqueue(f.framer.feed(piece)); err != nil {
			return err
		}
		if f.accepted += int64(len(piece)); f.accepted+int64(len(f.queue)-1)*actionCost-batchRoom > f.api.fs.config.Limits.Payload {
			return f.refuse(Errorf(syscall.EFBIG, "one write holds more actions than can be checked at once; send them in parts; nothing was sent"))
		}
	}
	return nil
}

// enqueue checks payloads and queues them. A bad one empties the queue.
func (f *actionFile) enqueue(payloads [][]byte, err error) error {
	for i := 0; err == nil && i < len(payloads); i++ {
		if payloads[i], err = withPathParams(payloads[i], f.at); err == nil {
			err = f.api.schema.check(f.at, payloads[i])
		}
	}
	if err != nil {
		return f.refuse(err)
	}
	if len(f.queue) == 0 {
		f.queue = payloads
	} else {
		f.queue = append(f.queue, payloads...)
	}
	return nil
}

// numbered tells which of a write's actions failed, if it has several.
func numbered(err error, n, total int) error {
	if err == nil || total == 1 {
		return err
	}
	return &Error{Code: Code(err), Err: err, Reason: fmt.Sprintf(
		"action %d of %d: %s (those before it were performed, those after it were not)", n, total, reasonOf(err))}
}

// perform runs the queued actions in order, and passes each result to got.
func (f *actionFile) perform(ctx context.Context, got func([]byte)) error {
	for f.running != nil || len(f.queue) > 0 {
		if f.running == nil {
			if err := f.startNext(ctx); err != nil {
				return err
			}
		}
		if !f.running.wait(ctx) {
			return errInterrupted
		}
		ended := f.running
		f.running, f.reading = nil, nil
		if ended.err != nil {
			f.fail(numbered(ended.err, f.started, f.started+len(f.queue)))
			return f.failure
		}
		if got != nil {
			got(ended.data)
		}
	}
	f.started = 0
	return nil
}

func (f *actionFile) startNext(ctx context.Context) error {
	c, n, total := f.client(), f.started+1, f.started+len(f.queue)
	err := ctx.Err()
	if err == nil {
		req := Request{Action: f.at.mount.entry.Write, Params: f.queue[0], Intent: IntentWrite}
		f.running, err = f.api.start(ctx, c, f.at, req, func(ended *call) {
			f.record(c, ended.data, numbered(ended.err, n, total))
			if ended.err != nil {
				return
			}
			// This success must not pass for that of the whole write.
			if dropped := f.dropped.Load(); dropped != nil {
				f.record(c, nil, dropped)
			}
			c.publish(EventWrite, f.at.path, false)
		})
	}
	switch {
	case err == nil:
		f.queue[0] = nil
		f.queue, f.started = f.queue[1:], n
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = Errorf(syscall.ETIMEDOUT, "the caller's deadline passed before the action could start; it was not sent")
	case ctx.Err() != nil:
		return errInterrupted
	}
	return f.refuse(numbered(err, n, total))
}

// dropQueue gives up the actions that an interruption kept from starting.
func (f *actionFile) dropQueue(code syscall.Errno) error {
	dropped := Errorf(code, "the write was interrupted before its turn; nothing was sent")
	if f.started > 0 {
		dropped = Errorf(code, "the write was interrupted once action %d of %d had started; those after it were not sent",
			f.started, f.started+len(f.queue))
	}
	f.dropped.Store(dropped)
	return f.refuse(dropped)
}

// abandon gives up an interrupted write. If all its actions had started, their
// outcome is what the writer should find, so none is recorded over it.
func (f *actionFile) abandon() error {
	if len(f.queue) > 0 {
		return f.dropQueue(syscall.ECANCELED)
	}
	f.fail(Errorf(syscall.ECANCELED, "an interrupted write was not repeated; read /sys/result for its outcome"))
	return f.failure
}
