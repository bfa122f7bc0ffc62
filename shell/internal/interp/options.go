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

type option uint32

const (
	optAllExport option = 1 << iota
	optErrExit
	optErrTrace
	optNoClobber
	optNoGlob
	optNoUnset
	optPipeFail
	optXTrace
	optDotGlob
	optExtGlob // the patterns work whether or not it is set
	optFailGlob
	optGlobStar
	optInheritErrExit
	optNoCaseGlob
	optNoCaseMatch
	optNullGlob
)

type namedOption struct {
	option       option
	name, letter string
}

var (
	setOptions = []namedOption{
		{optAllExport, "allexport", "a"}, {optErrExit, "errexit", "e"}, {optErrTrace, "errtrace", "E"},
		{optNoClobber, "noclobber", "C"}, {optNoGlob, "noglob", "f"}, {optNoUnset, "nounset", "u"},
		{optPipeFail, "pipefail", ""}, {optXTrace, "xtrace", "x"},
	}
	shoptOptions = []namedOption{
		{optDotGlob, "dotglob", ""}, {optExtGlob, "extglob", ""}, {optFailGlob, "failglob", ""},
		{optGlobStar, "globstar", ""}, {optInheritErrExit, "inherit_errexit", ""}, {optNoCaseGlob, "nocaseglob", ""},
		{optNoCaseMatch, "nocasematch", ""}, {optNullGlob, "nullglob", ""},
	}
)

func (r *runner) has(o option) bool { return r.options&o != 0 }

// findOption takes a name or a letter, and gives 0 for one that is not there.
func findOption(table []namedOption, name string) option {
	for _, o := range table {
		if name != "" && (o.name == name || o.letter == name) {
			return o.option
		}
	}
	return 0
}

func (r *runner) optionLetters() (letters string) {
	for _, o := range setOptions {
		if r.has(o.option) {
			letters += o.letter
		}
	}
	return letters
}

// parseOptions reads -e, +e and -o name. It returns those of the extra letters
// that were given, and the operands: nil if there are none and no "--".
func parseOptions(options option, args []string, extra string) (_ option, letters string, operands []string, err error) {
	for len(args) > 0 {
		arg := args[0]
		if arg == "--" {
			return options, letters, args[1:], nil
		}
		if len(arg) < 2 || arg[0] != '-' && arg[0] != '+' {
			return options, letters, args, nil
		}
		args = args[1:]
		for _, name := range strings.Split(arg[1:], "") {
			if strings.Contains(extra, name) {
				letters += name
				continue
			}
			if name == "o" && len(args) > 0 {
				name, args = args[0], args[1:]
			}
			o := findOption(setOptions, name)
			if o == 0 {
				return 0, "", nil, fmt.Errorf("unsupported option '%s'", flags.Spell(name))
			}
			if options |= o; arg[0] == '+' {
				options &^= o
			}
		}
	}
	return options, letters, nil, nil
}

func (r *runner) printOption(p *proc.Proc, o namedOption) {
	p.Printf("%-15s\t%s\n", o.name, map[bool]string{true: "on", false: "off"}[r.has(o.option)])
}

func (r *runner) setBuiltin(p *proc.Proc) error {
	switch strings.Join(p.Args, " ") {
	case "-o":
		for _, o := range setOptions {
			r.printOption(p, o)
		}
		return nil
	case "":
		if len(p.Args) == 0 {
			for _, name := range slices.Sorted(maps.Keys(r.vars)) {
				p.Print(name, "=", format.Word(r.get(name)), "\n")
			}
		}
	}
	p.Trouble = proc.StatusUsage
	options, _, params, err := parseOptions(r.options, p.Args, "")
	if err != nil {
		return err
	}
	if r.options = options; params != nil {
		r.params, r.quotedParams = params, false
	}
	return nil
}

var shoptFlags = flags.New("s u q +")

func (r *runner) shopt(p *proc.Proc) error {
	f, err := p.Flags(shoptFlags)
	if err != nil {
		return err
	}
	if len(f.Operands) == 0 {
		for _, o := range shoptOptions {
			r.printOption(p, o)
		}
	}
	for _, name := range f.Operands {
		switch o := findOption(shoptOptions, name); {
		case o == 0:
			p.Fail(fmt.Errorf("unsupported option '%s'", name))
		case f.Has("s"):
			r.options |= o
		case f.Has("u"):
			r.options &^= o
		default:
			if p.Status |= statusOf(r.has(o)); !f.Has("q") {
				r.printOption(p, namedOption{option: o, name: name})
			}
		}
	}
	return nil
}
