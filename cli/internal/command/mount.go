package command

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/skills-fs/skills-fs/fuse"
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
		if err := fuse.Clear(m.dir); err != nil {
			return err
		}
	}
	if err := t.HoldSkillsRoot(); err != nil {
		return err
	}
	hidden, _ := os.ReadDir(m.dir) // mounting says what is wrong with the folder
	server, err := fuse.Mount(t.FS, m.dir, m.options)
	if err != nil {
		return err
	}
	if len(hidden) > 0 && !t.MountCoversSkills() {
		t.log.Warn("the mount hides what its folder holds; a file that was written there while nothing was mounted performed no action",
			"entries", len(hidden), "first", hidden[0].Name())
	}
	front.dir, front.unmount = server.Dir(), server.Unmount
	go func() {
		<-server.Done()
		front.ended <- nil
	}()
	return nil
}
