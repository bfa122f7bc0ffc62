package cluster_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/cluster"
	"github.com/skills-fs/skills-fs/cluster/clustertest"
	"github.com/skills-fs/skills-fs/vfs"
)

// events returns a function that waits for the next event at prefix.
func (h *host) events(prefix string) func() vfs.Event {
	s, err := h.Subscribe(h.ctx, prefix, vfs.SubscribeOptions{Buffer: 1 << 16})
	require.NoError(h.t, err)
	h.t.Cleanup(s.Close)
	return func() vfs.Event {
		e, err := s.Next(h.ctx)
		require.NoError(h.t, err)
		return e
	}
}

// count mounts a cached counter that a write raises.
func (h *host) count(counter *atomic.Int32) *host {
	h.provide(vfs.MountEntry{Path: "/count", Read: "get", Write: "add", CacheTTL: time.Hour}, func(_ context.Context, req vfs.Request) ([]byte, error) {
		if req.Intent == vfs.IntentWrite {
			counter.Add(1)
		}
		return fmt.Append(nil, counter.Load()), nil
	})
	return h.connected()
}

func TestEventsReachEveryHostOnceAndInOrder(t *testing.T) {
	t.Parallel()
	opts := cluster.Options{URL: clustertest.NewNode(t, "").URL()}
	origin := join(t, opts, jobs, scratch).connected()
	streams := map[string]func() vfs.Event{"": origin.events("/"), vfs.OriginCluster: join(t, opts).connected().events("/")}
	require.NoError(t, origin.Mount(lockFile))
	assert.Equal(t, "/lock", streams[""]().Path, "a reload is this host's own")

	want := []vfs.Event{{Path: "/jobs", Kind: vfs.EventWrite}, {Path: "/jobs", Kind: vfs.EventWrite}}
	origin.write("/jobs", "a\nb\n")
	for i := range 2000 {
		path := fmt.Sprintf("/tmp/\xff%0200d", i)
		require.NoError(t, origin.Mkdir(origin.ctx, path, 0o755))
		want = append(want, vfs.Event{Path: path, Kind: vfs.EventCreate, IsDir: true})
	}
	for from, next := range streams {
		for _, e := range want {
			e.Origin = from
			require.Equal(t, e, next())
		}
	}
}

func TestAnActionDropsTheCachedReadsOfEveryHost(t *testing.T) {
	t.Parallel()
	opts := cluster.Options{URL: clustertest.NewNode(t, "").URL()}
	var counter atomic.Int32
	actor, reader := join(t, opts).count(&counter), join(t, opts).count(&counter)
	assert.Equal(t, "0", reader.read("/count"))
	counter.Store(10)
	assert.Equal(t, "0", reader.read("/count"))
	next := reader.events("/count")
	actor.write("/count", "{}")
	assert.Equal(t, vfs.EventWrite, next().Kind)
	assert.Equal(t, "11", reader.read("/count"), "the cache is dropped before the event tells of the change")
}

func TestWhatAnOutageLosesIsMadeKnown(t *testing.T) {
	t.Parallel()
	for _, cutOff := range []string{"actor", "reader"} {
		t.Run(cutOff, func(t *testing.T) {
			t.Parallel()
			node := clustertest.NewNode(t, "")
			wire := newCable(t, node.Address)
			var counter atomic.Int32
			far, near := join(t, cluster.Options{URL: wire.url()}).count(&counter), join(t, cluster.Options{URL: node.URL()}).count(&counter)
			actor, reader := far, near
			if cutOff == "reader" {
				actor, reader = near, far
			}
			assert.Equal(t, "0", reader.read("/count"))
			all, one := reader.events("/"), reader.events("/count")
			wire.cut()
			far.becomes("down")
			actor.write("/count", "{}")
			wire.mend()
			for prefix, next := range map[string]func() vfs.Event{"/": all, "/count": one} {
				e := next()
				if e.Kind == vfs.EventWrite { // it may have been slow enough to get through
					e = next()
				}
				assert.Equal(t, vfs.Event{Path: prefix, Kind: vfs.EventOverflow, Origin: vfs.OriginCluster}, e)
			}
			assert.Equal(t, "1", reader.read("/count"))
		})
	}
}

func TestANoticeThatCannotBeReadCountsAsMissed(t *testing.T) {
	t.Parallel()
	node := clustertest.NewNode(t, "")
	next, conn := join(t, cluster.Options{URL: node.URL()}).connected().events("/"), node.JetStream().Conn()
	require.NoError(t, conn.Publish("skillsfs.default.notices", []byte(`{"format":1,"sender":"s","number":7}`)))
	for _, notice := range []string{`{`, `{"format":2}`, `{"format":1,"sender":"s","number":9}`} {
		require.NoError(t, conn.Publish("skillsfs.default.notices", []byte(notice)))
		assert.Equal(t, vfs.EventOverflow, next().Kind, notice)
	}
}
