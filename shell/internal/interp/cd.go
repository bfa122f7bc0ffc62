package interp

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

// Enter returns the working directory that `cd name` gives from dir.
func Enter(ctx context.Context, client vfs.Client, dir, name string) (string, error) {
	spelled := proc.Abs(dir, name)
	dir = path.Clean(spelled)
	// ".." takes back the last name, as in bash, but only one that is there.
	if i := strings.LastIndex(spelled+"/", "/../"); i > 0 && path.IsAbs(name) || strings.Contains(strings.TrimLeft(name, "./"), "/..") {
		if _, err := client.Stat(ctx, path.Clean(spelled[:i])); err != nil {
			return "", err
		}
	}
	info, err := client.Stat(ctx, dir)
	switch {
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", proc.PathError(dir, syscall.ENOTDIR, "")
	}
	return dir, client.Access(ctx, dir, vfs.AccessExecute)
}

func (r *runner) changeDir(name string, physical bool) (err error) {
	if physical {
		if name, err = r.fs.RealPath(r.ctx, proc.Abs(r.dir, name)); err != nil {
			return err
		}
	}
	dir, err := Enter(r.ctx, r.fs, r.dir, name)
	if err != nil {
		return err
	}
	r.set("OLDPWD", r.dir)
	r.set("PWD", dir)
	r.dir = dir
	return nil
}

var dirFlags = flags.New("L P +")

func (r *runner) cd(p *proc.Proc) error {
	f, err := p.Flags(dirFlags)
	if err != nil {
		return err
	}
	name := r.get("HOME")
	if len(f.Operands) > 0 {
		name = f.Operands[0]
	}
	back := name == "-"
	if back {
		name = r.get("OLDPWD")
	}
	switch {
	case len(f.Operands) > 1:
		return errors.New("too many arguments")
	case back && name == "":
		return errors.New("OLDPWD not set")
	case name == "":
		return nil
	}
	if err = r.changeDir(name, f.Last("L", "P") == "P"); err == nil && back {
		p.Print(r.dir, "\n")
	}
	return err
}

func (r *runner) pwd(p *proc.Proc) error {
	f, err := p.Flags(dirFlags)
	dir := r.dir
	if err == nil && f.Last("L", "P") == "P" {
		dir, err = r.fs.RealPath(r.ctx, dir)
	}
	if err == nil {
		p.Print(dir, "\n")
	}
	return err
}

// directoryStack is pushd, popd and dirs.
func (r *runner) directoryStack(p *proc.Proc) error {
	f, err := p.Flags(noFlags)
	if err == nil {
		err = f.Need(0, statusOf(p.Name != "pushd"))
	}
	if err != nil {
		return err
	}
	if p.Name != "dirs" {
		stack, from := slices.Concat(f.Operands, r.dirStack), r.dir
		if len(stack) == 0 {
			return errors.New("directory stack empty")
		}
		if err := r.changeDir(stack[0], false); err != nil {
			return err
		}
		if stack[0] = from; p.Name == "popd" {
			stack = stack[1:]
		}
		r.dirStack = stack
	}
	p.Print(strings.Join(append([]string{r.dir}, r.dirStack...), " "), "\n")
	return nil
}
