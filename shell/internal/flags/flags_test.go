package flags

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var spec = New("a|all b n|lines= color? pair== #n")

func TestParse(t *testing.T) {
	set, err := spec.Parse(strings.Fields("-ab x -n -1 --lines=2 -n3 -45 --color - --pair k v --color=auto -- -a"))
	require.NoError(t, err)
	assert.Equal(t, []string{"x", "-", "-a"}, set.Operands)
	assert.Equal(t, []string{"-1", "2", "3", "45"}, set.Values("n"))
	assert.Equal(t, []string{"", "auto"}, set.Values("color"))
	assert.Contains(t, set.Flags, Flag{"pair", "k", "v"})
	assert.Equal(t, "b", set.Last("a", "b"))

	for args, want := range map[string]string{
		"-aé": "unsupported option '-é'", "--a": "unsupported option '--a'", "--all=1": "doesn't allow", "-n": "requires", "--pair k": "requires",
	} {
		_, err := spec.Parse(strings.Fields(args))
		assert.ErrorContains(t, err, want)
	}
}

// Whatever parses, parses the same when it is spelled out in full.
func FuzzParse(f *testing.F) {
	f.Add("-ab x -n 1 --lines=2 -45a --color --pair k v -- -a")
	f.Fuzz(func(t *testing.T, line string) {
		set, err := spec.Parse(strings.Split(line, " "))
		if err != nil {
			return
		}
		var args []string
		for _, flag := range set.Flags {
			args = append(args, map[string][]string{
				"a": {"--all"}, "b": {"-b"}, "n": {"-n", flag.Value}, "color": {"--color=" + flag.Value}, "pair": {"--pair", flag.Value, flag.Second},
			}[flag.Name]...)
		}
		again, err := spec.Parse(slices.Concat(args, []string{"--"}, set.Operands))
		require.NoError(t, err)
		require.Equal(t, set, again)
	})
}
