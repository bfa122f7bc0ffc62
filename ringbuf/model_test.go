package ringbuf_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skills-fs/skills-fs/ringbuf"
)

type record struct {
	id   int
	size int64
}

type outcome struct {
	item record
	err  error
}

// call is a Put or Take on its own goroutine.
type call struct {
	item   record
	cancel context.CancelFunc
	got    chan outcome
	want   *outcome // nil while the model says that it waits
}

// model is the documented behaviour, written the slow and obvious way.
type model struct {
	capacity         int64
	mode             ringbuf.Mode
	items, observed  []record
	dropped          uint64
	closed           bool
	writers, readers []*call
}

func (m *model) weight() (sum int64) {
	for _, r := range m.items {
		sum += r.size
	}
	return sum
}

func (m *model) pop() record {
	r := m.items[0]
	m.items = m.items[1:]
	return r
}

// step decides one waiting call, and reports whether there was one to decide.
func (m *model) step() bool {
	decided := func(c *call) bool { return c.want != nil }
	m.writers, m.readers = slices.DeleteFunc(m.writers, decided), slices.DeleteFunc(m.readers, decided)
	if len(m.readers) > 0 && len(m.items) > 0 {
		m.readers[0].want = &outcome{item: m.pop()}
		return true
	}
	if len(m.readers) > 0 && m.closed {
		m.readers[0].want = &outcome{err: ringbuf.ErrClosed}
		return true
	}
	for i, w := range m.writers {
		switch {
		case m.closed:
			w.want = &outcome{err: ringbuf.ErrClosed}
		case w.item.size > m.capacity:
			w.want = &outcome{err: ringbuf.ErrTooLarge}
		case i > 0:
			continue
		case m.weight()+w.item.size <= m.capacity:
			m.items, m.observed = append(m.items, w.item), append(m.observed, w.item)
			w.want = &outcome{}
		case m.mode == ringbuf.Drop:
			m.pop()
			m.dropped++
		case m.mode == ringbuf.Error:
			w.want = &outcome{err: ringbuf.ErrFull}
		default:
			continue
		}
		return true
	}
	return false
}

func TestAgreesWithModel(t *testing.T) {
	capacities := rapid.Int64Range(1, 12)
	modes := rapid.SampledFrom([]ringbuf.Mode{ringbuf.Block, ringbuf.Block, ringbuf.Drop, ringbuf.Error})
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			m := &model{capacity: capacities.Draw(t, "capacity"), mode: modes.Draw(t, "mode")}
			var observed []record
			b := ringbuf.New(ringbuf.Options[record]{
				Capacity: m.capacity,
				Mode:     m.mode,
				Weight:   func(r record) int64 { return r.size },
				OnPut:    func(r record) { observed = append(observed, r) },
			})
			defer b.Close()

			var calls []*call
			start := func(item record, run func(context.Context) outcome) *call {
				ctx, cancel := context.WithCancel(context.Background())
				c := &call{item: item, cancel: cancel, got: make(chan outcome, 1)}
				go func() { c.got <- run(ctx) }()
				calls = append(calls, c)
				return c
			}
			for id := range 120 {
				item := record{id, rapid.Int64Range(1, 6).Draw(t, "size")}
				switch op := rapid.IntRange(0, 15).Draw(t, "op"); {
				case op < 7:
					m.writers = append(m.writers, start(item, func(ctx context.Context) outcome {
						return outcome{err: b.Put(ctx, item)}
					}))
				case op < 10:
					m.readers = append(m.readers, start(item, func(ctx context.Context) outcome {
						r, err := b.Take(ctx)
						return outcome{r, err}
					}))
				case op == 10:
					count, weight := rapid.IntRange(0, 4).Draw(t, "count"), capacities.Draw(t, "weight")
					got := b.TryTakeMany(nil, count, weight)
					var want []record
					for len(want) < count && len(m.items) > 0 && m.items[0].size <= weight {
						weight -= m.items[0].size
						want = append(want, m.pop())
						for m.step() {
						}
					}
					require.Equal(t, want, got)
				case op == 11:
					r, ok := b.TryTake()
					require.Equal(t, len(m.items) > 0, ok)
					if ok {
						require.Equal(t, m.pop(), r)
					}
				case op == 12:
					b.Unread(item)
					m.items = slices.Insert(m.items, 0, item)
				case op == 13:
					m.capacity, m.mode = capacities.Draw(t, "capacity"), modes.Draw(t, "mode")
					b.Configure(m.capacity, m.mode)
				case op == 14 && id > 90:
					b.Close()
					m.closed = true
				case len(calls) > 0:
					c := rapid.SampledFrom(calls).Draw(t, "cancelled")
					c.cancel()
					c.want = &outcome{err: context.Canceled}
				}
				for m.step() {
				}
				synctest.Wait()

				calls = slices.DeleteFunc(calls, func(c *call) bool {
					require.Equal(t, c.want != nil, len(c.got) == 1, "whether call %d has returned", c.item.id)
					if c.want != nil {
						got := <-c.got
						require.True(t, errors.Is(got.err, c.want.err), "got %v, want %v", got.err, c.want.err)
						require.Equal(t, c.want.item, got.item)
					}
					return c.want != nil
				})
				require.Equal(t, append([]record{}, m.items...), b.Snapshot())
				require.Equal(t, len(m.items), b.Len())
				require.Equal(t, m.weight(), b.Weight())
				require.Equal(t, m.dropped, b.Dropped())
				require.Equal(t, m.observed, observed)
			}
		})
	})
}

func TestKeepsOrderInLongRuns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := ringbuf.New(ringbuf.Options[int]{Capacity: 1 << 30})
		want, next := []int{}, 0
		for range 20 {
			op := rapid.IntRange(0, 2).Draw(t, "op")
			for range rapid.IntRange(0, 200).Draw(t, "times") {
				next++
				switch {
				case op == 0:
					require.NoError(t, b.Put(context.Background(), next))
					want = append(want, next)
				case op == 1:
					b.Unread(next)
					want = slices.Insert(want, 0, next)
				case len(want) > 0:
					got, _ := b.TryTake()
					require.Equal(t, want[0], got)
					want = want[1:]
				}
			}
			require.Equal(t, want, b.Snapshot())
		}
	})
}
