package bridge

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzTextKeepsEveryByte(f *testing.F) {
	for _, seed := range []string{"", "a\x00\n\"\\", "é😀\ufffd", "\xff\xed\xb2\x80", `\udc80`, "\U00010080", "<\u2028>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		encoded, err := json.Marshal(text(s))
		require.NoError(t, err)
		require.True(t, utf8.Valid(encoded))
		var back text
		require.NoError(t, json.Unmarshal(encoded, &back))
		require.Equal(t, s, string(back))
	})
}

func TestTextReadsWhatOtherEncodersWrite(t *testing.T) {
	for encoded, want := range map[string]string{
		`"\ud800\udc80"`: "\U00010080", `"\uDCFFa"`: "\xffa", `"\\udc80"`: `\udc80`, `"\u00e9\/\t"`: "é/\t", `null`: "",
	} {
		var got text
		require.NoError(t, json.Unmarshal([]byte(encoded), &got))
		require.Equal(t, want, string(got), encoded)
	}
}
