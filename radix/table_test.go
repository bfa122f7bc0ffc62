package radix_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/skills-fs/skills-fs/radix"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func tableOf(patterns ...string) radix.Table[string] {
	edit := radix.Table[string]{}.Edit()
	for _, p := range patterns {
		edit.Add(radix.MustParse(p), p)
	}
	return edit.Table()
}

func split(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

func isParam(segment string) bool { return segment[0] == ':' || segment[0] == '{' }

// rank orders the patterns whose first segments match path; lower wins.
func rank(pattern string, path []string) (string, bool) {
	want, order := split(pattern), ""
	if len(want) < len(path) {
		return "", false
	}
	for i, segment := range path {
		switch {
		case isParam(want[i]):
			order += "1"
		case want[i] == segment:
			order += "0"
		default:
			return "", false
		}
	}
	return order, true
}

// agree compares a table with a search through all its patterns.
func agree(t require.TestingT, table radix.Table[string], patterns []string, path string) {
	segments := split(path)
	best, bestRank, foremost := "", "2", "2"
	children := map[string]bool{}
	for _, p := range patterns {
		order, ok := rank(p, segments)
		if !ok {
			continue
		}
		foremost = min(foremost, order)
		if rest := split(p)[len(segments):]; len(rest) == 0 && order < bestRank {
			best, bestRank = p, order
		} else if len(rest) > 0 && !isParam(rest[0]) {
			children[rest[0]] = true
		}
	}
	route, ok := table.Match(path)
	require.Equal(t, best != "", ok)
	require.Equal(t, best, route.Value)
	var bound, wantBound []string
	for name, value := range route.Pattern.Bind(path) {
		bound = append(bound, name, value)
	}
	for i, segment := range split(best) {
		if isParam(segment) {
			wantBound = append(wantBound, strings.TrimSuffix(segment[1:], "}"), segments[i])
		}
	}
	require.Equal(t, wantBound, bound)

	cursor := table.Root()
	for _, segment := range segments {
		cursor = cursor.Step(segment)
	}
	require.Equal(t, foremost != "2", cursor.Valid())
	_, ends := cursor.Value()
	require.Equal(t, ok && bestRank == foremost, ends)
	require.Equal(t, slices.Sorted(maps.Keys(children)), slices.Collect(cursor.Children()))
}

func TestEditsAgreeWithASearchAndLeaveOldTablesAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(from ...string) string {
			parts := rapid.SliceOfN(rapid.SampledFrom(from), 0, 4).Draw(t, "segments")
			for i := range parts {
				parts[i] = strings.Replace(parts[i], ":", fmt.Sprint(":p", i), 1)
			}
			return "/" + strings.Join(parts, "/")
		}
		var table radix.Table[string]
		model := map[string]bool{}
		for range 4 {
			old, oldPatterns, edit := table, slices.Collect(maps.Keys(model)), table.Edit()
			for range 15 {
				p := draw("a", "ab", ":")
				if rapid.IntRange(0, 2).Draw(t, "delete") == 0 {
					require.Equal(t, model[p], edit.Delete(radix.MustParse(p)))
					delete(model, p)
					continue
				}
				_, added := edit.Add(radix.MustParse(p), p)
				require.Equal(t, !model[p], added)
				model[p] = true
			}
			table = edit.Table()
			require.Equal(t, len(model), table.Len())
			require.Len(t, slices.Collect(table.All()), len(model))
			for range 10 {
				path := draw("a", "ab", "c")
				agree(t, table, slices.Collect(maps.Keys(model)), path)
				agree(t, old, oldPatterns, path)
			}
		}
	})
}

func FuzzMatch(f *testing.F) {
	f.Add("/a/:id\n/a/b/c\n/{x}/b/d\n/", "/a//b/d/")
	f.Add("/a/a/a\n/a/a/:c\n/a/:b/a\n/a/:b/:c\n/:a/a/a/x\n/:a/:b/:c/y", "/a/a/a")
	f.Add("/{\n/:\n/..", "")
	f.Fuzz(func(t *testing.T, lines, path string) {
		edit := radix.Table[string]{}.Edit()
		var patterns []string
		for line := range strings.SplitSeq(lines, "\n") {
			p, err := radix.Parse(line)
			if err != nil {
				continue
			}
			require.Equal(t, p, radix.MustParse(p.String()))
			if _, added := edit.Add(p, p.String()); added {
				patterns = append(patterns, p.String())
			}
		}
		agree(t, edit.Table(), patterns, path)
	})
}

func TestBadPatternsAreRefusedWithTheCause(t *testing.T) {
	for pattern, cause := range map[string]string{
		"": "slash", "a": "slash", "/a\x00": "NUL", "/a/../b": `".."`, "/.": `"."`, "/:": "whole segment",
		"/{a": "whole segment", "/{a}.json": "whole segment", "/{}": "whole segment", "/:a/{a}": "twice",
	} {
		_, err := radix.Parse(pattern)
		require.ErrorContains(t, err, cause, pattern)
	}
	require.Panics(t, func() { radix.MustParse("a") })
}

func TestBothSpellingsOfAParameterAreOneKey(t *testing.T) {
	table := tableOf("/a/:id")
	other := radix.MustParse("/a//{name}/")
	require.Equal(t, []string{"name"}, other.Names())
	require.False(t, other.Fixed())
	value, _ := table.Get(other)
	require.Equal(t, "/a/:id", value)
	_, ok := table.Get(radix.MustParse("/a"))
	require.False(t, ok)
}

func TestAboveAndBelowFollowThePatternItself(t *testing.T) {
	table := tableOf("/", "/a/:id", "/a/:id/x", "/a/:id/y/z", "/a/b/w")
	values := func(routes []radix.Route[string]) (out []string) {
		for _, r := range routes {
			out = append(out, r.Value)
		}
		return out
	}
	require.Equal(t, []string{"/a/:id/x", "/a/:id/y/z"}, values(slices.Collect(table.Below(radix.MustParse("/a/{n}")))))
	require.Equal(t, []string{"/", "/a/:id"}, values(slices.Collect(table.Above(radix.MustParse("/a/:n/q/r/s")))))
	for route := range table.Below(radix.MustParse("/a")) {
		require.Equal(t, "/a/b/w", route.Value)
		break
	}
}

func TestAStepCanBeKeptToOneSortOfSegment(t *testing.T) {
	root := tableOf("/a", "/:id").Root()
	missing, param := root.StepFixed("b"), root.StepParam()
	require.False(t, missing.Valid())
	value, _ := param.Value()
	require.Equal(t, "/:id", value)
}

func TestLookupsAllocateNothing(t *testing.T) {
	table := tableOf("/groups/:id/members/:user", "/groups/all/members")
	var found int
	require.Zero(t, testing.AllocsPerRun(100, func() {
		const path = "/groups/all/members/a-name-that-is-longer-than-thirty-two-bytes"
		route, _ := table.Match(path)
		for _, value := range route.Pattern.Bind(path) {
			found += len(value)
		}
		cursor := table.Root()
		cursor = cursor.Step("groups")
		if cursor = cursor.Step("all"); cursor.Valid() {
			found++
		}
	}))
	require.Positive(t, found)
}

func BenchmarkMatch(b *testing.B) {
	for _, size := range []int{100, 100_000} {
		patterns := make([]string, size)
		for i := range patterns {
			patterns[i] = fmt.Sprintf("/app/folder%d/:id/file%d", i%50, i)
		}
		table := tableOf(patterns...)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				if _, ok := table.Match("/app/folder27/x/file77"); !ok {
					b.Fatal("no match")
				}
			}
		})
	}
}
