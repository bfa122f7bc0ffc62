package vfs

// jsonState is a place in the grammar of JSON, or from mistaken on a step that a
// table cannot take alone.
type jsonState uint8

const (
	mistaken jsonState = 251 + iota
	passSpace
	openObject
	openArray
	closeBracket
)

// jsonGrammar is an automaton over bytes for a series of objects. What is
// inside an object and inside an array has states of its own, so that only a
// bracket needs the stack.
type jsonGrammar struct {
	next   [256][256]jsonState
	inText [256]bool
	about  []jsonStateInfo

	// between is the zero state.
	between, firstKey, firstItem, afterMember, afterItem jsonState
}

type jsonStateInfo struct {
	expected string
	after    jsonState // where white space leads
}

const (
	digits     = "0123456789"
	jsonSpaces = " \t\r\n"
)

var grammar = newJSONGrammar()

func newJSONGrammar() *jsonGrammar {
	g := &jsonGrammar{}
	g.between = g.spaced(`an object such as {"key": "value"}`)
	g.on(g.between, "{", openObject)
	g.word(g.between, byteOrderMark, "an object", g.between)

	g.afterMember, g.afterItem = g.spaced("a comma or a closing bracket"), g.spaced("a comma or a closing bracket")
	g.on(g.afterMember, "}", closeBracket)
	g.on(g.afterItem, "]", closeBracket)
	key, colon := g.spaced("a key in double quotes"), g.spaced("a colon")
	member, item := g.spaced("a value"), g.spaced("a value")
	g.on(g.afterMember, ",", key)
	g.on(g.afterItem, ",", item)
	g.on(key, `"`, g.text(colon))
	g.on(colon, ":", member)
	g.value(member, g.afterMember)
	g.value(item, g.afterItem)

	g.firstKey, g.firstItem = g.spaced("a key in double quotes, or }"), g.spaced("a value")
	g.next[g.firstKey], g.next[g.firstItem] = g.next[key], g.next[item]
	g.on(g.firstKey, "}", closeBracket)
	g.on(g.firstItem, "]", closeBracket)
	return g
}

// state adds one in which every byte is a mistake.
func (g *jsonGrammar) state(expected string) jsonState {
	s := jsonState(len(g.about))
	g.about = append(g.about, jsonStateInfo{expected, s})
	g.span(s, 0, 0xff, mistaken)
	return s
}

// spaced adds a state between tokens.
func (g *jsonGrammar) spaced(expected string) jsonState {
	s := g.state(expected)
	g.on(s, jsonSpaces, passSpace)
	return s
}

func (g *jsonGrammar) on(from jsonState, bytes string, to jsonState) {
	for i := range len(bytes) {
		g.next[from][bytes[i]] = to
	}
}

func (g *jsonGrammar) span(from jsonState, low, high int, to jsonState) {
	for b := low; b <= high; b++ {
		g.next[from][b] = to
	}
}

func (g *jsonGrammar) word(from jsonState, word, expected string, to jsonState) {
	for ; len(word) > 1; word = word[1:] {
		next := g.state(expected)
		g.on(from, word[:1], next)
		from = next
	}
	g.on(from, word, to)
}

func (g *jsonGrammar) value(from, after jsonState) {
	g.on(from, "{", openObject)
	g.on(from, "[", openArray)
	g.on(from, `"`, g.text(after))
	for _, literal := range []string{"true", "false", "null"} {
		g.word(from, literal, "true, false or null", after)
	}
	g.number(from, after)
}

func (g *jsonGrammar) number(from, after jsonState) {
	// In these the number may end, so they take whatever may follow it.
	var zero, integer, fraction, exponent jsonState
	for _, s := range []*jsonState{&zero, &integer, &fraction, &exponent} {
		*s = g.state("a digit")
		g.next[*s], g.about[*s] = g.next[after], g.about[after]
	}
	minus, point, e, sign := g.state("a digit"), g.state("a digit"), g.state("a digit"), g.state("a digit")
	g.on(from, "-", minus)
	for _, s := range []jsonState{from, minus} {
		g.on(s, digits, integer)
		g.on(s, "0", zero)
	}
	for _, step := range [][2]jsonState{{integer, integer}, {point, fraction}, {fraction, fraction}, {e, exponent}, {sign, exponent}, {exponent, exponent}} {
		g.on(step[0], digits, step[1])
	}
	for _, s := range []jsonState{zero, integer} {
		g.on(s, ".", point)
		g.on(s, "eE", e)
	}
	g.on(fraction, "eE", e)
	g.on(e, "+-", sign)
}

// text adds a string, and returns the state inside its quotes.
func (g *jsonGrammar) text(after jsonState) jsonState {
	inside, escape := g.state(`the closing quote (write a line break as \n)`), g.state("a valid escape")
	g.inText[inside] = true
	g.span(inside, ' ', 0xff, inside)
	g.on(inside, `"`, after)
	g.on(inside, `\`, escape)
	g.on(escape, `"\/bfnrt`, inside)
	hex := inside
	for range 4 {
		earlier := g.state("a hex digit")
		g.on(earlier, digits+"abcdefABCDEF", hex)
		hex = earlier
	}
	g.on(escape, "u", hex)
	return inside
}
