//go:build linux

package guards

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// operation tries one thing on a path, and tells all that the caller learns.
type operation func(path string) string

type frontEnd struct {
	connect func(*world) map[string]operation
	// wholeServer marks one that has no users, and is limited as by --profile.
	wholeServer bool
}

var frontEnds = map[string]frontEnd{
	"library": {connect: library}, "FUSE": {mounted, true}, "WebDAV": {connect: overWebDAV},
	"WebSocket": {connect: overWebSocket}, "shell": {connect: inShell}, "MCP": {connect: overMCP},
}

// once makes an operation of something that takes no path.
func once(do func() string) operation {
	return func(path string) string {
		if path != "/" {
			return ""
		}
		return do()
	}
}

// incidental matches what differs between any two trees: times, tags and tokens,
// and the totals of the whole process.
var incidental = regexp.MustCompile(strings.Join([]string{
	`\d{4}-\d\d-\d\d[T ][\d:.]+`, `\w{3}, \d\d \w{3} \d{4} [\d:]+`, `\w{3} [ \d]\d \d\d:\d\d`, `"[0-9a-f]{16}"`, `urn:uuid:[-\w]+`, `Second-\d+`,
	`(?m:^(# \w+ )?(go_|process_|skills_fs_(operation|http_|cache_|event)).*\n)`, `skills_fs_cache_bytes \d+`,
}, "|"))

// differences tries an operation in a tree that has the hidden things and in one
// that lacks them, and returns the first few answers that tell the two apart.
func (f frontEnd) differences(t *testing.T, s scope, name string, most int) (found []string, full *world) {
	full = newWorld(t, s, true, f.wholeServer)
	with, without := f.connect(full)[name], f.connect(newWorld(t, s, false, f.wholeServer))[name]
	for _, path := range probes() {
		if a, b := with(path), without(path); a != b && incidental.ReplaceAllString(a, "") != incidental.ReplaceAllString(b, "") {
			if found = append(found, path+"\n   hidden: "+a+"\n  missing: "+b); len(found) == most {
				break
			}
		}
	}
	return found, full
}

func TestAHiddenPathIsAMissingPath(t *testing.T) {
	t.Parallel()
	for via, f := range frontEnds {
		t.Run(via, func(t *testing.T) {
			if testing.Short() && via != "library" {
				t.Skip("takes some seconds")
			}
			t.Parallel()
			names := slices.Sorted(maps.Keys(f.connect(newWorld(t, unlimited, true, f.wholeServer))))
			t.Logf("%d operations on %d paths under %d profiles", len(names), len(probes()), len(scopes))
			for title, s := range scopes {
				untouched := newWorld(t, s, true, false).hidden()
				for _, name := range names {
					t.Run(name+"/"+title, func(t *testing.T) {
						leaks, full := f.differences(t, s, name, 4)
						if leaks != nil {
							t.Error(strings.Join(leaks, "\n"))
						}
						assert.Zero(t, full.hiddenCalls.Load(), "calls of the hidden provider")
						assert.Equal(t, untouched, full.hidden())
					})
				}
			}
			for _, name := range names {
				t.Run(name+"/no profile", func(t *testing.T) {
					seen, _ := f.differences(t, unlimited, name, 1)
					require.NotEmpty(t, seen, "this operation could not show a leak")
				})
			}
		})
	}
}
