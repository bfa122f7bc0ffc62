package vfs

import (
	"context"

	"github.com/skills-fs/skills-fs/eventbus"
	"github.com/skills-fs/skills-fs/flock"
	"github.com/skills-fs/skills-fs/ringbuf"
)

// Cluster is what filesystems on several hosts share. The module cluster has
// one, and package vfstest checks one. While the others cannot be reached, what
// needs them fails with EHOSTDOWN.
type Cluster interface {
	// Join starts to work for one filesystem, until leave is called. It does not
	// wait for the network.
	Join(host Host) (leave func())
	// Health is nil if an operation would be tried now. It must not wait.
	Health() error

	// Queue returns the records of the shared stream at path. It does not wait,
	// and changes nothing before the queue is configured or used.
	Queue(path string, capacity int64, mode ringbuf.Mode) Queue

	// NewLockOwner returns an owner that holds nothing.
	NewLockOwner() LeasedOwner
	// Held tells how a key is locked, and by how many owners on all hosts.
	Held(ctx context.Context, key string) (mode flock.Mode, holders int, err error)
	// Turn waits, in order, to be one of at most slots holders of key. These
	// keys are apart from those of locks. Neither ctx nor done ends the lease,
	// and done does not wait.
	Turn(ctx context.Context, key string, slots int) (lease Lease, done func(), err error)

	// Announce and Invalidate reach [Host.Changed] and [Host.Invalidate] on the
	// other hosts. They do not wait.
	Announce(Event)
	Invalidate(provider string)
}

// Host is a filesystem as its [Cluster] sees it.
type Host interface {
	// Config is the filesystem's configuration.
	Config() Config
	// Changed tells of a change on another host.
	Changed(Event)
	// Invalidate tells that another host has performed an action of a provider.
	Invalidate(provider string)
	// Missed tells that some of the above may have been lost.
	Missed()
}

// Lease is the right to act on what is held across hosts. It ends before any
// other host can take that.
type Lease interface {
	Done() <-chan struct{}
	// Err is nil while the lease lasts. It goes by the clock, so it is right even
	// in a process that has just woken, where Done may not be closed yet.
	Err() error
}

// LockOwner holds locks as a [flock.Owner] does, and has the same errors.
type LockOwner interface {
	Lock(ctx context.Context, key string, mode flock.Mode) error
	Unlock(key string) bool
	Close()
}

// LeasedOwner is a [LockOwner] whose locks hold across hosts, and can be lost.
type LeasedOwner interface {
	LockOwner
	// TryLock waits for an answer, but not for the lock.
	TryLock(ctx context.Context, key string, mode flock.Mode) error
	// Lease is the one that its locks depend on, and nil if it has none. A lock
	// that is lost counts until it is unlocked.
	Lease() Lease
}

// Queue holds the records of a stream, as a [ringbuf.Buffer] does and with the
// same errors. A record is a line, with its newline.
type Queue interface {
	Configure(capacity int64, mode ringbuf.Mode)
	// Put returns once the record is stored, and may keep the slice.
	Put(ctx context.Context, record []byte) error
	// Take waits for the oldest record.
	Take(ctx context.Context) (Taken, error)
	// TryTake takes up to n of the oldest records, and nothing if there are none.
	TryTake(ctx context.Context, n int) (Taken, error)
	// Len is at least the number of records that could be taken now.
	Len(ctx context.Context) (int, error)
	// Snapshot returns the records, and takes none.
	Snapshot(ctx context.Context) ([][]byte, error)
	// Follow shows each record that is put from now on. The follower may fall
	// behind by backlog bytes.
	Follow(ctx context.Context, backlog int64) (Follower, error)
	Usage() QueueUsage
	// Close ends this host's use of the queue, and every wait on it.
	Close()
}

// Taken is whole records that a reader has taken.
type Taken struct {
	Data []byte
	// Receipt is nil if the queue has let go of them already. Only a queue in
	// this process may do that.
	Receipt Receipt
}

// Receipt settles taken records, by one call of either method. Until then they
// go to no other reader, unless this host is lost.
type Receipt interface {
	// Acknowledge removes them for good.
	Acknowledge()
	// Return puts them back at the front.
	Return()
}

// Follower is a stream's records as an [eventbus.Subscription] gives them.
type Follower interface {
	Next(ctx context.Context) (eventbus.Event[[]byte], error)
	Close()
}

// QueueUsage is the figures of a [Queue].
type QueueUsage struct {
	Records, Bytes, Dropped uint64
}

var (
	_ LockOwner = (*flock.Owner[string])(nil)
	_ Follower  = (*eventbus.Subscription[[]byte])(nil)
)
