//go:build linux

package bench

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/skills-fs/skills-fs/eventbus"
	"github.com/skills-fs/skills-fs/ringbuf"
	"github.com/skills-fs/skills-fs/vfs"
)

// lookups is a tree of n mounts, and a map of the same paths. The paths that are
// asked for are copies, so that no comparison is settled by a pointer.
type lookups struct {
	fs    *vfs.FileSystem
	index map[string]bool
	paths [1024]string
}

func newLookups(b *testing.B, n int) *lookups {
	l, mounts := &lookups{index: map[string]bool{}}, make([]vfs.MountEntry, n)
	for i := range mounts {
		mounts[i] = vfs.MountEntry{Path: fmt.Sprintf("/services/group-%d/file-%d", i/100, i%100), Kind: vfs.KindBlob}
		if l.index[mounts[i].Path] = true; i%2 == 1 {
			mounts[i].Kind, mounts[i].Provider, mounts[i].Write = vfs.KindAPI, "go", "send"
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range l.paths {
		l.paths[i] = strings.Clone(mounts[random.IntN(n)].Path)
	}
	l.fs = treeOf(b, mounts...)
	return l
}

func treeOf(b *testing.B, mounts ...vfs.MountEntry) *vfs.FileSystem {
	fs := must(vfs.NewFileSystem(vfs.Config{}))
	b.Cleanup(func() { _ = fs.Close() })
	return must(fs, fs.Reload(vfs.Tree{Mounts: mounts, Providers: map[string]vfs.Provider{"go": &app{}}}))
}

// Each has its own loop, as a call through a function would cost as much as the map.

func (l *lookups) resolve(n int) (err error) {
	for i := 0; i < n && err == nil; i++ {
		_, err = l.fs.RealPath(bg, l.paths[i%len(l.paths)])
	}
	return err
}

func (l *lookups) stat(n int) (err error) {
	for i := 0; i < n && err == nil; i++ {
		_, err = l.fs.Stat(bg, l.paths[i%len(l.paths)])
	}
	return err
}

func (l *lookups) inMap(n int) error {
	for i := range n {
		if !l.index[l.paths[i%len(l.paths)]] {
			return errors.New("not found")
		}
	}
	return nil
}

func BenchmarkLookup(b *testing.B) {
	l := newLookups(b, 100)
	b.Run("resolve", func(b *testing.B) { race(b, contender{ours, 1, l.resolve}, contender{"map", 1, l.inMap}) })
	b.Run("stat", func(b *testing.B) { race(b, contender{ours, 1, l.stat}, contender{"map", 1, l.inMap}) })
	b.Run("resolve-among-100000", func(b *testing.B) {
		race(b, contender{ours, 1, newLookups(b, 100_000).resolve}, contender{"among-100", 1, l.resolve})
	})
}

// BenchmarkTwoCores races two callers on different paths against one. In the same
// rounds two that share nothing show what the machine gives: a virtual one's cores
// are not always two whole ones.
func BenchmarkTwoCores(b *testing.B) {
	var mounts []vfs.MountEntry
	for caller := range 2 {
		mounts = append(mounts,
			vfs.MountEntry{Path: fmt.Sprint("/blob/", caller), Kind: vfs.KindBlob, BlobData: document(small)},
			vfs.MountEntry{Path: fmt.Sprint("/cached/", caller), Kind: vfs.KindAPI, Provider: "go", Read: fmt.Sprint("read", small), CacheTTL: time.Hour})
	}
	fs, bus := treeOf(b, append(mounts, vfs.MountEntry{Path: "/users/:id", Kind: vfs.KindBlob})...), eventbus.New[int]()
	stat := func(path string) func() error { return func() error { _, err := fs.Stat(bg, path); return err } }
	view := func(path string) func() error { return func() error { _, err := fs.View(bg, path); return err } }
	var apart []func() error
	for range 2 {
		l := newLookups(b, 100)
		apart = append(apart, func() error { return l.inMap(4) })
	}
	for _, row := range []struct {
		name, dir string
		ready     func(path string) func() error
	}{
		{"resolve", "/blob/", func(path string) func() error { return func() error { _, err := fs.RealPath(bg, path); return err } }},
		{"stat", "/blob/", stat},
		{"stat-parameter", "/users/", stat},
		{"blob-read", "/blob/", view},
		{"cache-hit", "/cached/", view},
		{"publish", "/users/", func(path string) func() error {
			events := bus.Subscribe(path, eventbus.Options[int]{})
			return func() error { bus.Publish(path, 1); _, err := events.Next(bg); return err }
		}},
		{"lock", "/blob/", func(path string) func() error {
			locker := fs.NewLocker()
			return func() error { defer locker.Unlock(bg, path); return locker.Lock(bg, path, vfs.LockOptions{}) }
		}},
		{"ring-write", "", func(record string) func() error {
			ring := ringbuf.New(ringbuf.Options[string]{Capacity: 1024, Mode: ringbuf.Drop})
			return func() error { return ring.Put(bg, record) }
		}},
	} {
		b.Run(row.name, func(b *testing.B) {
			do := []func() error{row.ready(row.dir + "0"), row.ready(row.dir + "1")}
			on := func(name string, cores int, do []func() error) contender {
				return contender{name, cores, func(n int) error {
					return together(cores, func(caller int) (err error) {
						for i := 0; i < n && err == nil; i++ {
							err = do[caller]()
						}
						return err
					})
				}}
			}
			field := []contender{on(ours, 2, do), on("one-core", 1, do), on("", 2, apart), on("", 1, apart)}
			times := rounds(b, field)
			report(b, field[:2], times)
			b.ReportMetric(medianRatio(times[3], times[2]), "for-the-machine")
			b.ReportMetric(testing.AllocsPerRun(1000, func() { _ = do[0]() }), "allocations")
		})
	}
}
