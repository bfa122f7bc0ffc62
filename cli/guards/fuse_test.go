//go:build linux

package guards

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/skills-fs/skills-fs/fuse"
)

func needFUSE(t *testing.T) {
	if err := fuse.Available(); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
}

// awaitReleases keeps earlier files out of the count in /sys/metrics. The kernel
// releases a file only some time after its close has returned.
func (w *world) awaitReleases() {
	for giveUp := time.Now().Add(10 * time.Second); time.Now().Before(giveUp); time.Sleep(time.Millisecond) {
		for _, sample := range w.fs.Stats() {
			if sample.Name == "skills_fs_open_handles" && sample.Value == 0 {
				return
			}
		}
	}
}

func mounted(w *world) map[string]operation {
	needFUSE(w.T)
	dir := w.TempDir()
	server, err := fuse.Mount(w.fs, dir, fuse.Options{AllowSelf: true})
	require.NoError(w, err)
	w.Cleanup(func() { require.NoError(w, server.Unmount(context.Background())) })

	describe := func(info os.FileInfo, err error) string {
		if err != nil {
			return tell(err)
		}
		return tell(info.Mode())
	}
	spare := func(p string) string {
		_ = os.WriteFile(dir+beside(p, "spare.md"), nil, 0o644)
		return dir + beside(p, "spare.md")
	}
	operations := map[string]operation{
		"stat":        func(p string) string { return describe(os.Stat(dir + p)) },
		"lstat":       func(p string) string { return describe(os.Lstat(dir + p)) },
		"statfs":      func(p string) string { return tell(unix.Statfs(dir+p, new(unix.Statfs_t))) },
		"access":      func(p string) string { return tell(unix.Access(dir+p, unix.R_OK|unix.W_OK)) },
		"getxattr":    func(p string) string { return tell(unix.Getxattr(dir+p, "user.x", nil)) },
		"readlink":    func(p string) string { return tell(os.Readlink(dir + p)) },
		"read":        func(p string) string { w.awaitReleases(); return text(os.ReadFile(dir + p)) },
		"getdents":    func(p string) string { return tell(os.ReadDir(dir + p)) },
		"write":       func(p string) string { return tell(os.WriteFile(dir+p, []byte("x"), 0o644)) },
		"truncate":    func(p string) string { return tell(os.Truncate(dir+p, 1)) },
		"chmod":       func(p string) string { return tell(os.Chmod(dir+p, 0o750)) },
		"utimes":      func(p string) string { return tell(os.Chtimes(dir+p, time.Unix(1, 0), time.Unix(1, 0))) },
		"mkdir":       func(p string) string { return tell(os.Mkdir(dir+p, 0o755)) },
		"unlink":      func(p string) string { return tell(unix.Unlink(dir + p)) },
		"rmdir":       func(p string) string { return tell(unix.Rmdir(dir + p)) },
		"rename from": func(p string) string { return tell(unix.Rename(dir+p, dir+beside(p, "moved.md"))) },
		"rename to":   func(p string) string { return tell(unix.Renameat2(0, spare(p), 0, dir+p, unix.RENAME_NOREPLACE)) },
		"link at":     func(p string) string { return tell(os.Link(spare(p), dir+p)) },
		"link to": func(p string) string {
			return tell(os.Link(dir+p, dir+beside(p, "second.md")), os.Remove(dir+beside(p, "second.md")))
		},
		"symlink at": func(p string) string { return tell(os.Symlink("spare.md", dir+p)) },
		"symlink to": func(p string) string {
			name := fmt.Sprintf("%s/mem/%x.md", dir, p)
			return tell(os.Symlink(".."+p, name)) + describe(os.Stat(name))
		},
	}
	for name, do := range operations {
		operations[name] = func(p string) string { return strings.ReplaceAll(do(p), dir, "") }
	}
	return operations
}
