package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

const inMatrix = "Matrix/"

// section pads its cells, so that it reads in a terminal too.
func section(title string, lines [][]string) string {
	if len(lines) < 2 {
		return ""
	}
	widths, rule := make([]int, len(lines[0])), make([]string, len(lines[0]))
	for i := range widths {
		for _, cells := range lines {
			widths[i] = max(widths[i], utf8.RuneCountInString(cells[i]))
		}
		rule[i] = strings.Repeat("-", widths[i])
	}
	var text strings.Builder
	fmt.Fprintf(&text, "### %s\n\n", title)
	for _, cells := range slices.Insert(lines, 1, rule) {
		for i, cell := range cells {
			fmt.Fprintf(&text, "| %-*s ", widths[i], cell)
		}
		text.WriteString("|\n")
	}
	return text.String() + "\n"
}

func number(n float64) string {
	switch {
	case n >= 9.95 || n == 0:
		return fmt.Sprintf("%.0f", n)
	case n >= 1:
		return fmt.Sprintf("%.1f", n)
	case n < 0.01:
		return fmt.Sprintf("%.1g", n)
	}
	return fmt.Sprintf("%.2f", n)
}

func duration(nanos float64) string {
	for _, unit := range []string{"ns", "µs", "ms"} {
		if nanos < 999.5 {
			return number(nanos) + " " + unit
		}
		nanos /= 1000
	}
	return number(nanos) + " s"
}

func (r row) cell() string {
	text := duration(r.figures[perOp])
	if ratio, ok := r.figures[floor]; ok {
		text += ", " + number(ratio)
	}
	if peer, ratio := r.fastestPeer(); peer != "" {
		text += fmt.Sprintf(" (%s %s)", number(ratio), peer)
	}
	return text
}

// matrix gives a table for each number of callers, with features down and interfaces across.
func matrix(rows []row) (text string) {
	var axes [3][]string // features, callers, interfaces
	cells := map[[3]string]string{}
	for _, r := range rows {
		if name, ok := strings.CutPrefix(r.name, inMatrix); ok {
			at := [3]string(strings.Split(name, "/"))
			cells[at] = r.cell()
			for i, label := range at {
				if !slices.Contains(axes[i], label) {
					axes[i] = append(axes[i], label)
				}
			}
		}
	}
	for _, callers := range axes[1] {
		lines := [][]string{append([]string{"Feature"}, axes[2]...)}
		for _, feature := range axes[0] {
			line := []string{feature}
			for _, through := range axes[2] {
				line = append(line, cells[[3]string{feature, callers, through}])
			}
			lines = append(lines, line)
		}
		text += section("Callers: "+callers[1:], lines)
	}
	return text
}

func others(rows []row) string {
	lines := [][]string{{"Row", "Time", "Figures"}}
	for _, r := range rows {
		if strings.HasPrefix(r.name, inMatrix) {
			continue
		}
		var took string
		var figures []string
		for _, unit := range slices.Sorted(maps.Keys(r.figures)) {
			if unit == perOp {
				took = duration(r.figures[unit])
			} else {
				figures = append(figures, number(r.figures[unit])+strings.Replace(" "+unit, " "+against, "× ", 1))
			}
		}
		lines = append(lines, []string{r.name, took, strings.Join(figures, ", ")})
	}
	return section("Other rows", lines)
}
