package radix

import (
	"iter"
	"unsafe"

	iradix "github.com/hashicorp/go-immutable-radix/v2"
)

// Table is an immutable set of routes. The zero value is empty.
type Table[V any] struct {
	root *node[V]
	size int
}

// Route is a pattern with its value.
type Route[V any] struct {
	Pattern Pattern
	Value   V
}

// node is one segment of the patterns. It has a route or a child, unless it is
// the root.
type node[V any] struct {
	name  string
	fixed *iradix.Tree[*node[V]] // nil if there are no fixed children
	param *node[V]
	route *Route[V]
}

// key views a segment as bytes, which iradix only reads.
func key(segment string) []byte { return unsafe.Slice(unsafe.StringData(segment), len(segment)) }

func (n *node[V]) fixedChild(name string) *node[V] {
	if n.fixed == nil {
		return nil
	}
	child, _ := n.fixed.Get(key(name))
	return child
}

// child follows one segment of a pattern.
func (n *node[V]) child(segment string) *node[V] {
	if isParam(segment) {
		return n.param
	}
	return n.fixedChild(segment)
}

// eachFixed visits the fixed children in byte order, and reports whether it
// got through all of them.
func (n *node[V]) eachFixed(visit func(*node[V]) bool) bool {
	if n.fixed == nil {
		return true
	}
	for it := n.fixed.Root().Iterator(); ; {
		_, child, ok := it.Next()
		if !ok {
			return true
		}
		if !visit(child) {
			return false
		}
	}
}

func (n *node[V]) each(yield func(Route[V]) bool) bool {
	return n == nil || (n.route == nil || yield(*n.route)) && n.eachBelow(yield)
}

func (n *node[V]) eachBelow(yield func(Route[V]) bool) bool {
	return n.eachFixed(func(child *node[V]) bool { return child.each(yield) }) && n.param.each(yield)
}

// Len returns the number of routes.
func (t Table[V]) Len() int { return t.size }

// Match returns the route that wins for path. Empty segments do not count.
func (t Table[V]) Match(path string) (Route[V], bool) {
	if route := t.root.match(path); route != nil {
		return *route, true
	}
	return Route[V]{}, false
}

func (n *node[V]) match(path string) *Route[V] {
	if n == nil {
		return nil
	}
	segment, rest := cut(path)
	if segment == "" {
		return n.route
	}
	if route := n.fixedChild(segment).match(rest); route != nil {
		return route
	}
	return n.param.match(rest)
}

func (t Table[V]) find(p Pattern) *node[V] {
	n := t.root
	for segment, rest := cut(p.text); segment != "" && n != nil; segment, rest = cut(rest) {
		n = n.child(segment)
	}
	return n
}

// Get returns the value of exactly this pattern.
func (t Table[V]) Get(p Pattern) (value V, ok bool) {
	if n := t.find(p); n != nil && n.route != nil {
		return n.route.Value, true
	}
	return value, false
}

// All yields every route: a parent before its children, and fixed children in
// byte order before the parameter.
func (t Table[V]) All() iter.Seq[Route[V]] {
	return func(yield func(Route[V]) bool) { t.root.each(yield) }
}

// Below yields the routes whose patterns extend p, in the order of [Table.All].
func (t Table[V]) Below(p Pattern) iter.Seq[Route[V]] {
	return func(yield func(Route[V]) bool) {
		if n := t.find(p); n != nil {
			n.eachBelow(yield)
		}
	}
}

// Above yields the routes whose patterns p extends, the shortest first.
func (t Table[V]) Above(p Pattern) iter.Seq[Route[V]] {
	return func(yield func(Route[V]) bool) {
		n := t.root
		for segment := range segments(p.text) {
			if n == nil || n.route != nil && !yield(*n.route) {
				return
			}
			n = n.child(segment)
		}
	}
}
