package interp

import (
	"errors"
	"strconv"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func (r *runner) getopts(p *proc.Proc) error {
	if len(p.Args) < 2 {
		p.Trouble = proc.StatusUsage
		return errors.New("usage: getopts optstring name [arg ...]")
	}
	spec, silent := strings.CutPrefix(p.Args[0], ":")
	args := r.params
	if len(p.Args) > 2 {
		args = p.Args[2:]
	}
	index, _ := strconv.Atoi(r.get("OPTIND"))
	index = max(index, 1)
	arg := ""
	if index <= len(args) {
		arg = args[index-1]
	}
	letter := "?"
	r.replaceVar("OPTARG", nil)
	if len(arg) < 2 || arg[0] != '-' || arg == "--" {
		p.Status = 1
		index += statusOf(arg != "--")
	} else {
		r.optionChar = min(r.optionChar+1, len(arg)-1)
		var value string
		letter, value = arg[r.optionChar:r.optionChar+1], arg[r.optionChar+1:]
		takes := strings.Contains(spec, letter+":")
		if value == "" || takes {
			index, r.optionChar = index+1, 0
		}
		complain := func(mark, problem string) {
			if silent {
				r.set("OPTARG", letter)
				letter = mark
			} else {
				p.Warn("%s -- %s", problem, letter)
				letter = "?"
			}
		}
		switch {
		case letter == ":" || !strings.Contains(spec, letter):
			complain("?", "illegal option")
		case !takes:
		case value != "":
			r.set("OPTARG", value)
		case index > len(args):
			complain(":", "option requires an argument")
		default:
			r.set("OPTARG", args[index-1])
			index++
		}
	}
	r.set("OPTIND", strconv.Itoa(index))
	return r.setReference(p.Args[1], letter)
}
