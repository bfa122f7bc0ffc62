// Package command holds the shell's commands that are programs elsewhere, one
// to a file, each with the output of its GNU namesake in the C.UTF-8 locale.
package command

import (
	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/interp"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

// All is the commands by name.
var All = map[string]interp.Command{}

// define adds a command whose options are spec, as [flags.New] reads it, and
// whose errors give the status trouble.
func define(name string, trouble int, spec string, run func(*proc.Proc, flags.Set) error) {
	All[name] = interp.Command{Trouble: trouble, Run: withFlags(spec, run)}
}

func withFlags(spec string, run func(*proc.Proc, flags.Set) error) proc.Func {
	options := flags.New(spec)
	return func(p *proc.Proc) error {
		set, err := p.Flags(options)
		if err != nil {
			return err
		}
		return run(p, set)
	}
}
