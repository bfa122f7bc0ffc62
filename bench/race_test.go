//go:build linux

package bench

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const ours = "skills-fs"

// contender is one side of a race. In run, each of its callers does the work n times.
type contender struct {
	name    string
	callers int
	run     func(n int) error
}

// turn is short enough for the machine's speed to be the same for a whole round.
const turn = 20 * time.Millisecond

func (c contender) timed(b *testing.B, n int) time.Duration {
	start := time.Now()
	err := c.run(n)
	took := time.Since(start)
	require.NoError(b, err, c.name)
	return took
}

// fill finds how many operations make a turn, which also warms the contender up.
func (c contender) fill(b *testing.B) int {
	for n := 1; ; n *= 4 {
		if took := c.timed(b, n); took > turn/2 {
			return max(1, int(time.Duration(n)*turn/took))
		}
	}
}

// race lets contenders take turns. It reports the time of the first, and that
// one's rate as a multiple of each other's, as medians over the rounds.
func race(b *testing.B, field ...contender) {
	counts, times := make([]int, len(field)), make([][]float64, len(field))
	for i, c := range field {
		counts[i] = c.fill(b)
	}
	round := func() {
		first := len(times[0])
		for i := range field {
			i = (first + i) % len(field)
			times[i] = append(times[i], float64(field[i].timed(b, counts[i]))/float64(counts[i]*field[i].callers))
		}
	}
	for b.Loop() {
		round()
	}
	for len(times[0]) < 3 {
		round()
	}
	for i, c := range field[1:] {
		ratios := times[i+1]
		for round := range ratios {
			ratios[round] /= times[0][round]
		}
		b.ReportMetric(median(ratios), "x-"+c.name)
	}
	b.ReportMetric(median(times[0]), "ns/op")
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// together runs every caller at once, and returns the first one's failure.
func together(callers int, do func(caller int) error) error {
	failures := make([]error, callers)
	var wg sync.WaitGroup
	for caller := 1; caller < callers; caller++ {
		wg.Go(func() { failures[caller] = do(caller) })
	}
	failures[0] = do(0)
	wg.Wait()
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil }); i >= 0 {
		return failures[i]
	}
	return nil
}
