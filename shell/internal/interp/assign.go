package interp

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// key evaluates a subscript of v.
func (r *runner) key(v *variable, index syntax.ArithmExpr) key {
	if index == nil {
		return firstKey
	}
	if v.is(attrAssociative) {
		return key{name: r.spell(index)}
	}
	i := int(r.arithmetic(index))
	if i < 0 {
		if i += v.end(); i < 0 {
			r.abandon("bad array subscript")
		}
	}
	return key{index: i}
}

// spell gives back the text of a subscript that was parsed as arithmetic, as in
// ${count[a-b]}.
func (r *runner) spell(expr syntax.ArithmExpr) (text string) {
	if r.nest() {
		switch expr := expr.(type) {
		case *syntax.Word:
			text = r.text(expr)
		case *syntax.BinaryArithm:
			text = r.spell(expr.X) + expr.Op.String() + r.spell(expr.Y)
		case *syntax.ParenArithm:
			text = "(" + r.spell(expr.X) + ")"
		case *syntax.UnaryArithm:
			if text = r.spell(expr.X); expr.Post {
				text += expr.Op.String()
			} else {
				text = expr.Op.String() + text
			}
		}
	}
	r.nesting--
	return text
}

// reference reads "name" or "name[subscript]" from a string.
func (r *runner) reference(text string) (name string, k key, ok bool) {
	name, subscript, indexed := strings.Cut(text, "[")
	if !indexed {
		return name, firstKey, syntax.ValidName(name)
	}
	subscript, closed := strings.CutSuffix(subscript, "]")
	if !closed || !syntax.ValidName(name) {
		return name, k, false
	}
	return name, r.key(r.lookup(name), &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: subscript}}}), true
}

// setReference assigns to "name" or "name[subscript]".
func (r *runner) setReference(text, value string) error {
	return r.attempt(func() {
		if name, k, ok := r.reference(text); ok {
			r.setAt(name, k, value, false)
		} else {
			r.abandon("`%s': not a valid identifier", text)
		}
	})
}

// assignment is an assignment with its words expanded.
type assignment struct {
	name      string
	index     syntax.ArithmExpr
	appending bool
	naked     bool
	value     string
	array     bool
	elements  []element
}

type element struct {
	index syntax.ArithmExpr
	value string
}

func (r *runner) expandAssign(as *syntax.Assign) assignment {
	a := assignment{name: as.Name.Value, index: as.Index, appending: as.Append, naked: as.Naked, array: as.Array != nil}
	if !a.array {
		a.value = r.assignedText(as.Value)
		return a
	}
	size := 0
	for _, elem := range as.Array.Elems {
		var values []string
		if elem.Index != nil {
			values = []string{r.assignedText(elem.Value)}
		} else {
			values = r.fields(elem.Value)
		}
		if size += weightOf(values); !r.session.budget.Fits(size) {
			break
		}
		for _, value := range values {
			a.elements = append(a.elements, element{elem.Index, value})
		}
	}
	return a
}

func (r *runner) assign(a assignment) {
	if !a.array {
		r.setAt(a.name, r.key(r.lookup(a.name), a.index), a.value, a.appending)
		return
	}
	r.change(a.name, func(v *variable) {
		if !a.appending {
			*v = variable{generation: v.generation, attrs: v.attrs}
		}
		v.toArray(attrIndexed)
		v.set = true
	})
	next := r.lookup(a.name).end()
	for rest := a.elements; len(rest) > 0 && r.flow == flowOn; rest = rest[1:] {
		v, k, value := r.lookup(a.name), key{index: next}, rest[0].value
		switch {
		case rest[0].index != nil:
			k = r.key(v, rest[0].index)
		case v.is(attrAssociative): // keys and values in turn
			if k, value = (key{name: value}), ""; len(rest) > 1 {
				rest = rest[1:]
				value = rest[0].value
			}
		}
		r.setAt(a.name, k, value, false)
		next = k.index + 1
	}
}
