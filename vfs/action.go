package vfs

import (
	"bytes"
	"context"
	"sync/atomic"
	"syscall"
	"time"
)

// actionError is a failure of an action file that is already among the results.
type actionError struct {
	cause   error
	refused bool // no provider was called
}

func (e *actionError) Error() string { return e.cause.Error() }
func (e *actionError) Unwrap() error { return e.cause }

// actionFile is an api file that is open for writing.
type actionFile struct {
	api     *api
	at      place
	writer  atomic.Pointer[identity] // whose results they are
	last    atomic.Pointer[result]
	waiting atomic.Bool           // there is something to commit
	dropped atomic.Pointer[Error] // why the actions after the running one never start

	// turn is held through each operation, as the order of writes is the order of
	// actions. It guards the fields below.
	turn     turn
	framer   framer
	queue    [][]byte // the parameters of actions that have not started
	started  int      // the actions that came before those, in the same write
	accepted int64    // the bytes of that write
	running  *call
	resumes  []byte // the write that was interrupted
	failure  error  // once set, the handle does nothing more
	timer    *time.Timer
	writeEnd int64
	reading  snapshot
	readBase int64
}

func newActionFile(a *api, c Client, at place) *actionFile {
	f := &actionFile{api: a, at: at, turn: newTurn()}
	f.writer.Store(c.who)
	if entry, limit := at.mount.entry, a.fs.config.Limits.Payload; entry.WriteParams == WriteRaw || entry.WriteParams == WriteBase64 {
		f.framer = &byteFramer{limit: limit, binary: entry.WriteParams == WriteBase64, log: entry.Flush != Flush{}, flush: entry.Flush}
	} else {
		f.framer = &jsonFramer{limit: limit}
	}
	return f
}

func (f *actionFile) client() Client { return Client{f.api.fs, f.writer.Load()} }

func (f *actionFile) pending() bool { return f.waiting.Load() }

// refuse ends the handle's use for a reason of the filesystem's own.
func (f *actionFile) refuse(err error) error {
	f.record(f.client(), nil, err)
	f.fail(err)
	return &actionError{cause: err, refused: true}
}

// fail makes a failure stick. Were later writes taken, a program that retries
// its buffer at close would act twice, and the tail of a bad payload could pass
// for a payload.
func (f *actionFile) fail(err error) {
	f.failure, f.queue, f.resumes = &actionError{cause: err}, nil, nil
	f.waiting.Store(false)
}

func (f *actionFile) writeAt(ctx context.Context, p []byte, off int64) (int, error) {
	if err := f.turn.take(ctx); err != nil {
		return 0, err
	}
	defer f.turn.give()
	switch {
	case f.failure != nil:
		return 0, f.failure
	case f.resumes == nil:
		f.waiting.Store(true)
		f.accepted = 0
		if err := f.accept(p); err != nil {
			return 0, err
		}
		f.armDelay()
	case !bytes.Equal(f.resumes, p):
		return 0, f.abandon()
	}
	f.resumes = nil
	if err := f.perform(ctx, nil); err != nil {
		if f.failure == nil {
			f.resumes = bytes.Clone(p)
		}
		return 0, err
	}
	f.waiting.Store(f.framer.pending())
	f.writeEnd, f.reading = off+int64(len(p)), nil
	return len(p), nil
}

func (f *actionFile) commit(ctx context.Context) error {
	if err := f.turn.take(ctx); err != nil {
		return err
	}
	defer f.turn.give()
	return f.complete(ctx)
}

func (f *actionFile) complete(ctx context.Context) error {
	switch {
	case f.failure != nil:
		return f.failure
	case f.resumes != nil:
		return f.abandon()
	}
	if err := f.enqueue(f.framer.finish()); err != nil {
		return err
	}
	err := f.perform(ctx, nil)
	f.waiting.Store(len(f.queue) > 0)
	return err
}

// armDelay sees to it that what a log holds is sent after its delay.
func (f *actionFile) armDelay() {
	delay := f.at.mount.entry.Flush.Delay
	if delay == 0 || f.timer != nil || !f.framer.pending() {
		return
	}
	f.timer = time.AfterFunc(delay, func() {
		ctx := context.Background()
		_ = f.turn.take(ctx) // it fails only when its context ends
		defer f.turn.give()
		f.timer = nil
		// A failure sticks, so the next write or the close reports it.
		if f.failure == nil && f.resumes == nil && f.enqueue(f.framer.(*byteFramer).due()) == nil {
			_ = f.perform(ctx, nil)
			f.waiting.Store(f.failure == nil && f.framer.pending())
		}
	})
}

func (f *actionFile) release() error {
	drop := func() {
		defer f.turn.give()
		if f.timer != nil {
			f.timer.Stop()
		}
		if len(f.queue) > 0 {
			_ = f.dropQueue(syscall.ECANCELED) // it is kept for the writer
		} else if f.waiting.Load() && f.resumes == nil {
			f.record(f.client(), nil, Errorf(syscall.ECANCELED, "the writer ended before its payload did; that payload was not sent"))
		}
		f.fail(errClosed)
	}
	if f.turn.try() {
		drop()
	} else {
		go func() { _ = f.turn.take(context.Background()); drop() }()
	}
	return nil
}
