package toolkit

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/skills-fs/skills-fs/vfs"
)

// Unread tells of the files and folders that a walk failed to read.
type Unread struct {
	Failures     int    `json:"failures,omitempty"`
	FirstFailure string `json:"firstFailure,omitempty"`
}

func (u *Unread) note(err error) {
	if u.Failures++; u.Failures == 1 {
		u.FirstFailure = coded(err).Error()
	}
}

func (u Unread) after(text string) string {
	if u.Failures == 0 {
		return text
	}
	return remark(text, "%d could not be read; the first: %s", u.Failures, u.FirstFailure)
}

type step int

const (
	descend step = iota
	skip
	stop
)

// walk visits what is below dir, and follows no link. Unlike [vfs.Client.Walk] it
// can leave a folder out. Failures below dir go to unread.
func (t *Toolkit) walk(ctx context.Context, dir string, unread *Unread, visit func(at string, e vfs.Entry) step) error {
	var enter func(dir string) error
	enter = func(dir string) error {
		entries, err := t.client.ReadDir(ctx, dir)
		for _, e := range entries {
			at := strings.TrimSuffix(dir, "/") + "/" + e.Name
			next := visit(at, e)
			if next == stop || ctx.Err() != nil {
				return fs.SkipAll
			}
			if next == descend && e.IsDir() {
				if err := enter(at); errors.Is(err, fs.SkipAll) {
					return err
				} else if err != nil {
					unread.note(err)
				}
			}
		}
		return err
	}
	if err := enter(dir); err != nil && !errors.Is(err, fs.SkipAll) {
		return err
	}
	return ctx.Err()
}
