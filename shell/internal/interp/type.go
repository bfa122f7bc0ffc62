package interp

import (
	"fmt"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

var commandFlags = flags.New("v V +")

func (r *runner) command(p *proc.Proc) error {
	f, err := p.Flags(commandFlags)
	switch {
	case err != nil || len(f.Operands) == 0:
		return err
	case f.Has("V"):
		p.Args = f.Operands
		return r.typeOf(p)
	case f.Has("v"):
		p.Status = 1
		for _, name := range f.Operands {
			if r.kindOf(name) != "" {
				p.Print(name, "\n")
				p.Status = 0
			}
		}
	default:
		r.deeper(func() { r.dispatch(f.Operands, false) })
		p.Status = r.status
	}
	return nil
}

func (r *runner) kindOf(name string) string {
	switch {
	case syntax.IsKeyword(name):
		return "keyword"
	case r.funcs[name] != nil:
		return "function"
	case r.Has(name):
		return "builtin"
	}
	return ""
}

var typeFlags = flags.New("t +")

func (r *runner) typeOf(p *proc.Proc) error {
	f, err := p.Flags(typeFlags)
	if err != nil {
		return err
	}
	for _, name := range f.Operands {
		switch kind := r.kindOf(name); {
		case kind == "" && f.Has("t"):
			p.Status = 1
		case kind == "":
			p.Fail(fmt.Errorf("%s: not found", name))
		case f.Has("t"):
			p.Print(kind, "\n")
		case kind == "function":
			p.Print(name, " is a function\n")
			p.Fail(printFunction(p, name, r.funcs[name]))
		default:
			p.Print(name, " is a shell ", kind, "\n")
		}
	}
	return nil
}
