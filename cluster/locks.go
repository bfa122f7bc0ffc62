package cluster

import (
	"context"
	"errors"
	"maps"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/skills-fs/skills-fs/flock"
	"github.com/skills-fs/skills-fs/vfs"
)

func lockKey(key string) string { return "lock." + token(key) }

// owner holds locks for one open file or connection.
type owner struct {
	cluster *Cluster
	life    context.Context
	close   context.CancelFunc

	mu      sync.Mutex      // guards the rest
	lease   *lease          // that of every bid in held
	held    map[string]*bid // by key
	bidding map[string]chan struct{}
}

// NewLockOwner implements [vfs.Cluster].
func (c *Cluster) NewLockOwner() vfs.LeasedOwner {
	o := &owner{cluster: c, held: map[string]*bid{}, bidding: map[string]chan struct{}{}}
	o.life, o.close = context.WithCancel(context.Background())
	return o
}

// Held implements [vfs.Cluster].
func (c *Cluster) Held(ctx context.Context, key string) (flock.Mode, int, error) {
	line, err := c.edit(ctx, lockKey(key), func(line claims) (claims, bool) { return line, false })
	if err != nil {
		return flock.Shared, 0, err
	}
	dead, err := c.deadIn(ctx, line)
	if line = line.outliving(dead); len(line) > 0 && !line[0].Shared {
		return flock.Exclusive, 1, err
	}
	return flock.Shared, line.holders(1), err
}

func (o *owner) Lock(ctx context.Context, key string, mode flock.Mode) error {
	ctx, cancel := context.WithTimeoutCause(ctx, o.cluster.host.Config().LockTimeout, flock.ErrTimeout)
	defer cancel()
	err := o.acquire(ctx, key, mode, true)
	if errors.Is(err, context.DeadlineExceeded) {
		return context.Cause(ctx)
	}
	return err
}

func (o *owner) TryLock(ctx context.Context, key string, mode flock.Mode) error {
	return o.acquire(ctx, key, mode, false)
}

func (o *owner) acquire(ctx context.Context, key string, mode flock.Mode, wait bool) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(o.life, cancel)()
	defer func() {
		if err != nil && o.life.Err() != nil {
			err = flock.ErrClosed
		}
	}()
	finished, err := o.begin(ctx, key, wait)
	if err != nil {
		return err
	}
	defer finished()
	l, err := o.cluster.lease(ctx)
	if err != nil {
		return err
	}
	b := o.cluster.newBid(lockKey(key), 1, l, mode == flock.Shared)
	if needed, err := o.prepare(key, b); !needed {
		return err
	}
	err = o.settle(key, b, b.win(ctx, wait))
	if err != nil && b.sent {
		b.withdraw(ctx)
	}
	return err
}

// begin lets one call at a time bid for a key, so that an owner never waits
// behind itself.
func (o *owner) begin(ctx context.Context, key string, wait bool) (finished func(), err error) {
	for o.life.Err() == nil {
		o.mu.Lock()
		earlier, busy := o.bidding[key]
		if !busy {
			own := make(chan struct{})
			o.bidding[key] = own
			o.mu.Unlock()
			return func() {
				o.mu.Lock()
				defer o.mu.Unlock()
				delete(o.bidding, key)
				close(own)
			}, nil
		}
		o.mu.Unlock()
		if !wait {
			return nil, flock.ErrWouldBlock
		}
		select {
		case <-earlier:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, flock.ErrClosed
}

// prepare makes b a conversion if the key is held, and reports whether there is
// anything to bid for.
func (o *owner) prepare(key string, b *bid) (needed bool, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.held) > 0 && o.lease != b.lease {
		return false, errLeaseLost // or it would think that it had held them all along
	}
	if old := o.held[key]; old != nil {
		b.replaces = old.claim.ID
		return old.claim.Shared != b.claim.Shared, nil
	}
	return true, nil
}

// settle records the outcome of a bid, and may turn it into a failure.
func (o *owner) settle(key string, b *bid, err error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if b.sent {
		delete(o.held, key) // what it converts is gone, or about to be
	}
	switch {
	case err != nil:
		return err
	case o.life.Err() != nil:
		return flock.ErrClosed
	case len(o.held) > 0 && o.lease != b.lease:
		return errLeaseLost
	}
	o.held[key], o.lease = b, b.lease
	return nil
}

func (o *owner) Lease() vfs.Lease {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.held) == 0 {
		return nil
	}
	return o.lease
}

func (o *owner) Unlock(key string) bool {
	o.mu.Lock()
	b := o.held[key]
	delete(o.held, key)
	o.mu.Unlock()
	if b == nil || b.lease.Err() != nil {
		return false
	}
	b.withdraw(o.cluster.life)
	return true
}

func (o *owner) Close() {
	o.close()
	o.mu.Lock()
	held := maps.Clone(o.held)
	o.mu.Unlock()
	var unlocks errgroup.Group
	unlocks.SetLimit(64)
	for key := range held {
		unlocks.Go(func() error { o.Unlock(key); return nil })
	}
	_ = unlocks.Wait() // none fails
}
