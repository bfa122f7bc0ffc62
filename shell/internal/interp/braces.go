package interp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxBraces bounds the braces of one word, which are expanded recursively.
const maxBraces = 1000

// braces calls emit with each word that the braces of word make.
func (r *runner) braces(word *syntax.Word, emit func([]syntax.WordPart)) {
	count := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			count += strings.Count(lit.Value, "{")
		}
	}
	split := *word
	switch {
	case count > maxBraces:
		r.abandon("a word can have at most %d braces", maxBraces)
	case count > 0 && syntax.SplitBraces(&split):
		r.alternatives(split.Parts, emit)
	default:
		emit(word.Parts)
	}
}

func (r *runner) alternatives(parts []syntax.WordPart, emit func([]syntax.WordPart)) {
	i := slices.IndexFunc(parts, func(p syntax.WordPart) bool { _, ok := p.(*syntax.BraceExp); return ok })
	if i < 0 {
		emit(parts)
		return
	}
	with := func(middle ...syntax.WordPart) bool {
		r.alternatives(slices.Concat(parts[:i], middle, parts[i+1:]), emit)
		return !r.stopped()
	}
	brace := parts[i].(*syntax.BraceExp)
	if brace.Sequence {
		sequence(brace.Elems, func(item string) bool { return with(&syntax.SglQuoted{Value: item}) })
		return
	}
	for _, elem := range brace.Elems {
		if !with(elem.Parts...) {
			return
		}
	}
}

// sequence yields {first..last..step}, of numbers or of letters.
func sequence(elems []*syntax.Word, yield func(string) bool) {
	first, last := elems[0].Lit(), elems[1].Lit()
	from, err := strconv.Atoi(first)
	to, _ := strconv.Atoi(last)
	letters := err != nil
	if letters {
		from, to = int(first[0]), int(last[0])
	}
	step, width := 1, 0
	if len(elems) > 2 {
		step, _ = strconv.Atoi(elems[2].Lit())
		step = max(step, -step, 1)
	}
	for _, end := range []string{first, last} {
		if digits := strings.TrimPrefix(end, "-"); len(digits) > 1 && digits[0] == '0' {
			width = max(len(first), len(last))
		}
	}
	if from > to {
		step = -step
	}
	for n := from; min(from, to) <= n && n <= max(from, to); n += step {
		item := fmt.Sprintf("%0*d", width, n)
		if letters {
			item = string(rune(n))
		}
		if !yield(item) {
			return
		}
	}
}
