package secret_test

import (
	"testing"

	"github.com/skills-fs/skills-fs/vfs/secret"
	"github.com/stretchr/testify/require"
)

func TestNoSpellingAndNoPartOfASecretShows(t *testing.T) {
	secrets := secret.Spellings(`a/b "<c>`, "")
	for _, printed := range []string{`a/b "<c>`, `a%2Fb+%22%3Cc%3E`, `a/b \"\u003cc\u003e`, `a\/b \"<c>`, `a/b &#34;&lt;c&gt;`} {
		text := "one\n\t" + printed + " two\xff"
		require.Equal(t, "one *** two\uFFFD", secret.Excerpt(text, 0, len(text), secrets))
		require.Equal(t, "one ***...", secret.Excerpt(text, 0, 8, secrets))
		require.Equal(t, "...*** two\uFFFD", secret.Excerpt(text, 8, len(text), secrets))
	}
}
