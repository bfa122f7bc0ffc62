package command

import (
	"context"
	"math"
)

// change is some lines of the first file, and those of the second that replace them.
type change [2]span

// edits finds a shortest edit script by Myers's method, in linear space.
type edits struct {
	ctx     context.Context
	lines   [2][]int // those that the other file has too, as numbers
	places  [2][]int // where each of them is in its file
	changed [2][]bool
	// How far the search has come on each diagonal, from the start and from the end.
	forward, backward []int
}

func compareLines(ctx context.Context, files [2][]string, key func(string) string) (changes []change, err error) {
	numbers := map[string]int{}
	var all [2][]int
	var where []byte
	for i, file := range files {
		for _, line := range file {
			k := key(line)
			n, known := numbers[k]
			if !known {
				n, where = len(where), append(where, 0)
				numbers[k] = n
			}
			all[i], where[n] = append(all[i], n), where[n]|1<<i
		}
	}
	e := edits{ctx: ctx}
	for i := range all {
		e.changed[i] = make([]bool, len(all[i])+1)
		for place, n := range all[i] {
			if e.changed[i][place] = where[n] != 3; where[n] == 3 {
				e.lines[i], e.places[i] = append(e.lines[i], n), append(e.places[i], place)
			}
		}
	}
	diagonals := len(e.lines[0]) + len(e.lines[1]) + 3
	e.forward, e.backward = make([]int, diagonals), make([]int, diagonals)
	if e.compare(span{0, len(e.lines[0])}, span{0, len(e.lines[1])}); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	slide(all[0], e.changed[0], e.changed[1])
	slide(all[1], e.changed[1], e.changed[0])
	for x, y := 0, 0; x < len(all[0]) || y < len(all[1]); x, y = x+1, y+1 {
		c := change{{x, runOf(e.changed[0], x)}, {y, runOf(e.changed[1], y)}}
		if x, y = c[0].to, c[1].to; c[0].from < x || c[1].from < y {
			changes = append(changes, c)
		}
	}
	return changes, nil
}

// runOf returns the first unchanged line from i on.
func runOf(changed []bool, i int) int {
	for changed[i] {
		i++
	}
	return i
}

func (e *edits) compare(x, y span) {
	a, b := e.lines[0], e.lines[1]
	for x.from < x.to && y.from < y.to && a[x.from] == b[y.from] {
		x.from, y.from = x.from+1, y.from+1
	}
	for x.from < x.to && y.from < y.to && a[x.to-1] == b[y.to-1] {
		x.to, y.to = x.to-1, y.to-1
	}
	if x.from == x.to || y.from == y.to {
		for i, s := range (change{x, y}) {
			for _, place := range e.places[i][s.from:s.to] {
				e.changed[i][place] = true
			}
		}
	} else if midX, midY, ok := e.middle(x, y); ok {
		e.compare(span{x.from, midX}, span{y.from, midY})
		e.compare(span{midX, x.to}, span{midY, y.to})
	}
}

// middle searches from both ends, and returns where the two searches meet.
func (e *edits) middle(x, y span) (midX, midY int, ok bool) {
	a, b := e.lines[0], e.lines[1]
	offset := len(b) + 1
	lowest, highest := x.from-y.to+offset, x.to-y.from+offset
	// widen takes a search one step further out, or back from the edge.
	widen := func(s *span, reached []int, nowhere int) {
		if s.from--; s.from < lowest {
			s.from += 2
		} else {
			reached[s.from-1] = nowhere
		}
		if s.to++; s.to > highest {
			s.to -= 2
		} else {
			reached[s.to+1] = nowhere
		}
	}
	start, end := x.from-y.from+offset, x.to-y.to+offset
	ahead, behind, odd := span{start, start}, span{end, end}, (start-end)%2 != 0
	e.forward[start], e.backward[end] = x.from, x.to
	for e.ctx.Err() == nil {
		widen(&ahead, e.forward, -1)
		for d := ahead.to; d >= ahead.from; d -= 2 {
			i := max(e.forward[d-1]+1, e.forward[d+1])
			for i < x.to && i-d+offset < y.to && a[i] == b[i-d+offset] {
				i++
			}
			if e.forward[d] = i; odd && behind.from <= d && d <= behind.to && e.backward[d] <= i {
				return i, i - d + offset, true
			}
		}
		widen(&behind, e.backward, math.MaxInt)
		for d := behind.to; d >= behind.from; d -= 2 {
			i := min(e.backward[d-1], e.backward[d+1]-1)
			for i > x.from && i-d+offset > y.from && a[i-1] == b[i-d+offset-1] {
				i--
			}
			if e.backward[d] = i; !odd && ahead.from <= d && d <= ahead.to && i <= e.forward[d] {
				return i, i - d + offset, true
			}
		}
	}
	return 0, 0, false
}

// slide moves each run of changed lines, where equal lines leave a choice, to
// join other runs, and then as far down as it still faces a change in the other file.
func slide(lines []int, changed, other []bool) {
	// faces[k] is whether the other file has changes after its first k unchanged lines.
	var faces []bool
	for i := 0; i < len(other); i = runOf(other, i) + 1 {
		faces = append(faces, other[i])
	}
	for from, kept := 0, 0; from < len(lines); from, kept = from+1, kept+1 {
		to := runOf(changed, from)
		if to == from {
			continue
		}
		up := func() {
			from, to, kept = from-1, to-1, kept-1
			changed[from], changed[to] = true, false
		}
		best := -1
		for size := 0; size != to-from; {
			size, best = to-from, -1
			for from > 0 && lines[from-1] == lines[to-1] {
				for up(); from > 0 && changed[from-1]; {
					from--
				}
			}
			for {
				if faces[kept] {
					best = to
				}
				if to == len(lines) || lines[from] != lines[to] {
					break
				}
				changed[from], changed[to] = false, true
				from, to, kept = from+1, runOf(changed, to), kept+1
			}
		}
		for best >= 0 && to > best {
			up()
		}
		from = to
	}
}
