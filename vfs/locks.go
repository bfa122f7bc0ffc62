package vfs

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/skills-fs/skills-fs/flock"
)

// LockOptions says how a lock is taken. The zero value waits for an exclusive one.
type LockOptions struct {
	Shared bool
	// NoWait fails with EAGAIN where the lock would be waited for.
	NoWait bool
}

// Locker holds advisory locks for one owner, such as a connection. All front
// ends share one table, in which a lock belongs to a real path.
//
// In a [Cluster] all hosts share it. If this host is cut off for too long its
// locks are lost, and until they are unlocked the holder's actions and changes
// fail with EHOSTDOWN.
type Locker struct {
	client Client
	owner  LockOwner

	// Until a path is not its own real path, or in a cluster, nothing need be noted.
	noting atomic.Bool
	mu     sync.Mutex
	held   map[string]string // each path as it was given, to its real path; guarded by mu

	// These are set only in a cluster.
	leased  LeasedOwner // the same as owner
	session *uint64     // the holder's own, if it has any
}

// NewLocker returns a locker that holds nothing. Close it to release its locks.
func (c Client) NewLocker() *Locker {
	if c.fs.member == nil {
		return &Locker{client: c, owner: c.fs.locks.NewOwner()}
	}
	l := &Locker{client: c, leased: c.fs.member.NewLockOwner()}
	l.owner = l.leased
	if c.who.Sessions != nil {
		if sessions := c.who.Sessions(); len(sessions) > 0 {
			l.session = &sessions[0]
		}
	}
	return l
}

// Lock locks an existing path, or converts the lock that is held on it. Waiters
// are served in order, for at most [Config.LockTimeout].
func (l *Locker) Lock(ctx context.Context, path string, opts LockOptions) error {
	c := l.client
	start := c.begin()
	at, err := c.resolve(ctx, path, true)
	if err == nil {
		err = l.lock(ctx, at, opts)
	}
	if err == nil && (path != at.subject() || l.leased != nil || l.noting.Load()) {
		l.mu.Lock()
		if l.held == nil {
			l.held = map[string]string{}
			l.noting.Store(true)
		}
		l.held[path] = at.subject()
		l.mu.Unlock()
	}
	return c.end(OpLock, path, at, start, err)
}

func (l *Locker) lock(ctx context.Context, at place, opts LockOptions) (err error) {
	mode := flock.Exclusive
	if opts.Shared {
		mode = flock.Shared
	}
	switch {
	case l.leased != nil:
		err = l.lockAcrossHosts(ctx, at.subject(), mode, opts.NoWait)
	case opts.NoWait:
		err = l.owner.(*flock.Owner[string]).TryLock(at.subject(), mode)
	default:
		err = l.owner.Lock(ctx, at.subject(), mode)
	}
	switch {
	case errors.Is(err, flock.ErrWouldBlock):
		return Errorf(syscall.EAGAIN, "someone else holds the lock; wait for it, or try later")
	case errors.Is(err, flock.ErrTimeout):
		return Errorf(syscall.ETIMEDOUT, "the lock was not free within %v; try later, or raise lockTimeout", l.client.fs.config.LockTimeout)
	case errors.Is(err, flock.ErrClosed):
		return errClosed
	}
	return err
}

func (l *Locker) lockAcrossHosts(ctx context.Context, key string, mode flock.Mode, noWait bool) error {
	m := l.client.fs.member
	m.lockers.Store(l, nil)
	err := m.wait(ctx, flock.ErrClosed, func(ctx context.Context) error {
		if noWait {
			return l.leased.TryLock(ctx, key, mode)
		}
		return l.leased.Lock(ctx, key, mode)
	})
	if errors.Is(err, flock.ErrClosed) && m.serving.Err() == nil {
		m.lockers.Delete(l)
	}
	return err
}

// Unlock releases the lock on path, and reports whether it was held.
func (l *Locker) Unlock(ctx context.Context, path string) bool {
	if l.noting.Load() {
		l.mu.Lock()
		key, ok := l.held[path]
		delete(l.held, path)
		l.mu.Unlock()
		if ok {
			return l.owner.Unlock(key)
		}
	}
	if l.owner.Unlock(path) {
		return true
	}
	at, err := l.client.resolve(ctx, path, true)
	return err == nil && l.owner.Unlock(at.subject())
}

func (l *Locker) realPaths() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Values(l.held))
}

// Close releases every lock, and fails the attempts that are waiting.
func (l *Locker) Close() {
	l.owner.Close()
	if l.leased != nil {
		l.client.fs.member.lockers.Delete(l)
	}
}

// Locked tells how many owners hold a lock on path, and whether it is shared.
// It tells of none while the cluster cannot be reached.
func (c Client) Locked(ctx context.Context, path string) (holders int, shared bool) {
	at, err := c.resolve(ctx, path, true)
	if err != nil {
		return 0, false
	}
	mode, holders := c.fs.locks.Held(at.subject())
	if m := c.fs.member; m != nil && m.Health() == nil {
		mode, holders, _ = m.Held(ctx, at.subject()) // a write that needs no cluster must not fail with it
	}
	return holders, holders > 0 && mode == flock.Shared
}

// Lock locks the open file, as flock(2) does, until Unlock or the handle's end.
func (h *Handle) Lock(ctx context.Context, opts LockOptions) error {
	start := h.client.begin()
	h.mu.Lock()
	err := h.usable(true, 0)
	if h.locker == nil {
		h.locker = h.client.NewLocker()
	}
	locker := h.locker
	h.mu.Unlock()
	if err == nil {
		err = locker.lock(ctx, h.at, opts)
	}
	return h.client.end(OpLock, h.at.path, h.at, start, err)
}

// Unlock releases the handle's lock, if it has one.
func (h *Handle) Unlock() {
	h.mu.Lock()
	locker := h.locker
	h.mu.Unlock()
	if locker != nil {
		locker.owner.Unlock(h.at.subject())
	}
}
