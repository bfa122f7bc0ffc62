package shell_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skills-fs/skills-fs/shell"
)

// sameAsGNU draws many cases and runs them in one bash, which keeps it quick.
func sameAsGNU(t *testing.T, cases int, draw func(*rapid.T) string) {
	needGNU(t)
	scripts := rapid.Custom(draw)
	var all strings.Builder
	for seed := range cases {
		script := scripts.Example(seed)
		fmt.Fprintf(&all, "echo %s\n%s\necho $?\n", quoted(script), script)
	}
	cmd := bashCommand(t.TempDir(), "source /dev/stdin")
	cmd.Stdin = strings.NewReader(all.String())
	want, err := cmd.Output()
	require.NoError(t, err)
	require.Equal(t, string(want), run(t, newShell(t, plainTree(t), shell.Options{}), all.String()).Text())
}

func quoted(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

func drawText(t *rapid.T, least, most int, pieces ...string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), least, most).Draw(t, "text"), "")
}

func TestSortIsThatOfGNU(t *testing.T) {
	sameAsGNU(t, 100, func(t *rapid.T) string {
		text := drawText(t, 60, 600, "\n", "\n", " ", ",", "a", "B", "b", "0", "1", "9", "-", ".", "K", "é", "long-prefix")
		options := drawText(t, 0, 3, " -r", " -u", " -s", " -f", " -b", " -t,", " -k2", " -k1,1n", " -k2,2r", " -k1.2,2.1", " -k2bh")
		return "sort" + options + " <<< " + quoted(text)
	})
}

func TestPatternsAreThoseOfGNU(t *testing.T) {
	sameAsGNU(t, 150, func(t *rapid.T) string {
		text := quoted(drawText(t, 10, 60, "\n", " ", "a", "b", "ab", "A", "1", "é", "."))
		var pattern string
		for range rapid.IntRange(1, 3).Draw(t, "atoms") {
			pattern += drawText(t, 1, 1, "a", "b", ".", "[ab]", "[^a]", `\w`, "(a|ab)", `\.`, "é", "[[:alpha:]]") + drawText(t, 0, 1, "*", "+", "?", "{2}", "{1,2}")
		}
		pattern = drawText(t, 0, 1, "^", "b|") + pattern + drawText(t, 0, 1, "$")
		return fmt.Sprintf("grep -En%s '%s' <<< %s", drawText(t, 0, 2, "i", "o", "x", "v", "c"), pattern, text)
	})
}

// GNU's diff has heuristics of its own, so an equally short script will do.
func TestDiffIsShortestAndRight(t *testing.T) {
	tree := plainTree(t)
	sh := newShell(t, tree, shell.Options{})
	rapid.Check(t, func(rt *rapid.T) {
		a, b := drawText(rt, 0, 30, "a", "b", "c", "x"), drawText(rt, 0, 30, "a", "b", "c", "y")
		result := run(t, sh, `diff -U99 <(grep -o . <<< $1; echo .) <(grep -o . <<< $2; echo .) | tail -n +4`, a, b)
		var from, to string
		common := 0
		for _, line := range result.Lines() {
			if line[0] != '+' {
				from += line[1:]
			}
			if line[0] != '-' {
				to += line[1:]
			}
			common += strings.Count(line, " ")
		}
		if a == b {
			require.Empty(rt, result.Stdout)
			return
		}
		require.Equal(rt, []string{a + ".", b + "."}, []string{from, to})
		longest := make([]int, len(b)+1)
		for i := range len(a) {
			for j, diagonal := 0, 0; j < len(b); j++ {
				if a[i] == b[j] {
					diagonal++
				}
				diagonal, longest[j+1] = longest[j+1], max(diagonal, longest[j], longest[j+1])
			}
		}
		require.Equal(rt, longest[len(b)]+1, common)
	})
}
