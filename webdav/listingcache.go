package webdav

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skills-fs/skills-fs/vfs"
)

const (
	maxCachedListing = 4 << 20
	maxCachedBytes   = 32 << 20
)

// listingCache keeps the XML that describes the members of a fixed folder. It
// holds only what cannot change but by a reload, so it is never stale: a host
// folder or a provider changes without telling anyone.
type listingCache struct {
	reloads atomic.Uint64
	stop    func()

	mu    sync.RWMutex
	texts map[listingKey][]byte // guarded by mu, as is size
	size  int
}

// listingKey is all that a cached text depends on.
type listingKey struct {
	reloads, lockings uint64
	path, real        string
	all, namesOnly    bool
	named             string
	rclone            bool
}

func newListingCache(fs *vfs.FileSystem) *listingCache {
	c := &listingCache{texts: map[listingKey][]byte{}}
	c.stop = fs.OnReload(func() {
		c.reloads.Add(1)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.empty()
	})
	return c
}

func (d *describer) cacheKey(dir *resource) (key listingKey, cacheable bool) {
	lockings, unlocked := d.q.locks.idle()
	if dir.info.Content != vfs.ContentStatic || d.query.volatile || d.anyStored || !unlocked {
		return key, false
	}
	// Whether a profile shows a link depends on where it leads at the time.
	if d.q.who != (principal{}) || d.q.fs.Config().Profile != "" {
		return key, false
	}
	var named strings.Builder
	for _, wanted := range d.query.named {
		named.WriteString(wanted.empty)
	}
	return listingKey{
		d.q.listings.reloads.Load(), lockings, dir.path, dir.real,
		d.query.all, d.query.namesOnly, named.String(), d.rclone,
	}, true
}

// changesUnannounced reports whether a member's properties can change without a
// reload. A link can be led elsewhere by what it passes through.
func changesUnannounced(m member) bool {
	return m.link || m.info.Content != vfs.ContentStatic && m.info.Kind != vfs.KindRendered
}

func (c *listingCache) get(key listingKey) ([]byte, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	text, ok := c.texts[key]
	return text, ok
}

func (c *listingCache) put(key listingKey, text []byte) {
	if text == nil {
		return
	}
	const overhead = 256
	size := overhead + cap(text) + len(key.path) + len(key.real) + len(key.named)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size+size > maxCachedBytes {
		c.empty() // refilling costs one listing each, so no order is kept
	}
	c.texts[key] = text
	c.size += size
}

// empty needs c.mu.
func (c *listingCache) empty() {
	clear(c.texts)
	c.size = 0
}
