package command

import (
	"context"
	"errors"

	"github.com/skills-fs/skills-fs/cli/assemble"
	"github.com/skills-fs/skills-fs/fuse"
	"github.com/skills-fs/skills-fs/httpserve"
)

// Embedding holds what the flags of serve would say. An empty Addr or MountPoint
// leaves that front end out.
type Embedding struct {
	Addr       string
	HTTP       httpserve.Options
	MountPoint string
	FUSE       fuse.Options
}

// Embedded is the front ends of serve, running in another program.
type Embedded struct {
	// MountPoint is a real path, and URL has the port that was picked.
	MountPoint, URL string

	front    frontEnds
	instance *assemble.Instance // set if it has been given a mount point
}

// Embed starts the front ends of serve on a tree that is open, all or none.
func Embed(ctx context.Context, in *assemble.Instance, o Embedding) (_ *Embedded, err error) {
	e := &Embedded{front: frontEnds{ended: make(chan error, 2)}}
	defer func() {
		if err != nil {
			err = errors.Join(err, e.Stop(context.WithoutCancel(ctx)))
		}
	}()
	t := &tree{Instance: in, flags: &treeFlags{}, log: in.FS.Config().Logger}
	if o.MountPoint != "" {
		if err := in.SetMountPoint(o.MountPoint); err != nil {
			return nil, err
		}
		e.instance = in
	}
	if o.Addr != "" {
		http := httpFlags{addr: o.Addr, options: o.HTTP, webDAV: true, webSocket: true, mcp: true}
		if err := http.start(t, &e.front); err != nil {
			return nil, err
		}
	}
	if o.MountPoint != "" {
		mount := mountFlags{dir: o.MountPoint, options: o.FUSE}
		if err := mount.start(ctx, t, &e.front); err != nil {
			return nil, err
		}
	}
	if err := in.WriteSkills(ctx); err != nil {
		return nil, err
	}
	e.MountPoint, e.URL = e.front.dir, e.front.url
	return e, nil
}

// Stop lets the requests under way finish, until ctx ends. The tree stays open.
func (e *Embedded) Stop(ctx context.Context) (err error) {
	for _, drain := range e.front.drains {
		err = errors.Join(err, drain(ctx))
	}
	if e.front.unmount != nil {
		err = errors.Join(err, e.front.unmount(ctx))
	}
	if e.instance != nil {
		_ = e.instance.SetMountPoint("") // it fails for a tree that is closed, which has no use for one
	}
	return err
}
