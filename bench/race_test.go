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

// take gives the nanoseconds of one operation. A turn that is over too soon is taken
// again with a greater n, so one stall cannot leave n too small for good.
func (c contender) take(b *testing.B, n *int) float64 {
	for *n = max(*n, 1); ; {
		start := time.Now()
		err := c.run(*n)
		took := time.Since(start)
		require.NoError(b, err, c.name)
		if took > turn/2 {
			return float64(took) / float64(*n*c.callers)
		}
		*n = int(float64(*n) * min(float64(turn)/float64(took), 16))
	}
}

// race lets contenders take turns. It reports the time of the first, and that
// one's rate as a multiple of each other's, as medians over the rounds.
func race(b *testing.B, field ...contender) { report(b, field, rounds(b, field)) }

// rounds gives each contender's time in each round.
func rounds(b *testing.B, field []contender) [][]float64 {
	counts, times := make([]int, len(field)), make([][]float64, len(field))
	for i, c := range field {
		c.take(b, &counts[i]) // which warms it up
	}
	round := func() {
		first := len(times[0])
		for i := range field {
			i = (first + i) % len(field)
			times[i] = append(times[i], field[i].take(b, &counts[i]))
		}
	}
	began := time.Now()
	for b.Loop() {
		round()
	}
	for len(times[0]) < 3 && time.Since(began) < 100*turn {
		round()
	}
	return times
}

func report(b *testing.B, field []contender, times [][]float64) {
	for i, c := range field[1:] {
		b.ReportMetric(medianRatio(times[i+1], times[0]), "x-"+c.name)
	}
	b.ReportMetric(median(times[0]), "ns/op")
}

func medianRatio(over, under []float64) float64 {
	ratios := make([]float64, len(over))
	for round := range ratios {
		ratios[round] = over[round] / under[round]
	}
	return median(ratios)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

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
