package interp

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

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
