package vfs

import (
	"context"
	"runtime/debug"
	"syscall"
	"time"
)

var renderedKind = kind{
	mode:    0o444,
	content: ContentSnapshot,
	check: func(c *entryCheck) {
		if c.Render == nil {
			c.fail("kind", "a rendered file needs a Render function")
		}
	},
	build: func(_ builder, m *mount, _ node) (node, error) { return &rendered{m.entry.Render}, nil },
}

// rendered is a read-only file that is made for each reader.
type rendered struct {
	render func(ctx context.Context, reader Client, path string) ([]byte, error)
}

func (*rendered) describe(place) (int64, time.Time) { return NominalSize, time.Time{} }

func (r *rendered) view(ctx context.Context, c Client, at place) (data []byte, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			c.fs.config.Logger.Error("a rendered file panicked", "path", at.path, "panic", fault, "stack", string(debug.Stack()))
			err = Errorf(syscall.EIO, "making this file crashed: %v", fault)
		}
	}()
	return r.render(ctx, c, at.path)
}
