package vfstest

import (
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/vfs/storage"
)

func checkMkdir(t *trial) {
	t.ok(t.Mkdir(t.ctx, t.path("dir"), 0o770))
	t.equal("mode of a new folder", t.lstat("dir").Mode&^fs.ModeSetgid, fs.ModeDir|0o770)
	t.write("file", "")
	for name, code := range map[string]syscall.Errno{
		"dir": syscall.EEXIST, "file": syscall.EEXIST, "missing/dir": syscall.ENOENT, "file/dir": syscall.ENOTDIR,
	} {
		t.fails("mkdir "+name, t.Mkdir(t.ctx, t.path(name), 0o755), code)
	}
	// Two callers can both pass the filesystem's check.
	t.fails("the backend's Mkdir of a folder that exists", t.backend.Mkdir(t.ctx, t.stored("dir"), 0o755), syscall.EEXIST)
	t.mkdir("dir/a/b")
	t.mkdir("dir/a/b")
	t.fails("recursive mkdir of a file", t.MkdirAll(t.ctx, t.path("file"), 0o755), syscall.EEXIST)
	t.fails("recursive mkdir below a file", t.MkdirAll(t.ctx, t.path("file/a/b"), 0o755), syscall.ENOTDIR)
	t.lists(".", "dir", "dir/a", "dir/a/b", "file")
}

func checkList(t *trial) {
	t.lists(".")
	t.mkdir("dir/sub")
	t.write("dir/sub/file", "text")
	t.write("dir2", "sibling")
	t.lists("dir", "sub", "sub/file")
	for e, err := range t.Walk(t.ctx, t.dir) {
		t.ok(err)
		listed, own := e.Info(), t.lstat(e.Path()[len(t.dir)+1:])
		t.equal("mode and size of "+e.Name+" in a listing", []any{listed.Mode, listed.Size}, []any{own.Mode, own.Size})
	}
	t.fails("listing of a file", errorOf(t.ReadDir(t.ctx, t.path("dir2"))), syscall.ENOTDIR)
	t.fails("listing of a missing folder", errorOf(t.ReadDir(t.ctx, t.path("missing"))), syscall.ENOENT)

	t.mkdir("many")
	names := make([]string, 300)
	for i := range names {
		names[i] = fmt.Sprint(i)
		t.write("many/"+names[i], "")
	}
	t.lists("many", names...)
	for _, err := range t.backend.ReadDir(t.ctx, t.stored("many")) {
		t.ok(err)
		t.write("during", "a loop may call the backend, and stop early")
		break
	}
}

func checkRemove(t *trial) {
	t.mkdir("dir/sub/empty")
	t.write("dir/sub/file", "x")
	t.write("dir2", "sibling")
	t.fails("removal of a full folder", t.remove("dir", vfs.RemoveOptions{}), syscall.ENOTEMPTY)
	t.fails("removal of a missing file", t.remove("missing", vfs.RemoveOptions{}), syscall.ENOENT)
	t.fails("removal below a file", t.remove("dir2/x", vfs.RemoveOptions{}), syscall.ENOTDIR)
	t.fails("removal of a dot", t.remove("dir/.", vfs.RemoveOptions{Recursive: true}), syscall.EINVAL)
	t.ok(t.remove("missing", vfs.RemoveOptions{Force: true}))
	t.ok(t.remove("dir/sub/empty", vfs.RemoveOptions{}))
	t.lists("dir", "sub", "sub/file")
	t.ok(t.remove("dir", vfs.RemoveOptions{Recursive: true}))
	t.gone("dir")
	t.mkdir("dir")
	t.lists(".", "dir", "dir2")
}

func checkRename(t *trial) {
	t.mkdir("dir/sub")
	t.mkdir("dir2/kept")
	t.mkdir("empty")
	t.ok(t.put("dir/sub/file", "deep", vfs.WriteOptions{Mode: 0o600}))
	t.write("a", "first")
	t.write("b", "second")
	for _, c := range []struct {
		from, to string
		code     syscall.Errno
	}{
		{"missing", "c", syscall.ENOENT}, {"a", "missing/c", syscall.ENOENT}, {"a", "empty", syscall.EISDIR},
		{"dir", "a", syscall.ENOTDIR}, {"dir", "dir2", syscall.ENOTEMPTY}, {"dir", "dir/sub/in", syscall.EINVAL},
	} {
		t.fails("rename of "+c.from+" to "+c.to, t.rename(c.from, c.to), c.code)
	}
	t.fails("rename that must not replace", t.Rename(t.ctx, t.path("a"), t.path("b"), vfs.RenameOptions{NoReplace: true}), syscall.EEXIST)
	id := t.lstat("a").ID
	t.ok(t.rename("a", "a"))
	t.ok(t.rename("a", "b"))
	t.ok(t.rename("b", "dir/c"))
	t.ok(t.rename("dir", "empty"))
	t.lists(".", "dir2", "dir2/kept", "empty", "empty/c", "empty/sub", "empty/sub/file")
	t.holds("empty/c", "first")
	t.holds("empty/sub/file", "deep")
	t.equal("ID after a rename", t.lstat("empty/c").ID, id)
	t.equal("mode after a rename", t.lstat("empty/sub/file").Mode, fs.FileMode(0o600))
}

