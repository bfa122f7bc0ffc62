package providerhttp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// failure is a try that went wrong, with what the retries, the breaker and the
// caller each need to know of it.
type failure struct {
	code       syscall.Errno
	reason     string // free of secrets
	cause      error  // only ever a context's error: others may quote secrets
	sign       sign
	effect     effect
	transient  bool // another try may go better
	retryAfter time.Duration
}

// effect is what a failed write may have done.
type effect uint8

const (
	effectRefused effect = iota // the provider said no
	effectNone                  // it never left
	effectUnknown
)

func (f *failure) forCaller(intent vfs.Intent) error {
	reason := f.reason
	if f.retryAfter > 0 {
		reason += fmt.Sprintf("; it asks for a pause of %s", f.retryAfter.Round(time.Second))
	}
	if intent == vfs.IntentWrite {
		switch f.effect {
		case effectNone:
			reason += "; the action was not sent"
		case effectUnknown:
			reason += "; the outcome is unknown: the action may have run, so check before repeating it"
		}
	}
	return &vfs.Error{Code: f.code, Reason: reason, Err: f.cause}
}

// interrupted is the failure of a try whose context has ended.
func interrupted(ctx context.Context, connected bool) *failure {
	f := &failure{code: syscall.EINTR, reason: "the call was cancelled", cause: ctx.Err(), sign: signNone, effect: effectNone}
	if connected {
		f.effect = effectUnknown
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) || errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		f.code, f.reason, f.cause = syscall.ETIMEDOUT, "the provider did not answer in time", context.DeadlineExceeded
		f.sign = signDown
		if connected {
			f.sign = signStuck
		}
	}
	return f
}

// broken is the failure of a connection that was in use.
func (p *Provider) broken(ctx context.Context, what string, err error) *failure {
	if ctx.Err() != nil {
		return interrupted(ctx, true)
	}
	return &failure{
		code: syscall.EIO, sign: signStuck, effect: effectUnknown, transient: true,
		reason: what + ": " + p.secrets.quote(err.Error()),
	}
}

var statusCodes = map[int]syscall.Errno{
	http.StatusBadRequest:            syscall.EINVAL,
	http.StatusUnprocessableEntity:   syscall.EINVAL,
	http.StatusUnauthorized:          syscall.EACCES,
	http.StatusForbidden:             syscall.EACCES,
	http.StatusNotFound:              syscall.ENOENT,
	http.StatusGone:                  syscall.ENOENT,
	http.StatusConflict:              syscall.EBUSY,
	http.StatusTooManyRequests:       syscall.EBUSY,
	http.StatusRequestEntityTooLarge: syscall.EFBIG,
	http.StatusRequestTimeout:        syscall.ETIMEDOUT,
	http.StatusGatewayTimeout:        syscall.ETIMEDOUT,
}

// maxErrorBody is far more than is shown, so that a secret which starts in the
// part shown is read to its end and recognised.
const maxErrorBody = 64 << 10

// refused is the failure of a reply that is not 2xx.
func (p *Provider) refused(resp *http.Response) *failure {
	status := resp.StatusCode
	f := &failure{code: syscall.EIO, reason: answered(status), retryAfter: retryAfter(resp.Header.Get("Retry-After"))}
	if code, ok := statusCodes[status]; ok {
		f.code = code
	}
	switch status {
	case http.StatusBadGateway, http.StatusServiceUnavailable:
		f.sign = signDown
	case http.StatusGatewayTimeout:
		f.sign = signStuck
	}
	if status >= 500 && status != http.StatusNotImplemented {
		f.effect, f.transient = effectUnknown, true
	}
	if status == http.StatusRequestTimeout || status == http.StatusTooManyRequests {
		f.transient = true
	}
	if status == http.StatusSwitchingProtocols {
		return f // its body is the bare connection, on which no deadline holds
	}
	// A body that breaks off could end in half a secret, so it is not shown.
	if body, err := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)); err == nil {
		if message := p.secrets.quote(readable(body)); message != "" {
			f.reason += ": " + message
		}
	}
	return f
}

func answered(status int) string {
	return strings.TrimSpace(fmt.Sprintf("the provider answered %d %s", status, http.StatusText(status)))
}
