package vfs_test

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func cached(entry mountEntry) mountEntry {
	return with(entry, func(e *mountEntry) { e.CacheTTL = time.Minute })
}

func (r rig) stat(name string) (sum float64) {
	for _, s := range r.fs.Stats() {
		if s.Name == "skills_fs_"+name {
			sum += s.Value
		}
	}
	return sum
}

func TestTheCache(t *testing.T) {
	bubble(t, "keeps each path for its time", func(t *testing.T) {
		r := newRig(t, cached(queryAt("/by/:id")))
		for range 2 {
			r.reads("/by/1", `{"id":"1"}`)
			r.reads("/by/2", `{"id":"2"}`)
			time.Sleep(29 * time.Second)
		}
		assert.Len(t, r.seen(), 2)
		assert.EqualValues(t, 2, r.stat("cache_hits_total"))
		time.Sleep(3 * time.Second)
		r.says("new")
		r.reads("/by/1", "new")
	})
	bubble(t, "is dropped by any action of that provider", func(t *testing.T) {
		r := newRig(t, cached(queryAt("/get")), cached(listAt("/dir")), actionAt("/send"))
		require.NoError(t, r.fs.AddProvider("other", &spy{}))
		require.NoError(t, r.fs.Mount(with(actionAt("/other"), func(e *mountEntry) { e.Provider = "other" })))
		look := func(name string) {
			r.reads("/get", `["`+name+`"]`)
			assert.Equal(t, []string{name}, r.names("/dir"))
		}
		r.says(`["a"]`)
		look("a")
		r.failsWith(errors.New("half done"))
		r.write("/other", "{}")
		look("a")
		require.Error(t, r.put("/send", "{}"))
		require.Error(t, r.readErr("/get"))
		r.says(`["b"]`)
		look("b")
	})
	bubble(t, "shares a miss, which outlives its first reader", func(t *testing.T) {
		r := newRig(t, cached(queryAt("/get")))
		gate := r.stalls()
		first, second, third := r.beginRead("/get"), r.beginRead("/get"), r.beginRead("/get")
		r.fails(syscall.EINTR, first.interrupt())
		close(gate)
		require.NoError(t, second.wait())
		require.NoError(t, third.wait())
		r.called("get {}")
	})
	bubble(t, "never serves a read that began before an action", func(t *testing.T) {
		r := newRig(t, cached(queryAt("/get")), actionAt("/send"))
		gate := r.stalls()
		old := r.beginRead("/get")
		r.says("new")
		r.write("/send", "{}")
		r.reads("/get", "new")
		close(gate)
		require.NoError(t, old.wait())
		r.reads("/get", "new")
	})
	bubble(t, "is bounded", func(t *testing.T) {
		r := rigWith(t, vfs.Config{Limits: vfs.Limits{Cache: 100_000}}, cached(queryAt("/by/:id")))
		r.says(strings.Repeat("x", 10_000))
		for i := range 100 {
			r.text(fmt.Sprint("/by/", i))
		}
		synctest.Wait()
		assert.InDelta(t, 75_000, r.stat("cache_bytes"), 25_000)
	})
}
