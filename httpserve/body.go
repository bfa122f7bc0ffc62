package httpserve

import (
	"errors"
	"io"
	"net/http"
	"os"
	"sync/atomic"
	"time"
)

// minRate is the bytes a second below which a transfer counts as stalled.
const minRate = 256

// earned is how much waiting the transfer of n bytes excuses.
func earned(n int) time.Duration { return time.Duration(n) * (time.Second / minRate) }

// body is a request's body, bounded in size and in how long it is waited for.
type body struct {
	io.ReadCloser
	control *http.ResponseController
	stall   time.Duration
	// open is whether its length is unknown. It may then be a live feed of
	// records, of which no rate can be asked.
	open     bool
	patience time.Duration
	err      error
	verdict  atomic.Int32 // the status that it has earned by being cut off
}

func newBody(w http.ResponseWriter, r *http.Request, opts *Options) *body {
	b := &body{
		ReadCloser: http.MaxBytesReader(w, r.Body, opts.MaxRequestSize), control: http.NewResponseController(w),
		stall: opts.StallTimeout, open: r.ContentLength < 0, patience: opts.StallTimeout,
	}
	b.arm() // net/http reads what the handler leaves, and must not wait for ever either
	return b
}

func (b *body) arm() time.Time {
	now := time.Now()
	_ = b.control.SetReadDeadline(now.Add(b.patience)) // a writer with no connection has none
	return now
}

func (b *body) Read(p []byte) (n int, err error) {
	// At the end net/http clears the deadline and starts to watch for the client's
	// leaving, which another deadline would pass for.
	if b.err != nil {
		return 0, b.err
	}
	start := b.arm()
	n, b.err = b.ReadCloser.Read(p)
	if !b.open {
		b.patience = min(b.stall, b.patience-time.Since(start)+earned(n))
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](b.err); tooLarge {
		b.verdict.Store(http.StatusRequestEntityTooLarge)
	} else if errors.Is(b.err, os.ErrDeadlineExceeded) {
		b.verdict.Store(http.StatusRequestTimeout)
	}
	return n, b.err
}
