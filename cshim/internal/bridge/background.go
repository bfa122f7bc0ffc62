package bridge

import (
	"context"
	"log/slog"
	"sync"
)

// closing has a channel for each close that a release has left under way.
var closing sync.Map

func inBackground(c closer) {
	done := make(chan struct{})
	closing.Store(done, nil)
	go func() {
		defer closing.Delete(done)
		defer close(done)
		defer Survive(func(any) {})
		if err := c.close(context.Background(), nil); err != nil {
			slog.Warn("skills-fs did not close cleanly", "error", err)
		}
	}()
}

func settle(_ struct{}, c *call) (any, error) {
	for done := range closing.Range {
		select {
		case <-done.(chan struct{}):
		case <-c.Done():
			return nil, c.Err()
		}
	}
	return nil, nil
}
