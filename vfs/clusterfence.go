package vfs

import (
	"context"
	"slices"
	"syscall"
)

// fenced refuses a caller that counts on a lock which its host has lost.
func (c Client) fenced(path string) error {
	if c.fs.member == nil {
		return nil
	}
	return c.lostLease(path)
}

func (c Client) lostLease(path string) error {
	for key := range c.fs.member.lockers.Range {
		l := key.(*Locker)
		if lease := l.leased.Lease(); lease != nil && lease.Err() != nil && l.covers(c, path) {
			return lease.Err()
		}
	}
	return nil
}

// covers reports whether what c does at path may count on l's locks. All does
// that its holder does, or a process that the holder started. Where callers
// have no sessions, the holder is known only by its user and its front end, and
// so only the locked paths are covered.
func (l *Locker) covers(c Client, path string) bool {
	holder, who := l.client.who, c.who
	switch {
	case who == holder:
		return true
	case l.session != nil:
		return who.Sessions != nil && slices.Contains(who.Sessions(), *l.session)
	case who.User != holder.User || who.UID != holder.UID || who.Origin != holder.Origin:
		return false
	}
	return slices.Contains(l.realPaths(), path)
}

func (h *Handle) writable(off int64) error {
	if err := h.usable(writes(h.flag), off); err != nil {
		return err
	}
	return h.client.fenced(h.at.path)
}

// health is nil if a call would be tried now.
func (e *endpoint) health() error {
	if m := e.fs.member; m != nil && e.queue != nil {
		if err := m.Health(); err != nil {
			return err
		}
	}
	return e.provider.health()
}

// fence is what one provider call owes to the other hosts. It is nil where
// there are none.
type fence struct {
	member   *member
	provider string // whose cached reads it outdates, if it is an action
	leases   []Lease
	endTurn  func() // nil unless the mount is serial
}

// fence takes the mount's turn among all hosts, if it is serial.
func (e *endpoint) fence(ctx context.Context, c Client, at place, intent Intent) (*fence, error) {
	m := e.fs.member
	if m == nil {
		return nil, nil
	}
	f := &fence{member: m}
	if e.queue != nil {
		lease, done, err := m.turn(ctx, at.mount.entry.Path, e.fs.config.SerialQueue)
		if err != nil {
			return nil, Errorf(Code(err), "nothing was sent, as this file's turn did not come: %s", reasonOf(err))
		}
		f.leases, f.endTurn = append(f.leases, lease), done
	}
	if intent == IntentWrite {
		f.provider = e.provider.id
		for key := range m.lockers.Range {
			l := key.(*Locker)
			if lease := l.leased.Lease(); lease != nil && !slices.Contains(f.leases, lease) && l.covers(c, at.path) {
				f.leases = append(f.leases, lease)
			}
		}
	}
	for _, lease := range f.leases {
		if err := lease.Err(); err != nil {
			f.provider = ""
			f.lift()
			return nil, err
		}
	}
	return f, nil
}

func (m *member) turn(ctx context.Context, key string, slots int) (lease Lease, done func(), err error) {
	err = m.wait(ctx, errShutdown, func(ctx context.Context) (err error) {
		lease, done, err = m.Turn(ctx, key, slots)
		return err
	})
	return lease, done, err
}

var errCutOff = Errorf(syscall.EHOSTDOWN,
	"this host was cut off from the cluster and lost its lock or its turn, so the call was stopped; an action may or may not have happened, so check before you repeat it")

// watch stops the call if a lease that it counts on ends.
func (f *fence) watch(running *call) {
	if f == nil {
		return
	}
	running.fence = f
	for _, lease := range f.leases {
		go func() {
			select {
			case <-lease.Done():
				running.finish(nil, errCutOff)
				running.bounded.cancel()
			case <-running.bounded.Done():
			}
		}()
	}
}

// lift is called when the call has ended.
func (f *fence) lift() {
	if f == nil {
		return
	}
	if f.provider != "" {
		f.member.Cluster.Invalidate(f.provider)
	}
	if f.endTurn != nil {
		f.endTurn()
	}
}
