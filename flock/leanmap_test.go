package flock

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestLeanMapAgreesWithMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m leanMap[int, int]
		want := map[int]int{}
		for step := range 20 {
			from, set := rapid.IntRange(0, 20).Draw(t, "from"), rapid.Bool().Draw(t, "set")
			for i := range rapid.IntRange(1, 40).Draw(t, "count") {
				if set {
					m.set(from+i, step)
					want[from+i] = step
				} else {
					m.delete(from + i)
					delete(want, from+i)
				}
			}
			require.Equal(t, slices.Sorted(maps.Keys(want)), slices.Sorted(m.keys()))
			got := map[int]int{}
			for key := range 60 {
				if value, ok := m.get(key); ok {
					got[key] = value
				}
			}
			require.Equal(t, want, got)
		}
	})
}