// checkNames uses names that a query, a pattern or an encoding might mistake.
func checkNames(t *trial) {
	names := []string{"a b", "a%", "a_", "a'", "[a]", "ab", "a.b", "..a", "-", "日本語", strings.Repeat("n", 255)}
	for _, name := range names {
		t.mkdir(name)
		t.write(name+"/"+name, name)
	}
	for _, name := range names {
		t.ok(t.rename(name, "moved"))
		t.lists("moved", name)
		t.holds("moved/"+name, name)
		t.ok(t.remove("moved", vfs.RemoveOptions{Recursive: true}))
	}
	t.lists(".")
}

func checkSymlink(t *trial) {
	t.mkdir("dir/sub")
	t.write("dir/file", "text")
	t.fails("readlink of a file", errorOf(t.Readlink(t.ctx, t.path("dir/file"))), syscall.EINVAL)
	t.fails("readlink of nothing", errorOf(t.Readlink(t.ctx, t.path("missing"))), syscall.ENOENT)
	if _, ok := t.backend.(storage.Symlinker); !ok {
		t.fails("symlink", t.Symlink(t.ctx, "dir", t.path("link")), syscall.ENOTSUP)
		return
	}
	for name, target := range map[string]string{"link": "./dir//file", "sub": "dir/sub", "dangling": "later", "loop": "loop"} {
		t.ok(t.Symlink(t.ctx, target, t.path(name)))
		got, err := t.Readlink(t.ctx, t.path(name))
		t.ok(err)
		t.equal("target of "+name, got, target)
		t.equal("type of a link", t.lstat(name).Mode.Type(), fs.ModeSymlink)
		t.equal("size of a link", t.lstat(name).Size, len(target))
	}
	t.holds("link", "text")
	resolved, err := t.RealPath(t.ctx, t.path("sub/../file"))
	t.ok(err)
	t.equal("real path", resolved, t.path("dir/file"))
	t.fails("symlink over a link", t.Symlink(t.ctx, "x", t.path("dangling")), syscall.EEXIST)
	t.fails("stat of a loop", errorOf(t.Stat(t.ctx, t.path("loop"))), syscall.ELOOP)
	t.fails("stat of a dangling link", errorOf(t.Stat(t.ctx, t.path("dangling"))), syscall.ENOENT)
	t.write("dangling", "made")
	t.holds("later", "made")
	t.ok(t.rename("link", "loop"))
	t.holds("loop", "text")
	t.ok(t.remove("sub", vfs.RemoveOptions{Recursive: true}))
	t.lists(".", "dangling", "dir", "dir/file", "dir/sub", "later", "loop")
	if c, ok := t.backend.(storage.Confiner); ok && c.Confined() {
		t.fails("symlink out of a confined backend", t.Symlink(t.ctx, "../../..", t.path("out")), syscall.EACCES)
	}
}

func checkLink(t *trial) {
	t.write("file", "one")
	err := t.Link(t.ctx, t.path("file"), t.path("second"))
	_, links := t.backend.(storage.HardLinker)
	if _, opens := t.backend.(storage.Opener); !links || !opens {
		t.fails("link", err, syscall.ENOTSUP)
		return
	}
	t.ok(err)
	t.write("second", "two")
	t.holds("file", "two")
	if first := t.lstat("file"); first.ID != 0 {
		t.equal("ID of a second name", t.lstat("second").ID, first.ID)
		t.equal("count of names", first.Links, 2)
	}
	t.fails("link over a file", t.Link(t.ctx, t.path("file"), t.path("second")), syscall.EEXIST)
	t.ok(t.remove("file", vfs.RemoveOptions{}))
	t.holds("second", "two")
}
