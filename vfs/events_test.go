package vfs_test

import (
	"context"
	"errors"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func (r rig) subscribe(prefix string, opts vfs.SubscribeOptions) *vfs.Subscription {
	r.t.Helper()
	s, err := r.Subscribe(bg, prefix, opts)
	require.NoError(r.t, err)
	r.t.Cleanup(s.Close)
	return s
}

// hears checks all the events that wait, within a bubble.
func (r rig) hears(s *vfs.Subscription, want ...string) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(bg, time.Second)
	defer cancel()
	var got []string
	for e, err := s.Next(ctx); err == nil; e, err = s.Next(ctx) {
		got = append(got, string(e.Kind)+" "+e.Path)
	}
	require.Equal(r.t, want, got)
}

func TestEvents(t *testing.T) {
	bubble(t, "come from what succeeds below a prefix", func(t *testing.T) {
		r := newRig(t, actionAt("/a/:id/send"), streamAt("/a/q"), actionAt("/ab"), linkAt("/alias", "a"))
		all, stream := r.subscribe("alias/", vfs.SubscribeOptions{}), r.subscribe("/a/q", vfs.SubscribeOptions{})
		r.write("/alias/7/send", "{}")
		r.write("/ab", "{}")
		r.write("/a/q", "x\n")
		r.failsWith(errors.New("no"))
		require.Error(t, r.put("/a/8/send", "{}"))
		r.hears(all, "write /a/7/send", "write /a/q")
		r.hears(stream, "write /a/q")
		r.fails(syscall.EINVAL, storedErr(r.Subscribe(bg, "\x00", vfs.SubscribeOptions{})))
	})
	bubble(t, "tell what a reload changed", func(t *testing.T) {
		r := newRig(t, blobAt("/same", ""), blobAt("/changed", "1"), blobAt("/old/f", ""), blobAt("/turns", ""))
		s := r.subscribe("/", vfs.SubscribeOptions{})
		r.reload(blobAt("/same", ""), blobAt("/changed", "2"), blobAt("/new/f", ""), dirAt("/turns"), blobAt("/same2/:id", ""))
		r.hears(s, "remove /turns", "remove /old/f", "remove /old", "create /new", "create /new/f", "create /turns", "create /same2", "write /changed")
	})
	bubble(t, "overflow, and stall nobody", func(t *testing.T) {
		r := newRig(t, actionAt("/d/send"))
		s := r.subscribe("/d", vfs.SubscribeOptions{Buffer: 2})
		for range 5 {
			r.write("/d/send", "{}")
		}
		r.hears(s, "write /d/send", "write /d/send", "overflow /d")
	})
	bubble(t, "can leave out one's own front end", func(t *testing.T) {
		r := newRig(t, actionAt("/:id"))
		web := r.by(vfs.Caller{Origin: "web"})
		s := web.subscribe("/", vfs.SubscribeOptions{SkipOwnOrigin: true})
		web.write("/own", "{}")
		r.write("/other", "{}")
		r.hears(s, "write /other")
	})
}
