package vfs_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestHotPathsAllocateNothing(t *testing.T) {
	r := newRig(t, blobAt("/docs/readme", "text"), cached(queryAt("/status")), cached(queryAt("/users/:id/info")))
	locker := r.NewLocker()
	defer locker.Close()
	for _, path := range []string{"/docs/readme", "/status", "/users/42/info"} {
		for name, do := range map[string]func() error{
			"resolve": func() error { return storedErr(r.RealPath(bg, path)) },
			"stat":    func() error { return storedErr(r.Stat(bg, path)) },
			"lock":    func() error { defer locker.Unlock(bg, path); return locker.Lock(bg, path, vfs.LockOptions{}) },
			"view":    func() error { return storedErr(r.View(bg, path)) },
		} {
			require.NoError(t, do())
			assert.Zero(t, testing.AllocsPerRun(1000, func() { _ = do() }), "%s %s", name, path)
		}
	}
}

// manyMounts has a hundred files in each folder, half of them api files.
func manyMounts(n int) (mounts []mountEntry) {
	for i := range n {
		path := fmt.Sprintf("/services/group-%d/file-%d", i/100, i%100)
		mounts = append(mounts, []mountEntry{blobAt(path, ""), actionAt(path)}[i%2])
	}
	return mounts
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // a pool lets go only at the second
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// allocatedBy counts garbage too, so it is above what is ever held at once.
func allocatedBy(do func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func bytesPerMount(t testing.TB, n int) float64 {
	r := newRig(t)
	before := heapInUse()
	r.reload(manyMounts(n)...)
	return float64(heapInUse()-before) / float64(n)
}

func TestAMountTakesUnderOneKiB(t *testing.T) { assert.Less(t, bytesPerMount(t, 10_000), 1024.0) }

func TestWritesThatAreCutShortLeaveAFullStreamItsSize(t *testing.T) {
	const capacity, record = 64 << 10, "twenty bytes of text\n"
	r := newRig(t, mountEntry{Path: "/q", Kind: vfs.KindStream, Capacity: capacity, Backpressure: vfs.BackpressureError})
	r.fails(syscall.ENOSPC, r.put("/q", strings.Repeat(record, capacity)))
	before, reader, many := heapInUse(), r.reader("/q.wait"), strings.Repeat(record, 250)
	for range capacity / len(record) {
		require.NoError(t, storedErr(pull(bg, reader)))
		r.fails(syscall.ENOSPC, r.put("/q", many))
	}
	assert.Less(t, heapInUse()-before, int64(8*capacity))
}

func longListing(n int) []byte {
	listing := []byte("[")
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
		listing = fmt.Appendf(listing, `"message-%08d",`, i)
	}
	listing[len(listing)-1] = ']'
	return listing
}

// quiet serves mounts from a provider that keeps nothing, and always gives answer.
func quiet(t testing.TB, answer []byte, mounts ...mountEntry) rig {
	r := newRig(t)
	provider := vfs.ProviderFunc(func(context.Context, vfs.Request) ([]byte, error) { return answer, nil })
	require.NoError(t, r.fs.Reload(vfs.Tree{Mounts: mounts, Providers: map[string]vfs.Provider{"p": provider}}))
	return r
}

var payloadPiece = bytes.Repeat([]byte("sixteen  letters"), 256)

// writeInPieces sends one payload of about size bytes in 4 KiB writes.
func (r rig) writeInPieces(path string, size int) {
	h := r.open(path, os.O_WRONLY, `{"text":"`)
	for range size/len(payloadPiece) - 1 {
		if _, err := h.WriteAt(bg, payloadPiece, 0); err != nil {
			r.t.Fatal(err)
		}
	}
	require.NoError(r.t, errors.Join(push(bg, h, `"}`), h.Close(bg)))
}

func payloadForms() []mountEntry {
	return []mountEntry{actionAt("/:id/json"), rawAt("/:id/raw"), base64At("/:id/base64")}
}

func TestLargeInputsTakeAtMostFourTimesTheirSize(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector, which runs the short tests, makes slices.Grow allocate twice")
	}
	listing := longListing(50_000)
	r := quiet(t, listing, append(payloadForms(), listAt("/dir"), blobAt("/dir/mounted", ""))...)
	assert.Less(t, allocatedBy(func() { require.NoError(t, storedErr(r.ReadDir(bg, "/dir"))) }), 4*float64(len(listing)))
	const size = 4 << 20
	for _, form := range []string{"json", "raw", "base64"} {
		assert.Less(t, allocatedBy(func() { r.writeInPieces("/7/"+form, size) }), 4.0*size, form)
	}
}

// The floor of each row is ten rounds at a tenth of the size, so linear work gives 1.
func BenchmarkGrowth(b *testing.B) {
	row := func(name string, size int, prepare func(b *testing.B, size int) (do func(), data int)) {
		for i, side := range []string{"skills-fs", "floor"} {
			b.Run(name+"/"+side, func(b *testing.B) {
				rounds := []int{1, 10}[i]
				do, data := prepare(b, size/rounds)
				allocated := allocatedBy(func() {
					for b.Loop() {
						for range rounds {
							do()
						}
					}
				})
				if data > 0 {
					b.ReportMetric(allocated/float64(b.N*rounds*data), "alloc/data")
				} else {
					b.ReportMetric(bytesPerMount(b, size/rounds), "B/mount")
				}
			})
		}
	}
	row("Start", 100_000, func(b *testing.B, n int) (func(), int) {
		tree := newRig(b).tree(manyMounts(n)...)
		return func() {
			fsys, err := vfs.NewFileSystem(vfs.Config{})
			require.NoError(b, errors.Join(err, fsys.Reload(tree), fsys.Close()))
		}, 0
	})
	row("Reload", 100_000, func(b *testing.B, n int) (func(), int) {
		mounts := manyMounts(n)
		r := newRig(b, mounts...)
		return func() { r.reload(mounts...) }, 0
	})
	row("Listing", 1_000_000, func(b *testing.B, n int) (func(), int) {
		listing := longListing(n)
		r := quiet(b, listing, listAt("/dir"))
		return func() { require.NoError(b, storedErr(r.ReadDir(bg, "/dir"))) }, len(listing)
	})
	for _, form := range []string{"json", "raw", "base64"} {
		row("Payload-"+form, 64<<20, func(b *testing.B, size int) (func(), int) {
			r := quiet(b, nil, payloadForms()...)
			return func() { r.writeInPieces("/7/"+form, size) }, size
		})
	}
}
