package interp

import (
	"errors"
	"maps"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func (r *runner) eval(p *proc.Proc) error {
	r.deeper(func() { r.source(strings.Join(p.Args, " "), nil) })
	p.Status = r.status
	return nil
}

func (r *runner) sourceFile(p *proc.Proc) error {
	if len(p.Args) == 0 {
		p.Trouble = proc.StatusUsage
		return errors.New("filename argument required")
	}
	script, err := p.ReadFile(p.Args[0])
	if err != nil {
		return err
	}
	var params []string
	if len(p.Args) > 1 {
		params = p.Args[1:]
	}
	r.subroutine(params, func() { r.source(string(script), nil) })
	p.Status = r.status
	return nil
}

// shell is sh and bash: a subshell that inherits only what is exported.
func (r *runner) shell(p *proc.Proc) error {
	p.Trouble = proc.StatusUsage
	options, letters, args, err := parseOptions(0, p.Args, "cs")
	if err != nil {
		return err
	}
	var script []byte
	name := p.Name
	switch {
	case strings.Contains(letters, "c"):
		if len(args) == 0 {
			return errors.New("-c: option requires an argument")
		}
		if script, args = []byte(args[0]), args[1:]; len(args) > 0 {
			name, args = args[0], args[1:]
		}
	case len(args) == 0 || letters != "":
		script, err = p.ReadAll(p.Stdin)
	default:
		name, args = args[0], args[1:]
		if script, err = p.ReadFile(name); err != nil {
			p.Trouble = proc.StatusCannotRun + statusOf(!proc.Missing(err))
		}
	}
	if err != nil {
		return err
	}
	child := r.subshell()
	child.setEnviron(r.Environ())
	child.funcs = maps.Clone(r.funcs)
	maps.DeleteFunc(child.funcs, func(_ string, f *function) bool { return !f.exported })
	child.name, child.params, child.quotedParams, child.options, child.status = name, args, false, options, 0
	child.calls, child.scopes, child.testing, child.canReturn = nil, nil, false, false
	child.vars["HOME"] = r.vars["HOME"]
	maps.DeleteFunc(child.vars, func(_ string, v *variable) bool { return v == nil })
	p.Status = child.live(func() { child.deeper(func() { child.source(string(script), nil) }) })
	return nil
}

// exec keeps its statement's redirections, or runs a command and exits.
func (r *runner) exec(p *proc.Proc) error {
	f, err := p.Flags(noFlags)
	if err != nil {
		return err
	}
	if r.status = 0; len(f.Operands) > 0 {
		r.deeper(func() { r.dispatch(f.Operands, false) })
		r.flow, r.traps = max(r.flow, flowExit), nil
	} else {
		for _, u := range *r.undo {
			r.release(u.old, false)
		}
		*r.undo = nil
	}
	p.Status = r.status
	return nil
}
