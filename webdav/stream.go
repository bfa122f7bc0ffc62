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
	// A client that has stopped reading is cut off after deliveryTimeout. But it may
	// have whole records of a batch, which must not go back while it can still read them.
	deliveryTimeout, batchTimeout = 30 * time.Second, 365 * 24 * time.Hour
)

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
	header, ctx, started := q.w.Header(), q.ctx, file.Waits()
	header["Cache-Control"] = []string{"no-store, no-transform"}
	if started {
		var cancel func()
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(q.open, cancel)()
		header.Set("X-Accel-Buffering", "no")
		// With the headers a follower knows that it will miss nothing from here on.
		if q.deliver(nil, deliveryTimeout) != nil {
			return nil
		}
	}
	for ; ; started = true {
		loan, err := file.Borrow(ctx, batchBytes)
		last := errors.Is(err, io.EOF)
		switch {
		case err == nil:
		case last && !started:
			header["Content-Length"] = []string{strconv.Itoa(len(loan.Data))}
		case last:
		case !started:
			return err
		case ctx.Err() != nil:
			return nil
		default:
			panic(http.ErrAbortHandler) // or missed records would look like the end
		}
		sent := q.ctx.Err() == nil && q.deliverRecords(loan.Data) == nil
		if loan.Settle(sent); last || !sent {
			return nil
		}
	}
}

func (q *request) deliverRecords(records []byte) error {
	if bytes.IndexByte(records, '\n') < len(records)-1 {
		return q.deliver(records, batchTimeout)
	}
	for piece := range slices.Chunk(records, pieceBytes) {
		if err := q.deliver(piece, deliveryTimeout); err != nil {
			return err
		}
	}
	return nil
}

// deliver replaces the server's deadline, as waiting for a record is no fault.
func (q *request) deliver(p []byte, timeout time.Duration) error {
	control := http.NewResponseController(q.w)
	_ = control.SetWriteDeadline(time.Now().Add(timeout)) // not every writer has deadlines
	if _, err := q.w.Write(p); err != nil {
		return err
	}
	if err := control.Flush(); err != nil && !errors.Is(err, http.ErrNotSupported) {
		return err
	}
	_ = control.SetWriteDeadline(time.Time{})
	return nil
}
