package config

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// generated is one line of n mounts, each with the extra members.
func generated(n int, extra string) []byte {
	text := []byte(`{"providers": [{"id": "p", "url": "http://localhost:1"}], "mounts": [`)
	for i := range n {
		text = fmt.Appendf(text, `{"path": "/d%d/:id/f%d", "kind": "api", "provider": "p", "write": "w%d", %s},`, i/100, i, i, extra)
	}
	return append(text, "]}"...)
}

func TestMemoryGrowsInStepWithTheMounts(t *testing.T) {
	files{"help": strings.Repeat("x", 1<<20)}.write(t)
	perMount := func(n int) uint64 {
		text := generated(n, `"schemaFile": "help"`)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		c, err := Parse(text, "c.json", "", Options{})
		runtime.ReadMemStats(&after)
		require.NoError(t, err)
		require.Len(t, c.Tree.Mounts, n)
		return (after.TotalAlloc - before.TotalAlloc) / uint64(n)
	}
	small := perMount(2000)
	require.Less(t, small, uint64(64<<10), "a file that all the mounts name is held once")
	assert.Less(t, perMount(100_000), 2*small)
}

func BenchmarkParse(b *testing.B) {
	for name, extra := range map[string]string{"sound": `"mode": "0200"`, "faulty": `"moed": "0200"`} {
		for _, n := range []int{1000, 10_000, 100_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				text := generated(n, extra)
				for b.Loop() {
					_, err := Parse(text, "c.json", "", Options{})
					require.Equal(b, name == "sound", err == nil)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/mount")
			})
		}
	}
}
