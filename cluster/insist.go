package cluster

import (
	"context"
	"errors"
	"net/http"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skills-fs/skills-fs/vfs"
)

// insist repeats a request to JetStream, which must be safe to repeat, through
// a move to another node or an election. Its error is ctx's or a *vfs.Error.
//
// The first attempt goes on if ctx ends, so that an interrupt leaves an outcome
// in doubt only when NATS is in trouble too.
func (c *Cluster) insist(ctx context.Context, try func(context.Context) error) error {
	began := time.Now()
	parent, limit := context.WithoutCancel(ctx), attemptTime
	for rest := 5 * time.Millisecond; ; rest = min(2*rest, 200*time.Millisecond) {
		if err := c.connected(ctx); err != nil {
			return err
		}
		if trouble := c.link.trouble.Load(); trouble != nil {
			return trouble
		}
		attempt, cancel := context.WithTimeout(parent, limit)
		err := try(attempt)
		cancel()
		switch {
		case err == nil:
			return nil
		case !passing(err):
			return explain(err)
		case pause(ctx, rest) != nil:
			return ctx.Err()
		case time.Since(began) > patience:
			return errUnreachable(err)
		}
		parent, limit = ctx, 2*attemptTime
	}
}

// Codes of JetStream for which nats.go has no name.
const (
	codeInsufficientResources jetstream.ErrorCode = 10023
	codeNotClustered          jetstream.ErrorCode = 10074
	codeStoreFailed           jetstream.ErrorCode = 10077
	codeMemoryExceeded        jetstream.ErrorCode = 10028
	codeStorageExceeded       jetstream.ErrorCode = 10047
	codeAccountExceeded       jetstream.ErrorCode = 10002
	codeNoPeers               jetstream.ErrorCode = 10005
	codeDuplicateInFlight     jetstream.ErrorCode = 10158
	codeWrongSequenceInFlight jetstream.ErrorCode = 10164
)

func apiCode(err error) jetstream.ErrorCode {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.ErrorCode
	}
	return 0
}

// passing reports whether another attempt may go better.
func passing(err error) bool {
	if _, ours := errors.AsType[*vfs.Error](err); ours {
		return false
	}
	api, answered := errors.AsType[*jetstream.APIError](err)
	if !answered {
		return !errors.Is(err, nats.ErrMaxPayload)
	}
	switch api.ErrorCode {
	case jetstream.JSErrCodeJetStreamNotEnabled, jetstream.JSErrCodeJetStreamNotEnabledForAccount:
		return false
	case jetstream.JSErrCodeStreamNotFound, jetstream.JSErrCodeStreamNameInUse, jetstream.JSErrCodeConsumerNotFound,
		codeDuplicateInFlight, codeNoPeers:
		return true
	}
	return !outOfRoom(err) && (api.Code >= http.StatusInternalServerError && api.ErrorCode != codeNotClustered || api.Code == http.StatusTooManyRequests)
}

func outOfRoom(err error) bool {
	code := apiCode(err)
	return code == codeInsufficientResources || code == codeMemoryExceeded || code == codeStorageExceeded || code == codeAccountExceeded
}

func explain(err error) *vfs.Error {
	if ours, ok := errors.AsType[*vfs.Error](err); ok {
		return ours
	}
	switch {
	case errors.Is(err, nats.ErrMaxPayload):
		return vfs.Errorf(syscall.EFBIG, "this is larger than the max_payload of the NATS server, and was not sent")
	case outOfRoom(err):
		return vfs.Errorf(syscall.ENOSPC, "JetStream has no room (%v); raise its limits, or lower the capacity of shared streams", err)
	}
	return vfs.Errorf(syscall.EIO, "JetStream refused (%v); it must be enabled, on nats-server 2.11 or later", err)
}
