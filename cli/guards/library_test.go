//go:build linux

package guards

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func (w *world) agent() vfs.Client {
	caller, ok := w.fs.Authenticate(user, password)
	require.True(w, ok)
	return w.fs.As(caller)
}

func tell(values ...any) string { return fmt.Sprintf("%q", fmt.Sprint(values...)) }

func text(data []byte, err error) string { return tell(string(data), err) }

// beside names an entry in the area of a path, so that the two share a mount.
func beside(probe, name string) string {
	return path.Join("/", strings.Split(probe, "/")[1], name)
}

func library(w *world) map[string]operation {
	c, ctx := w.agent(), w.Context()
	describe := func(info vfs.Info, err error) string { return tell(info.Name, info.Mode, info.Kind, info.Action, err) }
	open := func(flag int) operation {
		return func(p string) string {
			h, err := c.Open(ctx, p, flag, 0o644)
			if err == nil {
				err = h.Close(ctx)
			}
			return tell(err)
		}
	}
	// spare is a new file that the caller may give another name.
	spare := func(p string) string {
		_, _ = c.WriteFile(ctx, beside(p, "spare.md"), nil, vfs.WriteOptions{})
		return beside(p, "spare.md")
	}
	operations := map[string]operation{
		"Stat":     func(p string) string { return describe(c.Stat(ctx, p)) },
		"Lstat":    func(p string) string { return describe(c.Lstat(ctx, p)) },
		"Exists":   func(p string) string { return tell(c.Exists(ctx, p)) },
		"Access":   func(p string) string { return tell(c.Access(ctx, p, vfs.AccessRead|vfs.AccessWrite)) },
		"RealPath": func(p string) string { return tell(c.RealPath(ctx, p)) },
		"Readlink": func(p string) string { return tell(c.Readlink(ctx, p)) },
		"MountOf":  func(p string) string { _, err := c.MountOf(ctx, p); return tell(err) },
		"Space":    func(p string) string { _, _, err := c.Space(ctx, p); return tell(err) },
		"ReadFile": func(p string) string { return text(c.ReadFile(ctx, p)) },
		"io/fs":    func(p string) string { return tell(fs.Glob(c.FS(ctx), p[1:]+"*")) },
		"Walk": func(p string) (seen string) {
			for e, err := range c.Walk(ctx, p) {
				seen += tell(e.Name, err)
			}
			return seen
		},
		"Open to read": open(os.O_RDONLY), "Open to append": open(os.O_WRONLY | os.O_APPEND), "Open to create": open(os.O_WRONLY | os.O_CREATE | os.O_EXCL),
		"WriteFile":   func(p string) string { return text(c.WriteFile(ctx, p, []byte("x"), vfs.WriteOptions{})) },
		"Truncate":    func(p string) string { return tell(c.Truncate(ctx, p, 1)) },
		"SetAttr":     func(p string) string { return tell(c.SetAttr(ctx, p, vfs.Attr{Mode: new(fs.FileMode(0o750))})) },
		"Mkdir":       func(p string) string { return tell(c.Mkdir(ctx, p, 0o755)) },
		"MkdirAll":    func(p string) string { return tell(c.MkdirAll(ctx, p, 0o755)) },
		"Remove":      func(p string) string { return tell(c.Remove(ctx, p, vfs.RemoveOptions{})) },
		"Remove all":  func(p string) string { return tell(c.Remove(ctx, p, vfs.RemoveOptions{Recursive: true})) },
		"Rename from": func(p string) string { return tell(c.Rename(ctx, p, beside(p, "moved.md"), vfs.RenameOptions{})) },
		"Rename to":   func(p string) string { return tell(c.Rename(ctx, spare(p), p, vfs.RenameOptions{NoReplace: true})) },
		"Link at":     func(p string) string { return tell(c.Link(ctx, spare(p), p)) },
		"Link to": func(p string) string {
			return tell(c.Link(ctx, p, beside(p, "second.md")), c.Remove(ctx, beside(p, "second.md"), vfs.RemoveOptions{}))
		},
		"Symlink at": func(p string) string { return tell(c.Symlink(ctx, "spare.md", p)) },
		"Symlink to": func(p string) string {
			name := "/mem/" + strings.ReplaceAll(fmt.Sprintf("%x.md", p), "/", "")
			return tell(c.Symlink(ctx, p, name)) + describe(c.Lstat(ctx, name)) + text(c.ReadFile(ctx, name))
		},
		"Lock": func(p string) string {
			locker := c.NewLocker()
			defer locker.Close()
			return tell(locker.Lock(ctx, p, vfs.LockOptions{})) + tell(c.Locked(ctx, p)) + tell(locker.Unlock(ctx, p))
		},
		"Subscribe": once(func() string { return heard(w, c) }),
		"SkillFolder": once(func() string {
			folder, err := c.SkillFolder(ctx, vfs.DefaultSkill("all"), "/mnt")
			return fmt.Sprintf("%+v %v", folder, err)
		}),
	}
	for name, do := range operations {
		operations[name] = func(p string) string { return do(p) + text(c.ReadFile(ctx, "/sys/error")) }
	}
	return operations
}

// heard gives the events of a subscription to each probe.
func heard(w *world, c vfs.Client) (events string) {
	var subscriptions []*vfs.Subscription
	for _, p := range probes() {
		s, err := c.Subscribe(w.Context(), p, vfs.SubscribeOptions{})
		require.NoError(w, err)
		defer s.Close()
		subscriptions = append(subscriptions, s)
	}
	w.stir()
	w.write("/mem/note.md", "which a hidden link leads to")
	ended, end := context.WithCancel(w.Context())
	end() // so that Next gives only what is queued
	for i, s := range subscriptions {
		for e, err := s.Next(ended); err == nil; e, err = s.Next(ended) {
			events += tell(probes()[i], e)
		}
	}
	require.Contains(w, events, sentinel)
	return events
}
