package providermcp

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/skills-fs/skills-fs/vfs"
)

const (
	// startTimeout allows for a command that first downloads its server.
	startTimeout = 2 * time.Minute
	// A server that has lived for steady is not in a crash loop.
	steady = 10 * time.Second
	// relistEvery catches the changes that a server does not or cannot announce.
	relistEvery = time.Minute
	// relistPause bounds the work that a flood of announcements can cause.
	relistPause = 100 * time.Millisecond
)

// supervisor is the one goroutine that connects, follows and reconnects.
type supervisor struct {
	*Provider
	log     *slog.Logger
	changed func()
	settle  func() // closes tried, once
}

func (s *supervisor) run() {
	s.settle = sync.OnceFunc(func() { close(s.tried) })
	defer s.settle()
	pauses := &backoff.ExponentialBackOff{
		InitialInterval: 100 * time.Millisecond, MaxInterval: 30 * time.Second, Multiplier: 2, RandomizationFactor: 0.2,
	}
	for logged := ""; ; {
		reason, lived := s.attempt()
		if s.life.Err() != nil {
			return
		}
		s.markDown(reason)
		if lived > steady {
			pauses.Reset()
		}
		if reason != logged || lived > 0 {
			s.log.Warn("the MCP server is down, and will be tried again", "reason", reason)
			logged = reason
		}
		s.settle()
		if !s.pause(pauses.NextBackOff()) {
			return
		}
	}
}

func (s *supervisor) pause(d time.Duration) (alive bool) {
	select {
	case <-s.life.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func (s *supervisor) markDown(reason string) {
	s.state.Store(&state{outage: "the MCP server is down: " + reason, catalog: s.state.Load().catalog})
}

// attempt serves one connection to its end, and says why that came.
func (s *supervisor) attempt() (reason string, lived time.Duration) {
	ctx, cancel := context.WithTimeout(s.life, max(startTimeout, s.cfg.Timeout))
	defer cancel()
	l, err := connect(ctx, s.cfg, s.secrets)
	if err != nil {
		return err.Error(), 0
	}
	defer l.close()
	if err := s.publish(ctx, l); err != nil {
		return reasonOf(err), 0
	}
	s.settle()
	s.log.Debug("the MCP server is up")

	since := time.Now()
	relist := time.NewTicker(relistEvery)
	defer relist.Stop()
	for {
		level := slog.LevelWarn
		select {
		case <-s.life.Done():
			return "", 0
		case <-l.lost:
			reason = l.whyLost()
			s.markDown(reason) // before the wait for its processes
			return reason, time.Since(since)
		case <-l.stale:
		case <-relist.C:
			level = slog.LevelDebug
		}
		// A server that is too busy to list is not restarted: it may be acting.
		ctx, cancel := context.WithTimeout(s.life, s.cfg.Timeout)
		if err := s.publish(ctx, l); err != nil && s.life.Err() == nil {
			s.log.Log(ctx, level, "the MCP server's files stay as they were", "reason", reasonOf(err))
		}
		cancel()
		s.pause(relistPause)
	}
}

// publish lists what the server offers, and puts that and the link in service
// together, so that no call is judged by what an earlier server said.
func (s *supervisor) publish(ctx context.Context, l *link) error {
	offer, err := l.offer(ctx)
	if err != nil {
		return err
	}
	c := s.state.Load().catalog
	fresh := c == nil || !c.offer.equal(offer)
	if fresh {
		c = newCatalog(offer, s.cfg, s.secrets)
	}
	s.state.Store(&state{link: l, catalog: c})
	if fresh && s.changed != nil {
		s.changed()
	}
	return nil
}

func reasonOf(err error) string {
	if e, ok := err.(*vfs.Error); ok { //nolint:errorlint // this package does not wrap them
		return e.Message()
	}
	return err.Error()
}
