package command

import (
	"path"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

func init() {
	define("readlink", 1, "f|canonicalize e|canonicalize-existing m|canonicalize-missing n|no-newline z|zero", readlink)
	define("realpath", 1, "e|canonicalize-existing m|canonicalize-missing s|strip|no-symlinks q|quiet relative-to= z|zero", realpath)
}

// canonical resolves every link of a path. What may be missing is nothing for
// the mode "e", anything for "m", and otherwise the last name.
func canonical(p *proc.Proc, full, mode string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		resolved, err := p.FS.RealPath(p.Ctx, full)
		if !proc.Missing(err) || mode == "e" || full == p.Path("") || mode != "m" && vfs.Code(err) == syscall.ENOTDIR {
			return resolved, err
		}
		parentMode := "e"
		if mode == "m" {
			parentMode = mode
		}
		dir, errDir := canonical(p, dirOf(full), parentMode)
		if errDir != nil {
			return "", err
		}
		resolved = path.Join(dir, path.Base(full))
		target, err := p.FS.Readlink(p.Ctx, resolved)
		if err != nil {
			return resolved, nil
		}
		full = proc.Abs(dir, target)
	}
	return "", proc.PathError(full, syscall.ELOOP, "")
}

// relative returns the way from one clean absolute path to another.
func relative(from, to string) string {
	up := ""
	for !within(to, from) {
		from, up = path.Dir(from), up+"../"
	}
	return path.Join(".", up, to[len(from):])
}

// within reports whether a clean path is dir or below it.
func within(name, dir string) bool { return name == dir || strings.HasPrefix(name, proc.Join(dir, "")) }

func readlink(p *proc.Proc, f flags.Set) error {
	return eachOperand(p, f, func(name string) (err error) {
		if mode := f.Last("f", "e", "m"); mode != "" {
			name, err = canonical(p, p.Path(name), mode)
		} else {
			name, err = p.FS.Readlink(p.Ctx, p.Path(name))
		}
		switch {
		case err != nil && (proc.Unreachable(err) || vfs.Code(err) == syscall.EINVAL):
			p.Status = 1
		case err != nil:
			return err
		case f.Has("n") && len(f.Operands) == 1:
			p.Print(name)
		default:
			p.PutLine([]byte(name), f.Delimiter("z"))
		}
		return nil
	})
}

func realpath(p *proc.Proc, f flags.Set) error {
	resolve := func(name string) (string, error) {
		if f.Has("s") && name != "" {
			return path.Clean(p.Path(name)), nil
		}
		return canonical(p, p.Path(name), f.Last("e", "m"))
	}
	if f.Has("q") {
		p.Stderr = proc.Discard{}
	}
	return eachOperand(p, f, func(name string) error {
		name, err := resolve(name)
		if err == nil && f.Has("relative-to") {
			var from string
			if from, err = resolve(f.Value("relative-to", "")); err == nil {
				name = relative(from, name)
			}
		}
		if err == nil {
			p.PutLine([]byte(name), f.Delimiter("z"))
		}
		return err
	})
}
