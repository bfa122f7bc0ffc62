package config

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	shellsyntax "mvdan.cc/sh/v3/syntax"
)

// Any text expands or gives a problem, and comes out as it went in once it is escaped.
func FuzzVariables(f *testing.F) {
	for _, seed := range []string{"$A/${A}b$$", "${NONE:-${A:-}}", "${", "$1 $(x) ${A:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := expandText(text, "A=a"); err != nil {
			require.ErrorAs(t, err, new(Problems))
		}
		if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
			got, err := expandText("x" + verbatim(text))
			require.NoError(t, err)
			require.Equal(t, "x"+text, got)
		}
	})
}

// Any text is refused or has a program, and is one argument once it is quoted.
func FuzzCommandInAFlag(f *testing.F) {
	for _, seed := range []string{`A=1 npx -y "a b" $A`, "a | b", "a <(b) $(c) `d`", "A[1]=x B=(y) c", "A= b $((1/0)) ${A:?}"} {
		f.Add(seed)
	}
	opts := withEnv("A=a")
	f.Fuzz(func(t *testing.T, text string) {
		if argv, _, err := splitCommand(text, opts); err == nil {
			require.NotEmpty(t, argv)
			serverName(argv)
		}
		if quoted, err := shellsyntax.Quote(text, shellsyntax.LangBash); err == nil {
			argv, _, err := splitCommand("program "+quoted, opts)
			require.NoError(t, err)
			require.Equal(t, []string{"program", text}, argv)
		}
	})
}
