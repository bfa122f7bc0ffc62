package command

import (
	"cmp"
	"crypto/rand"
	"errors"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

func init() {
	define("ln", 1, "s|symbolic f|force n|no-dereference r|relative v|verbose "+targetFlags, ln)
}

func ln(p *proc.Proc, f flags.Set) error {
	if len(f.Operands) == 1 && !f.Has("t") {
		f.Operands = []string{f.Operands[0], "."}
	}
	if f.Has("r") && !f.Has("s") {
		return errors.New("cannot do --relative without --symbolic")
	}
	return eachPair(p, f, !f.Has("n"), func(target, name string) error {
		create, arrow := func() error { return p.FS.Link(p.Ctx, p.Path(target), p.Path(name)) }, "=>"
		if f.Has("s") {
			create, arrow = func() error { return p.FS.Symlink(p.Ctx, target, p.Path(name)) }, "->"
		}
		if f.Has("r") {
			to, errTo := canonical(p, p.Path(target), "m")
			from, errFrom := canonical(p, p.Path(dirOf(name)), "m")
			if err := cmp.Or(errTo, errFrom); err != nil {
				return err
			}
			target = relative(from, to)
		}
		old, err := lookup(p, name, false)
		if err == nil && f.Has("f") && !old.info.IsDir() {
			source := node{name: target, path: p.Path(target)}
			if f.Has("s") {
				source.path = proc.Abs(dirOf(old.path), target)
			}
			if err := checkDistinct(p, source, old); err != nil {
				return err
			}
			// The old file stays if the link cannot be made.
			final := name
			name = proc.Join(dirOf(name), ".ln"+rand.Text())
			if err = create(); err == nil {
				err = p.FS.Rename(p.Ctx, p.Path(name), old.path, vfs.RenameOptions{})
				_ = p.FS.Remove(p.Ctx, p.Path(name), vfs.RemoveOptions{Force: true}) // it is left only by a failure
			}
			name = final
		} else {
			err = create()
		}
		if err == nil && f.Has("v") {
			p.Printf("'%s' %s '%s'\n", name, arrow, target)
		}
		return err
	})
}
