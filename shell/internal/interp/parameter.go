package interp

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// operand is what a ${...} works on.
type operand struct {
	name       string
	variable   *variable
	key        key
	items      []string // one, unless it is a list
	list, star bool
	set        bool
	positional bool
}

func subscript(index syntax.ArithmExpr) string {
	if word, ok := index.(*syntax.Word); ok {
		return word.Lit()
	}
	return ""
}

func (r *runner) operand(name, all string, k func(*variable) key) operand {
	o := operand{name: name, positional: name == "@" || name == "*" || isDigits(name)}
	if name == "@" || name == "*" {
		o.items, o.list, o.star, o.set = r.params, true, name == "*", len(r.params) > 0
		return o
	}
	if o.variable = r.lookup(name); all == "@" || all == "*" {
		o.items, o.list, o.star = o.variable.values(), true, all == "*"
		o.set = len(o.items) > 0
		return o
	}
	o.key, o.items = k(o.variable), []string{""}
	o.items[0], o.set = o.variable.at(o.key)
	return o
}

// indirect is the operand that ${!name} stands for.
func (r *runner) indirect(o operand) operand {
	target := o.items[0]
	name, k, ok := target, firstKey, isDigits(target) || len(target) == 1 && strings.Contains("@*#?", target)
	all := ""
	if n := len(target) - 3; n > 0 && (target[n:] == "[@]" || target[n:] == "[*]") {
		name, all, ok = target[:n], target[n+1:n+2], true
	} else if !ok {
		name, k, ok = r.reference(target)
	}
	if !ok {
		r.abandon("%s: invalid indirect expansion", o.name)
	}
	return r.operand(name, all, func(*variable) key { return k })
}

func (e *expansion) parameter(pe *syntax.ParamExp, at place) {
	r := e.r
	if pe.Param == nil {
		r.abandon("bad substitution")
		return
	}
	name, all := pe.Param.Value, subscript(pe.Index)
	whole := all == "@" || all == "*"
	switch {
	case name == "LINENO":
		e.value(strconv.Itoa(int(pe.Pos().Line())), at)
		return
	case pe.Names != 0:
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(r.vars)), func(n string) bool { return !strings.HasPrefix(n, name) })
		e.list(names, pe.Names == syntax.NamesPrefix, at)
		return
	case pe.Excl && whole:
		e.list(r.lookup(name).keys(), all == "*", at)
		return
	case pe.Length && whole:
		e.value(strconv.Itoa(r.lookup(name).count()), at)
		return
	case pe.Excl && r.vars[name].is(attrReference):
		e.value(r.resolve(name), at)
		return
	}
	o := r.operand(name, all, func(v *variable) key { return r.key(v, pe.Index) })
	if pe.Excl && !o.list {
		o = r.indirect(o)
	}
	if pe.Exp != nil && isFallback(pe.Exp.Op) {
		if e.fallback(pe.Exp, &o, at) {
			return
		}
	} else if !o.set && !o.list && r.has(optNoUnset) {
		r.die("%s: unbound variable", o.name)
	}
	switch {
	case pe.Length && o.list:
		o.items, o.list = []string{strconv.Itoa(len(o.items))}, false
	case pe.Length:
		o.items[0] = strconv.Itoa(utf8.RuneCountInString(o.items[0]))
	case pe.Slice != nil:
		o.items = r.slice(o, pe.Slice)
	case pe.Repl != nil:
		o.items = e.each(o.items, r.replacer(pe.Repl))
	case pe.Exp != nil && !isFallback(pe.Exp.Op) && o.set:
		o.items = e.each(o.items, r.transformer(pe.Exp, o))
	}
	if o.positional && r.quotedParams && o.set {
		at = max(at, inQuotes)
	}
	if o.list {
		e.list(o.items, o.star, at)
	} else {
		e.value(o.items[0], at)
	}
}

func (e *expansion) each(items []string, f func(string) string) []string {
	out, size := make([]string, len(items)), 0
	for i, item := range items {
		out[i] = f(item)
		if size += len(out[i]); !e.r.session.budget.Fits(size) || e.r.stopped() {
			break
		}
	}
	return out
}

func isFallback(op syntax.ParExpOperator) bool {
	return strings.ContainsAny(op.String(), "-+=?")
}

// fallback does ${x-word} and its kin. It reports whether word took x's place.
func (e *expansion) fallback(exp *syntax.Expansion, o *operand, at place) bool {
	op, orNull := strings.CutPrefix(exp.Op.String(), ":")
	missing := !o.set || orNull && len(o.items) == 1 && o.items[0] == ""
	switch {
	case op == "+" && missing:
		return !o.list || o.set
	case op != "+" && !missing:
		return false
	case op == "=":
		if o.positional {
			e.r.abandon("$%s: cannot assign in this way", o.name)
		}
		e.r.setAt(o.name, o.key, e.r.text(exp.Word), false)
		value, _ := e.r.lookup(o.name).at(o.key)
		e.value(value, at)
	case op == "?":
		message := e.r.text(exp.Word)
		if message == "" {
			message = "parameter null or not set"
		}
		e.r.die("%s: %s", o.name, message)
	case exp.Word != nil:
		outer := e.braced
		e.braced = true
		e.parts(exp.Word.Parts, max(at, inDefault))
		e.braced = outer
	}
	return true
}

func (r *runner) slice(o operand, s *syntax.Slice) []string {
	items, size := o.items, 0
	switch {
	case !o.list:
		size = utf8.RuneCountInString(items[0])
	case o.positional:
		items = append([]string{r.name}, items...)
		size = len(items)
	default:
		size = o.variable.end()
	}
	from := int(r.arithmetic(s.Offset))
	if from < 0 {
		from += size
	}
	if from < 0 || from > size {
		from = size
	}
	if o.list && o.variable.is(attrIndexed) {
		from, _ = slices.BinarySearch(o.variable.indexes, from)
		from, size = min(from, len(items)), len(items)
	}
	to := size
	if s.Length != nil {
		n := int(r.arithmetic(s.Length))
		if to = from + min(n, size-from); n < 0 {
			to = size + n
		}
		if to < from || n < 0 && o.list {
			r.abandon("%d: substring expression < 0", n)
			to = from
		}
	}
	if o.list {
		return items[from:to]
	}
	text := items[0][runeOffset(items[0], from):]
	return []string{text[:runeOffset(text, to-from)]}
}

func runeOffset(s string, n int) int {
	for i := range s {
		if n--; n < 0 {
			return i
		}
	}
	return len(s)
}
