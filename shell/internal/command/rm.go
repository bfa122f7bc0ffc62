package command

import (
	"fmt"
	"syscall"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

func init() {
	define("rm", 1, "f|force r|R|recursive d|dir v|verbose", rm)
	define("rmdir", 1, "p|parents v|verbose ignore-fail-on-non-empty", rmdir)
}

func rm(p *proc.Proc, f flags.Set) error {
	if f.Has("f") && len(f.Operands) == 0 {
		return nil
	}
	remove := func(n node) error {
		err := p.FS.Remove(p.Ctx, n.path, vfs.RemoveOptions{Recursive: f.Has("r") && !f.Has("v")})
		switch {
		case err != nil || !f.Has("v"):
		case n.info.IsDir():
			p.Printf("removed directory '%s'\n", n.name)
		default:
			p.Printf("removed '%s'\n", n.name)
		}
		return err
	}
	return eachOperand(p, f, func(name string) error {
		n, err := lookup(p, name, false)
		switch base := baseOf(name); {
		case f.Has("f") && proc.Missing(err):
			return nil
		case err != nil:
			return err
		case n.info.IsDir() && !f.Has("r", "d"):
			return proc.PathError(n.path, syscall.EISDIR, "")
		case base == "." || base == ".." || base == "/":
			return fmt.Errorf("refusing to remove '.', '..' or '/': skipping '%s'", name)
		}
		return walk(p, n, func(node) (bool, error) { return f.Has("r") && f.Has("v"), nil }, remove)
	})
}

func rmdir(p *proc.Proc, f flags.Set) error {
	return eachOperand(p, f, func(name string) error {
		for {
			if f.Has("v") {
				p.Printf("rmdir: removing directory, '%s'\n", name)
			}
			n, err := lookup(p, name, false)
			if err == nil && !n.info.IsDir() {
				err = proc.PathError(n.path, syscall.ENOTDIR, "")
			}
			if err == nil {
				err = p.FS.Remove(p.Ctx, n.path, vfs.RemoveOptions{})
			}
			if vfs.Code(err) == syscall.ENOTEMPTY && f.Has("ignore-fail-on-non-empty") {
				return nil
			}
			if name = dirOf(name); err != nil || !f.Has("p") || name == "." || name == "/" {
				return err
			}
		}
	})
}
