package bridge

import (
	"context"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

func (f *filesystem) read(c *call, a at) (any, error) {
	data, err := f.tree.View(c, a.path())
	if len(data) > 0 {
		c.undo = func() { f.restore(a.path(), data) }
	}
	return data, err
}

// restore adds what a read took, if path is a stream, to that stream's end. Only
// the last record of an open file can return to the front.
func (f *filesystem) restore(path string, records []byte) {
	// A stream is found without a provider or a backend, so none is troubled here.
	view, err := f.tree.RealPath(impatient, path)
	if err != nil {
		return
	}
	mount, err := f.tree.MountOf(impatient, view)
	if err != nil || mount.Kind != vfs.KindStream || view == mount.Path+".peek" || view == mount.Path+".follow" {
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer Survive(func(any) {})
		ctx, cancel := patiently(context.Background())
		defer cancel()
		if _, err := f.tree.WriteFile(ctx, mount.Path, records, vfs.WriteOptions{}); err != nil {
			f.tree.Config().Logger.Error("records were lost with a cancelled read", "path", mount.Path, "error", err)
		}
	}()
	select {
	case <-done:
	case <-time.After(settleTime): // the stream is full
	}
}
