package skillgen

import (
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
	Use         string
	Description string
}

// tableBudget keeps a SKILL.md, which an agent loads whole, under 4 KiB.
const tableBudget = 2200

const tableHead = "| Path | Use | About |\n|-|-|-|\n"

// table shows as much as fits: it shortens descriptions first, then sums up
// ever higher folders, and only then leaves rows out.
func table(entries []Entry) string {
	if len(entries) == 0 {
		return ""
	}
	entries = slices.SortedFunc(slices.Values(entries), func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	deepest := 1
	for _, e := range entries {
		deepest = max(deepest, strings.Count(strings.TrimSuffix(e.Path, "/"), "/")+1)
	}
	var text string
	var left int
	for depth := deepest; depth > 0; depth-- {
		rows := fold(entries, depth)
		for _, limit := range []int{200, 80, 40, 0} {
			if text, left = fill(rows, limit); left == 0 {
				return text
			}
		}
	}
	return fmt.Sprintf("%s\nAnd %d more: list the folder to see them.\n", text, left)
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
func fill(rows []Entry, limit int) (text string, left int) {
	var out strings.Builder
	out.WriteString(tableHead)
	for i, row := range rows {
		line := fmt.Sprintf("| %s | %s | %s |\n", strings.ReplaceAll(Code(row.Path), "|", `\|`), Text(row.Use, 120), Text(row.Description, limit))
		if out.Len()+len(line) > tableBudget {
			return out.String(), len(rows) - i
		}
		out.WriteString(line)
	}
	return out.String(), 0
}
