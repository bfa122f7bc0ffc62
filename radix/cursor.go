package radix

import (
	"iter"
	"slices"
)

// Cursor is a position in a table, reached by some segments of a path. It
// stands on every pattern that those segments match so far, in the order in
// which they would win. The zero value stands on none.
type Cursor[V any] struct {
	// Few paths match more patterns than fit here, so a step seldom allocates.
	near  [4]*node[V]
	far   []*node[V]
	count int
}

// Root returns a cursor at "/".
func (t Table[V]) Root() (c Cursor[V]) {
	c.add(t.root)
	return c
}

func (c *Cursor[V]) add(n *node[V]) {
	switch {
	case n == nil:
		return
	case c.count < len(c.near):
		c.near[c.count] = n
	default:
		c.far = append(c.far, n)
	}
	c.count++
}

func (c *Cursor[V]) at(i int) *node[V] {
	if i < len(c.near) {
		return c.near[i]
	}
	return c.far[i-len(c.near)]
}

// Step follows one segment.
func (c *Cursor[V]) Step(segment string) (next Cursor[V]) {
	for i := range c.count {
		n := c.at(i)
		next.add(n.fixedChild(segment))
		next.add(n.param)
	}
	return next
}

// StepFixed follows one segment without letting a parameter match it.
func (c *Cursor[V]) StepFixed(segment string) (next Cursor[V]) {
	for i := range c.count {
		next.add(c.at(i).fixedChild(segment))
	}
	return next
}

// Valid reports whether any pattern leads here.
func (c *Cursor[V]) Valid() bool { return c.count > 0 }

// Value returns the value of the foremost pattern, if it ends here. Unlike
// [Table.Match] it does not look further: a fixed segment that only leads to
// longer patterns hides a parameter, as a folder would.
func (c *Cursor[V]) Value() (value V, ok bool) {
	if c.count == 0 || c.near[0].route == nil {
		return value, false
	}
	return c.near[0].route.Value, true
}

// Children yields, in byte order, each fixed segment that can follow.
func (c *Cursor[V]) Children() iter.Seq[string] {
	return func(yield func(string) bool) {
		if c.count == 1 {
			c.near[0].eachFixed(func(child *node[V]) bool { return yield(child.name) })
			return
		}
		var names []string
		for i := range c.count {
			c.at(i).eachFixed(func(child *node[V]) bool {
				names = append(names, child.name)
				return true
			})
		}
		slices.Sort(names)
		slices.Values(slices.Compact(names))(yield)
	}
}

// StepParam follows a segment that no fixed one equals.
func (c *Cursor[V]) StepParam() (next Cursor[V]) {
	for i := range c.count {
		next.add(c.at(i).param)
	}
	return next
}
