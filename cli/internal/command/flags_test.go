package command

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneDashIsRewrittenOnlyInFlags(t *testing.T) {
	for line, want := range map[string]string{
		"-config a -readonly -log-level=warn": "--config a --readonly --log-level=warn",
		"-config -readonly":                   "--config -readonly",
		"--config=a -readonly":                "--config=a --readonly",
		"-c -readonly -readonly":              "-c -readonly --readonly",
		"-h - -readonly":                      "-h - -readonly",
		"-- -readonly":                        "-- -readonly",
	} {
		flags, _ := shCommand.flags()
		assert.Equal(t, want, strings.Join(withTwoDashes(flags, strings.Fields(line), true), " "))
	}
}

// parsed is all that a command can learn from its arguments.
func parsed(flags *pflag.FlagSet) []string {
	all := slices.Clone(flags.Args())
	flags.Visit(func(f *pflag.Flag) { all = append(all, f.Name, f.Value.String()) })
	return all
}

func FuzzWithTwoDashes(f *testing.F) {
	for _, seed := range []string{"-addr :1 -gzip", "--config -addr -- -gzip", "-c -c x -readonly", "-=  - ---x -é -\xff", "--profile=a b --readonly"} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, line string, flagsFirst bool) {
		c, args := serveCommand, strings.Split(line, " ")
		if flagsFirst {
			c = shCommand
		}
		flags, _ := c.flags()
		rewritten := withTwoDashes(flags, args, flagsFirst)
		require.Len(t, rewritten, len(args))
		require.Equal(t, rewritten, withTwoDashes(flags, rewritten, flagsFirst))
		runOfLetters := false // which pflag alone may read as -h -c VALUE
		for i, arg := range args {
			if rewritten[i] != arg {
				require.Equal(t, "-"+arg, rewritten[i])
				runOfLetters = runOfLetters || strings.ContainsAny(arg[1:2], "ch") || strings.HasPrefix(arg, "-test.")
			}
		}
		err := parseFlags(flags, args, flagsFirst)
		// A line that pflag accepts as it is keeps its meaning.
		if plain, _ := c.flags(); !runOfLetters && plain.Parse(args) == nil {
			require.NoError(t, err)
			require.Equal(t, parsed(plain), parsed(flags))
		}
	})
}
