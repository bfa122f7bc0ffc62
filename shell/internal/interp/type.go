package interp

import (
	"cmp"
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
			if kind, path := r.kindOf(name); kind != "" {
				p.Print(cmp.Or(path, name), "\n")
				p.Status = 0
			}
		}
	default:
		r.deeper(func() { r.dispatch(f.Operands, false) })
		p.Status = r.status
	}
	return nil
}

// kindOf gives a path only for the kind "file".
func (r *runner) kindOf(name string) (kind, path string) {
	switch {
	case syntax.IsKeyword(name):
		return "keyword", ""
	case r.funcs[name] != nil:
		return "function", ""
	case r.Has(name):
		return "builtin", ""
	}
	if path = r.Locate(name); path != "" {
		return "file", path
	}
	return "", ""
}

var typeFlags = flags.New("t +")

func (r *runner) typeOf(p *proc.Proc) error {
	f, err := p.Flags(typeFlags)
	if err != nil {
		return err
	}
	for _, name := range f.Operands {
		switch kind, path := r.kindOf(name); {
		case kind == "" && f.Has("t"):
			p.Status = 1
		case kind == "":
			p.Fail(fmt.Errorf("%s: not found", name))
		case f.Has("t"):
			p.Print(kind, "\n")
		case kind == "file":
			p.Print(name, " is ", path, "\n")
		case kind == "function":
			p.Print(name, " is a function\n")
			p.Fail(printFunction(p, name, r.funcs[name]))
		default:
			p.Print(name, " is a shell ", kind, "\n")
		}
	}
	return nil
}
