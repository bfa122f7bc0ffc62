package webdav

import (
	"context"
	"errors"
	"io"
	"net/http"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// deliveryTimeout is how long a client that has stopped reading can keep a
// record from the other readers.
const deliveryTimeout = 30 * time.Second

// stream sends each record as it comes. One that cannot be sent goes back.
func (q *request) stream(r *resource, file *vfs.Handle) error {
	// A browser sends no Origin when a page embeds a URL or goes to it, or when it guesses at the next page.
	site := q.header("Sec-Fetch-Site")
	if site != "" && site != "none" && q.header("Sec-Fetch-Mode") != "cors" || q.header("Sec-Purpose") != "" {
		return vfs.Errorf(syscall.EACCES, "a page cannot embed, link to or prefetch a stream; open its URL directly, or use fetch()")
	}
	if err := q.check(r, ""); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(q.ctx)
	defer cancel()
	defer context.AfterFunc(q.open, cancel)()

	q.describeBody(textType)
	q.w.Header().Set("Cache-Control", "no-store, no-transform")
	q.w.Header().Set("X-Accel-Buffering", "no")
	// With the headers a follower knows that it will miss nothing from here on.
	if q.deliver(nil) != nil {
		return nil
	}
	for record := make([]byte, 32<<10); ; {
		n, err := file.ReadAt(ctx, record, 0)
		switch {
		case errors.Is(err, io.EOF), err != nil && ctx.Err() != nil:
			return nil
		case err != nil:
			panic(http.ErrAbortHandler) // or missed records would look like the end
		case q.ctx.Err() != nil, q.deliver(record[:n]) != nil:
			file.Unread()
			return nil
		}
	}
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
