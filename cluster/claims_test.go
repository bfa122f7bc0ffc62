package cluster

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skills-fs/skills-fs/flock"
)

func TestALineDecidesAsFlockDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := flock.New[string](flock.Options{})
		owners := []*flock.Owner[string]{table.NewOwner(), table.NewOwner(), table.NewOwner()}
		held := make([]string, len(owners))
		var line claims
		for step := range rapid.IntRange(1, 40).Draw(t, "steps") {
			who := rapid.IntRange(0, len(owners)-1).Draw(t, "who")
			if rapid.Bool().Draw(t, "unlock") {
				owners[who].Unlock("k")
				line = line.without(held[who])
			} else {
				mode := rapid.SampledFrom([]flock.Mode{flock.Shared, flock.Exclusive}).Draw(t, "mode")
				c := claim{ID: fmt.Sprint(step), Shared: mode == flock.Shared}
				var granted bool
				if line, granted = line.admit(c, held[who], 1, false); granted {
					held[who] = c.ID
				}
				require.Equal(t, !errors.Is(owners[who].TryLock("k", mode), flock.ErrWouldBlock), granted)
			}
			_, holders := table.Held("k")
			require.Equal(t, holders, line.holders(1))
		}
	})
}

// A waiter believes any value that grants it the key, however old.
func TestNoChangeTakesAnothersGrantAway(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var line claims
		for step := range rapid.IntRange(1, 40).Draw(t, "steps") {
			before, own := line, ""
			if i := rapid.IntRange(-1, len(line)-1).Draw(t, "whose"); i >= 0 {
				own = line[i].ID
			}
			if rapid.Bool().Draw(t, "leave") {
				line = line.without(own)
			} else {
				if !line.grants(own, 1) {
					own = "" // only a holder converts
				}
				line, _ = line.admit(claim{ID: fmt.Sprint(step), Shared: rapid.Bool().Draw(t, "shared")}, own, 1, rapid.Bool().Draw(t, "wait"))
			}
			for _, c := range before[:before.holders(1)] {
				require.True(t, c.ID == own || line.grants(c.ID, 1))
			}
			for _, c := range line[:line.holders(1)] {
				require.True(t, c.Shared || line.holders(1) == 1)
			}
		}
	})
}
