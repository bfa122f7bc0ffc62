package interp

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

// declaration is a call of declare, typeset, local, export or readonly.
type declaration struct {
	add, remove  attrs
	letters      string // the options that are no attributes
	assignments  []assignment
	optionsEnded bool
	err          error
}

// word takes an argument that was not written as an assignment.
func (d *declaration) word(command, word string) {
	if d.optionsEnded || len(word) < 2 || word[0] != '-' && word[0] != '+' {
		name, value, assigns := strings.Cut(word, "=")
		name, appending := strings.CutSuffix(name, "+")
		d.assignments = append(d.assignments, assignment{name: name, value: value, naked: !assigns, appending: appending})
		return
	}
	for _, letter := range word[1:] {
		switch i := strings.IndexRune(attrLetters, letter); {
		case word == "--":
			d.optionsEnded = true
		case letter == 'n' && command == "export":
			d.remove |= attrExported
		case i >= 0 && word[0] == '+':
			d.remove |= 1 << i
		case i >= 0:
			d.add |= 1 << i
		case strings.ContainsRune("fFgp", letter):
			d.letters += string(letter)
		default:
			d.err = fmt.Errorf("unsupported option '-%c'", letter)
		}
	}
}

func (r *runner) declClause(c *syntax.DeclClause) int {
	var d declaration
	for _, as := range c.Args {
		if as.Name != nil {
			d.assignments = append(d.assignments, r.expandAssign(as))
			continue
		}
		for _, word := range r.fields(as.Value) {
			d.word(c.Variant.Value, word)
		}
	}
	if r.flow == flowOn {
		r.run(Command{Run: func(p *proc.Proc) error { return r.declare(p, d) }}, []string{c.Variant.Value})
	}
	return r.status
}

func (r *runner) declareWords(p *proc.Proc) error {
	var d declaration
	for _, word := range p.Args {
		d.word(p.Name, word)
	}
	return r.declare(p, d)
}

func (r *runner) declare(p *proc.Proc, d declaration) error {
	var local *scope
	switch p.Name {
	case "export":
		d.add |= attrExported &^ d.remove
	case "readonly":
		d.add |= attrReadOnly
	default:
		if local = r.functionScope(); local == nil && p.Name == "local" {
			return errors.New("can only be used in a function")
		}
		if strings.Contains(d.letters, "g") {
			local = nil
		}
	}
	switch {
	case d.err != nil:
		p.Trouble = proc.StatusUsage
		return d.err
	case strings.ContainsAny(d.letters, "fF"):
		r.declareFunctions(p, d)
		return nil
	case len(d.assignments) == 0:
		for _, name := range slices.Sorted(maps.Keys(r.vars)) {
			if r.vars[name].attrs&d.add == d.add {
				p.Fail(r.describe(p, name))
			}
		}
	}
	for _, a := range d.assignments {
		if strings.Contains(d.letters, "p") {
			p.Fail(r.describe(p, a.name))
		} else {
			p.Fail(r.attempt(func() { r.declareOne(a, d, local) }))
		}
	}
	return nil
}

func (r *runner) declareOne(a assignment, d declaration, local *scope) {
	if !syntax.ValidName(a.name) {
		r.abandon("`%s': not a valid identifier", a.name)
		return
	}
	if r.vars[a.name].is(attrReadOnly) && (!a.naked || local != nil || d.remove&attrReadOnly != 0) {
		r.abandon("%s: readonly variable", a.name)
		return
	}
	if local != nil {
		if _, has := local.hidden[a.name]; !has {
			fresh := new(variable)
			if r.vars[a.name].is(attrExported) {
				fresh.attrs = attrExported
			}
			r.shadow(local, a.name, fresh)
		}
	}
	const kinds = attrIndexed | attrAssociative
	name := a.name
	if (d.add|d.remove)&attrReference == 0 {
		name = r.resolve(name)
	}
	r.edit(name, func(v *variable) {
		if d.add&kinds != 0 {
			v.toArray(d.add & kinds)
		}
		v.attrs = v.attrs&^(d.remove&^kinds) | d.add&^(kinds|attrReadOnly)
		if d.add&attrReference != 0 && !a.naked {
			v.text, v.set, a.naked = a.value, true, true
		}
	})
	if !a.naked {
		r.assign(a)
	}
	r.edit(name, func(v *variable) { v.attrs |= d.add & attrReadOnly })
}

func (r *runner) describe(p *proc.Proc, name string) error {
	v := r.vars[name]
	if v == nil {
		return fmt.Errorf("%s: not found", name)
	}
	letters := v.letters()
	if letters == "" {
		letters = "-"
	}
	p.Print("declare -", letters, " ", name)
	switch {
	case !v.set:
	case v.isArray():
		items := v.values()
		for i, k := range v.keys() {
			if format.Word(k) != k {
				k = format.Double(k)
			}
			items[i] = "[" + k + "]=" + format.Double(items[i])
		}
		if v.is(attrAssociative) && len(items) > 0 {
			items = append(items, "")
		}
		p.Print("=(", strings.Join(items, " "), ")")
	default:
		p.Print("=", format.Double(v.text))
	}
	p.Print("\n")
	return nil
}

func (r *runner) declareFunctions(p *proc.Proc, d declaration) {
	var names []string
	for _, a := range d.assignments {
		names = append(names, a.name)
	}
	prefix := ""
	if names == nil {
		names, prefix = slices.Sorted(maps.Keys(r.funcs)), "declare -f "
	}
	for _, name := range names {
		switch f := r.funcs[name]; {
		case f == nil:
			p.Status = 1
		case (d.add|d.remove)&attrExported != 0:
			r.setFunc(name, &function{body: f.body, exported: d.add&attrExported != 0})
		case strings.Contains(d.letters, "F"):
			p.Print(prefix, name, "\n")
		default:
			p.Fail(printFunction(p, name, f))
		}
	}
}

func printFunction(p *proc.Proc, name string, f *function) error {
	// The printer recurses once for each && of a chain.
	if f.body.End().Offset()-f.body.Pos().Offset() > 4*maxNesting {
		return fmt.Errorf("%s: too long to print", name)
	}
	p.Print(name, " () ")
	defer p.Print("\n")
	return syntax.NewPrinter(syntax.Indent(4)).Print(p, f.body)
}

var unsetFlags = flags.New("f v n +")

func (r *runner) unset(p *proc.Proc) error {
	f, err := p.Flags(unsetFlags)
	if err != nil {
		return err
	}
	for _, operand := range f.Operands {
		if f.Has("f") || !f.Has("v") && r.vars[operand] == nil && r.funcs[operand] != nil {
			r.setFunc(operand, nil)
			continue
		}
		p.Fail(r.attempt(func() {
			name, k, ok := r.reference(strings.TrimSuffix(operand, "[@]"))
			if !f.Has("n") {
				name = r.resolve(name)
			}
			switch v := r.vars[name]; {
			case !ok:
				r.abandon("`%s': not a valid identifier", operand)
			case v.is(attrReadOnly):
				r.abandon("%s: cannot unset: readonly variable", name)
			case v.isArray() && strings.HasSuffix(operand, "]") && !strings.HasSuffix(operand, "[@]"):
				r.change(name, func(v *variable) { v.remove(k) })
			case k.index == 0:
				r.replaceVar(name, nil)
			}
		}))
	}
	return nil
}
