package fuse

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAProcessNameCannotForgeItsStat(f *testing.F) {
	f.Add("bash")
	f.Add("a) S 1 2 (b")
	f.Fuzz(func(t *testing.T, name string) {
		stat, ok := parseStat([]byte("9 (" + name + ") R 7 0 0 0 0 4" + strings.Repeat(" 0", 12) + " 55" + strings.Repeat(" 0", 29) + " 9\n"))
		require.True(t, ok)
		require.Equal(t, procStat{parent: 7, started: 55, killed: true}, stat)
		parseStat([]byte(name))
	})
}

func TestProcIsReadAsTheKernelWritesIt(t *testing.T) {
	stat, ok := statOf(uint32(os.Getpid()))
	require.True(t, ok)
	require.EqualValues(t, os.Getppid(), stat.parent)
	require.False(t, stat.killed)
	_, ok = statOf(0)
	require.False(t, ok)
}
