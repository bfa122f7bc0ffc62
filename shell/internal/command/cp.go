package command

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

func init() {
	define("cp", 1, "r|R|recursive a|archive p f|force n|no-clobber u|update L|dereference P|d|no-dereference v|verbose "+targetFlags, cp)
}

const targetFlags = "t|target-directory= T|no-target-directory"

// eachPair calls do with each source of cp, mv or ln, and the name that it is to
// have. follow says whether a link to a folder counts as a folder.
func eachPair(p *proc.Proc, f flags.Set, follow bool, do func(from, to string) error) error {
	target := f.Value("t", "")
	if !f.Has("t") {
		if err := f.Need(2, -1); err != nil {
			return err
		}
		last := len(f.Operands) - 1
		target, f.Operands = f.Operands[last], f.Operands[:last]
	}
	n, err := lookup(p, target, follow)
	into := err == nil && n.info.IsDir() && !f.Has("T")
	if !into && (len(f.Operands) > 1 || f.Has("t")) {
		return cmp.Or(err, proc.PathError(n.path, syscall.ENOTDIR, ""))
	}
	return eachOperand(p, f, func(from string) error {
		if into {
			return do(from, proc.Join(target, strings.Trim(strings.TrimSuffix("/"+baseOf(from), "/.."), "/")))
		}
		return do(from, target)
	})
}

// spared reports whether -n or -u leaves an existing file as it is.
func spared(f flags.Set, from, to node) bool {
	return !to.info.IsDir() && (f.Has("n") || f.Has("u") && !from.info.ModTime.After(to.info.ModTime))
}

// checkDistinct refuses to overwrite a file with itself, or with a link to it.
func checkDistinct(p *proc.Proc, from, to node) error {
	if !to.isLink() && proc.SameFile(p.Ctx, p.FS, from.path, to.path) {
		return fmt.Errorf("'%s' and '%s' are the same file", from.name, to.name)
	}
	return nil
}

func checkOutside(p *proc.Proc, from node, to string) error {
	if from.info.IsDir() {
		source, _ := canonical(p, from.path, "m")
		if target, err := canonical(p, p.Path(to), "m"); err == nil && within(target, source) {
			return fmt.Errorf("cannot put a directory, '%s', into itself, '%s'", from.name, to)
		}
	}
	return nil
}

type copier struct {
	p *proc.Proc
	f flags.Set
	// recursive copies only to stored files, and from no stream.
	recursive, preserve bool
}

func cp(p *proc.Proc, f flags.Set) error {
	c := copier{p: p, f: f, recursive: f.Has("r", "a"), preserve: f.Has("p", "a")}
	if c.recursive && f.Has("L") {
		return errors.New("unsupported option '-L' with '-r': a recursive copy follows no link")
	}
	return eachPair(p, f, true, func(name, to string) error {
		from, err := lookup(p, name, !c.recursive && !f.Has("P"))
		if proc.IsDevice(name) {
			from.info, err = vfs.Info{Mode: 0o644}, nil
		}
		if err == nil && from.info.IsDir() && !c.recursive {
			err = proc.PathError(from.path, syscall.EISDIR, "give -r to copy it")
		}
		if err := cmp.Or(err, checkOutside(p, from, to)); err != nil {
			return err
		}
		return c.tree(from, to)
	})
}

func (c copier) tree(root node, to string) error {
	target := func(n node) string {
		if n.depth == 0 {
			return to
		}
		return proc.Join(to, strings.TrimPrefix(n.name[len(root.name):], "/"))
	}
	return walk(c.p, root, func(n node) (bool, error) { return true, c.one(n, target(n)) }, func(n node) error {
		if !n.info.IsDir() {
			return nil
		}
		return c.keepAttributes(n, target(n))
	})
}

func (c copier) one(from node, name string) error {
	p := c.p
	to, err := lookup(p, name, !from.isLink())
	exists := err == nil
	if exists {
		err = checkDistinct(p, from, to)
	}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case exists && spared(c.f, from, to), exists && from.info.IsDir() && to.info.IsDir():
		return nil
	case from.info.IsDir():
		// What an application shows is read-only, but its copy has to be filled.
		err = p.FS.Mkdir(p.Ctx, to.path, from.info.Mode.Perm()&^0o022|0o700)
	case exists && to.info.IsDir():
		return proc.PathError(to.path, syscall.EISDIR, "")
	case c.recursive && from.flows():
		return errFlows(from.path)
	case c.recursive && exists && to.info.Content != vfs.ContentStored:
		return proc.PathError(to.path, syscall.EPERM, "a recursive copy performs no action; copy this one file without -r")
	case from.isLink():
		err = c.link(from, to, exists)
	default:
		err = c.file(from, to, exists)
	}
	if err == nil && c.f.Has("v") {
		p.Printf("'%s' -> '%s'\n", from.name, name)
	}
	return err
}

func (c copier) link(from, to node, exists bool) error {
	target, err := c.p.FS.Readlink(c.p.Ctx, from.path)
	if err == nil && exists {
		err = c.p.FS.Remove(c.p.Ctx, to.path, vfs.RemoveOptions{})
	}
	if err != nil {
		return err
	}
	return c.p.FS.Symlink(c.p.Ctx, target, to.path)
}

func (c copier) file(from, to node, exists bool) error {
	p, mode := c.p, from.info.Mode.Perm()&^0o022
	if from.info.Content != vfs.ContentStored {
		mode = 0o644
	}
	err := p.With(from.path, func(in *proc.Input) error {
		if exists && c.f.Has("f") && to.info.Content == vfs.ContentStored && p.FS.Access(p.Ctx, to.path, vfs.AccessWrite) != nil {
			if err := p.FS.Remove(p.Ctx, to.path, vfs.RemoveOptions{}); err != nil {
				return err
			}
		}
		return p.WriteTo(to.path, mode, func() error { return p.Copy(in) })
	})
	if err != nil {
		return err
	}
	return c.keepAttributes(from, to.path)
}

// keepAttributes gives a copy its original's mode and times, where it can have them.
func (c copier) keepAttributes(from node, to string) error {
	if !c.preserve || from.info.Content != vfs.ContentStored {
		return nil
	}
	err := setAttr(c.p, c.p.Path(to), vfs.Attr{Mode: new(from.info.Mode.Perm()), AccessTime: from.info.AccessTime, ModTime: from.info.ModTime})
	if vfs.Code(err) == syscall.ENOTSUP {
		return nil
	}
	return err
}
