package skillgen

import (
	"cmp"
	"fmt"
	"slices"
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

// Table is a Markdown table of entries, in about budget bytes at most. It shows
// as much as fits: it shortens descriptions and parameters first, then sums up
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
		for _, limit := range []int{400, 200, 120, 80, 60, 40, 20, 0} {
			if text, left = fill(rows, limit, budget); left == 0 {
				return text
			}
		}
	}
	return fmt.Sprintf("%s\nAnd %d more: list the folder to see them.\n", text, left)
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
func fill(rows []Entry, limit, budget int) (text string, left int) {
	var out strings.Builder
	out.WriteString(tableHead)
	for i, row := range rows {
		use := Text(row.Use, 120)
		if params := Text(strings.Join(row.Params, ", "), 2*limit); params != "" {
			use += ": " + params
		}
		line := fmt.Sprintf("| %s | %s | %s |\n", strings.ReplaceAll(Code(row.Path), "|", `\|`), use, Text(row.Description, limit))
		if out.Len()+len(line) > budget {
			return out.String(), len(rows) - i
		}
		out.WriteString(line)
	}
	return out.String(), 0
}
