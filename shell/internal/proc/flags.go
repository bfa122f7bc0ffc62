package proc

import (
	"errors"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
)

// Flags parses the command's arguments, and answers --help.
func (p *Proc) Flags(spec *flags.Spec) (flags.Set, error) {
	set, err := spec.Parse(p.Args)
	if errors.Is(err, flags.ErrHelp) {
		p.Printf("%s supports: %s\n", p.Name, spec)
		return set, ErrDone
	}
	return set, err
}
