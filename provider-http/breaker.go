package providerhttp

import (
	"errors"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/skills-fs/skills-fs/vfs"
)

// sign is what a failure says about the provider as a whole.
type sign uint8

const (
	signUp    sign = iota // it answered, if only with an error
	signNone              // nothing: the caller gave up
	signStuck             // it hung or hung up, which one faulty action can cause
	signDown              // it cannot be reached, or says that it is unavailable
)

// The verdicts on a call, as gobreaker takes them. Nil is a sign of life.
var (
	errOutage     = errors.New("outage")
	errNoEvidence = errors.New("no evidence")
)

type breaker struct {
	circuit    *gobreaker.TwoStepCircuitBreaker[struct{}]
	cooldown   time.Duration
	lastStuck  atomic.Pointer[string] // the last action to get stuck since a sign of life
	lastReason atomic.Pointer[string] // set before the circuit can open
}

func newBreaker(cfg Breaker) *breaker {
	return &breaker{cooldown: cfg.Cooldown, circuit: gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:     cfg.Cooldown,
		ReadyToTrip: func(c gobreaker.Counts) bool { return int64(c.ConsecutiveFailures) >= int64(cfg.Failures) },
		IsExcluded:  func(err error) bool { return errors.Is(err, errNoEvidence) },
	})}
}

// admit returns the function that takes the call's verdict.
func (b *breaker) admit() (done func(verdict error), err error) {
	done, err = b.circuit.Allow()
	switch {
	case err == nil:
		return done, nil
	case errors.Is(err, gobreaker.ErrTooManyRequests):
		// Another call is the probe. This one goes too, uncounted: Health has let
		// its writer open the file, and a slow probe must not fail everyone else.
		return func(error) {}, nil
	}
	return nil, b.refusal()
}

func (b *breaker) verdict(action string, f *failure) error {
	if f == nil || f.sign == signUp {
		if b.lastStuck.Load() != nil {
			b.lastStuck.Store(nil)
		}
		return nil
	}
	if f.sign == signNone {
		return errNoEvidence
	}
	if f.sign == signStuck {
		// One action that is stuck again and again counts once, so that it cannot
		// take the others down.
		if last := b.lastStuck.Swap(new(action)); last != nil && *last == action {
			return errNoEvidence
		}
	}
	b.lastReason.Store(&f.reason)
	return errOutage
}

func (b *breaker) health() error {
	if b.circuit.State() == gobreaker.StateOpen {
		return b.refusal()
	}
	return nil
}

func (b *breaker) refusal() error {
	return vfs.Errorf(syscall.EHOSTDOWN, "the provider is down (%s); nothing was sent, and calls resume within %s", *b.lastReason.Load(), b.cooldown)
}
