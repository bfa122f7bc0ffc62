package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

const leasePrefix = "lease."

// lease is this host's sign of life. Once it has ended it stays so, and the
// host takes a new one.
type lease struct {
	key  string
	done chan struct{}

	mu    sync.Mutex // guards the rest
	until time.Time
	timer *time.Timer
	ended bool
}

var errLeaseLost = vfs.Errorf(syscall.EHOSTDOWN, "this host was cut off from the cluster, and its locks may now be someone else's; unlock or close, and lock again")

func newLease(key string, until time.Time) *lease {
	l := &lease{key: key, until: until, done: make(chan struct{})}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer = time.AfterFunc(time.Until(until), l.end)
	return l
}

func (l *lease) Done() <-chan struct{} { return l.done }

func (l *lease) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.over() {
		return errLeaseLost
	}
	return nil
}

// over needs l.mu. It asks the wall clock too, as the monotonic one stands still
// while a machine is suspended.
func (l *lease) over() bool {
	if now := time.Now(); !l.ended && (now.After(l.until) || now.Round(0).After(l.until)) {
		l.ended = true
		l.timer.Reset(0)
	}
	return l.ended
}

func (l *lease) extend(until time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.over() {
		l.until = until
		l.timer.Reset(time.Until(until))
	}
}

func (l *lease) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = true
	l.timer.Stop()
	select {
	case <-l.done:
	default:
		close(l.done)
	}
}

// leases is this host's lease, and what it has seen of the others'.
type leases struct {
	current atomic.Pointer[lease]

	mu        sync.Mutex
	sightings map[string]sighting // guarded by mu
}

// sighting is when a revision of a lease was first seen.
type sighting struct {
	revision uint64
	when     time.Time
}

var errNoLease = errors.New("this host has no lease yet")

// lease waits for a lease that has not ended.
func (c *Cluster) lease(ctx context.Context) (l *lease, err error) {
	err = c.insist(ctx, func(context.Context) error {
		if l = c.leases.current.Load(); l == nil || l.Err() != nil {
			return errNoLease
		}
		return nil
	})
	return l, err
}

// keepLease renews the lease, and judges by that whether JetStream works.
func (c *Cluster) keepLease() {
	answered := time.Now()
	for rest := time.Duration(0); pause(c.life, rest) == nil; {
		rest = 100 * time.Millisecond
		if c.link.state.Load().down != nil {
			answered = time.Now()
			continue
		}
		switch err := c.renew(); {
		case err == nil:
			answered, rest = time.Now(), min(c.opts.Lease/10, 2*time.Second)
			if c.link.trouble.Swap(nil) != nil {
				c.log.Info("JetStream works again")
			}
		case c.life.Err() != nil:
		case !passing(err):
			c.troubled(explain(err))
		case time.Since(answered) > patience:
			c.troubled(errUnreachable(errors.New("JetStream does not answer: it must be enabled, and most of its nodes up")))
		}
	}
}

func (c *Cluster) troubled(why *vfs.Error) {
	if c.link.trouble.Swap(why) == nil {
		c.log.Warn("JetStream cannot be used", "error", why)
	}
}

func (c *Cluster) renew() error {
	ctx, cancel := context.WithTimeout(c.life, 2*attemptTime)
	defer cancel()
	old := c.leases.current.Load()
	if old != nil && old.Err() == nil {
		until := c.trustedUntil()
		v, err := c.bucket.update(ctx, old.key, func(v *value) bool { return v.Lease > 0 })
		if err != nil || v.Lease > 0 {
			if err == nil {
				old.extend(until)
			}
			return err
		}
		old.end()
	}
	key, until := leasePrefix+rand.Text(), c.trustedUntil()
	if _, err := c.bucket.update(ctx, key, func(v *value) bool { v.Lease = c.opts.Lease; return true }); err != nil {
		return err
	}
	c.leases.current.Store(newLease(key, until))
	if old != nil {
		c.log.Warn("this host's lease ended, and any locks that it held are lost")
		c.spawn(func() { c.retire(old) })
	}
	return nil
}

// trustedUntil is the end of a lease whose renewal is sent now. The last quarter
// is for what is under way to stop, and for clocks that run at different rates.
func (c *Cluster) trustedUntil() time.Time { return time.Now().Add(c.opts.Lease * 3 / 4) }

// retire frees the locks of a lease that has ended, sooner than others could.
func (c *Cluster) retire(l *lease) {
	l.mu.Lock()
	safe := l.until.Add(c.opts.Lease / 4)
	l.mu.Unlock()
	if pause(c.life, time.Until(safe)) == nil {
		_ = c.insist(c.life, func(ctx context.Context) error { return c.revoke(ctx, l) }) // else it expires
	}
}

func (c *Cluster) revoke(ctx context.Context, l *lease) error {
	_, err := c.bucket.update(ctx, l.key, func(v *value) bool { v.Lease = 0; return true })
	return err
}

// surrender frees every lock of a host that is leaving.
func (c *Cluster) surrender(ctx context.Context) {
	if l := c.leases.current.Load(); l != nil {
		l.end()
		_ = c.revoke(ctx, l) // else it expires
	}
}

// expired reports whether a lease is gone for good. It revokes one that this
// host has seen unchanged for its whole length.
func (c *Cluster) expired(ctx context.Context, key string) (bool, error) {
	if own := c.leases.current.Load(); own != nil && own.key == key && own.Err() == nil {
		return false, nil
	}
	v, err := c.bucket.update(ctx, key, func(v *value) bool {
		// Only a write proves that a key is absent: a deposed leader may answer a read.
		if v.revision == 0 || v.Lease > 0 && c.leases.unchangedFor(key, v.revision) >= v.Lease {
			v.Lease = 0
			return true
		}
		return false
	})
	return err == nil && v.Lease == 0, err
}

func (ls *leases) unchangedFor(key string, revision uint64) time.Duration {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.sightings[key].revision != revision {
		ls.sightings[key] = sighting{revision, time.Now()}
	}
	return time.Since(ls.sightings[key].when)
}

// sweepLeases revokes the leases of dead hosts even if nobody waits for their
// locks, so that one try to lock is enough later.
func (c *Cluster) sweepLeases() {
	for pause(c.life, c.opts.Lease/2) == nil {
		ctx, cancel := context.WithTimeout(c.life, patience)
		if keys, err := c.bucket.keys(ctx, leasePrefix); err == nil {
			living := map[string]bool{}
			for _, key := range keys {
				gone, _ := c.expired(ctx, key) // the next sweep tries again
				living[key] = !gone
			}
			c.leases.mu.Lock()
			maps.DeleteFunc(c.leases.sightings, func(key string, _ sighting) bool { return !living[key] })
			c.leases.mu.Unlock()
		}
		cancel()
	}
}
