package eventbus

import (
	"strings"
	"sync"
	"sync/atomic"
)

// node is one prefix in the tree of subscriptions. Publishers read the tree with
// no lock and write nothing to it. It is changed in place under Bus.mu, at a cost
// that does not depend on its size.
type node[T any] struct {
	first    atomic.Pointer[Subscription[T]]
	fanout   atomic.Int64 // number of children
	children sync.Map     // segment to *node[T]
	parent   *node[T]
	segment  string
}

// cutSegment returns the first segment of path, which is "" if there is none.
func cutSegment(path string) (segment, rest string) {
	for len(path) > 0 && path[0] == '/' {
		path = path[1:]
	}
	if i := strings.IndexByte(path, '/'); i >= 0 {
		return path[:i], path[i+1:]
	}
	return path, ""
}

func (n *node[T]) child(segment string) *node[T] {
	value, _ := n.children.Load(segment)
	child, _ := value.(*node[T])
	return child
}

// link adds s under its prefix, below the root n.
func (n *node[T]) link(s *Subscription[T]) {
	for segment, rest := cutSegment(s.prefix); segment != ""; segment, rest = cutSegment(rest) {
		child := n.child(segment)
		if child == nil {
			child = &node[T]{parent: n, segment: segment}
			n.children.Store(segment, child)
			n.fanout.Add(1)
		}
		n = child
	}
	s.node = n
	if next := n.first.Load(); next != nil {
		s.next.Store(next)
		next.prev = s
	}
	n.first.Store(s)
}

// unlink removes s from n, and the nodes that nothing else needs. It leaves
// s.next alone, for a publisher that has got as far as s.
func (n *node[T]) unlink(s *Subscription[T]) {
	next := s.next.Load()
	if s.prev == nil {
		n.first.Store(next)
	} else {
		s.prev.next.Store(next)
	}
	if next != nil {
		next.prev = s.prev
	}
	s.node, s.prev = nil, nil
	for ; n.parent != nil && n.first.Load() == nil && n.fanout.Load() == 0; n = n.parent {
		n.parent.children.Delete(n.segment)
		n.parent.fanout.Add(-1)
	}
}

// subscriptions returns those at n and below.
func (n *node[T]) subscriptions() []*Subscription[T] {
	var all []*Subscription[T]
	for nodes := []*node[T]{n}; len(nodes) > 0; nodes = nodes[1:] {
		for s := nodes[0].first.Load(); s != nil; s = s.next.Load() {
			all = append(all, s)
		}
		for _, child := range nodes[0].children.Range {
			nodes = append(nodes, child.(*node[T]))
		}
	}
	return all
}
