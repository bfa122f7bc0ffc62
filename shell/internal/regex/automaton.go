package regex

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// automaton decides whether a text matches, at one table lookup a byte. It is
// the deterministic form of a program, built as texts lead into it.
type automaton struct {
	program  *syntax.Prog
	anchored bool

	states []state
	known  map[string]int32
	ascii  []int32 // utf8.RuneSelf moves for each state
	other  map[move]int32
	weight int
}

// state is the instructions that wait for the next character, and a character
// of the same kind as the last, which is what ^ and \b ask about.
type state struct {
	waiting []uint32
	last    rune
}

type move struct {
	from int32
	by   rune
}

// A move leads to one of these, or to a state: its place in the ascii table.
const (
	unknown = 0
	matched = -1
	failed  = -2
	start   = utf8.RuneSelf

	endOfText = -1
	maxWeight = 4 << 20 // bytes of states, past which they are forgotten
)

func newAutomaton(program *syntax.Prog) *automaton {
	return &automaton{program: program, anchored: program.StartCond()&syntax.EmptyBeginText != 0}
}

func (a *automaton) reset() {
	a.states, a.ascii, a.weight = make([]state, 1), make([]int32, utf8.RuneSelf), 0
	a.known, a.other = map[string]int32{}, map[move]int32{}
	a.intern(state{waiting: []uint32{uint32(a.program.Start)}, last: endOfText})
}

func (a *automaton) intern(s state) int32 {
	key := binary.AppendVarint(nil, int64(s.last))
	for _, pc := range s.waiting {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	id, ok := a.known[string(key)]
	if !ok {
		id = int32(len(a.ascii))
		a.known[string(key)] = id
		a.states, a.ascii = append(a.states, s), append(a.ascii, make([]int32, utf8.RuneSelf)...)
		a.weight += 4*utf8.RuneSelf + 8*len(s.waiting)
	}
	return id
}

func (a *automaton) match(text []byte) bool {
	if a.states == nil {
		a.reset()
	}
	at, table := int32(start), a.ascii
	for i := 0; i < len(text); {
		if c := text[i]; c < utf8.RuneSelf {
			if next := table[at+int32(c)]; next > 0 {
				at = next
				i++
				continue
			}
		}
		c, size := utf8.DecodeRune(text[i:])
		if at = a.next(at, c); at < 0 {
			return at == matched
		}
		i, table = i+size, a.ascii
	}
	return a.next(at, endOfText) == matched
}

func (a *automaton) next(from int32, c rune) int32 {
	inTable := c >= 0 && c < utf8.RuneSelf
	if inTable && a.ascii[from+c] != unknown {
		return a.ascii[from+c]
	}
	if to, ok := a.other[move{from, c}]; ok {
		return to
	}
	if a.weight > maxWeight {
		present := a.states[from/utf8.RuneSelf]
		a.reset()
		from = a.intern(present)
	}
	to := a.step(a.states[from/utf8.RuneSelf], c)
	if inTable {
		a.ascii[from+c] = to
	} else {
		a.other[move{from, c}] = to
		a.weight += 32
	}
	return to
}

func (a *automaton) step(from state, c rune) int32 {
	around := syntax.EmptyOpContext(from.last, c)
	seen := make([]bool, len(a.program.Inst))
	to := state{last: ' '}
	for todo := slices.Clone(from.waiting); len(todo) > 0; {
		pc := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &a.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^around == 0 {
				todo = append(todo, inst.Out)
			}
		default:
			if inst.MatchRune(c) {
				to.waiting = append(to.waiting, inst.Out)
			}
		}
	}
	if !a.anchored {
		to.waiting = append(to.waiting, uint32(a.program.Start))
	}
	if c == endOfText || len(to.waiting) == 0 {
		return failed
	}
	if syntax.IsWordChar(c) {
		to.last = 'a'
	} else if c == '\n' {
		to.last = c
	}
	slices.Sort(to.waiting)
	to.waiting = slices.Compact(to.waiting)
	return a.intern(to)
}
