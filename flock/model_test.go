package flock_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skills-fs/skills-fs/flock"
)

var errWaiting = errors.New("still waiting")

// call is a Lock on its own goroutine.
type call struct {
	mode   flock.Mode
	cancel context.CancelFunc
	got    chan error
	want   error
}

type place struct {
	owner int
	calls []*call
}

// model is the documented behaviour of one key, written the slow and obvious way.
type model struct {
	holders map[int]flock.Mode
	queue   []*place
}

func (m *model) conflicts(owner int, mode flock.Mode) bool {
	for other, held := range m.holders {
		if other != owner && (held == flock.Exclusive || mode == flock.Exclusive) {
			return true
		}
	}
	return false
}

func (m *model) try(owner int, mode flock.Mode) error {
	if _, holds := m.holders[owner]; m.conflicts(owner, mode) || (!holds && len(m.queue) > 0) {
		return flock.ErrWouldBlock
	}
	m.holders[owner] = mode
	return nil
}

func (m *model) lock(owner int, c *call) {
	if c.want = m.try(owner, c.mode); c.want == nil {
		return
	}
	c.want = errWaiting
	delete(m.holders, owner)
	i := slices.IndexFunc(m.queue, func(p *place) bool { return p.owner == owner })
	if i < 0 {
		i, m.queue = len(m.queue), append(m.queue, &place{owner: owner})
	}
	m.queue[i].calls = append(m.queue[i].calls, c)
}

func (m *model) close(owner int) {
	delete(m.holders, owner)
	for _, p := range m.queue {
		for _, c := range p.calls {
			if p.owner == owner {
				c.want = flock.ErrClosed
			}
		}
	}
}

func (m *model) advance() {
	m.queue = slices.DeleteFunc(m.queue, func(p *place) bool {
		p.calls = slices.DeleteFunc(p.calls, func(c *call) bool { return !errors.Is(c.want, errWaiting) })
		return len(p.calls) == 0
	})
	for ; len(m.queue) > 0; m.queue = m.queue[1:] {
		p, mode := m.queue[0], flock.Shared
		for _, c := range p.calls {
			mode = max(mode, c.mode)
		}
		if m.conflicts(p.owner, mode) {
			return
		}
		m.holders[p.owner] = mode
		for _, c := range p.calls {
			c.want = nil
		}
	}
}

func TestAgreesWithModel(t *testing.T) {
	const owners, keys = 5, 2
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			table := flock.New[int](flock.Options{})
			defer table.Close()
			var actual [owners]*flock.Owner[int]
			for i := range actual {
				actual[i] = table.NewOwner()
			}
			var models [keys]*model
			for key := range models {
				models[key] = &model{holders: map[int]flock.Mode{}}
			}
			var calls []*call
			for range 100 {
				owner, key := rapid.IntRange(0, owners-1).Draw(t, "owner"), rapid.IntRange(0, keys-1).Draw(t, "key")
				mode := flock.Mode(rapid.IntRange(0, 1).Draw(t, "mode"))
				o, m := actual[owner], models[key]
				switch op := rapid.IntRange(0, 9).Draw(t, "op"); {
				case op < 4:
					ctx, cancel := context.WithCancel(context.Background())
					c := &call{mode: mode, cancel: cancel, got: make(chan error, 1)}
					go func() { c.got <- o.Lock(ctx, key, mode) }()
					calls = append(calls, c)
					m.lock(owner, c)
				case op < 5:
					require.Equal(t, m.try(owner, mode), o.TryLock(key, mode))
				case op < 8:
					_, holds := m.holders[owner]
					require.Equal(t, holds, o.Unlock(key))
					delete(m.holders, owner)
				case op < 9:
					o.Close()
					actual[owner] = table.NewOwner()
					for _, m := range models {
						m.close(owner)
					}
				case len(calls) > 0:
					c := rapid.SampledFrom(calls).Draw(t, "cancelled")
					c.cancel()
					c.want = context.Canceled
				}
				synctest.Wait()

				var held []int
				for key, m := range models {
					m.advance()
					mode, holders := table.Held(key)
					require.Equal(t, len(m.holders), holders)
					if holders > 0 {
						held = append(held, key)
					}
					for owner, o := range actual {
						want, holds := m.holders[owner]
						got, ok := o.Holds(key)
						require.True(t, ok == holds && got == want && (!holds || mode == want), "owner %d, key %d", owner, key)
					}
				}
				require.ElementsMatch(t, held, table.Keys())
				calls = slices.DeleteFunc(calls, func(c *call) bool {
					got := errWaiting
					if len(c.got) > 0 {
						got = <-c.got
					}
					require.Equal(t, c.want, got)
					return !errors.Is(got, errWaiting)
				})
			}
		})
	})
}
