package vfs

import (
	"context"
	"slices"
	"sync"
)

// nameClaims orders the changes that concern one name of a backend, or a name
// and a folder above it. Others go on meanwhile, and a wait can be interrupted.
type nameClaims struct {
	mu     sync.Mutex
	active []*nameClaim // guarded by mu; the oldest first
}

type nameClaim struct {
	names [2]string
	done  chan struct{}
}

func (c *nameClaim) overlaps(other *nameClaim) bool {
	for _, a := range c.names {
		for _, b := range other.names {
			if within(a, b) || within(b, a) {
				return true
			}
		}
	}
	return false
}

// with runs do once the earlier claims on either name have ended.
func (n *nameClaims) with(ctx context.Context, name, other string, do func() error) error {
	own := &nameClaim{[2]string{name, other}, make(chan struct{})}
	n.mu.Lock()
	earlier := slices.DeleteFunc(slices.Clone(n.active), func(c *nameClaim) bool { return !c.overlaps(own) })
	n.active = append(n.active, own)
	n.mu.Unlock()
	defer func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.active = slices.DeleteFunc(n.active, func(c *nameClaim) bool { return c == own })
		close(own.done)
	}()
	for _, c := range earlier {
		select {
		case <-c.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return do()
}
