package radix

import iradix "github.com/hashicorp/go-immutable-radix/v2"

// Edit is a table in the making. It is not safe for concurrent use.
type Edit[V any] struct {
	root *draft[V]
	size int
}

// draft is a node that has been touched, over the one that it will replace.
type draft[V any] struct {
	base  node[V]
	fixed map[string]*draft[V]
	param *draft[V]
}

// Edit starts a new table from t, which stays as it is.
func (t Table[V]) Edit() *Edit[V] { return &Edit[V]{root: draftOf(t.root, ""), size: t.size} }

func draftOf[V any](n *node[V], name string) *draft[V] {
	if n == nil {
		return &draft[V]{base: node[V]{name: name}}
	}
	return &draft[V]{base: *n}
}

func (e *Edit[V]) touch(p Pattern) *node[V] {
	d := e.root
	for segment := range segments(p.text) {
		if isParam(segment) {
			if d.param == nil {
				d.param = draftOf(d.base.param, "")
			}
			d = d.param
			continue
		}
		next := d.fixed[segment]
		if next == nil {
			if d.fixed == nil {
				d.fixed = map[string]*draft[V]{}
			}
			next = draftOf(d.base.fixedChild(segment), segment)
			d.fixed[segment] = next
		}
		d = next
	}
	return &d.base
}

// Add stores value under p, unless p is taken: then it changes nothing, and
// returns the route that is there and false.
func (e *Edit[V]) Add(p Pattern, value V) (Route[V], bool) {
	n := e.touch(p)
	if n.route != nil {
		return *n.route, false
	}
	n.route = &Route[V]{p, value}
	e.size++
	return *n.route, true
}

// Delete removes the route of exactly this pattern, and reports whether there
// was one.
func (e *Edit[V]) Delete(p Pattern) bool {
	n := e.touch(p)
	if n.route == nil {
		return false
	}
	n.route = nil
	e.size--
	return true
}

// Table returns the table as edited so far.
func (e *Edit[V]) Table() Table[V] { return Table[V]{e.root.build(), e.size} }

// build returns nil for a node that is left with no route and no children.
func (d *draft[V]) build() *node[V] {
	n := d.base
	if d.param != nil {
		n.param = d.param.build()
	}
	if len(d.fixed) > 0 {
		if n.fixed == nil {
			n.fixed = iradix.New[*node[V]]()
		}
		txn := n.fixed.Txn()
		for name, child := range d.fixed {
			if built := child.build(); built != nil {
				txn.Insert(key(name), built)
			} else {
				txn.Delete(key(name))
			}
		}
		if n.fixed = txn.Commit(); n.fixed.Len() == 0 {
			n.fixed = nil
		}
	}
	if n.route == nil && n.fixed == nil && n.param == nil {
		return nil
	}
	return &n
}
