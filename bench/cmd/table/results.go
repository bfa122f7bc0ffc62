package main

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	ours    = "/skills-fs"
	perOp   = "ns/op"
	against = "x-" // before a contender's name: our rate as a multiple of its own
	floor   = against + "floor"
	// sameReply is a second floor, and so no peer.
	sameReply = against + "same-reply"
)

// row is a benchmark, with its figures by their units.
type row struct {
	name    string
	figures map[string]float64
}

var resultLine = regexp.MustCompile(`^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+(.*)`)

// parse reads the output of go test. Lines named ROW/skills-fs and ROW/OTHER, with
// a time for each contender, become one row.
func parse(output string) (rows []row) {
	rows = medians(output)
	for i := 0; i < len(rows); i++ {
		if name, ok := strings.CutSuffix(rows[i].name, ours); ok {
			for rows[i].name = name; i+1 < len(rows) && path.Dir(rows[i+1].name) == name; rows = slices.Delete(rows, i+1, i+2) {
				rows[i].compare(path.Base(rows[i+1].name), rows[i+1])
			}
		}
		if i > 0 && rows[i].name == "Task/api-5ms/x32/WebSocket" && rows[i-1].name == "Task/api-5ms/x1/WebSocket" {
			rows[i].compare("one-at-a-time", rows[i-1])
		}
	}
	return rows
}

func (r row) compare(name string, other row) {
	r.figures[against+name] = other.figures[perOp] / r.figures[perOp]
}

// medians gives each benchmark once, as that of its lines with the median time.
func medians(output string) (rows []row) {
	var names []string
	var binding string
	runs := map[string][]row{}
	for line := range strings.Lines(output) {
		if pkg, ok := strings.CutPrefix(strings.TrimSpace(line), "pkg: "); ok {
			if binding = ""; slices.Contains(bindings, pkg) {
				binding = pkg + "/"
			}
		}
		match := resultLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		r := row{binding + match[1], map[string]float64{}}
		for pair := range slices.Chunk(strings.Fields(match[2]), 2) {
			r.figures[pair[len(pair)-1]], _ = strconv.ParseFloat(pair[0], 64)
		}
		if runs[r.name] = append(runs[r.name], r); len(runs[r.name]) == 1 {
			names = append(names, r.name)
		}
	}
	for _, name := range names {
		slices.SortFunc(runs[name], func(a, b row) int { return cmp.Compare(a.figures[perOp], b.figures[perOp]) })
		rows = append(rows, runs[name][len(runs[name])/2])
	}
	return rows
}

// fastestPeer gives the peer that we lead by the least, or "".
func (r row) fastestPeer() (name string, ratio float64) {
	for _, unit := range slices.Sorted(maps.Keys(r.figures)) {
		if peer, ok := strings.CutPrefix(unit, against); ok && unit != floor && unit != sameReply && (name == "" || r.figures[unit] < ratio) {
			name, ratio = peer, r.figures[unit]
		}
	}
	return name, ratio
}
