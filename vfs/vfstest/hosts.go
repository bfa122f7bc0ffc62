package vfstest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
)

// Hosts is two filesystems that share their streams and locks: two hosts of one
// [vfs.Cluster], or one filesystem twice.
type Hosts struct {
	A, B *vfs.FileSystem
	// Shared is the value of [vfs.MountEntry.Shared] for the streams.
	Shared bool
}

// pair is one check under way on two hosts. Its trial is on the first.
type pair struct {
	*trial
	hosts Hosts
	other *trial
}

type pairCheck struct {
	name string
	run  func(*pair)
}

// run runs the checks at once, each in a folder of its own below top.
func (h Hosts) run(ctx context.Context, top string, checks []pairCheck) error {
	// It only turns a hang into a failure.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	failures := make([]error, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() {
			dir := top + "/" + check.name
			p := &pair{&trial{Client: h.A.Client, ctx: ctx, dir: dir}, h, &trial{Client: h.B.Client, ctx: ctx, dir: dir}}
			err := p.attempt(func() { p.ok(p.other.attempt(func() { check.run(p) })) })
			if err != nil {
				failures[i] = fmt.Errorf("%s: %w", check.name, err)
			}
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

func (p *pair) mount(name string, entry vfs.MountEntry) {
	entry.Path = p.path(name)
	for _, fsys := range p.hosts.each() {
		p.ok(fsys.Mount(entry))
	}
}

func (h Hosts) each() []*vfs.FileSystem { return slices.Compact([]*vfs.FileSystem{h.A, h.B}) }

// briefly gives a context for a wait that is meant to be given up.
func (t *trial) briefly(wait func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(t.ctx, 50*time.Millisecond)
	defer cancel()
	return wait(ctx)
}

// until waits for what another goroutine or host brings about.
func (t *trial) until(what string, holds func() bool) {
	for !holds() {
		if t.ctx.Err() != nil {
			t.ok(fmt.Errorf("gave up waiting until %s", what))
		}
		time.Sleep(time.Millisecond)
	}
}

func later(run func() error) <-chan error {
	outcome := make(chan error, 1)
	go func() { outcome <- run() }()
	return outcome
}
