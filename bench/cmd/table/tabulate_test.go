package main

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

var sample = parse(`pkg: example.com/bench
BenchmarkMatrix/stat/x1/FUSE-2          10  2000 ns/op  0.9 x-floor  12 x-rclone  1.5 x-loopback
BenchmarkMatrix/lock/x1/FUSE-2          10  3e6 ns/op   0.79 x-floor
BenchmarkMatrix/stat/x1/Shell-2         10  50 ns/op    120 x-bash
BenchmarkTask/api-5ms/x1/WebSocket-2    10  5e6 ns/op
BenchmarkTask/api-5ms/x32/WebSocket-2   10  2e5 ns/op
BenchmarkFootprint/shell-2              10  5.1 KiB
BenchmarkTwoCores/lock-2                10  40 ns/op    0 allocations
BenchmarkLoad/skills-fs-2               10  2e9 ns/op
BenchmarkLoad/kin-openapi-2             10  1e9 ns/op
pkg: py
BenchmarkLoad/skills-fs 1 90 ns/op
BenchmarkLoad/floor 1 30 ns/op
BenchmarkLoad/skills-fs 1 20 ns/op
BenchmarkLoad/skills-fs 1 10 ns/op
`)

func unpadded(table string) string { return regexp.MustCompile(" +").ReplaceAllString(table, " ") }

func TestTheMatrixShowsTheFloorAndTheFastestPeer(t *testing.T) {
	table := unpadded(matrix(sample))
	require.Contains(t, table, "| Feature | FUSE | Shell |\n")
	require.Contains(t, table, "| stat | 2.0 µs, 0.90 (1.5 loopback) | 50 ns (120 bash) |\n| lock | 3.0 ms, 0.79 | |\n")
}

func TestContendersOnLinesOfTheirOwnMakeOneRow(t *testing.T) {
	require.Contains(t, unpadded(others(sample)), "| Load | 2.0 s | 0.50× kin-openapi |\n| py/Load | 20 ns | 1.5× floor |\n\n")
}

func TestVerdicts(t *testing.T) {
	table := unpadded(verdicts(sample, true))
	for _, line := range []string{
		"| ≥ 0.80× floor | 0.79 to 0.90 | **missed** by lock/x1/FUSE |",
		"| ≥ 25× one-at-a-time | 25 | met |",
		"| ≤ 5.0 KiB | 5.1 | **missed** |",
		"| ≤ 0 allocations | 0 | met |",
		"| ≤ 32 KiB | | **not measured** |",
	} {
		require.Contains(t, table, line)
	}
}
