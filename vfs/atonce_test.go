package vfs_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestAtOnceReachesNothingThatCouldWait(t *testing.T) {
	bubble(t, "", func(t *testing.T) {
		failures := 0
		r := rigWith(t, vfs.Config{Observers: []vfs.Observer{vfs.ObserverFunc(func(op vfs.Operation) {
			if op.Err != nil {
				failures++
			}
		})}}, blobAt("/blob", "text"), queryAt("/live"), cached(queryAt("/cached")), actionAt("/send"), listAt("/dir"),
			mountEntry{Path: "/q", Kind: vfs.KindStream}, mountEntry{Path: "/mem", Kind: vfs.KindMemory},
			mountEntry{Path: "/disks/host", Kind: vfs.KindHostDir, Root: t.TempDir()})
		r.write("/q", "kept\n")
		for _, name := range []string{"live", "send", "q", "disks/host"} {
			require.NoError(t, r.Symlink(bg, "/"+name, "/mem/"+name[:1]))
		}
		r.says(`["x"]`)
		r.text("/cached")
		require.NoError(t, r.statErr("/dir/x"))
		calls, ctx := len(r.seen()), vfs.AtOnce(bg)
		ops := map[string]func(string) error{
			"stat":   func(p string) error { return storedErr(r.Stat(ctx, p)) },
			"list":   func(p string) error { return storedErr(r.ReadDir(ctx, p)) },
			"view":   func(p string) error { return storedErr(r.View(ctx, p)) },
			"borrow": func(p string) error { return storedErr(r.Borrow(ctx, p)) },
			"open":   func(p string) error { return storedErr(r.Open(ctx, p, os.O_RDONLY, 0)) },
			"write":  func(p string) error { return storedErr(r.WriteFile(ctx, p, []byte("{}"), vfs.WriteOptions{})) },
			"mkdir":  func(p string) error { return r.MkdirAll(ctx, p, 0o755) },
		}
		for op, paths := range map[string][]string{
			"stat": {"/live", "/q", "/dir/x", "/mem/l"}, "list": {"/", "/mem"}, "write": {"/mem/f"},
			"view": {"/blob", "/cached", "/send"}, "borrow": {"/blob", "/cached"},
		} {
			for _, path := range paths {
				assert.NoError(t, ops[op](path), "%s %s", op, path)
			}
		}
		time.Sleep(24 * time.Hour)
		unread := []string{"/live", "/cached", "/mem/l", "/q", "/q.wait", "/q.peek", "/sys/status", "/disks/host/f"}
		for op, paths := range map[string][]string{
			"stat": {"/dir/x", "/disks/host", "/mem/d"}, "list": {"/dir", "/disks", "/mem/d"}, "mkdir": {"/mem/d/a/b"},
			"write": {"/send", "/mem/s", "/mem/q", "/mem/d/f"}, "view": unread, "borrow": unread, "open": unread,
		} {
			for _, path := range paths {
				assert.ErrorIs(t, ops[op](path), vfs.ErrWouldWait, "%s %s", op, path)
			}
		}
		assert.Len(t, r.seen(), calls)
		assert.Zero(t, failures)
		r.reads("/q", "kept\n")
	})
}
