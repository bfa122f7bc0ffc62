package toolkit

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func edited(t *testing.T, k *Toolkit, content string, in EditInput) string {
	in.Path = "m/f"
	must(k.Write(t.Context(), WriteInput{Path: in.Path, Content: content}))
	_, _ = k.Edit(t.Context(), in) // a failure shows as no change
	return string(must(k.Client().ReadFile(t.Context(), "/m/f")))
}

func TestAnEditMeansTheSameInAFileFromWindows(t *testing.T) {
	k, _ := onTree(t, Options{})
	fromWindows := func(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") }
	rapid.Check(t, func(r *rapid.T) {
		content := rapid.StringMatching(`[ab \n]{0,8}\n[ab ]{0,2}`).Draw(r, "content")
		in := EditInput{
			Old:   rapid.SampledFrom([]string{"a", "a\nb", "\n", "^a", "b$", "(a.*)", `(\s+)$`, `(?s)(a.*)b`, `(x)?\n\n`}).Draw(r, "old"),
			New:   rapid.SampledFrom([]string{"", "x\ny", "<${1}>\n"}).Draw(r, "new"),
			Regex: rapid.Bool().Draw(r, "regex"), All: true,
		}
		in.Expand = in.Regex && rapid.Bool().Draw(r, "expand")
		require.Equal(r, fromWindows(edited(t, k, content, in)), edited(t, k, fromWindows(content), in))
	})
}

func TestAnEditThatNamesALineEndOrAMarkGetsIt(t *testing.T) {
	k, _ := onTree(t, Options{})
	assert.Equal(t, "a\nb\nc\n", edited(t, k, "a\r\nb\nc\r\n", EditInput{Old: "\r\n", New: "\n", All: true}))
	assert.Equal(t, "a\nb\n", edited(t, k, "a\r\nb\n", EditInput{Old: `\r$`, Regex: true}))
	assert.Equal(t, "b\r\n", edited(t, k, `a\r`+"\r\n", EditInput{Old: `a\\r$`, New: "b", Regex: true}))
	assert.Equal(t, "a", edited(t, k, byteOrderMark+"a", EditInput{Old: byteOrderMark}))
	assert.Equal(t, "\xe9 y\r\nz\n", edited(t, k, "\xe9 x\r\nz\n", EditInput{Old: "x", New: "y"}))
}

func TestEditsOfOneFileLoseNoneOfEachOther(t *testing.T) {
	k, _ := onFolder(t, Options{})
	const letters = "abcdefghijklmnop"
	must(k.Write(t.Context(), WriteInput{Path: "f", Content: letters}))
	var edits sync.WaitGroup
	for letter := range strings.SplitSeq(letters, "") {
		edits.Go(func() { must(k.Edit(t.Context(), EditInput{Path: "f", Old: letter, New: strings.ToUpper(letter)})) })
	}
	edits.Wait()
	play(t, k, `read {"path":"f"} => <`+strings.ToUpper(letters)+`>`)
}
