package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRatiosAreOfMediansWithinARow(t *testing.T) {
	table := tabulate(`pkg: example.com/webdav
BenchmarkGet/x32/skills-fs-2   	 10	 2000 ns/op	 5 B/op
BenchmarkGet/x32/floor-2       	 10	 1800 ns/op
BenchmarkGet/x32/just-bash     	 10	 9000.0 ns/op
BenchmarkAlone/other-2         	 10	 1 ns/op
BenchmarkGet/x32/skills-fs-2   	 10	 90000 ns/op
BenchmarkGet/x32/skills-fs-2   	 10	 1900 ns/op
`)
	require.Equal(t, []string{"| webdav | Get/x32 | 2 µs | 0.90× | 4.50× just-bash |", ""}, strings.Split(table, "\n")[2:])
}
