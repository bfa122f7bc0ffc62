package interp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/format"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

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

// trap runs the action of a condition, which leaves the status as it is unless
// it exits.
func (r *runner) trap(condition string) {
	action := r.traps[condition]
	if action == "" || r.inTrap || condition == "ERR" && len(r.calls) > 0 && !r.has(optErrTrace) {
		return
	}
	status, flow := r.status, r.flow
	r.inTrap, r.flow = true, flowOn
	r.source(action, nil)
	if r.inTrap = false; r.flow < flowExit {
		r.status, r.flow = status, flow
	}
}
