package eventbus_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skills-fs/skills-fs/eventbus"
)

// model is the documented behaviour of a subscription, written the slow and
// obvious way.
type model struct {
	actual *eventbus.Subscription[int64]
	prefix string
	opts   eventbus.Options[int64]
	events []eventbus.Event[int64]
	open   bool
}

func segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// publish returns the number of events lost.
func (m *model) publish(path string, value int64) uint64 {
	want, have := segments(m.prefix), segments(path)
	if !m.open || len(have) < len(want) || !slices.Equal(want, have[:len(want)]) {
		return 0
	}
	if m.opts.Filter != nil && !m.opts.Filter(path, value) {
		return 0
	}
	count, weight := 0, value
	for _, e := range m.events {
		if e.Lost == 0 {
			count, weight = count+1, weight+e.Value
		}
	}
	if count == 0 || (count < m.opts.Buffer && (m.opts.MaxWeight == 0 || weight <= m.opts.MaxWeight)) {
		m.events = append(m.events, eventbus.Event[int64]{Path: path, Value: value})
		return 0
	}
	if m.events[len(m.events)-1].Lost == 0 {
		m.events = append(m.events, eventbus.Event[int64]{Path: m.prefix})
	}
	m.events[len(m.events)-1].Lost++
	return 1
}

func (m *model) checkNext(t *rapid.T) bool {
	got, ok := m.actual.TryNext()
	require.Equal(t, len(m.events) > 0, ok)
	if ok {
		require.Equal(t, m.events[0], got)
		m.events = m.events[1:]
	}
	return ok
}

func TestAgreesWithModel(t *testing.T) {
	paths := rapid.StringMatching(`(/?(a|b)/?){0,3}`)
	rapid.Check(t, func(t *rapid.T) {
		bus := eventbus.New[int64]()
		var models []*model
		var dropped uint64
		for step := range 200 {
			switch op := rapid.IntRange(0, 12).Draw(t, "op"); {
			case op == 12 || step < 3:
				m := &model{prefix: paths.Draw(t, "prefix"), open: true, opts: eventbus.Options[int64]{
					Buffer:    rapid.IntRange(1, 12).Draw(t, "buffer"),
					Weight:    func(n int64) int64 { return n },
					MaxWeight: rapid.Int64Range(0, 30).Draw(t, "max weight"),
				}}
				if rapid.Bool().Draw(t, "filtered") {
					m.opts.Filter = func(_ string, n int64) bool { return n%3 > 0 }
				}
				m.actual = bus.Subscribe(m.prefix, m.opts)
				models = append(models, m)
			case op == 11:
				m := rapid.SampledFrom(models).Draw(t, "closed")
				m.actual.Close()
				m.open, m.events = false, nil
			case op > 6:
				rapid.SampledFrom(models).Draw(t, "read").checkNext(t)
			default:
				path, value := paths.Draw(t, "path"), rapid.Int64Range(0, 9).Draw(t, "value")
				bus.Publish(path, value)
				for _, m := range models {
					dropped += m.publish(path, value)
				}
			}
			open := slices.DeleteFunc(slices.Clone(models), func(m *model) bool { return !m.open })
			require.Equal(t, len(open), bus.Subscribers())
			require.Equal(t, dropped, bus.Dropped())
		}
		bus.Close()
		require.Zero(t, bus.Subscribers())
		for _, m := range models {
			for m.checkNext(t) {
			}
			_, err := m.actual.Next(t.Context())
			require.ErrorIs(t, err, eventbus.ErrClosed)
		}
	})
}
