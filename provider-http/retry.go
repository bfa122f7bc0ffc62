package providerhttp

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/skills-fs/skills-fs/vfs"
)

// fetchWithRetries has its own loop, rather than backoff.Retry, so that a first
// try that succeeds pays for nothing and a pause never outlasts the deadline.
func (p *Provider) fetchWithRetries(ctx context.Context, x *Exchange, target *url.URL) ([]byte, *failure) {
	pauses := backoff.ExponentialBackOff{
		InitialInterval:     p.retry.BaseDelay,
		RandomizationFactor: backoff.DefaultRandomizationFactor,
		Multiplier:          2,
		MaxInterval:         max(p.retry.BaseDelay, backoff.DefaultMaxInterval),
	}
	for attempt := 1; ; attempt++ {
		result, f := p.fetch(ctx, x, target)
		if f == nil || !f.transient || attempt >= p.retry.Attempts || x.Intent == vfs.IntentWrite && f.effect != effectNone {
			return result, f
		}
		pause := max(pauses.NextBackOff(), f.retryAfter)
		if deadline, _ := ctx.Deadline(); pause >= time.Until(deadline) {
			return nil, f
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, interrupted(ctx, false)
		}
	}
}

// retryAfter reads seconds or a date, and gives 0 for anything else.
func retryAfter(value string) time.Duration {
	// Out of range, ParseUint gives the largest value, which a Duration holds.
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}
