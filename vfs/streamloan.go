package vfs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"slices"
)

// Loan is what a read gave to a front end that may yet fail to hand it on.
type Loan struct {
	// Data must not be changed.
	Data []byte

	from        *streamFile // nil unless it is of a stream
	first, rest Taken
}

// Borrow is like [Client.View], but what it takes from a stream is not gone until
// [Loan.Settle] says so.
func (c Client) Borrow(ctx context.Context, path string) (loan Loan, err error) {
	start := c.begin()
	at, err := c.admit(ctx, path, os.O_RDONLY)
	if err == nil {
		if v, ok := at.mount.node.(streamView); ok {
			loan, err = v.borrow(ctx, c)
		} else {
			loan.Data, err = at.mount.node.(viewer).view(ctx, c, at)
		}
	}
	return loan, c.end(OpRead, path, at, start, err)
}

// Shared reports whether [Loan.Settle] has to reach a cluster, and so may wait.
func (l Loan) Shared() bool { return l.first.Receipt != nil }

// Settle ends the loan, and must be called once. Records that were not delivered
// go back to the front of their stream.
func (l Loan) Settle(delivered bool) {
	switch {
	case delivered:
		l.first.acknowledge()
		l.rest.acknowledge()
	case l.from == nil:
	case !l.Shared():
		l.from.putBack(Taken{Data: l.Data})
	default:
		l.from.putBack(l.first)
		l.from.putBack(l.rest)
	}
}

func (v streamView) borrow(ctx context.Context, c Client) (loan Loan, err error) {
	f := newStreamFile(v, c)
	if err := f.begin(ctx, os.O_RDONLY); err != nil {
		return loan, err
	}
	defer f.release() //nolint:errcheck // it cannot fail
	first, err := f.next(ctx)
	switch {
	case errors.Is(err, io.EOF):
		return loan, nil
	case err != nil || v.mode == followView:
		return Loan{Data: first.Data}, err
	}
	loan = Loan{Data: first.Data, from: f, first: first}
	// If it fails it has taken nothing, and the first is an answer.
	if loan.rest, _ = f.rest(ctx); len(loan.rest.Data) > 0 {
		loan.Data = slices.Concat(first.Data, loan.rest.Data)
	}
	return loan, nil
}

// Waits reports whether reading the handle waits for records.
func (h *Handle) Waits() bool {
	f, ok := h.file.(*streamFile)
	return ok && f.mode != takeView
}

// Borrow takes a stream's next record as [Handle.ReadAt] would, and with it those
// that are at hand, while all fit in limit bytes. When the view has no more it
// returns [io.EOF], perhaps with the last records. Use one or the other on a handle.
func (h *Handle) Borrow(ctx context.Context, limit int) (loan Loan, err error) {
	start := h.client.begin()
	f, ok := h.file.(*streamFile)
	if err = h.usable(ok && reads(h.flag), 0); err == nil {
		loan, err = f.borrow(ctx, limit)
	}
	return loan, h.endRead(start, err)
}

func (f *streamFile) borrow(ctx context.Context, limit int) (Loan, error) {
	if err := f.reading.take(ctx); err != nil {
		return Loan{}, err
	}
	defer f.reading.give()
	first, err := f.next(ctx)
	if err != nil || f.mode == followView {
		return Loan{Data: first.Data}, err
	}
	loan, count := Loan{Data: first.Data, from: f, first: first}, math.MaxInt
	if f.mode == takeView {
		count = f.budget
	}
	// What a cluster keeps is not at hand.
	if local, ok := f.queue.records.(*localQueue); ok && count > 0 {
		var room [64][]byte
		records := local.TryTakeMany(append(room[:0], first.Data), count, int64(limit-len(first.Data)))
		if count -= len(records) - 1; len(records) > 1 {
			loan.Data = bytes.Join(records, nil)
		}
	}
	if f.mode == takeView {
		if f.budget = count; count == 0 {
			err = io.EOF
		}
	}
	return loan, err
}

// Restore gives a stream back records that were read from this handle before its
// last, and so are past [Handle.Unread]. They go to the front, or if the stream is
// shared to its end, where they may wait for room. On a view that takes nothing,
// and on any other file, it does nothing.
func (h *Handle) Restore(ctx context.Context, records []byte) error {
	f, ok := h.file.(*streamFile)
	if !ok || f.mode == followView {
		return nil
	}
	// A record that was read in part is still the handle's.
	records = bytes.Clone(records[:bytes.LastIndexByte(records, '\n')+1])
	if !f.queue.shared {
		f.putBack(Taken{Data: records})
		return nil
	}
	for record := range bytes.Lines(records) {
		if err := f.queue.put(ctx, f.client, record, true); err != nil {
			return located(string(OpWrite), h.at.path, err)
		}
	}
	return nil
}
