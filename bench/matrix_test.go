//go:build linux

package bench

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// face is an interface. Its first side is ours.
type face struct {
	name  string
	lacks []string // features
	needs func() error
	sides []*side
}

// side is one that serves an interface: ours, the floor, or a peer.
type side struct {
	name  string
	start func(*stage) runner
	needs func() error
}

var faces = []face{goFace, fuseFace, webdavFace, websocketFace, shellFace, mcpFace, pythonFace, nodeFace}

func (s *side) enters(f feature, callers int) bool {
	switch {
	case s.name == ours:
		return true
	case s.name == "floor":
		return !f.onHost()
	case s.name == sameReply:
		return len(f.steps) == 1 && f.steps[0].Op == "read" && !f.onHost()
	case s.name == "just-bash" && f.steps[0].Op == "sh":
		return !f.heavy
	case s.name == "rclone" && f.steps[0].Path == huge:
		return false
	}
	return f.plain && (!f.heavy || callers == 1)
}

func available(tb testing.TB, needs func() error) bool {
	if needs == nil {
		return true
	}
	err := needs()
	if err != nil && os.Getenv("CI") == "true" {
		tb.Fatal(err)
	}
	return err == nil
}

// field starts whoever can do a feature through an interface, and proves that they do.
func (st *stage) field(tb testing.TB, through face, f feature, callers int) (field []contender) {
	if !available(tb, through.needs) {
		tb.Skip(through.needs())
	}
	var first []string
	for _, s := range through.sides {
		if !s.enters(f, callers) || !available(tb, s.needs) {
			continue
		}
		if st.runners[s] == nil {
			st.runners[s] = s.start(st)
		}
		run := st.runners[s](tb, jobs(callers, f.steps...))
		reply := prove(tb, s, st.runners[s], f, callers, run)
		// A script has no known answer, but all must agree. just-bash pads counts its own way.
		if f.steps[0].Op == "sh" {
			if first == nil {
				first = strings.Fields(reply)
			}
			require.True(tb, len(first) > 0 && slices.Equal(first, strings.Fields(reply)), "%s gave %.200s", s.name, reply)
		}
		field = append(field, contender{s.name, callers, func(n int) error { _, err := run(n); return err }})
	}
	return field
}

var tallied = regexp.MustCompile(`(\d+) calls`)

func prove(tb testing.TB, s *side, ready runner, f feature, callers int, run func(int) ([]byte, error)) string {
	tally := func() int {
		if f.provider == "" || s.name != ours && s.name != "floor" {
			return -1
		}
		reply, err := ready(tb, jobs(1, step{Op: "read", Path: "/" + f.provider + "/tally"}))(1)
		require.NoError(tb, err, s.name)
		return must(strconv.Atoi(string(tallied.FindSubmatch(reply)[1])))
	}
	if f.prepare != nil {
		must(ready(tb, jobs(1, f.prepare...))(1))
	}
	before := tally()
	got, err := run(1)
	require.NoError(tb, err, s.name)
	reply, last := string(got), f.steps[len(f.steps)-1]
	require.True(tb, strings.Contains(reply, last.Want), "%s gave no %q in %.300s", s.name, last.Want, reply)
	if before >= 0 {
		require.Equal(tb, f.calls*callers, tally()-before, "provider calls of %s", s.name)
	}
	if last.Op == "lock" {
		_, err = ready(tb, jobs(1, step{Op: "lock", Path: held}))(1)
		require.Error(tb, err, "%s took a lock that is held", s.name)
	}
	return reply
}

type cell struct {
	through face
	feature
	callers int
}

func (c cell) String() string { return fmt.Sprintf("%s/x%d/%s", c.name, c.callers, c.through.name) }

func matrixCells(callers ...int) (cells []cell) {
	for _, through := range faces {
		for _, f := range features() {
			for _, n := range callers {
				if !slices.Contains(through.lacks, f.name) {
					cells = append(cells, cell{through, f, n})
				}
			}
		}
	}
	return cells
}

func taskCells() (cells []cell) {
	for _, t := range tasks() {
		cells = append(cells, cell{faces[slices.IndexFunc(faces, func(f face) bool { return f.name == t.through })], t.feature, t.callers})
	}
	return cells
}

func measure(b *testing.B, cells []cell) {
	st := newStage(b)
	for _, c := range cells {
		b.Run(c.String(), func(b *testing.B) { race(b, st.field(b, c.through, c.feature, c.callers)...) })
	}
}

func BenchmarkMatrix(b *testing.B) { measure(b, matrixCells(1, crowd)) }

func BenchmarkTask(b *testing.B) { measure(b, taskCells()) }

func TestEveryCellDoesItsJob(t *testing.T) {
	if testing.Short() {
		t.Skip("starts every server and peer")
	}
	st := newStage(t)
	for _, c := range append(matrixCells(2), taskCells()...) {
		t.Run(c.String(), func(t *testing.T) { st.field(t, c.through, c.feature, c.callers) })
	}
}
