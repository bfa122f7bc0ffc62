package webdav

import (
	"context"
	"net/http"
	"path"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// A user's locks may weigh maxLockWeight: each lockWeight, and one more for each
// path that it holds in the filesystem.
const (
	maxLockWeight = 1 << 16
	lockWeight    = 15
)

// lock is what is known of a WebDAV lock.
type lock struct {
	token        string
	who          principal
	root         string // the real path
	href         string // the URL that was locked
	owner        string // the client's own description, as XML
	shared, deep bool
	expires      time.Time
}

// grant is a lock in force.
type grant struct {
	lock
	locker *vfs.Locker
	held   map[string]bool // the real paths that locker holds
	timer  *time.Timer
}

// lockTable adds tokens, depth and expiry to the filesystem's locks.
type lockTable struct {
	mu       sync.RWMutex // guards the rest, and the grants
	byRoot   map[string][]*grant
	holders  map[string]int // how many of the filesystem's holders of a path are grants
	weights  map[principal]int
	lockings uint64
	closed   bool
}

func newLockTable() *lockTable {
	return &lockTable{byRoot: map[string][]*grant{}, holders: map[string]int{}, weights: map[principal]int{}}
}

func (t *lockTable) close() {
	t.mu.Lock()
	t.closed = true
	t.mu.Unlock()
	t.drop("/", true)
}

// idle reports whether no lock is in force, and how many have ever been.
func (t *lockTable) idle() (lockings uint64, idle bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.lockings, len(t.byRoot) == 0
}

// over returns the grants that cover a real path. It needs t.mu.
func (t *lockTable) over(real string) (grants []*grant) {
	for at := real; len(t.byRoot) > 0; at = path.Dir(at) {
		for _, g := range t.byRoot[at] {
			if at == real || g.deep {
				grants = append(grants, g)
			}
		}
		if len(at) <= 1 {
			break
		}
	}
	return grants
}

// under returns the grants on a real path and below it. It needs t.mu.
func (t *lockTable) under(real string) (grants []*grant) {
	for root, rooted := range t.byRoot {
		if within(root, real) {
			grants = append(grants, rooted...)
		}
	}
	return grants
}

func (t *lockTable) read(find func(string) []*grant, real string) (locks []lock) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, g := range find(real) {
		locks = append(locks, g.lock)
	}
	return locks
}

func (t *lockTable) covering(real string) []lock { return t.read(t.over, real) }

func (t *lockTable) inside(real string) []lock { return t.read(t.under, real) }

func (t *lockTable) ownHolders(real string) int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.holders[real]
}

func errConflict() error {
	return refuse(http.StatusLocked, syscall.EAGAIN, "someone else holds a lock here; try later").naming("<D:no-conflicting-lock/>")
}

// add puts in force a grant that holds its paths.
func (t *lockTable) add(g *grant, timeout time.Duration) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	rivals := t.over(g.root)
	if g.deep {
		rivals = append(rivals, t.under(g.root)...)
	}
	weight := lockWeight + len(g.held)
	switch {
	case t.closed:
		return errClosed
	case slices.ContainsFunc(rivals, func(rival *grant) bool { return !g.shared || !rival.shared }):
		return errConflict()
	case t.weights[g.who] > 0 && t.weights[g.who]+weight > maxLockWeight:
		return vfs.Errorf(syscall.EDQUOT, "you hold too many locks; release some")
	}
	t.lockings++
	t.weights[g.who] += weight
	t.byRoot[g.root] = append(t.byRoot[g.root], g)
	for real := range g.held {
		t.holders[real]++
	}
	g.expires = time.Now().Add(timeout)
	g.timer = time.AfterFunc(timeout, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if !time.Now().Before(g.expires) { // else it was refreshed just now
			t.release(g)
		}
	})
	return nil
}

// release needs t.mu.
func (t *lockTable) release(g *grant) {
	if g.held == nil {
		return
	}
	g.timer.Stop()
	g.locker.Close()
	if t.byRoot[g.root] = slices.DeleteFunc(t.byRoot[g.root], func(other *grant) bool { return other == g }); len(t.byRoot[g.root]) == 0 {
		delete(t.byRoot, g.root)
	}
	for real := range g.held {
		if t.holders[real]--; t.holders[real] == 0 {
			delete(t.holders, real)
		}
	}
	t.weights[g.who] -= lockWeight + len(g.held)
	g.held = nil
}

// change calls do, under the table's lock, on the first grant over real that matches.
func (t *lockTable) change(real string, matches func(lock) bool, do func(*grant)) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, g := range t.over(real) {
		if matches(g.lock) {
			do(g)
			return true
		}
	}
	return false
}

// drop releases the locks below a real path that has gone, and its own if withRoot.
func (t *lockTable) drop(real string, withRoot bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, g := range t.under(real) {
		if withRoot || g.root != real {
			t.release(g)
		}
	}
}

// extend makes the deep locks over a new entry hold it in the filesystem too.
func (t *lockTable) extend(ctx context.Context, real string) {
	t.mu.RLock()
	grants := t.over(real)
	t.mu.RUnlock()
	for _, g := range grants {
		// If another front end was quicker it keeps the entry, as these locks are advisory there.
		if g.locker.Lock(ctx, real, vfs.LockOptions{Shared: g.shared, NoWait: true}) != nil {
			continue
		}
		t.mu.Lock()
		if g.held != nil && !g.held[real] {
			g.held[real] = true
			t.holders[real]++
			t.weights[g.who]++
		}
		t.mu.Unlock()
	}
}
