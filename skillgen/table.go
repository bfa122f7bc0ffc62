package skillgen

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
)

// Entry is a file or a folder of a [Tree].
type Entry struct {
	// Path starts at the top of the tree, without a leading slash. A folder's
	// ends in a slash.
	Path string
	// Use says in a few words what is done with it, such as "read".
	Use string
	// Params are the names of what it takes. A table drops them before Use.
	Params      []string
	Description string
}

// tableBudget keeps a SKILL.md, which an agent loads whole, under 4 KiB.
const tableBudget = 2200

const tableHead = "| Path | Use | About |\n|-|-|-|\n"

// detail is how many bytes of its description and of its parameters a row shows.
type detail struct{ about, params int }

// details go from the most to the least. Parameters yield to the first words of
// a description, by which an agent chooses the file that will tell it the rest.
var details = func() (steps []detail) {
	const longest, firstWords, shortest = 400, 40, 8
	for about := longest; about > firstWords; about-- {
		steps = append(steps, detail{about, 2 * about})
	}
	for params := 2 * firstWords; params > 0; params-- {
		steps = append(steps, detail{firstWords, params})
	}
	for about := firstWords; about >= shortest; about-- {
		steps = append(steps, detail{about: about})
	}
	return append(steps, detail{})
}()

// Table is a Markdown table of entries, in about budget bytes at most. It shows
// as much as fits: it shortens parameters and descriptions first, then sums up
// ever higher folders, and only then leaves rows out.
func Table(entries []Entry, budget int) string {
	if len(entries) == 0 {
		return ""
	}
	entries = slices.SortedFunc(slices.Values(entries), byPath)
	deepest := 1
	for _, e := range entries {
		deepest = max(deepest, strings.Count(strings.TrimSuffix(e.Path, "/"), "/")+1)
	}
	var text string
	var left int
	for depth := deepest; depth > 0; depth-- {
		rows := fold(entries, depth)
		if text, left = fill(rows, detail{}, budget); left == 0 {
			return fullest(rows, budget)
		}
	}
	return fmt.Sprintf("%s\nAnd %d more: list the folder to see them.\n", text, left)
}

// fullest writes rows, which fit with no detail, with all that there is room for.
func fullest(rows []Entry, budget int) string {
	most := sort.Search(len(details), func(i int) bool {
		_, left := fill(rows, details[i], budget)
		return left == 0
	})
	text, _ := fill(rows, details[most], budget)
	return text
}

// byPath puts a parameter such as {id} before its siblings, so that it is the
// last to be left out: no listing would show it.
func byPath(a, b Entry) int {
	for i := range min(len(a.Path), len(b.Path)) {
		switch x, y := a.Path[i], b.Path[i]; {
		case x == y:
		case x == '{':
			return -1
		case y == '{':
			return 1
		default:
			return cmp.Compare(x, y)
		}
	}
	return cmp.Compare(len(a.Path), len(b.Path))
}

// fold replaces what lies below depth by one row for its folder. The entries
// are sorted, so those of a folder follow it.
func fold(entries []Entry, depth int) []Entry {
	var rows []Entry
	for len(entries) > 0 {
		row, n := entries[0], 1
		if folder, ok := ancestor(row.Path, depth); ok {
			for n < len(entries) && strings.HasPrefix(entries[n].Path, folder) {
				n++
			}
			inside := n - 1
			if row.Path != folder {
				row, inside = Entry{Path: folder}, n
			}
			if inside > 0 {
				row.Use = fmt.Sprintf("%d inside", inside)
			}
		}
		rows, entries = append(rows, row), entries[n:]
	}
	return rows
}

// ancestor returns the first depth folders of path, if it has that many.
func ancestor(path string, depth int) (string, bool) {
	for i := range len(path) {
		if path[i] == '/' {
			if depth--; depth == 0 {
				return path[:i+1], true
			}
		}
	}
	return "", false
}

// fill writes rows until the budget is spent, and counts those left over.
func fill(rows []Entry, show detail, budget int) (text string, left int) {
	var out strings.Builder
	out.WriteString(tableHead)
	for i, row := range rows {
		use := Text(row.Use, 120)
		if params := wholeNames(row.Params, show.params); params != "" {
			use += ": " + params
		}
		line := fmt.Sprintf("| %s | %s | %s |\n", strings.ReplaceAll(Code(row.Path), "|", `\|`), use, Text(row.Description, show.about))
		if out.Len()+len(line) > budget {
			return out.String(), len(rows) - i
		}
		out.WriteString(line)
	}
	return out.String(), 0
}

// wholeNames lists the names that fit in limit bytes. Half a name would be copied
// into a payload.
func wholeNames(names []string, limit int) string {
	used := 0
	for i, name := range names {
		if used += len(name); used > limit {
			if i == 0 {
				return ""
			}
			names = append(names[:i:i], "…")
			break
		}
		used += len(", ")
	}
	return Text(strings.Join(names, ", "), math.MaxInt)
}
