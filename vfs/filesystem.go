package vfs

import (
	"context"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/eventbus"
	"github.com/skills-fs/skills-fs/flock"
)

// FileSystem is a tree of mounts. It is safe for concurrent use. Its embedded
// [Client] acts as the owner of the mounts.
type FileSystem struct {
	Client

	config  Config
	table   atomic.Pointer[table]
	handles handleTable
	cache   *cache
	results *results
	locks   *flock.Table[string]
	events  *eventbus.Bus[Event]
	actions actionGate
	member  *member
	runners runners
	usages  usages

	// editing orders changes of the table, and guards the fields below.
	editing   sync.Mutex
	lastMount uint64
	changedAt *time.Time
	watchers  map[*func()]struct{}
	stopped   bool
}

// NewFileSystem returns a tree that holds only /sys.
func NewFileSystem(config Config) (*FileSystem, error) {
	if config.hasNegative() {
		return nil, Errorf(syscall.EINVAL, "a limit in the configuration is negative; use zero for its default")
	}
	config = config.withDefaults()
	f := &FileSystem{
		config:   config,
		cache:    newCache(config.Limits.Cache),
		results:  newResults(config.Limits.Results),
		locks:    flock.New[string](flock.Options{Timeout: config.LockTimeout}),
		events:   eventbus.New[Event](),
		watchers: map[*func()]struct{}{},
	}
	f.handles.budget = int64(config.MaxOpenHandles)
	f.Client = f.As(f.Owner())
	f.table.Store(&table{})
	f.join()
	f.editing.Lock()
	defer f.editing.Unlock()
	return f, f.install(draftOf(Tree{}, config))
}

// Config returns the configuration, with its defaults filled in.
func (f *FileSystem) Config() Config { return f.config }

// Shutdown refuses new actions, ends every wait on a stream, a lock or a
// subscription, and lets the actions that have started finish. If ctx ends
// first it returns that error.
func (f *FileSystem) Shutdown(ctx context.Context) error {
	f.editing.Lock()
	first := !f.stopped
	f.stopped = true
	f.editing.Unlock()
	if first {
		f.drainLogs(ctx)
		for route := range f.table.Load().routes.All() {
			if s, ok := route.Value.node.(stopper); ok {
				s.stop(nil)
			}
		}
		f.locks.Close()
		defer f.member.depart()()
		f.runners.close()
	}
	err := f.actions.close(ctx)
	f.events.Close()
	f.cache.stop()
	return located("shutdown", "", err)
}

// drainLogs sends what open log files have accepted and not yet sent.
func (f *FileSystem) drainLogs(ctx context.Context) {
	var wg sync.WaitGroup
	for _, h := range f.handles.all() {
		if h.at.mount.entry.Flush != (Flush{}) || h.at.stored != nil {
			wg.Go(func() { _ = h.Commit(ctx) }) // a failure is kept for the writer
		}
	}
	wg.Wait()
}

// Close is [FileSystem.Shutdown] with no limit but the actions' own deadlines.
func (f *FileSystem) Close() error { return f.Shutdown(context.Background()) }

var errShutdown = Errorf(syscall.ESHUTDOWN, "the filesystem is shutting down; nothing was done")
