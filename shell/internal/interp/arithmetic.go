package interp

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (r *runner) arithmetic(expr syntax.ArithmExpr) (n int64) {
	if r.nest() {
		switch expr := expr.(type) {
		case *syntax.Word:
			n = r.term(expr)
		case *syntax.ParenArithm:
			n = r.arithmetic(expr.X)
		case *syntax.UnaryArithm:
			n = r.unary(expr)
		case *syntax.BinaryArithm:
			n = r.binary(expr)
		}
	}
	r.nesting--
	return n
}

func (r *runner) term(word *syntax.Word) int64 { return r.evaluate(r.text(word)) }

// evaluate gives the value of a string, which may be a whole expression.
func (r *runner) evaluate(text string) (n int64) {
	text = strings.TrimSpace(text)
	if n, ok := parseInteger(text); ok || text == "" {
		return n
	}
	if syntax.ValidName(text) {
		value, set := r.lookup(text).scalar()
		if !set && r.has(optNoUnset) {
			r.die("%s: unbound variable", text)
		}
		r.deeper(func() { n = r.evaluate(value) })
		return n
	}
	// Text that a variable holds stays text: unlike bash, this runs no command in it.
	var expr syntax.ArithmExpr
	if len(text) < maxNesting && !strings.Contains(text, "`") && !strings.Contains(text, "$(") {
		expr, _ = syntax.NewParser().Arithmetic(strings.NewReader(text))
	}
	if word, ok := expr.(*syntax.Word); expr == nil || int(expr.End().Offset()) != len(text) || ok && word.Lit() != "" || substitutes(expr) {
		r.abandon("%s: syntax error in expression", text)
		return 0
	}
	r.deeper(func() { n = r.arithmetic(expr) })
	return n
}

func substitutes(expr syntax.ArithmExpr) bool {
	for node := range syntax.Preorder(expr) {
		switch node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return true
		}
	}
	return false
}

// parseInteger reads 10, 010, 0x10 or 2#10. It wraps around, as bash does.
func parseInteger(text string) (n int64, ok bool) {
	digits, negative := strings.CutPrefix(text, "-")
	if digits == "" || digits[0] < '0' || digits[0] > '9' {
		return 0, false
	}
	base := 10
	if before, after, found := strings.Cut(digits, "#"); found {
		base, _ = strconv.Atoi(before)
		digits = after
	} else if len(digits) > 2 && strings.EqualFold(digits[:2], "0x") {
		base, digits = 16, digits[2:]
	} else if digits[0] == '0' {
		base = 8
	}
	if base <= 36 {
		digits = strings.ToLower(digits)
	}
	for _, c := range []byte(digits) {
		digit := strings.IndexByte("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_", c)
		if digit < 0 || digit >= base {
			return 0, false
		}
		n = n*int64(base) + int64(digit)
	}
	if negative {
		n = -n
	}
	return n, base >= 2 && base <= 64 && digits != ""
}

// update assigns to the variable that expr names what f makes of its value.
func (r *runner) update(expr syntax.ArithmExpr, reads bool, f func(old int64) int64) (old, updated int64) {
	name, k, ok := "", firstKey, false
	if word, isWord := expr.(*syntax.Word); isWord {
		if pe, element := word.Parts[0].(*syntax.ParamExp); element && !pe.Dollar.IsValid() {
			name, k, ok = pe.Param.Value, r.key(r.lookup(pe.Param.Value), pe.Index), true
		} else {
			name, k, ok = r.reference(r.text(word))
		}
	}
	if !ok {
		r.abandon("attempted assignment to non-variable")
		return 0, 0
	}
	if reads {
		text, _ := r.lookup(name).at(k)
		old = r.evaluate(text)
	}
	updated = f(old)
	r.setAt(name, k, strconv.FormatInt(updated, 10), false)
	return old, updated
}

func truth(b bool) int64 { return int64(statusOf(!b)) }

func (r *runner) unary(u *syntax.UnaryArithm) int64 {
	if u.Op == syntax.Inc || u.Op == syntax.Dec {
		old, updated := r.update(u.X, true, func(n int64) int64 { return r.apply(u.Op.String()[1:], n, 1) })
		if u.Post {
			return old
		}
		return updated
	}
	n := r.arithmetic(u.X)
	switch u.Op {
	case syntax.Not:
		return truth(n == 0)
	case syntax.BitNegation:
		return ^n
	case syntax.Minus:
		return -n
	}
	return n
}

func (r *runner) binary(b *syntax.BinaryArithm) int64 {
	switch b.Op {
	case syntax.AndArit:
		return truth(r.arithmetic(b.X) != 0 && r.arithmetic(b.Y) != 0)
	case syntax.OrArit:
		return truth(r.arithmetic(b.X) != 0 || r.arithmetic(b.Y) != 0)
	case syntax.TernQuest:
		branches := b.Y.(*syntax.BinaryArithm)
		if r.arithmetic(b.X) != 0 {
			return r.arithmetic(branches.X)
		}
		return r.arithmetic(branches.Y)
	case syntax.Assgn, syntax.AddAssgn, syntax.SubAssgn, syntax.MulAssgn, syntax.QuoAssgn, syntax.RemAssgn,
		syntax.AndAssgn, syntax.OrAssgn, syntax.XorAssgn, syntax.ShlAssgn, syntax.ShrAssgn:
		op := strings.TrimSuffix(b.Op.String(), "=")
		_, n := r.update(b.X, op != "", func(old int64) int64 { return r.apply(op, old, r.arithmetic(b.Y)) })
		return n
	}
	return r.apply(b.Op.String(), r.arithmetic(b.X), r.arithmetic(b.Y))
}

func (r *runner) apply(op string, x, y int64) int64 {
	switch op {
	case "", ",":
		return y
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/", "%":
		if y == 0 {
			r.abandon("division by 0")
			return 0
		}
		if op == "/" {
			return x / y
		}
		return x % y
	case "**":
		if y < 0 {
			r.abandon("exponent less than 0")
		}
		power := int64(1)
		for ; y > 0; x, y = x*x, y>>1 {
			if y&1 == 1 {
				power *= x
			}
		}
		return power
	case "&":
		return x & y
	case "|":
		return x | y
	case "^":
		return x ^ y
	case "<<":
		return x << (y & 63)
	case ">>":
		return x >> (y & 63)
	}
	return truth(compare(op, x, y))
}

// compare takes an operator of arithmetic or of test.
func compare(op string, x, y int64) bool {
	switch op {
	case "==", "-eq":
		return x == y
	case "!=", "-ne":
		return x != y
	case "<", "-lt":
		return x < y
	case "<=", "-le":
		return x <= y
	case ">", "-gt":
		return x > y
	}
	return x >= y
}
