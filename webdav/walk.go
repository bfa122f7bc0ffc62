package webdav

import (
	"context"
	"errors"
	"sync/atomic"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// walk says how a tree is walked.
type walk struct {
	limit     int
	follow    bool // links are followed, and what is withheld is left out
	providers bool // the folders that providers list are entered
	hasty     bool // each level gives its providers only so much patience
}

var (
	errTooMany = errors.New("too many entries")
	errSlow    = vfs.Errorf(syscall.ETIMEDOUT, "its provider did not list it within %v; ask for this folder by itself", patience)
)

// below returns all that is below a folder, each folder before its content.
func (q *request) below(dir *resource, how walk) (all []*member, err error) {
	top := &member{resource: *dir}
	if top.children, err = q.entries(q.ctx, dir); err != nil {
		return nil, err
	}
	var count atomic.Int64
	count.Store(int64(len(top.children)))
	for level := []*member{top}; len(level) > 0; {
		ctx, cancel := q.ctx, context.CancelFunc(func() {})
		if how.hasty {
			ctx, cancel = context.WithTimeout(ctx, patience)
		}
		concurrently(level, func(folder *member) {
			if folder != top && count.Load() <= int64(how.limit) && (how.providers || !folder.providerLists()) {
				folder.children, folder.err = q.enter(ctx, folder)
				count.Add(int64(len(folder.children)))
			}
			if how.follow && count.Load() <= int64(how.limit) {
				q.follow(ctx, folder.children)
			}
		})
		if cancel(); q.ctx.Err() != nil {
			return nil, q.ctx.Err()
		}
		if count.Load() > int64(how.limit) {
			return nil, errTooMany
		}
		var next []*member
		for _, folder := range level {
			for i := range folder.children {
				m := &folder.children[i]
				if m.withheld == "" {
					all = append(all, m)
				}
				if m.isDir() {
					next = append(next, m)
				}
			}
		}
		level = next
	}
	return all, nil
}

// enter lists a folder. Only a provider is held to the deadline of ctx.
func (q *request) enter(ctx context.Context, folder *member) ([]member, error) {
	if !folder.providerLists() {
		return q.entries(q.ctx, &folder.resource)
	}
	if ctx.Err() == nil {
		if members, err := q.entries(ctx, &folder.resource); err == nil || ctx.Err() == nil {
			return members, err
		}
	}
	return nil, errSlow
}
