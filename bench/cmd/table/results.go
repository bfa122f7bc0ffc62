package main

import (
	"maps"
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
)

// row is a benchmark, with its figures by their units.
type row struct {
	name    string
	figures map[string]float64
}

var resultLine = regexp.MustCompile(`^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+(.*)`)

// parse reads the output of go test. Lines named ROW/skills-fs and ROW/OTHER, of
// contenders that took no turns, become one row.
func parse(output string) (rows []row) {
	for line := range strings.Lines(output) {
		match := resultLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		r := row{match[1], map[string]float64{}}
		for pair := range slices.Chunk(strings.Fields(match[2]), 2) {
			r.figures[pair[len(pair)-1]], _ = strconv.ParseFloat(pair[0], 64)
		}
		if n := len(rows) - 1; n >= 0 && strings.HasSuffix(rows[n].name, ours) && !strings.HasSuffix(r.name, ours) {
			if other, ok := strings.CutPrefix(r.name, strings.TrimSuffix(rows[n].name, ours)+"/"); ok {
				rows[n].figures[against+other] = r.figures[perOp] / rows[n].figures[perOp]
				continue
			}
		}
		rows = append(rows, r)
	}
	for i := range rows {
		rows[i].name = strings.TrimSuffix(rows[i].name, ours)
		// Waiting for a slow provider scales only if requests on one socket overlap.
		if one, ok := strings.CutSuffix(rows[i].name, "5ms/x32/WebSocket"); ok && i > 0 && rows[i-1].name == one+"5ms/x1/WebSocket" {
			rows[i].figures[against+"one-at-a-time"] = rows[i-1].figures[perOp] / rows[i].figures[perOp]
		}
	}
	return rows
}

// fastestPeer gives the peer that we lead by the least, or "".
func (r row) fastestPeer() (name string, ratio float64) {
	for _, unit := range slices.Sorted(maps.Keys(r.figures)) {
		if peer, ok := strings.CutPrefix(unit, against); ok && unit != floor && (name == "" || r.figures[unit] < ratio) {
			name, ratio = peer, r.figures[unit]
		}
	}
	return name, ratio
}
