package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skills-fs/skills-fs/flock"
	"github.com/skills-fs/skills-fs/vfs"
)

// lookAgain is how often a waiter checks that those before it are alive.
const lookAgain = 500 * time.Millisecond

// bid is one attempt to hold a key.
type bid struct {
	cluster *Cluster
	key     string
	slots   int
	lease   *lease
	claim   claim
	// replaces is the claim that it converts, if any.
	replaces string
	// sent is set once the key may hold the claim.
	sent bool
}

func (c *Cluster) newBid(key string, slots int, l *lease, shared bool) *bid {
	return &bid{cluster: c, key: key, slots: slots, lease: l, claim: claim{ID: rand.Text(), Lease: l.key, Shared: shared}}
}

// edit changes the line for a key.
func (c *Cluster) edit(ctx context.Context, key string, change func(claims) (claims, bool)) (line claims, err error) {
	editor := c.editing.NewOwner()
	defer editor.Close()
	err = c.insist(ctx, func(ctx context.Context) error {
		if err := editor.Lock(ctx, key, flock.Exclusive); err != nil {
			return err
		}
		defer editor.Unlock(key)
		v, err := c.bucket.update(ctx, key, func(v *value) (changed bool) {
			v.Claims, changed = change(v.Claims)
			return changed
		})
		line = v.Claims
		return err
	})
	return line, err
}

// deadIn returns the leases of a line that have expired.
func (c *Cluster) deadIn(ctx context.Context, line claims) (dead []string, err error) {
	var leases []string
	for _, claim := range line {
		leases = append(leases, claim.Lease)
	}
	slices.Sort(leases)
	for _, key := range slices.Compact(leases) {
		err := c.insist(ctx, func(ctx context.Context) error {
			gone, err := c.expired(ctx, key)
			if gone {
				dead = append(dead, key)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return dead, nil
}

func (cs claims) outliving(dead []string) claims {
	return slices.DeleteFunc(slices.Clone(cs), func(c claim) bool { return slices.Contains(dead, c.Lease) })
}

// place puts the claim in line, and clears the dead out of its way.
func (b *bid) place(ctx context.Context, wait bool) (granted bool, err error) {
	var dead []string
	for {
		line, err := b.cluster.edit(ctx, b.key, func(line claims) (claims, bool) {
			next, changed := line.outliving(dead).admit(b.claim, b.replaces, b.slots, wait)
			b.sent = b.sent || changed
			return next, changed || len(next) < len(line)
		})
		if err == nil {
			err = b.lease.Err()
		}
		if err != nil || line.grants(b.claim.ID, b.slots) {
			return err == nil, err
		}
		if dead, err = b.cluster.deadIn(ctx, line); len(dead) == 0 {
			return false, err
		}
		if slices.Contains(dead, b.lease.key) {
			b.lease.end()
			return false, errLeaseLost
		}
	}
}

// win returns nil once the key is held. After a failure, call withdraw.
func (b *bid) win(ctx context.Context, wait bool) error {
	if granted, err := b.place(ctx, wait); granted || err != nil {
		return err
	}
	if !wait {
		return flock.ErrWouldBlock
	}
	changes, err := b.cluster.link.js.Conn().SubscribeSync(b.cluster.bucket.changes(b.key))
	if err != nil {
		return errUnreachable(err)
	}
	defer changes.Unsubscribe() //nolint:errcheck // it fails only with the connection
	for {
		if granted, err := b.place(ctx, true); granted || err != nil {
			return err
		}
		if b.hearsGrant(ctx, changes) {
			return b.lease.Err()
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

// hearsGrant listens for a while. These messages can be lost, so they only
// spare a waiter the rest of its pause.
func (b *bid) hearsGrant(ctx context.Context, changes *nats.Subscription) bool {
	ctx, cancel := context.WithTimeout(ctx, lookAgain)
	defer cancel()
	for {
		m, err := changes.NextMsgWithContext(ctx)
		if err != nil {
			return false
		}
		if v, err := decode(m.Data); err == nil && v.Claims.grants(b.claim.ID, b.slots) {
			return true
		}
	}
}

// withdraw takes the claim out of line, with the one that it replaces. It waits
// while ctx lasts and NATS answers, and then goes on in the background for as
// long as the lease would keep them there.
func (b *bid) withdraw(ctx context.Context) {
	c := b.cluster
	remove := func(ctx context.Context) (finished bool) {
		if b.lease.Err() != nil {
			return true
		}
		// It writes even if the claim is not there, to stop one that is on its way.
		_, err := c.edit(ctx, b.key, func(line claims) (claims, bool) { return line.without(b.claim.ID).without(b.replaces), true })
		return err == nil || errors.Is(err, errLeft)
	}
	if !remove(ctx) {
		c.spawn(func() {
			for pause(c.life, lookAgain) == nil && !remove(c.life) {
				continue
			}
		})
	}
}

// Turn implements [vfs.Cluster].
func (c *Cluster) Turn(ctx context.Context, key string, slots int) (vfs.Lease, func(), error) {
	l, err := c.lease(ctx)
	if err != nil {
		return nil, nil, err
	}
	b := c.newBid("turn."+token(key), slots, l, false)
	done := func() { c.spawn(func() { b.withdraw(c.life) }) }
	if err := b.win(ctx, true); err != nil {
		if b.sent {
			done()
		}
		return nil, nil, err
	}
	return l, done, nil
}
