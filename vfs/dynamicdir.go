package vfs

import (
	"context"
	"io/fs"
	"time"
)

var dynamicDirKind = kind{
	mode:    fs.ModeDir | 0o755,
	content: ContentSnapshot,
	check: func(c *entryCheck) {
		c.needProvider()
		if c.Read == "" {
			c.fail("read", "a dynamic_dir needs the action that lists it; set read")
		}
	},
	build: func(b builder, m *mount, _ node) (node, error) {
		return &dynamicDir{endpoint: b.endpoint(m), stamper: stamper{cache: b.fs.cache}}, nil
	},
}

// dynamicDir is a folder that a provider lists.
type dynamicDir struct {
	endpoint
	stamper
}

// recentListing is how long a listing still answers whether a name exists, so
// that "ls -l" and a tool's probes for dot files add no calls.
const recentListing = time.Second

func (d *dynamicDir) current(ctx context.Context, c Client, at place) (_ listing, err error) {
	var a answer
	if at.mount.entry.CacheTTL > 0 {
		a, err = d.remembered(ctx, c, at)
	} else {
		generation := d.provider.state.generation.Load()
		if a, err = d.load(ctx, c, at); err == nil {
			d.cache.put(at, a, generation, recentListing)
		}
	}
	return a.listing, err
}

// find looks for a name that only the provider can vouch for.
func (d *dynamicDir) find(ctx context.Context, c Client, at place, name string) (listed, bool, error) {
	a, err := d.remembered(ctx, c, at)
	item, found := a.listing.find(name)
	return item, found, err
}

func (d *dynamicDir) remembered(ctx context.Context, c Client, at place) (answer, error) {
	if hit, ok := d.cache.get(at, d.provider); ok {
		return hit, nil
	}
	ttl := at.mount.entry.CacheTTL
	if ttl == 0 {
		ttl = recentListing
	}
	return d.cache.fill(ctx, at, d.provider, ttl, func(ctx context.Context) (answer, error) { return d.load(ctx, c, at) })
}

func (d *dynamicDir) load(ctx context.Context, c Client, at place) (answer, error) {
	data, err := d.fetch(ctx, c, at, IntentList)
	if err != nil {
		return answer{}, err
	}
	listing, skipped, err := parseListing(data, d.fs.config.Limits.Listing)
	if err != nil {
		return answer{}, err
	}
	if skipped.count > 0 {
		d.fs.config.Logger.Warn("a listing has names that no file can have", "path", at.path, "skipped", skipped.count, "first", skipped.first)
	}
	d.saw(at, data)
	return answer{listing: listing, size: len(listing.names) + 8*cap(listing.items)}, nil
}
