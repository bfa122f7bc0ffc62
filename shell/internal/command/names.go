package command

import (
	"cmp"
	"path"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
)

func init() {
	define("basename", 1, "a|multiple s|suffix= z|zero +", basename)
	define("dirname", 1, "z|zero", dirname)
}

func baseOf(name string) string {
	if name == "" {
		return ""
	}
	return path.Base(name)
}

// dirOf is not [path.Dir], which also cleans.
func dirOf(name string) string {
	dir, _ := path.Split(strings.TrimRight(name, "/"))
	if dir = strings.TrimRight(dir, "/"); dir == "" && path.IsAbs(name) {
		return "/"
	}
	return cmp.Or(dir, ".")
}

func basename(p *proc.Proc, f flags.Set) error {
	suffix := f.Value("s", "")
	if !f.Has("a", "s") {
		if err := f.Need(1, 2); err != nil {
			return err
		}
		suffix, f.Operands = strings.Join(f.Operands[1:], ""), f.Operands[:1]
	}
	return eachOperand(p, f, func(name string) error {
		base := baseOf(name)
		p.PutLine([]byte(cmp.Or(strings.TrimSuffix(base, suffix), base)), f.Delimiter("z"))
		return nil
	})
}

func dirname(p *proc.Proc, f flags.Set) error {
	return eachOperand(p, f, func(name string) error {
		p.PutLine([]byte(dirOf(name)), f.Delimiter("z"))
		return nil
	})
}
