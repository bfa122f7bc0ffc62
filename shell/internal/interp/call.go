package interp

import (
	"context"
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

// call runs a simple command. If any of its words fails to expand, nothing is
// opened and nothing runs.
func (r *runner) call(c *syntax.CallExpr, redirections []*syntax.Redirect) {
	r.captured = 0
	args := r.fields(c.Args...)
	if len(args) == 0 {
		for _, as := range c.Assigns {
			a := r.expandAssign(as)
			r.trace(a.name+"=", a.value)
			r.assign(a)
		}
		if r.flow == flowOn && r.redirect(redirections) {
			r.status = r.captured
		}
		return
	}
	run := func() {
		if r.trace("", args...); r.flow == flowOn && r.redirect(redirections) {
			r.dispatch(args, true)
		}
	}
	if len(c.Assigns) == 0 {
		run()
		return
	}
	s := new(scope)
	r.within(s, func() {
		for _, as := range c.Assigns {
			a := r.expandAssign(as)
			if a.appending {
				a.value = r.get(a.name) + a.value
			}
			if r.vars[a.name].is(attrReadOnly) {
				r.abandon("%s: readonly variable", a.name)
			}
			r.shadow(s, a.name, &variable{text: a.value, set: true, attrs: attrExported})
		}
		run()
	})
}

func (r *runner) trace(prefix string, words ...string) {
	if !r.has(optXTrace) || r.flow != flowOn {
		return
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = format.Word(word)
	}
	r.printError("+ " + prefix + strings.Join(quoted, " ") + "\n")
}

// dispatch finds a command and runs it.
func (r *runner) dispatch(args []string, functions bool) {
	name := args[0]
	if f := r.funcs[name]; f != nil && functions {
		r.callFunction(f, args)
		return
	}
	if builtin := builtins[name]; builtin != nil {
		if r.run(Command{Run: func(p *proc.Proc) error { return builtin(r, p) }}, args) {
			r.flow = flowDied // a builtin is the shell itself, so the signal ends that
		}
		return
	}
	command, ok := r.session.config.Commands[name]
	if !ok {
		command = Command{Run: r.foreign, Trouble: proc.StatusCannotRun}
	}
	r.run(command, args)
}

// run runs a command in r's surroundings, and reports whether its pipe broke.
func (r *runner) run(c Command, args []string) (brokenPipe bool) {
	p := &proc.Proc{
		Ctx: r.ctx, Name: args[0], Args: args[1:], FS: r.fs, Dir: r.dir, Shell: r, Budget: &r.session.budget,
		Stdin: r.input(0), Stdout: r.output(1), Stderr: r.output(2), Trouble: max(c.Trouble, 1),
	}
	r.status = p.Run(c.Run)
	r.stopped()
	return p.BrokenPipe()
}

func (r *runner) callFunction(f *function, args []string) {
	loops, calls := r.loops, r.calls
	r.loops, r.calls = 0, append(slices.Clip(calls), args[0])
	r.subroutine(args[1:], func() {
		r.within(&scope{function: true}, func() { r.stmt(f.body) })
	})
	r.loops, r.calls = loops, calls
}

// subroutine runs what return can end. Nil params are left as they are.
func (r *runner) subroutine(params []string, body func()) {
	if params != nil {
		outer, quoted, weight := r.params, r.quotedParams, weightOf(params)
		r.params, r.quotedParams = params, false
		r.charge(weight)
		defer func() {
			r.params, r.quotedParams = outer, quoted
			r.charge(-weight)
		}()
	}
	could := r.canReturn
	r.canReturn = true
	r.deeper(body)
	if r.canReturn = could; r.flow == flowReturn {
		r.flow = flowOn
	}
}

// foreign runs what the shell does not have: the hook's command, or a script.
func (r *runner) foreign(p *proc.Proc) error {
	if external := r.session.config.External; external != nil {
		if taken, err := external(p); taken {
			return err
		}
	}
	name := p.Name
	p.Name = shellName
	for _, bin := range []string{"/bin/", "/usr/bin/"} {
		if base, ok := strings.CutPrefix(name, bin); ok && r.Has(base) {
			p.Status = r.Spawn(p.Ctx, proc.Child{Args: append([]string{base}, p.Args...)})
			return nil
		}
	}
	err := errors.New(name + ": command not found")
	if strings.Contains(name, "/") {
		if err = p.FS.Access(p.Ctx, p.Path(name), vfs.AccessExecute); !proc.Missing(err) {
			if err != nil {
				return err
			}
			p.Args = append([]string{"--", name}, p.Args...)
			return r.shell(p)
		}
	}
	p.Trouble = proc.StatusNotFound
	return err
}

// Descriptor implements [proc.Shell].
func (r *runner) Descriptor(n int) (*proc.Input, proc.Sink) {
	if d := r.descriptor(n); d != nil {
		return d.in, d.out
	}
	return nil, nil
}

// Has implements [proc.Shell].
func (r *runner) Has(name string) bool {
	_, ok := r.session.config.Commands[name]
	return ok || builtins[name] != nil
}

// Locate implements [proc.Shell].
func (r *runner) Locate(name string) string {
	if locate := r.session.config.Locate; locate != nil {
		return locate(name, r.dir, r.Environ())
	}
	return ""
}

// Spawn implements [proc.Shell].
func (r *runner) Spawn(ctx context.Context, c proc.Child) int {
	child := r.subshell()
	child.ctx = ctx
	child.ownResults()
	if c.Stdin != nil {
		child.replace(0, &descriptor{in: c.Stdin})
	}
	if c.Env != nil {
		child.setEnviron(c.Env)
	}
	defer r.session.jobs.Add(-1)
	if r.session.jobs.Add(1) > int64(r.session.config.Jobs+r.depth) {
		child.kill(ErrJobs)
	}
	return child.live(func() {
		child.undo = new([]displaced)
		if !child.stopped() {
			child.deeper(func() { child.dispatch(c.Args, false) })
		}
	})
}

// setEnviron leaves r with the variables that a new process would have.
func (r *runner) setEnviron(env []string) {
	r.vars, r.ownVars = map[string]*variable{}, r.generation.Load()
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		r.vars[name] = &variable{text: value, set: true, attrs: attrExported}
	}
	r.vars["IFS"] = defaultIFS
}
