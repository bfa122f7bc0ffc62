package command

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

func init() { define("chmod", 1, "R|recursive", chmod) }

var (
	modeClause = regexp.MustCompile(`^([ugoa]*)((?:[-+=][rwxX]*)+)$`)
	modeStep   = regexp.MustCompile(`[-+=][rwxX]*`)
	modeBits   = map[rune]fs.FileMode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111}
)

// changeMode applies a mode such as 644 or u+x,go-w to that of a file.
func changeMode(spec string, old fs.FileMode) (fs.FileMode, error) {
	if n, err := strconv.ParseUint(spec, 8, 9); err == nil {
		return fs.FileMode(n), nil
	}
	mode := old.Perm()
	for clause := range strings.SplitSeq(spec, ",") {
		m := modeClause.FindStringSubmatch(clause)
		if m == nil {
			return 0, fmt.Errorf("invalid or unsupported mode: '%s'", spec)
		}
		var who fs.FileMode
		for _, c := range cmp.Or(m[1], "a") {
			who |= modeBits[c]
		}
		for _, step := range modeStep.FindAllString(m[2], -1) {
			var what fs.FileMode
			for _, c := range step[1:] {
				if what |= modeBits[c]; c == 'X' && (old.IsDir() || old&0o111 != 0) {
					what |= 0o111
				}
			}
			if what &= who; m[1] == "" {
				what &^= 0o022 // the usual umask
			}
			if step[0] == '=' {
				mode &^= who
			}
			if mode |= what; step[0] == '-' {
				mode &^= what
			}
		}
	}
	return mode, nil
}

// setAttr changes what name leads to.
func setAttr(p *proc.Proc, full string, attr vfs.Attr) error {
	resolved, err := p.FS.RealPath(p.Ctx, full)
	if err != nil {
		return err
	}
	return p.FS.SetAttr(p.Ctx, resolved, attr)
}

func chmod(p *proc.Proc, f flags.Set) error {
	if err := f.Need(2, -1); err != nil {
		return err
	}
	spec := f.Operands[0]
	if _, err := changeMode(spec, 0); err != nil {
		return err
	}
	f.Operands = f.Operands[1:]
	return eachOperand(p, f, func(name string) error {
		n, err := lookup(p, name, true)
		if err != nil {
			return err
		}
		return walk(p, n, func(n node) (bool, error) {
			if n.isLink() {
				return false, nil
			}
			mode, _ := changeMode(spec, n.info.Mode)
			return f.Has("R"), setAttr(p, n.path, vfs.Attr{Mode: &mode})
		}, nil)
	})
}
