package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// target bounds one figure of every row whose name matches. A ratio has a lower
// bound, and any other figure an upper one.
type target struct {
	work, rows, unit string
	bound            float64
}

var targets = []target{
	{"FUSE, one caller", `Matrix/.*/x1/FUSE`, floor, 0.8},
	{"FUSE, 32 callers", `Matrix/.*/x32/FUSE`, floor, 0.8},
	{"FUSE `cat` of a 1 KiB blob", `Matrix/blob-1KiB/x1/FUSE`, "x-rclone", 5},
	{"FUSE `ls -l` of 1,000 dynamic entries", `Matrix/list-1000/x1/FUSE`, "x-rclone", 1.5},
	{"the same, after a pause", `AfterAPause/list-1000/x1/FUSE`, "x-rclone", 1.5},
	{"FUSE, a 256 MiB host file", `Task/host-.*/FUSE`, "x-loopback", 0.8},
	{"HTTP GET", `Matrix/(blob|api|cached)-.*/WebDAV`, floor, 0.8},
	{"the same, against a bare handler with our headers", `Matrix/(blob|api|cached)-.*/WebDAV`, sameReply, 0.8},
	{"HTTP PUT and POST", `Matrix/(action|scratch|stream)-.*/WebDAV`, floor, 0.8},
	{"PROPFIND of 1,000 entries", `Matrix/(host-)?list-1000/x1/WebDAV`, "x-rclone", 5},
	{"WebSocket blob reads, 16 in flight", `Task/blob-.*/x16/WebSocket`, floor, 0.8},
	{"WebSocket, 32 reads of a 5 ms provider", `Task/api-5ms/x32/WebSocket`, "x-one-at-a-time", 25},
	{"MCP read of a file", `(Matrix|Task)/(blob|host)-\d.*/x1/MCP`, "x-official", 2},
	{"shell pipelines and `grep -rl`", `(Task/(echo-cat|log-pipeline)|Matrix/search-1000)/x1/Shell`, "x-just-bash", 5},
	{"the same", `(Task/(echo-cat|log-pipeline)|Matrix/search-1000)/x1/Shell`, "x-bash", 1},
	{"shell `jq`", `Task/jq/x1/Shell`, "x-just-bash", 2},
	{"Python and Node, a 1 KiB blob", `Matrix/blob-1KiB/x1/(Python|Node)`, "x-tmpfs", 2},
	{"Python and Node copy a 16 MiB blob once", `(py|node)/BlobRead16MiB`, floor, 0.8},
	{"resolve", `Lookup/resolve`, "x-map", 1.0 / 3},
	{"stat", `Lookup/stat`, "x-map", 1.0 / 5},
	{"resolve among 100,000 mounts", `Lookup/resolve-among-100000`, "x-among-100", 0.5},
	{"hot paths on two cores", `TwoCores/.*`, "x-one-core", 1.7},
	{"hot paths", `TwoCores/.*`, "allocations", 0},
	{"start, reload, listing and payload grow linearly", `Growth/.*`, floor, 0.5},
	{"memory of 100,000 mounts", `Growth/.*`, "B/mount", 1024},
	{"memory of a listing and a payload", `Growth/.*`, "alloc/data", 4},
	{"idle daemon", `Footprint/daemon`, "KiB", 30 << 10},
	{"one more shell", `Footprint/shell`, "KiB", 5},
	{"idle WebSocket", `Footprint/websocket`, "KiB", 32},
	{"ringbuf", `AgainstChannel/.*`, "x-channel", 1},
	{"publishing among 10,000 subscribers", `AmongBystanders/.*`, "x-among-10", 0.8},
	{"loading GitHub's OpenAPI document", `Load`, "x-kin-openapi", 1 / 1.5},
	{"shared streams", `SharedStream.*`, floor, 0.8},
}

// verdicts leaves out the targets that have no rows, unless all should have some.
func verdicts(rows []row, all bool) string {
	lines := [][]string{{"Work", "Target", "Measured", "Verdict"}}
	for _, t := range targets {
		if measured, verdict := t.judge(rows); measured != "" || all {
			lines = append(lines, []string{t.work, t.String(), measured, verdict})
		}
	}
	return section("Targets", lines)
}

func (t target) String() string {
	if other, ok := strings.CutPrefix(t.unit, against); ok {
		return fmt.Sprintf("≥ %s× %s", number(t.bound), other)
	}
	return fmt.Sprintf("≤ %s %s", number(t.bound), t.unit)
}

func (t target) judge(rows []row) (measured, verdict string) {
	pattern := regexp.MustCompile("^(" + t.rows + ")$")
	var figures []float64
	var missed []string
	for _, r := range rows {
		figure, ok := r.figures[t.unit]
		if !ok || !pattern.MatchString(r.name) {
			continue
		}
		if figures = append(figures, figure); figure != t.bound && figure < t.bound == strings.HasPrefix(t.unit, against) {
			missed = append(missed, r.name[strings.IndexByte(r.name, '/')+1:])
		}
	}
	if figures == nil {
		return "", "**not measured**"
	}
	measured = strings.Join(slices.Compact([]string{number(slices.Min(figures)), number(slices.Max(figures))}), " to ")
	switch len(missed) {
	case 0:
		return measured, "met"
	case len(figures):
		return measured, "**missed**"
	case 1, 2, 3:
		return measured, "**missed** by " + strings.Join(missed, ", ")
	}
	return measured, fmt.Sprintf("**missed** by %d of %d rows", len(missed), len(figures))
}
