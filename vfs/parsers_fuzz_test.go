package vfs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzNormalize(f *testing.F) {
	for _, seed := range []string{"", "/", "//", "a/./b/", "/a/../b/.", "/..a/.b", "/./", "/a\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		normal, isDir, err := normalize(text, 64)
		require.Equal(t, len(text) > 64 || strings.Contains(text, "\x00"), err != nil)
		if err != nil {
			return
		}
		segments := slices.DeleteFunc(strings.Split(text, "/"), func(s string) bool { return s == "" || s == "." })
		require.Equal(t, "/"+strings.Join(segments, "/"), normal)
		require.Equal(t, strings.HasSuffix(text, "/") || strings.HasSuffix(text, "/."), isDir)
		target, dir := path.Clean(normal), "/a/b"
		require.Equal(t, target, path.Join(dir, relative(dir, target)))
	})
}

// decodedObjects is what encoding/json makes of a stream of objects.
func decodedObjects(text string) (objects []string, ok bool) {
	for rest := text; ; {
		if rest = strings.TrimLeft(rest, " \t\r\n"+byteOrderMark); rest == "" {
			if objects == nil && text != "" {
				objects = []string{"{}"}
			}
			return objects, true
		}
		var raw json.RawMessage
		var compact bytes.Buffer
		if rest[0] != '{' || json.NewDecoder(strings.NewReader(rest)).Decode(&raw) != nil || !utf8.Valid(raw) || json.Compact(&compact, raw) != nil {
			return objects, false
		}
		objects, rest = append(objects, compact.String()), rest[len(raw):]
	}
}

func FuzzJSONFramer(f *testing.F) {
	for _, seed := range []string{
		"", " ", "\ufeff{}", "\xef\xbb", `{"a": [1, -0.5e+3, 2E7, true, false, null, {}, []], "\u00e9\n\"": ""} {}`,
		`{"a":01}`, `{"a":1.}`, `{"a":1,}`, `{"a":[1,]}`, `{"a" 1}`, `{"a":tru}`, `{"a":"\u12g4"}`, `{"a":"\x"}`, `{"a":[}`, "{\"a\":\"\n\"}", `{"a":1 2}`,
		`{"é€😀":["\ud83d", 0 , -0 ]}`, "{\"\xc0\x80\":1}", "{\"\xe0\x9f\x80\":1}", "{\"\xed\xa0\x80\":1}", "{\"\xf4\x90\x80\x80\":1}", "{\"\xc3\":1}", `{"a":[1}}`, `{"a":1]`,
	} {
		f.Add(seed, uint8(3))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		if len(text) >= maxNesting {
			t.Skip()
		}
		var got []string
		framer, ok := &jsonFramer{limit: 1 << 20}, true
		keep := func(objects [][]byte, err error) {
			for _, object := range objects {
				got = append(got, string(object))
			}
			ok = err == nil
		}
		for piece := range slices.Chunk([]byte(text), int(size)+1) {
			if keep(framer.feed(piece)); !ok {
				break
			}
		}
		if ok {
			keep(framer.finish())
		}
		want, valid := decodedObjects(text)
		require.Equal(t, valid, ok)
		if !valid {
			want = want[:min(len(want), len(got))] // a write with a mistake in it sends nothing
		}
		require.True(t, slices.Equal(want, got), "%q, not %q", got, want)
	})
}

func FuzzListing(f *testing.F) {
	for _, seed := range []string{`["b", "a", 1, "a"]`, `{"entries": [{"name": "\u00e9", "kind": "dir"}, {}, [], null]}`, `{"entries": 1, "entries": []}`, `[ ]`, `["\\", "\""]`, `{`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		l, _, err := parseListing(data, 1<<20)
		data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte(byteOrderMark)))
		if !json.Valid(data) {
			require.Error(t, err)
		}
		if !json.Valid(data) || !utf8.Valid(data) {
			return
		}
		var value any
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		require.NoError(t, decoder.Decode(&value))
		if object, ok := value.(map[string]any); ok {
			entries, has := object["entries"]
			if value = entries; has && entries == nil {
				value = []any{}
			}
		}
		entries, isList := value.([]any)
		require.Equal(t, isList, err == nil)
		want := map[string]bool{}
		for _, entry := range entries {
			if object, ok := entry.(map[string]any); ok {
				entry = object["name"]
			}
			switch name := fmt.Sprint(entry); entry.(type) {
			case string, json.Number:
				if usableName(name) {
					want[name] = true
				}
			}
		}
		require.Len(t, l.items, len(want))
		for i, name := range slices.Sorted(maps.Keys(want)) {
			require.Equal(t, name, l.name(l.items[i]))
		}
	})
}

// matchesByTrying is the definition of a glob.
func matchesByTrying(g glob, names []string) bool {
	switch {
	case len(g) == 0:
		return len(names) == 0
	case g[0] == "**":
		return matchesByTrying(g[1:], names) || len(names) > 0 && matchesByTrying(g, names[1:])
	case len(names) == 0:
		return false
	}
	ok, _ := path.Match(g[0], names[0])
	return ok && matchesByTrying(g[1:], names[1:])
}

func FuzzGlob(f *testing.F) {
	for _, pattern := range []string{"/", "/**", "**/c", "/a/**/**/c", "/a/*", "/?/[a-c]/c", "/a/**", "/[", "/b"} {
		f.Add(pattern, "/a/b/c")
	}
	f.Fuzz(func(t *testing.T, pattern, name string) {
		g, err := parseGlob(pattern)
		names := strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
		if err != nil || len(g) > 8 || len(names) > 8 || slices.Contains(names, anyName) {
			return
		}
		m := g.match(name)
		require.Equal(t, matchesByTrying(g, names), m&globExact != 0)
		if m&globCovers != 0 {
			require.True(t, matchesByTrying(g, names) && matchesByTrying(g, append(names, "any", "more")))
		}
		for i := 0; i <= len(names) && m&globExact != 0; i++ {
			require.NotZero(t, g.match("/"+strings.Join(names[:i], "/"))&globLeads)
		}
	})
}
