package command

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/skills-fs/skills-fs/fuse"
	"github.com/skills-fs/skills-fs/vfs"
)

// mountFlags describe the kernel mount of a service.
type mountFlags struct {
	dir      string
	options  fuse.Options
	optional bool // the service goes on without it
}

func (m *mountFlags) declare(flags *pflag.FlagSet) {
	textFlag(flags, &m.dir, "mountpoint", kindDir, "the folder to mount on")
	flags.BoolVar(&m.options.AllowOther, "allow-other", false, "let other users in, under the permission bits")
}

func (m *mountFlags) start(ctx context.Context, t *tree, front *frontEnds) error {
	if err := fuse.Available(); err != nil {
		return fmt.Errorf("%w\nThe commands webdav, sh and mcp serve the same tree without FUSE", err)
	}
	if t.MountCoversSkills() {
		if err := m.vacate(ctx); err != nil {
			return err
		}
	}
	if err := t.HoldSkillsRoot(); err != nil {
		return err
	}
	server, err := fuse.Mount(t.FS, m.dir, m.options)
	if err != nil {
		return err
	}
	front.dir, front.unmount = server.Dir(), server.Unmount
	go func() {
		<-server.Done()
		front.ended <- nil
	}()
	return nil
}

// vacate uncovers the real folder. Mounting is what clears a dead mount and refuses
// a live one, so it mounts an empty tree for a moment.
func (m *mountFlags) vacate(ctx context.Context) error {
	empty, err := vfs.NewFileSystem(vfs.Config{NoSys: true})
	if err != nil {
		return err
	}
	server, err := fuse.Mount(empty, m.dir, fuse.Options{})
	if err == nil {
		err = server.Unmount(ctx)
	}
	return errors.Join(err, empty.Close())
}
