package providerhttp

import (
	"context"
	"errors"
	"mime"
	"net/http"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// Feed posts req and emits the records of the reply: the data of each event if
// it is a text/event-stream, else each line that is not empty. The headers must
// come within the timeout; the body may take for ever. It returns nil when the
// provider ends the reply, and emit's error as it is.
//
// The filesystem reconnects feeds with its own backoff, so they are not retried
// here, and they neither trip nor heed the breaker.
func (p *Provider) Feed(ctx context.Context, req vfs.Request, emit func(record []byte) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	x := exchangeOf(req)
	x.Header = http.Header{"Accept": {"text/event-stream, application/x-ndjson, */*"}}
	tooLate := time.AfterFunc(p.timeout, func() { cancel(context.DeadlineExceeded) })
	resp, f := p.open(ctx, &x, p.url)
	tooLate.Stop()
	if f != nil {
		return f.forCaller(req.Intent)
	}
	defer resp.Body.Close()

	read := readLines
	if kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")); kind == "text/event-stream" {
		read = readEvents
	}
	var emitErr error
	limit := limitOf(req.MaxResponse)
	err := read(resp.Body, limit, func(record []byte) error {
		emitErr = emit(record)
		return emitErr
	})
	switch {
	case err == nil || emitErr != nil:
		return err
	case errors.Is(err, errRecordTooLong):
		return tooLarge("a record of the feed", limit).forCaller(req.Intent)
	}
	return p.broken(ctx, "the feed was cut short", err).forCaller(req.Intent)
}
