package vfs

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/zeebo/xxh3"
	"golang.org/x/sync/singleflight"
)

// cache keeps what providers have answered, within a bound.
type cache struct {
	answers *otter.Cache[cacheKey, answer]
	stamps  *otter.Cache[cacheKey, *stamp]
	flights singleflight.Group
	misses  atomic.Uint64
	hits    [16]struct {
		atomic.Uint64
		_ [56]byte // so that readers of different answers seldom share no cache line
	}
}

type cacheKey struct {
	mount uint64
	path  string
}

func keyOf(at place) cacheKey { return cacheKey{at.mount.id, at.path} }

// answer is a read or a listing.
type answer struct {
	data       []byte
	digest     uint64 // of data
	listing    listing
	size       int // the bytes that it holds
	generation uint64
	ttl        time.Duration
	use        *answerUse
}

// answerUse counts the hits of one answer, on a cache line of its own.
type answerUse struct {
	reads atomic.Uint64
	hits  *atomic.Uint64 // one of the cache's
	_     [48]byte
}

// Telling the eviction policy of a hit is work that all readers share. It counts
// only to 15, so past that a sample keeps an answer as safe as every hit would.
const firstReads, sampledReads = 16, 256

// maxStamps bounds the paths with a parameter whose time of change is kept.
const maxStamps = 1 << 16

func newCache(limit int64) *cache {
	const overhead = 256
	return &cache{
		answers: otter.Must(&otter.Options[cacheKey, answer]{
			MaximumWeight: uint64(limit),
			Weigher: func(k cacheKey, a answer) uint32 {
				return uint32(min(int64(overhead+len(k.path)+a.size), math.MaxUint32))
			},
			ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[cacheKey, answer]) time.Duration { return e.Value.ttl }),
		}),
		stamps: otter.Must(&otter.Options[cacheKey, *stamp]{MaximumSize: maxStamps}),
	}
}

func (c *cache) stop() {
	c.answers.StopAllGoroutines()
	c.stamps.StopAllGoroutines()
}

func (c *cache) get(at place, p *provider) (answer, bool) {
	found, ok := c.answers.GetEntryQuietly(keyOf(at))
	if !ok || found.Value.generation != p.state.generation.Load() {
		return answer{}, false
	}
	use := found.Value.use
	if n := use.reads.Add(1); n <= firstReads || n%sampledReads == 0 {
		c.answers.GetIfPresent(found.Key)
	}
	use.hits.Add(1)
	return found.Value, true
}

// fill loads an answer and keeps it for ttl. Concurrent misses share one load,
// which goes on if they leave; a miss after an action never joins an older one.
func (c *cache) fill(ctx context.Context, at place, p *provider, ttl time.Duration, load func(context.Context) (answer, error)) (answer, error) {
	if err := mayWait(ctx); err != nil {
		return answer{}, err
	}
	generation := p.state.generation.Load()
	flight := c.flights.DoChan(fmt.Sprintf("%d %d %s", at.mount.id, generation, at.path), func() (any, error) {
		if a, ok := c.get(at, p); ok {
			return a, nil
		}
		c.misses.Add(1)
		a, err := load(context.WithoutCancel(ctx))
		if err == nil {
			c.put(at, a, generation, ttl)
		}
		return a, err
	})
	select {
	case result := <-flight:
		return result.Val.(answer), result.Err
	case <-ctx.Done():
		return answer{}, ctx.Err()
	}
}

func (c *cache) put(at place, a answer, generation uint64, ttl time.Duration) {
	a.generation, a.ttl = generation, ttl
	a.use = &answerUse{hits: &c.hits[c.misses.Load()%uint64(len(c.hits))].Uint64}
	c.answers.Set(keyOf(at), a)
}

// stamp is when a path was first seen with its present content. Providers give
// no times, and tools such as make and rsync rely on them.
type stamp struct {
	hash    uint64
	changed time.Time
}

// stamper keeps the stamps of one mount.
type stamper struct {
	cache *cache
	fixed atomic.Pointer[stamp] // for a path with no parameter
}

func (s *stamper) load(at place) *stamp {
	if at.mount.pattern.Fixed() {
		return s.fixed.Load()
	}
	last, _ := s.cache.stamps.GetIfPresent(keyOf(at))
	return last
}

func (s *stamper) store(at place, next *stamp) {
	if at.mount.pattern.Fixed() {
		s.fixed.Store(next)
	} else {
		s.cache.stamps.Set(keyOf(at), next)
	}
}

func (s *stamper) describe(at place) (size int64, changed time.Time) {
	if last := s.load(at); last != nil {
		changed = last.changed
	}
	return NominalSize, changed
}

// saw notes the content of a path, and returns its digest. The first content keeps the mount's time,
// which a stat before it has already reported.
func (s *stamper) saw(at place, content []byte) (hash uint64) {
	hash = xxh3.Hash(content)
	switch last := s.load(at); {
	case last == nil:
		s.store(at, &stamp{hash: hash})
	case last.hash != hash:
		s.store(at, &stamp{hash, time.Now()})
	}
	return hash
}

func (s *stamper) touch(at place) { s.store(at, &stamp{changed: time.Now()}) }
