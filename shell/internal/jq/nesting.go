package jq

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// gojq compares, merges and updates values by recursion, and a stack overflow
// ends the whole process. So a program is rewritten to show what it builds to a
// guard, which stops it long before a value is that deep.

var errTooDeep = errors.New("the value is nested too deeply")

// deepening are the builtins whose result can be deeper than all that they are given.
var deepening = strings.Fields("map map_values walk group_by transpose combinations INDEX JOIN setpath pick fromstream")

// guardNesting rewrites a part of a program. It reports whether the part loops or
// calls a function, without which it cannot spell a path longer than itself.
func guardNesting(v reflect.Value) (computes bool) {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return false
		}
		computes = guardNesting(v.Elem())
		switch node := v.Interface().(type) {
		case *gojq.Query:
			guardAssignment(node, computes)
		case *gojq.Term:
			computes = computes || node.Reduce != nil || node.Foreach != nil || node.Func != nil && node.Func.Name[0] != '$'
			guardTerm(node)
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			computes = field.CanInterface() && guardNesting(field) || computes
		}
	case reflect.Slice:
		for i := range v.Len() {
			computes = guardNesting(v.Index(i)) || computes
		}
	}
	return computes
}

func guardAssignment(q *gojq.Query, computes bool) {
	switch q.Op {
	case gojq.OpAssign, gojq.OpModify, gojq.OpUpdateAdd, gojq.OpUpdateSub, gojq.OpUpdateMul, gojq.OpUpdateDiv, gojq.OpUpdateMod, gojq.OpUpdateAlt:
		assignment := *q
		if computes {
			assignment.Left = shortPaths(q.Left)
		}
		*q = *through(&assignment, "_built")
	}
}

func guardTerm(t *gojq.Term) {
	if f := t.Func; f != nil && slices.Contains(deepening, f.Name) {
		switch {
		case f.Name == "setpath" && len(f.Args) == 2:
			f.Args[0] = through(f.Args[0], "_short")
		case f.Name == "pick" && len(f.Args) == 1:
			f.Args[0] = shortPaths(f.Args[0])
		case f.Name == "fromstream" && len(f.Args) == 1:
			f.Args[0] = through(f.Args[0], "_event")
		}
	} else if t.Array == nil && t.Object == nil {
		return
	}
	bare := *t
	bare.SuffixList = nil
	*t = gojq.Term{Type: gojq.TermTypeQuery, Query: through(&gojq.Query{Term: &bare}, "_built"), SuffixList: t.SuffixList}
}

func call(name string, args ...*gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}}
}

func through(q *gojq.Query, check string) *gojq.Query {
	return &gojq.Query{Op: gojq.OpPipe, Left: q, Right: call(check)}
}

func shortPaths(q *gojq.Query) *gojq.Query {
	return call("getpath", through(call("path", q), "_short"))
}

// nestingGuard measures a sample of what a program builds, as measuring all of it
// would take quadratic time. The sample is random, so no loop keeps step with it.
type nestingGuard struct {
	due     int // levels that may be added before the next measure
	visited int
	heights map[container]int // of large parts, which may be shared many times over
}

type container struct {
	address uintptr
	length  int
}

func (g *nestingGuard) functions() []gojq.CompilerOption {
	return []gojq.CompilerOption{
		gojq.WithFunction("_built", 0, 0, func(v any, _ []any) any { return g.built(v) }),
		gojq.WithFunction("_short", 0, 0, func(v any, _ []any) any { return g.short(v, v) }),
		gojq.WithFunction("_event", 0, 0, func(v any, _ []any) any {
			if event, _ := v.([]any); len(event) > 0 {
				return g.short(event[0], v)
			}
			return v
		}),
	}
}

// short gives v, unless path is too long to be followed.
func (g *nestingGuard) short(path, v any) any {
	steps, _ := path.([]any)
	if g.due -= len(steps); len(steps) > maxDepth {
		return errTooDeep
	}
	return v
}

func (g *nestingGuard) built(v any) any {
	if g.due--; g.due > 0 {
		return v
	}
	g.visited, g.heights = 0, map[container]int{}
	if g.height(v, 0) > maxDepth+1 {
		return errTooDeep // and the next is measured too, for a program that catches this
	}
	g.due = rand.IntN(min(1<<10+g.visited, 1<<15))
	return v
}

// height counts the levels of v, and gives up on those past the limit.
func (g *nestingGuard) height(v any, depth int) (levels int) {
	g.visited++
	array, _ := v.([]any)
	object, _ := v.(map[string]any)
	if len(array)+len(object) == 0 || depth > maxDepth {
		return 1
	}
	id, before := container{reflect.ValueOf(v).Pointer(), len(array) + len(object)}, g.visited
	if known, ok := g.heights[id]; ok {
		return known
	}
	for _, item := range array {
		levels = max(levels, g.height(item, depth+1))
	}
	for _, item := range object {
		levels = max(levels, g.height(item, depth+1))
	}
	if levels++; g.visited-before > 256 {
		g.heights[id] = levels
	}
	return levels
}
