package vfs

import (
	"bytes"
	"context"
	"sync/atomic"
	"syscall"
	"time"
)

// framer cuts what is written to an api file into payloads, each a JSON object.
type framer interface {
	// feed returns the payloads that p completes.
	feed(p []byte) ([][]byte, error)
	// finish returns the payload that the end of writing completes, and starts afresh.
	finish() ([][]byte, error)
}

func errPayloadLimit(limit int64) error {
	return Errorf(syscall.EFBIG, "the payload is larger than the limit of %d bytes; nothing was sent", limit)
}

// actionError is a failure of an action file that is already among the results.
type actionError struct {
	cause   error
	refused bool // no provider was called
}

func (e *actionError) Error() string { return e.cause.Error() }
func (e *actionError) Unwrap() error { return e.cause }

var (
	errInterrupted = &actionError{cause: Errorf(syscall.EINTR,
		"interrupted; an action that had started goes on, so read /sys/result before you repeat it")}
	errAbandoned = Errorf(syscall.ECANCELED, "an interrupted write was not repeated, so the rest of its payload was dropped")
)

// actionFile is an api file that is open for writing.
type actionFile struct {
	api     *api
	at      place
	writer  atomic.Pointer[identity] // whose results they are
	last    atomic.Pointer[result]
	waiting atomic.Bool // there is something to commit

	// turn is held through each operation, as the order of writes is the order of
	// actions. It guards the fields below.
	turn     turn
	framer   framer
	queue    [][]byte // the parameters of actions that have not started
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
		f.framer = &byteFramer{limit: limit, binary: entry.WriteParams == WriteBase64, flush: entry.Flush}
	} else {
		f.framer = &jsonFramer{limit: limit}
	}
	return f
}

func (f *actionFile) client() Client { return Client{f.api.fs, f.writer.Load()} }

func (f *actionFile) pending() bool { return f.waiting.Load() }

// record keeps an outcome on the handle and for the writer.
func (f *actionFile) record(c Client, data []byte, err error) {
	r := &result{path: f.at.path, data: data, err: located(string(OpWrite), f.at.path, err), when: time.Now()}
	f.last.Store(r)
	showsResults := f.at.mount.entry.showsResults()
	c.fs.results.noteAction(c, r, showsResults)
	if showsResults {
		f.api.touch(f.at)
	}
}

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

// enqueue checks every payload before it queues any.
func (f *actionFile) enqueue(payloads [][]byte, err error) error {
	for i := 0; err == nil && i < len(payloads); i++ {
		if err = f.api.schema.check(f.at.mount.entry.InputSchema, payloads[i]); err == nil {
			payloads[i], err = withPathParams(payloads[i], f.at)
		}
	}
	if err != nil {
		return f.refuse(err)
	}
	f.queue = append(f.queue, payloads...)
	return nil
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
			f.fail(ended.err)
			return f.failure
		}
		if got != nil {
			got(ended.data)
		}
	}
	return nil
}

func (f *actionFile) startNext(ctx context.Context) (err error) {
	if ctx.Err() != nil {
		return errInterrupted
	}
	c := f.client()
	req := Request{Action: f.at.mount.entry.Write, Params: f.queue[0], Intent: IntentWrite}
	f.running, err = f.api.start(ctx, c, f.at, req, func(ended *call) {
		f.record(c, ended.data, ended.err)
		if ended.err == nil {
			c.publish(EventWrite, f.at.path, false)
		}
	})
	switch {
	case err == nil:
		f.queue = f.queue[1:]
		return nil
	case ctx.Err() != nil:
		return errInterrupted
	}
	return f.refuse(err)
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
		if err := f.enqueue(f.framer.feed(p)); err != nil {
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
	if j, ok := f.framer.(*jsonFramer); ok {
		f.waiting.Store(j.pending())
	}
	f.writeEnd, f.reading = off+int64(len(p)), nil
	return len(p), nil
}

// abandon gives up an interrupted write. If all its actions had started, their
// outcome is what the writer should find, so none is recorded over it.
func (f *actionFile) abandon() error {
	if len(f.queue) > 0 {
		return f.refuse(errAbandoned)
	}
	f.fail(Errorf(syscall.ECANCELED, "an interrupted write was not repeated; read /sys/result for its outcome"))
	return f.failure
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

func (f *actionFile) writeWhole(ctx context.Context, data []byte) ([]byte, error) {
	if err := f.enqueue(f.framer.feed(data)); err != nil {
		return nil, err
	}
	if err := f.enqueue(f.framer.finish()); err != nil {
		return nil, err
	}
	var results [][]byte
	total := len(f.queue)
	err := f.perform(ctx, func(data []byte) { results = append(results, data) })
	switch {
	case err != nil && total > 1:
		return nil, &actionError{cause: Errorf(Code(err), "action %d of %d: %s (those before it were performed, those after it were not)", len(results)+1, total, reasonOf(err))}
	case err != nil:
		return nil, err
	case len(results) == 1:
		return results[0], nil
	}
	return bytes.Join(results, []byte("\n")), nil
}

// readAt serves the last result. A descriptor has one position for both ways,
// so a read that goes on from the last write gets the result from its start.
func (f *actionFile) readAt(ctx context.Context, p []byte, off int64) (int, error) {
	if err := f.turn.take(ctx); err != nil {
		return 0, err
	}
	defer f.turn.give()
	if f.waiting.Load() {
		if err := f.complete(ctx); err != nil && f.failure == nil {
			return 0, err
		}
	}
	if f.reading == nil {
		if last := f.last.Load(); last != nil {
			f.reading = last.content()
		} else if data, err := f.api.view(ctx, f.client(), f.at); err == nil {
			f.reading = data
		} else {
			return 0, err
		}
		if f.readBase = 0; off == f.writeEnd {
			f.readBase = off
		}
		if f.reading == nil {
			f.reading = snapshot{}
		}
	}
	if off < f.readBase {
		f.readBase = 0
	}
	return f.reading.readAt(ctx, p, off-f.readBase)
}

// armDelay sees to it that what a log holds is sent after its delay.
func (f *actionFile) armDelay() {
	delay := f.at.mount.entry.Flush.Delay
	if delay == 0 || f.timer != nil {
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
		}
	})
}

func (f *actionFile) release() error {
	drop := func() {
		defer f.turn.give()
		if f.timer != nil {
			f.timer.Stop()
		}
		if f.waiting.Load() && f.resumes == nil {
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
