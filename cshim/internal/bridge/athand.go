package bridge

import (
	"context"
	"encoding/json"
	"path"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// impatient makes whatever would wait fail instead.
var impatient = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

// mayList reports whether resolving a path may ask a provider for a listing, as
// a name that starts with a dot can.
func mayList(path string) bool { return strings.HasPrefix(path, ".") || strings.Contains(path, "/.") }

// atHand reports whether a call will end without waiting for anything, so that it
// can run on its caller's thread.
func atHand(c *call, op string) bool {
	switch target, _ := lookup[target](c.target); t := target.(type) {
	case *file:
		return t.atHand
	case *filesystem:
		switch op {
		case "stat", "lstat", "exists", "readlink", "realpath":
			_, found := t.mountAtHand(c.args)
			return found
		case "read", "write", "open", "list", "mkdir", "remove":
			mount, found := t.mountAtHand(c.args)
			return found && mount.Kind == vfs.KindMemory
		}
	}
	return false
}

// brief reports whether the work of a call has a small bound.
func brief(c *call, op string) bool {
	switch op {
	case "stat", "lstat", "exists", "readlink", "realpath", "mkdir":
		return true
	case "write":
		return len(c.data) <= 64<<10
	}
	return false
}

// mountAtHand finds the mount that a call's path leads to, or else its folder's.
func (f *filesystem) mountAtHand(args []byte) (*vfs.MountEntry, bool) {
	var a at
	if json.Unmarshal(args, &a) != nil || mayList(a.path()) {
		return nil, false
	}
	found, err := f.tree.RealPath(impatient, a.path())
	if vfs.Code(err) == syscall.ENOENT {
		// A link that dangles may do so anywhere.
		if _, err = f.tree.MountOf(impatient, a.path()); vfs.Code(err) != syscall.ENOENT {
			return nil, false
		}
		found, err = f.tree.RealPath(impatient, path.Dir(a.path()))
	}
	if err != nil {
		return nil, false
	}
	mount, err := f.tree.MountOf(impatient, found)
	return mount, err == nil
}
