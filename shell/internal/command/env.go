package command

import (
	"slices"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("env", statusOwnFailure, "i|ignore-environment u|unset= +", env)
	define("printenv", 2, "", printenv)
	define("which", 2, "", which)
}

func env(p *proc.Proc, f flags.Set) error {
	list, args := []string{}, f.Operands
	if !f.Has("i") {
		list = append(list, p.Shell.Environ()...)
	}
	unset := func(name string) {
		list = slices.DeleteFunc(list, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
	}
	for _, name := range f.Values("u") {
		unset(name)
	}
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		unset(args[0][:strings.Index(args[0], "=")])
		list = append(list, args[0])
	}
	if len(args) > 0 {
		p.Status = p.Shell.Spawn(p.Ctx, proc.Child{Args: args, Env: list})
		return nil
	}
	for _, pair := range list {
		p.Print(pair, "\n")
	}
	return nil
}

func printenv(p *proc.Proc, f flags.Set) error {
	if len(f.Operands) == 0 {
		return env(p, f)
	}
	list := p.Shell.Environ()
	return eachOperand(p, f, func(name string) error {
		if i := slices.IndexFunc(list, func(pair string) bool { return strings.HasPrefix(pair, name+"=") }); i >= 0 {
			p.Print(list[i][len(name)+1:], "\n")
		} else {
			p.Status = 1
		}
		return nil
	})
}

// which gives a path by which the shell's own command can be run.
func which(p *proc.Proc, f flags.Set) error {
	return eachOperand(p, f, func(name string) error {
		if p.Shell.Has(name) {
			p.Print("/usr/bin/", name, "\n")
		} else if path := p.Shell.Locate(name); path != "" {
			p.Print(path, "\n")
		} else {
			p.Status = 1
		}
		return nil
	})
}
