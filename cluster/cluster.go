package cluster

import (
	"context"
	"log/slog"
	"sync"

	"github.com/skills-fs/skills-fs/flock"
	"github.com/skills-fs/skills-fs/vfs"
)

// Cluster is one host's part in a shared tree. It serves one filesystem, and
// cannot be used again once that is closed.
type Cluster struct {
	opts Options
	host vfs.Host
	log  *slog.Logger

	// life ends when the filesystem leaves.
	life     context.Context
	end      context.CancelFunc
	spawning sync.RWMutex // orders spawn before end
	tasks    sync.WaitGroup

	link    link
	bucket  bucket
	leases  leases
	notices notices
	// editing keeps this host's changes of one key from racing each other.
	editing *flock.Table[string]
	// unsettled holds each *receipt that has not been used.
	unsettled sync.Map
}

var _ vfs.Cluster = (*Cluster)(nil)

// New checks opts and returns their cluster. It makes no connection.
func New(opts Options) (*Cluster, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	c := &Cluster{opts: opts, editing: flock.New[string](flock.Options{})}
	c.life, c.end = context.WithCancel(context.Background())
	c.link.init()
	c.bucket.cluster = c
	c.leases.sightings = map[string]sighting{}
	c.notices.init()
	return c, nil
}

// Options returns the options, with their defaults filled in.
func (c *Cluster) Options() Options { return c.opts }

// Join implements [vfs.Cluster]. It panics if it is called twice.
func (c *Cluster) Join(host vfs.Host) (leave func()) {
	if c.host != nil {
		panic("cluster: a Cluster serves one filesystem; make another with New")
	}
	c.host, c.log = host, host.Config().Logger
	c.link.set(errNoAnswer) // the grace starts now
	c.spawn(func() {
		if c.connect() {
			c.spawn(c.sendNotices)
			c.spawn(c.keepRecords)
			c.spawn(c.sweepLeases)
			c.keepLease()
		}
	})
	return sync.OnceFunc(c.leave)
}

func (c *Cluster) leave() {
	c.spawning.Lock()
	c.end()
	c.spawning.Unlock()
	c.tasks.Wait()
	if c.link.js == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), attemptTime)
	defer cancel()
	for r := range c.unsettled.Range {
		r.(*receipt).part()
	}
	c.surrender(ctx)
	c.link.js.Conn().Close() // it sends what is buffered
}

// spawn runs a task that leave waits for, unless the cluster has been left.
func (c *Cluster) spawn(task func()) {
	c.spawning.RLock()
	defer c.spawning.RUnlock()
	if c.life.Err() == nil {
		c.tasks.Go(task)
	}
}
