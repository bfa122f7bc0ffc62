package vfs

import (
	"context"
	"encoding/json"
	"time"
)

// Provider answers the reads, listings and writes of api and dynamic_dir
// mounts. Call runs concurrently, always under a deadline. The result belongs
// to the filesystem afterwards and must not be changed. An error made with
// [Errorf] keeps its code, unless programs would repeat the call on it (EINTR,
// EAGAIN); any other is EIO, and so is a panic.
//
// A provider may also be a [HealthReporter], a [Feeder] or a [TimeLimiter].
type Provider interface {
	Call(ctx context.Context, req Request) ([]byte, error)
}

// ProviderFunc lets a function be a [Provider].
type ProviderFunc func(ctx context.Context, req Request) ([]byte, error)

// Call calls f.
func (f ProviderFunc) Call(ctx context.Context, req Request) ([]byte, error) { return f(ctx, req) }

// Intent says why a provider is called.
type Intent uint8

const (
	// IntentRead fetches a file. It has no effect, so it may be repeated.
	IntentRead Intent = iota
	// IntentList fetches a listing. It may be repeated too.
	IntentList
	// IntentWrite performs an action, and must never be repeated.
	IntentWrite
)

// Request is one call to a provider.
type Request struct {
	Action string
	// Params is one line of JSON, always an object: the payload's members and,
	// as strings, the path's parameters.
	Params json.RawMessage
	Intent Intent
	// MaxResponse is the size in bytes past which the result is refused with
	// EFBIG. A provider should stop reading there. Zero sets no limit.
	MaxResponse int64
}

// Body is the request as it travels to another program:
// {"action": "...", "params": {...}}.
func (r Request) Body() []byte {
	params := r.Params
	if len(params) == 0 {
		params = noParams
	}
	body := make([]byte, 0, len(r.Action)+len(params)+len(`{"action":"","params":}`))
	body = appendString(append(body, `{"action":`...), r.Action)
	body = append(append(body, `,"params":`...), params...)
	return append(body, '}')
}

var noParams = json.RawMessage("{}")

func appendString(dst []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string always marshals
	return append(dst, quoted...)
}

// HealthReporter is a provider that knows when calls are pointless, as one
// with an open circuit breaker does.
type HealthReporter interface {
	// Health is nil if a call would be tried now. Otherwise it is the error
	// that opening a file for writing gets, and that /sys/status shows. It must
	// not wait.
	Health() error
}

// TimeLimiter is a provider with a deadline of its own, which applies to the
// mounts that set none.
type TimeLimiter interface {
	Timeout() time.Duration
}

// Feeder is a provider that can feed a stream.
type Feeder interface {
	// Feed holds one long-lived response open and calls emit, in order, with
	// each record: one line without its line end, at most req.MaxResponse
	// bytes, valid only during the call. It returns when the response ends,
	// emit fails or ctx ends. The filesystem reconnects with backoff.
	Feed(ctx context.Context, req Request, emit func(record []byte) error) error
}
