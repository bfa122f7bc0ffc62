package vfs

import (
	"context"
	"time"
)

// record keeps an outcome on the handle and for the writer.
func (f *actionFile) record(c Client, data []byte, err error) {
	r := &result{path: f.at.path, data: data, err: located(string(OpWrite), f.at.path, err), when: time.Now()}
	f.last.Store(r)
	showsResults := f.at.mount.entry.showsResults()
	c.fs.results.noteAction(c, r, showsResults)
	if showsResults {
		f.api.touch(f.at)
	}
}

// readAt serves the last result. A descriptor has one position for both ways,
// so a read that goes on from the last write gets the result from its start.
func (f *actionFile) readAt(ctx context.Context, p []byte, off int64) (int, error) {
	if err := f.turn.take(ctx); err != nil {
		return 0, err
	}
	defer f.turn.give()
	if f.waiting.Load() || f.running != nil {
		if err := f.complete(ctx); err != nil && f.failure == nil {
			return 0, err
		}
	}
	if f.reading == nil {
		if last := f.last.Load(); last != nil {
			f.reading = last.content()
		} else if data, err := f.api.view(ctx, f.client(), f.at); err == nil {
			f.reading = data
		} else {
			return 0, err
		}
		if f.readBase = 0; off == f.writeEnd {
			f.readBase = off
		}
		if f.reading == nil {
			f.reading = snapshot{}
		}
	}
	if off < f.readBase {
		f.readBase = 0
	}
	return f.reading.readAt(ctx, p, off-f.readBase)
}
