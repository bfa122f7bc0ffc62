package regex

import (
	"bytes"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// The automaton, Go's engine and the backtracking one must agree on whether a
// translated pattern matches.
func FuzzTranslate(f *testing.F) {
	for i, pattern := range []string{`^a\(b*\|c\)\{1,2\}$`, `(a|b)+?[^]a-c[:digit:]]{2}`, `(?<=a)\d\K.`, `a.b`, `\<a\w*\>`, `\bé\B`, `\x41\n[\t]`} {
		f.Add(pattern, "abb a1 é", uint8(i))
		f.Add(pattern, "ab\nA", uint8(37*i))
	}
	f.Fuzz(func(t *testing.T, pattern, text string, bits uint8) {
		o := Options{Syntax: Syntax(bits & 3), Word: bits&4 != 0, Line: bits&8 != 0, Escapes: bits&16 != 0, Multiline: bits&32 != 0}
		if len(pattern) > 24 || len(text) > 24 {
			return
		}
		re, err := Compile([]string{pattern}, o)
		if err != nil {
			return
		}
		matched, found := re.Match([]byte(text)), false
		for m := range re.All([]byte(text)) {
			found = true
			require.True(t, 0 <= m[0] && m[0] <= m[1] && m[1] <= len(text), m)
		}
		if matched {
			require.GreaterOrEqual(t, re.Candidate([]byte(text)), 0)
		}
		if o.Syntax == Perl || !utf8.ValidString(text) {
			return
		}
		require.Equal(t, matched, found)
		found = false
		re.backtrack([]byte(text), func([]int) bool { found = true; return false })
		require.NoError(t, re.Err())
		require.Equal(t, matched, found)
	})
}

func TestAutomatonForgetsAndGoesOn(t *testing.T) {
	const pattern = `a[ab]{15}c`
	re, err := Compile([]string{pattern}, Options{Syntax: Extended})
	require.NoError(t, err)
	var text []byte
	for n := range 1 << 12 {
		text = append(text, strings.NewReplacer("0", "a", "1", "b").Replace(strconv.FormatInt(int64(n*n), 2))...)
	}
	assert.True(t, re.Match(append(text, "abbbbbbbbbbbbbbbc"...)))
	assert.False(t, re.Match(append(text, "bbbbbbbbbbbbbbbbc"...)))
	assert.LessOrEqual(t, re.automaton.weight, maxWeight+1024)
}

func TestIndexIsThatOfTheLibrary(t *testing.T) {
	letters := rapid.SampledFrom([]byte("eeeeeeeeeQz"))
	rapid.Check(t, func(t *rapid.T) {
		text, needle := rapid.SliceOfN(letters, 200, 900).Draw(t, "text"), rapid.SliceOfN(letters, 0, 9).Draw(t, "needle")
		require.Equal(t, bytes.Index(text, needle), index(text, needle))
	})
}
