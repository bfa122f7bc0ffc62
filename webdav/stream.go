package webdav

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

const (
	// batchBytes, with the headers, fits the buffer of net/http. So a batch leaves in
	// one write, and a client cannot read a part of it and then make the rest fail.
	batchBytes = 3 << 10
	pieceBytes = 32 << 10
	// deliveryTimeout is how long a client that has stopped reading can keep
	// records from the other readers.
	deliveryTimeout = 30 * time.Second
)

// unsent asks how much of a failed flush has not left, which httpserve can tell.
// Without it records go one at a time: a batch that went back might have been read in part.
func (q *request) unsent() (n int, known bool) {
	if w, ok := q.w.(interface{ Unsent() (int, bool) }); ok {
		return w.Unsent()
	}
	return 0, false
}

// stream sends the records as they come. Those that cannot be sent go back.
func (q *request) stream(r *resource, file *vfs.Handle) error {
	// A browser sends no Origin when a page embeds a URL or goes to it, or when it guesses at the next page.
	site := q.header("Sec-Fetch-Site")
	if site != "" && site != "none" && q.header("Sec-Fetch-Mode") != "cors" || q.header("Sec-Purpose") != "" {
		return vfs.Errorf(syscall.EACCES, "a page cannot embed, link to or prefetch a stream; open its URL directly, or use fetch()")
	}
	if err := q.check(r, ""); err != nil {
		return err
	}
	q.describeBody(textType)
	limit := 0
	if _, known := q.unsent(); known {
		limit = batchBytes
	}
	ctx, started := q.ctx, file.Waits() || limit == 0
	q.set("Cache-Control", "no-store, no-transform")
	if started {
		var cancel func()
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(q.open, cancel)()
		q.set("X-Accel-Buffering", "no")
		// With the headers a follower knows that it will miss nothing from here on.
		if q.deliver(nil) != nil {
			return nil
		}
	}
	for ; ; started = true {
		loan, err := file.Borrow(ctx, limit)
		last := errors.Is(err, io.EOF)
		switch {
		case err == nil:
		case last && !started:
			q.set("Content-Length", strconv.Itoa(len(loan.Data)))
		case last:
		case !started:
			return err
		case ctx.Err() != nil:
			return nil
		default:
			panic(http.ErrAbortHandler) // or missed records would look like the end
		}
		if err := q.ctx.Err(); err != nil {
			if loan.Settle(false); !started {
				return err
			}
			return nil
		}
		sent, err := q.deliverRecords(loan.Data)
		if loan.Settle(err == nil || sent > 0); err != nil && sent > 0 {
			_ = file.Restore(q.ctx, loan.Data[sent:]) // a batch is of a local stream, which cannot refuse
		}
		if last || err != nil {
			return nil
		}
	}
}

// deliverRecords returns the length of the records that the client can have whole.
func (q *request) deliverRecords(records []byte) (sent int, err error) {
	for piece := range slices.Chunk(records, pieceBytes) {
		switch err = q.deliver(piece); {
		case err == nil:
		case len(records) > batchBytes:
			return 0, err // it is one record
		default:
			return q.deliveredOf(records), err
		}
	}
	return len(records), nil
}

func (q *request) deliveredOf(batch []byte) int {
	unsent, known := q.unsent()
	if !known {
		return 0
	}
	if q.w.Header()["Content-Length"] == nil && q.r.ProtoAtLeast(1, 1) {
		unsent = max(unsent-len("\r\n"), 0) // which ends a chunk
	}
	return bytes.LastIndexByte(batch[:max(len(batch)-unsent, 0)], '\n') + 1
}

// deliver replaces the server's deadline, as waiting for a record is no fault.
func (q *request) deliver(p []byte) error {
	control := http.NewResponseController(q.w)
	_ = control.SetWriteDeadline(time.Now().Add(deliveryTimeout)) // not every writer has deadlines
	if _, err := q.w.Write(p); err != nil {
		return err
	}
	if err := control.Flush(); err != nil && !errors.Is(err, http.ErrNotSupported) {
		return err
	}
	_ = control.SetWriteDeadline(time.Time{})
	return nil
}
