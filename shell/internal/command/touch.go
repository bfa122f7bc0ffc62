package command

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/skills-fs/skills-fs/shell/internal/flags"
	"github.com/skills-fs/skills-fs/shell/internal/proc"
	"github.com/skills-fs/skills-fs/vfs"
)

func init() { define("touch", 1, "a m c|no-create d|date= r|reference= t=", touch) }

func touch(p *proc.Proc, f flags.Set) (err error) {
	when, err := chosenTime(p, f)
	if stamp := f.Value("t", ""); err == nil && f.Has("t") {
		layout := map[int]string{10: "0601021504", 12: "200601021504", 15: "200601021504.05"}[len(stamp)]
		if when, err = time.Parse(layout, stamp); err != nil {
			err = fmt.Errorf("invalid date format '%s'", stamp)
		}
	}
	if err != nil {
		return err
	}
	var attr vfs.Attr
	if f.Has("a") || !f.Has("m") {
		attr.AccessTime = when
	}
	if f.Has("m") || !f.Has("a") {
		attr.ModTime = when
	}
	return eachOperand(p, f, func(name string) error {
		if proc.IsDevice(name) {
			return nil
		}
		err := setAttr(p, p.Path(name), attr)
		switch {
		case !errors.Is(err, fs.ErrNotExist):
			return err
		case f.Has("c"):
			return nil
		}
		if _, err = p.FS.WriteFile(p.Ctx, p.Path(name), nil, vfs.WriteOptions{Append: true}); err != nil || !f.Has("d", "r", "t") {
			return err
		}
		return setAttr(p, p.Path(name), attr)
	})
}
