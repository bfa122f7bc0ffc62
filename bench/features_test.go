//go:build linux

package bench

import (
	"fmt"
	"strings"
)

// step is one operation, as every driver gets it, in any language.
type step struct {
	// Op is stat, list, read, write, call (a write that wants its result), lock
	// (and unlock, with no waiting), await (an event), search, or sh.
	Op string `json:"op"`
	// Path has "#" in place of the number of its caller. Of sh it is the script.
	Path string `json:"path"`
	// From is the fixture that is written, Times times over through FUSE.
	From  string `json:"from"`
	Times int    `json:"-"`
	// Size is the bytes of a stat or a read, or the entries of a list or a search.
	Size int `json:"size"`
	// Want is in the reply, however the interface words that.
	Want string `json:"-"`
}

// feature is a piece of work that any interface can be given.
type feature struct {
	name  string
	steps []step
	// prepare is done once, beforehand.
	prepare []step
	// calls is how often it calls provider, if there is one.
	provider string
	calls    int
	// plain is whether a folder of ordinary files can do it, and so has peers.
	plain bool
	// heavy keeps peers to one caller, as 32 would take them minutes.
	heavy bool
}

func read(path string, size int) step {
	return step{Op: "read", Path: path, Size: size, Want: lastWords(size)}
}

func write(path, from string) step { return step{Op: "write", Path: path, From: from, Times: 1} }

func list(path string, n int) step { return step{Op: "list", Path: path, Size: n, Want: entry(n - 1)} }

func plain(name string, steps ...step) feature { return feature{name: name, steps: steps, plain: true} }

func called(name, provider string, calls int, steps ...step) feature {
	return feature{name: name, steps: steps, provider: provider, calls: calls}
}

func features() (all []feature) {
	sized := func(describe func(label string, size int) feature) {
		f := describe("1MiB", large)
		f.heavy = true
		all = append(all, describe("1KiB", small), f)
	}
	counted := func(describe func(n int) feature) {
		for _, n := range []int{few, many} {
			f := describe(n)
			f.plain, f.heavy = true, n == many
			all = append(all, f)
		}
	}
	all = append(all, plain("stat", step{Op: "stat", Path: blob(small), Size: small, Want: fmt.Sprint(small)}))
	counted(func(n int) feature { return called(fmt.Sprint("list-", n), "go", 1, list(fmt.Sprint("/lists/", n), n)) })
	sized(func(label string, size int) feature { return plain("blob-"+label, read(blob(size), size)) })
	sized(func(label string, size int) feature {
		return called("api-"+label, "go", 1, read(fmt.Sprint("/go/", size), size))
	})
	sized(func(label string, size int) feature {
		return called("api-http-"+label, "http", 1, read(fmt.Sprint("/http/", size), size))
	})
	sized(func(label string, size int) feature {
		f := called("cached-"+label, "go", 0, read(fmt.Sprint("/cached/", size), size))
		f.prepare = f.steps
		return f
	})
	all = append(all,
		called("action-100B", "go", 1, write("/go/send", payload(line))),
		called("action-1MiB", "go", 1, write("/go/send", payload(large))),
		called("action-http", "http", 1, write("/http/send", payload(line))),
		called("action-result", "go", 1, step{Op: "call", Path: "/go/send", From: payload(line), Times: 1, Want: receipt}),
		feature{name: "stream-100B", steps: []step{write("/streams/#", blob(line)), read("/streams/#", line)}},
		feature{name: "stream-64KiB", steps: []step{write("/streams/#", blob(medium)), read("/streams/#", medium)}},
		feature{name: "lock", steps: []step{{Op: "lock", Path: "/locks/#"}}},
		called("event", "go", 1, write("/events/#/send", payload(line)), step{Op: "await", Path: "/events/#/send", Want: "send"}))
	sized(func(label string, size int) feature {
		return plain("scratch-"+label, write("/work/scratch/#", blob(size)), read("/work/scratch/#", size))
	})
	counted(func(n int) feature {
		return plain(fmt.Sprint("search-", n), step{Op: "search", Path: fmt.Sprint("/work/", n), Size: n, Want: entry(n - 1)})
	})
	sized(func(label string, size int) feature {
		return plain("host-"+label, read(fmt.Sprint("/host/", size), size))
	})
	return append(all, feature{name: "host-list-1000", steps: []step{list("/host/list", many)}, plain: true, heavy: true})
}

func (f feature) onHost() bool { return strings.HasPrefix(f.steps[0].Path, "/host/") }

// jobs gives each caller its steps.
func jobs(callers int, steps ...step) [][]step {
	all := make([][]step, callers)
	for caller := range all {
		for _, s := range steps {
			s.Path = strings.ReplaceAll(s.Path, "/#", fmt.Sprint("/", caller))
			all[caller] = append(all[caller], s)
		}
	}
	return all
}

// task is a feature that is measured through one interface alone.
type task struct {
	feature
	through string
	callers int
}

const huge = "/host/huge"

func tasks() []task {
	script := func(name, text string) task { return task{plain(name, step{Op: "sh", Path: text}), "Shell", 1} }
	// just-bash takes seconds over these.
	bashOnly := func(name, text string) task { t := script(name, text); t.heavy = true; return t }
	slow := called("api-5ms", "go", 1, read("/go/slow", small))
	fill := plain("host-write-256MiB", step{Op: "write", Path: huge, From: blob(large), Times: 256})
	drain := plain("host-read-256MiB", step{Op: "read", Path: huge, Size: 256 * large, Want: lastWords(large)})
	drain.prepare = fill.steps
	return []task{
		{fill, "FUSE", 1},
		{drain, "FUSE", 1},
		{plain("blob-1KiB", read(blob(small), small)), "WebSocket", 16},
		{plain("blob-64KiB", read(blob(medium), medium)), "WebSocket", 16},
		{slow, "WebSocket", 1},
		{slow, "WebSocket", crowd},
		{plain("blob-64KiB", read(blob(medium), medium)), "MCP", 1},
		script("echo-cat", `echo hi | cat`),
		script("log-pipeline", `grep ERROR work/app.log | cut -d' ' -f4 | sort | uniq -c`),
		script("jq", `jq -c '.[] | select(.active and .score > 50) | {id, city: .home.city}' work/users.json`),
		bashOnly("grep-regex", `grep -ciE '(warn|error) .*took=1[0-9]{3}ms' work/app.log`),
		bashOnly("sort-keys", `sort -t= -k3,3nr work/app.log | head -n5`),
		bashOnly("sed", `sed -E 's/status=([0-9]+)/\1/' work/app.log | tail -n5`),
		bashOnly("loop", `s=0; for ((i = 0; i < 2000; i++)); do [ $i -gt 5 ] && s=$((s + i)); done; echo $s`),
	}
}
