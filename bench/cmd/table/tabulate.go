package main

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const ours = "skills-fs"

var resultLine = regexp.MustCompile(`^Benchmark(\S+)/([^/\s]+?)(?:-\d+)?\s+\d+\s+([\d.]+) ns/op`)

type row struct {
	module, name string
	contenders   []string
	times        map[string][]float64 // nanoseconds, one for each round
}

func parse(output string) (rows []*row) {
	var module string
	for line := range strings.Lines(output) {
		if pkg, ok := strings.CutPrefix(line, "pkg: "); ok {
			module = path.Base(strings.TrimSpace(pkg))
		}
		match := resultLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		name, contender := match[1], match[2]
		i := slices.IndexFunc(rows, func(r *row) bool { return r.module == module && r.name == name })
		if i < 0 {
			i, rows = len(rows), append(rows, &row{module: module, name: name, times: map[string][]float64{}})
		}
		r := rows[i]
		if r.times[contender] == nil && contender != ours {
			r.contenders = append(r.contenders, contender)
		}
		nanos, _ := strconv.ParseFloat(match[3], 64)
		r.times[contender] = append(r.times[contender], nanos)
	}
	return rows
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func duration(nanos float64) string {
	for _, unit := range []string{"ns", "µs", "ms"} {
		if nanos < 999.5 {
			return fmt.Sprintf("%.3g %s", nanos, unit)
		}
		nanos /= 1000
	}
	return fmt.Sprintf("%.3g s", nanos)
}

// tabulate gives, for each other contender, our rate as a multiple of its own.
func tabulate(output string) string {
	var table strings.Builder
	table.WriteString("| Module | Row | Time | Rate against the floor | Rate against peers |\n|---|---|--:|--:|---|\n")
	for _, r := range parse(output) {
		if r.times[ours] == nil {
			continue
		}
		own := median(r.times[ours])
		var floor string
		var peers []string
		for _, other := range r.contenders {
			if ratio := fmt.Sprintf("%.2f×", median(r.times[other])/own); other == "floor" {
				floor = ratio
			} else {
				peers = append(peers, ratio+" "+other)
			}
		}
		fmt.Fprintf(&table, "| %s | %s | %s | %s | %s |\n", r.module, r.name, duration(own), floor, strings.Join(peers, ", "))
	}
	return table.String()
}
