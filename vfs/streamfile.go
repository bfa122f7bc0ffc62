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
	following *eventbus.Subscription[[]byte]

	reading turn // held through a read; guards budget
	budget  int  // the records left before a taking view ends; -1 before the first

	mu        sync.Mutex // guards the three below
	record    []byte     // the record being read
	delivered int
	released  bool

	writing    turn // held through a write; guards the three below
	partial    []byte
	stored     int
	broken     error // partial is the start of a record that could not be stored
	hasPartial atomic.Bool
}

func newStreamFile(v streamView, c Client, flag int) *streamFile {
	f := &streamFile{streamView: v, client: c, reading: newTurn(), writing: newTurn(), budget: -1}
	if v.mode == followView && reads(flag) {
		f.following = v.queue.followers.Subscribe("/", eventbus.Options[[]byte]{
			Buffer: 1 << 20, Weight: recordWeight, MaxWeight: max(v.queue.capacity.Load(), 4<<20),
		})
	}
	return f
}

// next returns the view's next record, or io.EOF.
func (f *streamFile) next(ctx context.Context) (record []byte, err error) {
	switch f.mode {
	case takeView:
		// Counting first lets the view end, however fast the stream is refilled.
		if f.budget < 0 {
			f.budget = f.queue.records.Len()
		}
		ok := false
		if f.budget--; f.budget >= 0 {
			record, ok = f.queue.records.TryTake()
		}
		if !ok {
			f.budget, err = -1, io.EOF
		}
	case waitView:
		record, err = f.queue.records.Take(ctx)
	case followView:
		var event eventbus.Event[[]byte]
		if event, err = f.following.Next(ctx); event.Lost > 0 {
			err = Errorf(syscall.EPIPE, "this reader fell behind and missed %d records", event.Lost)
		}
		record = event.Value
	}
	if errors.Is(err, ringbuf.ErrClosed) || errors.Is(err, eventbus.ErrClosed) {
		err = io.EOF
	}
	return record, err
}

func (f *streamFile) readAt(ctx context.Context, p []byte, _ int64) (int, error) {
	if err := f.reading.take(ctx); err != nil {
		return 0, err
	}
	defer f.reading.give()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.delivered == len(f.record) {
		f.record, f.delivered = nil, 0
		f.mu.Unlock()
		record, err := f.next(ctx)
		f.mu.Lock()
		if err != nil {
			return 0, err
		}
		f.record = record
	}
	if f.released {
		f.putBack()
		return 0, errClosed
	}
	n := copy(p, f.record[f.delivered:])
	f.delivered += n
	return n, nil
}

func (f *streamFile) unread() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.putBack()
}

func (f *streamFile) putBack() {
	if f.record != nil && f.mode != followView {
		f.queue.records.Unread(f.record)
	}
	f.record, f.delivered = nil, 0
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
	for line := range bytes.Lines(p) {
		switch {
		case int64(len(f.partial)+len(line)) > f.queue.capacity.Load():
			err = f.queue.errTooLarge()
		case line[len(line)-1] != '\n':
			f.partial = append(grown(f.partial, len(line)), line...)
		default:
			err = f.store(ctx, line)
		}
		if err != nil {
			break
		}
		n += len(line)
	}
	f.broken = err
	f.hasPartial.Store(len(f.partial) > 0)
	return n, err
}

func (f *streamFile) store(ctx context.Context, end []byte) error {
	err := f.queue.put(ctx, f.client, slices.Concat(f.partial, end))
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
		return Errorf(syscall.ECANCELED, "the last record was cut short, and was not stored")
	}
	err := f.store(ctx, []byte("\n"))
	f.hasPartial.Store(err != nil)
	return err
}

// release returns a record of which only a part was read.
func (f *streamFile) release() error {
	if f.following != nil {
		f.following.Close()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.released = true; f.delivered < len(f.record) {
		f.putBack()
	}
	return nil
}
