package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// savings gives a text as different editors would save it.
func savings(t *testing.T, text string) map[string]string {
	utf16 := func(order unicode.Endianness) string {
		saved, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		return saved
	}
	return map[string]string{
		"plain": text, "byte-order mark": "\ufeff" + text,
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
		"mixed": strings.Replace(text, "\n", "\r", 2),
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	const text = "{\"mounts\": [\n// one\n{\"path\": \"/a\", /* [{ */ \"kind\": \"blob\", \"data\": \"é e\u0301 \\u4e16 // $5\\r\\n\",},\n],}\n// end"
	for name, saved := range savings(t, text) {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, []mount{{Path: "/a", Kind: "blob", BlobData: []byte("é e\u0301 世 // $5\r\n")}}, mustParse(t, saved).Tree.Mounts)
		})
	}
	for name, saved := range savings(t, "{\n\n/*é*/ \"x\": 1}") {
		t.Run(name, func(t *testing.T) {
			_, err := parse(saved)
			requireProblems(t, err, "c.json:3:7: unknown key")
		})
	}
}

func TestSyntaxFaults(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "1:1: the file holds no configuration",
		"// nothing":             "1:1: the file holds no configuration",
		"```json\n{}\n```":       "1:1: this is a Markdown code fence",
		"{\n\"a\": [\n\n":        "2:7: the file ends too soon",
		`"a`:                     "1:3: the file ends too soon",
		`{} {}`:                  "1:4: there is more after the end",
		`{a: 1}`:                 "1:2: this is not JSON",
		`{'a': 1}`:               "1:2: this is not JSON",
		`{“a”: 1}`:               "1:2: this is not JSON",
		`{"a": NaN}`:             "1:7: this is not JSON",
		`{"a": Infinity}`:        "1:7: this is not JSON",
		`{"mode": 0644}`:         "1:10: this is not JSON",
		`{"a": "C:\dir"}`:        "1:7: this string holds a line break, a tab or a bad escape",
		"{\"a\": \"x\ny\"}":      "1:7: this string holds a line break",
		`{/* a`:                  "1:2: this comment does not end",
		"{# a\n}":                "1:2: # does not start a comment",
		"{\u00a0}":               "1:2: the character U+00A0",
		`{"a" 1}`:                "1:6: a colon is missing",
		"{\"a\": 1\n\"b\": 2}":   "2:1: expected , or }",
		`{"a": [1 2]}`:           "1:10: expected , or ]",
		`{"a": }`:                "1:7: expected a key or a value",
		"{\"a\": \"\xe9\"}":      "1:8: this is not UTF-8 text",
		"\ufeff{\"\xe9\": 1}":    "1:3: this is not UTF-8 text",
		"{\x00}\x00":             "1:2: this is not UTF-8 text",
		strings.Repeat("[", 1e6): "1:201: values are nested more than 200 deep",
	} {
		_, err := parse(text)
		requireProblems(t, err, "c.json:"+want)
	}
}

func TestBracketsInTextAreNotNesting(t *testing.T) {
	brackets := strings.Repeat("[", 300)
	c := mustParse(t, "//"+brackets+"\n/*"+brackets+"*/"+inMount(`"kind": "blob", "data": "\"`+brackets+`"`))
	assert.Equal(t, `"`+brackets, string(c.Tree.Mounts[0].BlobData))
}
