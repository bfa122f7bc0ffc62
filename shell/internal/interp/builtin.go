package interp

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

// builtins are the commands that work on the shell itself.
var builtins map[string]func(*runner, *proc.Proc) error

func init() {
	builtins = map[string]func(*runner, *proc.Proc) error{}
	for names, f := range map[string]func(*runner, *proc.Proc) error{
		": true":                                (*runner).succeed,
		"false":                                 (*runner).fail,
		". source":                              (*runner).sourceFile,
		"[ test":                                (*runner).test,
		"bash sh":                               (*runner).shell,
		"break continue":                        (*runner).leaveLoop,
		"builtin command":                       (*runner).command,
		"cd":                                    (*runner).cd,
		"declare export local readonly typeset": (*runner).declareWords,
		"dirs popd pushd":                       (*runner).directoryStack,
		"echo":                                  (*runner).echo,
		"eval":                                  (*runner).eval,
		"exec":                                  (*runner).exec,
		"exit return":                           (*runner).leave,
		"getopts":                               (*runner).getopts,
		"help":                                  (*runner).help,
		"kill":                                  (*runner).killJobs,
		"mapfile readarray":                     (*runner).mapfile,
		"printf":                                (*runner).printf,
		"pwd":                                   (*runner).pwd,
		"read":                                  (*runner).read,
		"set":                                   (*runner).setBuiltin,
		"shift":                                 (*runner).shift,
		"shopt":                                 (*runner).shopt,
		"trap":                                  (*runner).setTrap,
		"type":                                  (*runner).typeOf,
		"unset":                                 (*runner).unset,
		"wait":                                  (*runner).wait,
	} {
		for name := range strings.FieldsSeq(names) {
			builtins[name] = f
		}
	}
}

// Names lists the builtins and the given commands.
func Names(commands map[string]Command) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(builtins)), maps.Keys(commands))
	slices.Sort(names)
	return names
}

func (r *runner) help(p *proc.Proc) error {
	p.Print("Bash syntax over a virtual filesystem. COMMAND --help lists a command's options.\nCommands: ",
		strings.Join(Names(r.session.config.Commands), " "), "\n")
	return nil
}

func (*runner) succeed(*proc.Proc) error { return nil }

func (*runner) fail(p *proc.Proc) error {
	p.Status = 1
	return nil
}

func (*runner) echo(p *proc.Proc) error {
	args, end, escapes := p.Args, "\n", false
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		if i := strings.LastIndexAny(args[0], "eE"); i >= 0 {
			escapes = args[0][i] == 'e'
		}
	}
	text := strings.Join(args, " ")
	if escapes {
		out, stopped := format.Unescape(nil, text, format.Echo)
		if text = string(out); stopped {
			end = ""
		}
	}
	p.Print(text, end)
	return nil
}

var printfFlags = flags.New("v= +")

func (r *runner) printf(p *proc.Proc) error {
	f, err := p.Flags(printfFlags)
	if err == nil {
		err = f.Need(1, -1)
	}
	if err != nil {
		p.Trouble = proc.StatusUsage
		return err
	}
	write := func() error {
		return format.Printf(f.Operands[0], f.Operands[1:], func(piece []byte) bool {
			p.Put(piece)
			return p.Err() == nil
		})
	}
	if !f.Has("v") {
		return write()
	}
	out := proc.Buffer{Budget: p.Budget}
	return errors.Join(p.Redirect(&out, write), r.setReference(f.Value("v", ""), string(out.Data)))
}

// count reads the one optional number of a builtin.
func count(p *proc.Proc, fallback int) (int, error) {
	if len(p.Args) == 0 {
		return fallback, nil
	}
	n, err := strconv.Atoi(p.Args[0])
	if err != nil {
		p.Trouble = proc.StatusUsage
		return 0, fmt.Errorf("%s: numeric argument required", p.Args[0])
	}
	return n, nil
}

func (r *runner) leave(p *proc.Proc) error {
	if p.Name == "exit" {
		r.flow = flowExit
	} else if r.canReturn {
		r.flow = flowReturn
	} else {
		p.Trouble = proc.StatusUsage
		return errors.New("can only `return' from a function or sourced script")
	}
	n, err := count(p, r.status)
	p.Status = n & 0xff
	return err
}

func (r *runner) leaveLoop(p *proc.Proc) error {
	n, err := count(p, 1)
	switch {
	case err != nil:
		return err
	case n < 1:
		return fmt.Errorf("%d: loop count out of range", n)
	case r.loops == 0:
		p.Warn("only meaningful in a loop")
	case p.Name == "break":
		r.flow, r.levels = flowBreak, min(n, r.loops)
	default:
		r.flow, r.levels = flowContinue, min(n, r.loops)
	}
	return nil
}

func (r *runner) shift(p *proc.Proc) error {
	n, err := count(p, 1)
	if n < 0 || n > len(r.params) {
		p.Status = 1
	} else {
		r.params = r.params[n:]
	}
	return err
}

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

var trapFlags = flags.New("p +")

// setTrap is trap. It takes the usual signals too, which never arrive.
func (r *runner) setTrap(p *proc.Proc) error {
	f, err := p.Flags(trapFlags)
	if err != nil {
		return err
	}
	if len(f.Operands) == 0 || f.Has("p") {
		for _, name := range slices.Sorted(maps.Keys(r.traps)) {
			p.Print("trap -- ", format.Single(r.traps[name]), " ", name, "\n")
		}
		return nil
	}
	action, names := f.Operands[0], f.Operands[1:]
	if len(names) == 0 {
		action, names = "-", f.Operands
	}
	if r.traps == nil {
		r.traps = map[string]string{}
	}
	for _, name := range names {
		if name = strings.ToUpper(name); name == "0" {
			name = "EXIT"
		}
		switch {
		case name != "EXIT" && name != "ERR" && !proc.IsFatalSignal(name):
			p.Fail(fmt.Errorf("unsupported condition '%s'", name))
		case action == "-":
			delete(r.traps, name)
		default:
			r.traps[name] = action
		}
	}
	return nil
}
