package vfs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/skills-fs/skills-fs/eventbus"
	"github.com/skills-fs/skills-fs/ringbuf"
)

// streamFile is an open view of a stream.
type streamFile struct {
	streamView
	client    Client
	following Follower

	reading turn // held through a read; guards budget
	budget  int  // the records left before a taking view ends; -1 before the first

	mu        sync.Mutex // guards the three below
	record    Taken      // the one being read, or last read
	delivered int
	released  bool

	writing    turn // held through a write; guards the three below
	partial    []byte
	stored     int
	broken     error // partial is the start of a record that could not be stored
	hasPartial atomic.Bool
}

func newStreamFile(v streamView, c Client) *streamFile {
	return &streamFile{streamView: v, client: c, reading: newTurn(), writing: newTurn(), budget: -1}
}

// begin does the part of opening that can fail.
func (f *streamFile) begin(ctx context.Context, flag int) (err error) {
	// A shell cannot see an error from close, nor HTTP one after its headers.
	if f.queue.shared {
		err = f.client.fs.member.Health()
	}
	if err == nil && f.mode == followView && reads(flag) {
		f.following, err = f.queue.records.Follow(ctx, max(f.queue.capacity.Load(), 4<<20))
	}
	return err
}

// next returns the view's next record, or io.EOF.
func (f *streamFile) next(ctx context.Context) (record Taken, err error) {
	if err := f.client.fenced(f.queue.path); err != nil && f.mode != followView {
		return record, err
	}
	switch f.mode {
	case takeView:
		record, err = f.nextCounted(ctx)
	case waitView:
		record, err = f.queue.records.Take(ctx)
	case followView:
		var event eventbus.Event[[]byte]
		if event, err = f.following.Next(ctx); event.Lost > 0 {
			err = Errorf(syscall.EPIPE, "this reader fell behind and missed %d records", event.Lost)
		}
		record.Data = event.Value
	}
	if err != nil && (errors.Is(err, ringbuf.ErrClosed) || errors.Is(err, eventbus.ErrClosed)) {
		err = io.EOF
	}
	return record, err
}

// nextCounted counts first, which lets the view end however fast the stream is refilled.
func (f *streamFile) nextCounted(ctx context.Context) (record Taken, err error) {
	if f.budget < 0 {
		n, err := f.queue.records.Len(ctx)
		if err != nil {
			return record, err
		}
		f.budget = n
	}
	if f.budget > 0 {
		if record, err = f.queue.records.TryTake(ctx, 1); err != nil {
			return record, err
		}
	}
	if f.budget--; len(record.Data) == 0 {
		f.budget, err = -1, io.EOF
	}
	return record, err
}

// rest takes all that is there.
func (f *streamFile) rest(ctx context.Context) (Taken, error) {
	n, err := f.queue.records.Len(ctx)
	if err != nil {
		return Taken{}, err
	}
	return f.queue.records.TryTake(ctx, n)
}

func (t Taken) acknowledge() {
	if t.Receipt != nil {
		t.Receipt.Acknowledge()
	}
}

// readAt acknowledges a record when its reader comes back for more: only that
// shows that the front end has handed it over.
func (f *streamFile) readAt(ctx context.Context, p []byte, _ int64) (int, error) {
	if err := f.reading.take(ctx); err != nil {
		return 0, err
	}
	defer f.reading.give()
	f.mu.Lock()
	if f.delivered == len(f.record.Data) {
		last := f.detach()
		f.mu.Unlock()
		last.acknowledge()
		record, err := f.next(ctx)
		if err != nil {
			return 0, err
		}
		f.mu.Lock()
		f.record = record
	}
	if f.released {
		f.mu.Unlock()
		f.unread()
		return 0, errClosed
	}
	n := copy(p, f.record.Data[f.delivered:])
	f.delivered += n
	f.mu.Unlock()
	return n, nil
}

// detach needs f.mu.
func (f *streamFile) detach() (record Taken) {
	record, f.record, f.delivered = f.record, Taken{}, 0
	return record
}

func (f *streamFile) unread() {
	f.mu.Lock()
	record := f.detach()
	f.mu.Unlock()
	f.putBack(record)
}

func (f *streamFile) putBack(t Taken) {
	if t.Receipt != nil {
		t.Receipt.Return()
	} else if local, ok := f.queue.records.(*localQueue); ok && t.Data != nil && f.mode != followView {
		local.Unread(t.Data)
	}
}

// writeAt stores each line that p completes. What it does not count as written
// has left no trace, so the writer can go on from there.
func (f *streamFile) writeAt(ctx context.Context, p []byte, _ int64) (n int, err error) {
	if err := f.writing.take(ctx); err != nil {
		return 0, err
	}
	defer f.writing.give()
	if Code(f.broken) == syscall.EFBIG {
		return 0, f.broken // or the tail of that record would pass for one
	}
	// Records that come together are allocated together, but never further ahead than
	// this write has got: one that stops would leave its last record holding the rest.
	var room []byte
	timed := true
	for line := range bytes.Lines(p) {
		switch {
		case int64(len(f.partial)+len(line)) > f.queue.capacity.Load():
			err = f.queue.errTooLarge()
		case line[len(line)-1] != '\n':
			f.partial = append(grown(f.partial, len(line)), line...)
		case len(f.partial) > 0:
			err = f.store(ctx, slices.Concat(f.partial, line), true)
		default:
			if timed = len(room) < len(line); timed {
				room = make([]byte, max(len(line), min(len(p)-n, n, 4<<10)))
			}
			end := copy(room, line)
			err, room = f.store(ctx, room[:end:end], timed), room[end:]
		}
		if err != nil {
			break
		}
		n += len(line)
	}
	if !timed {
		f.queue.touch()
	}
	f.broken = err
	f.hasPartial.Store(len(f.partial) > 0)
	return n, err
}

func (f *streamFile) store(ctx context.Context, record []byte, timed bool) error {
	err := f.queue.put(ctx, f.client, record, timed)
	if err == nil {
		f.partial = nil
		f.stored++
	}
	return err
}

func (f *streamFile) pending() bool { return f.hasPartial.Load() }

func (f *streamFile) commit(ctx context.Context) error {
	if err := f.writing.take(ctx); err != nil {
		return err
	}
	defer f.writing.give()
	if len(f.partial) == 0 {
		return nil
	}
	if f.broken != nil {
		return Errorf(syscall.ECANCELED, "the last record was cut short, and was not stored: %s", reasonOf(f.broken))
	}
	err := f.store(ctx, slices.Concat(f.partial, []byte("\n")), true)
	f.hasPartial.Store(err != nil)
	return err
}

// release acknowledges a record that was read whole, and returns any other.
func (f *streamFile) release() error {
	if f.following != nil {
		f.following.Close()
	}
	f.mu.Lock()
	f.released = true
	whole := f.delivered == len(f.record.Data)
	record := f.record
	if !whole || record.Receipt != nil {
		f.detach()
	}
	f.mu.Unlock()
	if whole {
		record.acknowledge()
	} else {
		f.putBack(record)
	}
	return nil
}
