package command

import (
	"cmp"
	"fmt"
	"syscall"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

func init() { define("mv", 1, "f|force n|no-clobber u|update v|verbose "+targetFlags, mv) }

func mv(p *proc.Proc, f flags.Set) error {
	return eachPair(p, f, true, func(name, target string) error {
		from, err := lookup(p, name, false)
		if err != nil {
			return err
		}
		to, err := lookup(p, target, false)
		exists := err == nil
		if exists && (spared(f, from, to) || f.Has("n")) {
			return nil
		}
		if err := cmp.Or(checkDistinct(p, from, to), checkOutside(p, from, target)); err != nil {
			return err
		}
		err = p.FS.Rename(p.Ctx, from.path, to.path, vfs.RenameOptions{NoReplace: f.Has("n")})
		if vfs.Code(err) == syscall.EXDEV {
			err = moveAcross(p, from, to, exists)
		}
		if err == nil && f.Has("v") {
			p.Printf("renamed '%s' -> '%s'\n", name, target)
		}
		return err
	})
}

// moveAcross moves between mounts. It removes nothing unless all was copied.
func moveAcross(p *proc.Proc, from, to node, exists bool) error {
	switch {
	case from.info.Content != vfs.ContentStored || exists && to.info.Content != vfs.ContentStored:
		return proc.PathError(from.path, syscall.EPERM, "only stored files can be moved; use cp")
	case exists && from.info.IsDir() != to.info.IsDir():
		return fmt.Errorf("cannot overwrite '%s' with '%s': only one is a directory", to.name, from.name)
	case exists && !to.info.Mode.IsRegular():
		if err := p.FS.Remove(p.Ctx, to.path, vfs.RemoveOptions{}); err != nil {
			return err
		}
	}
	earlier := p.Status
	p.Status = 0
	if err := (copier{p: p, recursive: true, preserve: true}).tree(from, to.name); err != nil || p.Status != 0 {
		return cmp.Or(err, fmt.Errorf("'%s' was not copied whole, and stays where it is", from.name))
	}
	p.Status = earlier
	return p.FS.Remove(p.Ctx, from.path, vfs.RemoveOptions{Recursive: true})
}
