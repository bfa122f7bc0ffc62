package vfstest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing/iotest"
	"time"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/vfs/storage"
)

func checkStat(t *trial) {
	t.write("file", "12345")
	t.mkdir("dir")
	t.equal("type of the root", t.lstat("../..").Mode.Type(), fs.ModeDir)
	t.equal("type of a folder", t.lstat("dir").Mode.Type(), fs.ModeDir)
	t.equal("type of a file", t.lstat("file").Mode.Type(), fs.FileMode(0))
	t.holds("dir/../file", "12345")
	t.equal("ModTime is recent", time.Since(t.lstat("file").ModTime).Abs() < time.Hour, true)
	t.equal("ModTime of an unchanged file", t.lstat("file").ModTime.Equal(t.lstat("file").ModTime), true)
	t.gone("missing")
	t.gone("missing/below")
	t.fails("stat below a file", errorOf(t.Stat(t.ctx, t.path("file/below"))), syscall.ENOTDIR)
	t.fails("stat of a file as a folder", errorOf(t.Stat(t.ctx, t.path("file/"))), syscall.ENOTDIR)
	for name, want := range map[string]bool{"file": true, "dir": true, "missing": false, "file/below": false} {
		exists, err := t.Exists(t.ctx, t.path(name))
		t.ok(err)
		t.equal(name+" exists", exists, want)
	}
}

func checkRead(t *trial) {
	noise := make([]byte, 1<<20+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it never fails
	for _, text := range []string{"", "\x00\xff\x00", string(noise)} {
		t.write("file", text)
		t.holds("file", text)
	}
	t.write("file", "one\r\n\nthree")
	data, err := t.ReadFile(t.ctx, t.path("file"))
	t.ok(err)
	clear(data) // which is the caller's own
	var lines []string
	for line, err := range t.ReadLines(t.ctx, t.path("file")) {
		t.ok(err)
		lines = append(lines, line)
	}
	t.equal("lines, after a reader changed its slice", lines, []string{"one", "", "three"})
	t.fails("read of a missing file", errorOf(t.ReadFile(t.ctx, t.path("missing"))), syscall.ENOENT)
	t.fails("read of a folder", errorOf(t.ReadFile(t.ctx, t.dir)), syscall.EISDIR)
}

func checkWrite(t *trial) {
	t.ok(t.put("file", "a long text", vfs.WriteOptions{Mode: 0o660}))
	t.equal("mode of a new file", t.lstat("file").Mode, fs.FileMode(0o660))
	t.write("file", "short")
	t.holds("file", "short")
	t.equal("mode of a replaced file", t.lstat("file").Mode, fs.FileMode(0o660))
	t.ok(t.put("file", "er", vfs.WriteOptions{Append: true}))
	t.fails("exclusive write to a file", t.put("file", "x", vfs.WriteOptions{Exclusive: true}), syscall.EEXIST)
	t.holds("file", "shorter")
	t.ok(t.put("appended", "a", vfs.WriteOptions{Append: true}))
	t.holds("appended", "a")
	t.ok(t.put("exclusive", "e", vfs.WriteOptions{Exclusive: true}))
	t.holds("exclusive", "e")
	t.mkdir("dir")
	t.fails("write to a folder", t.put("dir", "x", vfs.WriteOptions{}), syscall.EISDIR)
	t.fails("write in a missing folder", t.put("missing/file", "x", vfs.WriteOptions{}), syscall.ENOENT)
	t.fails("write below a file", t.put("file/below", "x", vfs.WriteOptions{}), syscall.ENOTDIR)
}

func checkAtomic(t *trial) {
	t.write("old", "kept")
	for _, opts := range []vfs.WriteOptions{{}, {Append: true}, {Exclusive: true}} {
		for _, name := range []string{"old", "new"} {
			cut := io.MultiReader(strings.NewReader("partial"), iotest.ErrReader(errors.New("cut short")))
			t.equal("a write whose source fails is an error", errorOf(t.WriteFrom(t.ctx, t.path(name), cut, opts)) != nil, true)
		}
		t.holds("old", "kept")
		t.lists(".", "old")
	}
}

func (t *trial) writeAt(h *vfs.Handle, text string, off int64) {
	n, err := h.WriteAt(t.ctx, []byte(text), off)
	t.ok(err)
	t.equal("bytes written", n, len(text))
}

func (t *trial) reads(h *vfs.Handle, want string) {
	data, err := io.ReadAll(h.IO(t.ctx))
	t.ok(err)
	t.equal("content of the open "+h.Path(), string(data), want)
	info, err := h.Stat()
	t.ok(err)
	t.equal("size of the open "+h.Path(), info.Size, len(want))
}

func checkOpen(t *trial) {
	t.fails("open of a missing file", errorOf(t.Open(t.ctx, t.path("file"), os.O_RDWR, 0)), syscall.ENOENT)
	h := t.open("file", os.O_RDWR|os.O_CREATE|os.O_EXCL)
	t.holds("file", "")
	reader := t.open("file", os.O_RDONLY)
	t.writeAt(h, "hello", 0)
	t.writeAt(h, "!", 7)
	t.reads(reader, "hello\x00\x00!")
	t.holds("file", "hello\x00\x00!")
	t.ok(h.Truncate(2))
	t.ok(h.Truncate(4))
	t.writeAt(t.open("file", os.O_WRONLY|os.O_APPEND), "end", 0)
	t.reads(h, "he\x00\x00end")
	t.ok(h.Sync())
	data, err := t.backend.ReadFile(t.ctx, t.stored("file"))
	t.ok(err)
	t.equal("what the backend has after Sync", string(data), "he\x00\x00end")
	h = t.open("file", os.O_WRONLY|os.O_TRUNC)
	t.reads(reader, "")
	t.ok(h.Close(t.ctx))
	t.holds("file", "")
}

func checkOpenNames(t *trial) {
	t.mkdir("dir")
	t.write("dir/file", "old")
	old := t.open("dir/file", os.O_RDWR)
	h := t.open("dir/temp", os.O_WRONLY|os.O_CREATE)
	t.writeAt(h, "new", 0)
	t.ok(h.Sync())
	t.ok(t.rename("dir/temp", "dir/file"))
	t.ok(t.rename("dir", "moved"))
	t.writeAt(h, "er", 3)
	t.ok(h.Close(t.ctx))
	t.writeAt(old, "b", 0)
	t.reads(old, "bld")
	t.ok(old.Close(t.ctx))
	t.holds("moved/file", "newer")

	h = t.open("moved/file", os.O_RDWR)
	t.ok(t.remove("moved/file", vfs.RemoveOptions{}))
	t.writeAt(h, "f", 0)
	t.reads(h, "fewer")
	t.ok(h.Close(t.ctx))
	t.lists(".", "moved")
}

func checkAttributes(t *trial) {
	h := t.open("file", os.O_WRONLY|os.O_CREATE)
	t.writeAt(h, "text", 0)
	t.ok(h.SetAttr(vfs.Attr{Mode: new(fs.FileMode(0o750))}))
	t.equal("mode after a change through a handle", t.lstat("file").Mode, fs.FileMode(0o750))
	t.ok(t.SetAttr(t.ctx, t.path("file"), vfs.Attr{Mode: new(fs.FileMode(0o600))}))
	t.ok(t.SetAttr(t.ctx, t.path("file"), vfs.Attr{ModTime: time.Now()}))
	t.equal("mode after a change", t.lstat("file").Mode, fs.FileMode(0o600))
	t.writeAt(h, "s", 4)
	past := time.Unix(1e9, 0)
	err := h.SetAttr(vfs.Attr{ModTime: past})
	t.ok(h.Close(t.ctx))
	t.holds("file", "texts")
	t.mkdir("dir")
	dirErr := t.SetAttr(t.ctx, t.path("dir"), vfs.Attr{Mode: new(fs.FileMode(0o700))})
	if _, ok := t.backend.(storage.AttrSetter); !ok {
		t.fails("change of a folder's mode", dirErr, syscall.ENOTSUP)
		return
	}
	t.ok(errors.Join(err, dirErr))
	t.equal("ModTime after a change", t.lstat("file").ModTime.Unix(), past.Unix())
	t.equal("mode of a folder after a change", t.lstat("dir").Mode, fs.ModeDir|0o700)
	t.write("file", "new")
	t.equal("a write moves ModTime", t.lstat("file").ModTime.After(past), true)
}

func checkSpace(t *trial) {
	total, free, err := t.Space(t.ctx, t.dir)
	if _, ok := t.backend.(storage.Sizer); !ok {
		t.fails("space", err, syscall.ENOTSUP)
		return
	}
	t.ok(err)
	t.equal("the free space is within the total", 0 <= free && free <= total, true)
}

func checkConcurrent(t *trial) {
	const workers, rounds, size = 4, 6, 40_000
	record := func(worker int) string { return strings.Repeat(fmt.Sprint(worker), size) }
	whole := func(text string) bool { return len(text) == size && strings.Count(text, text[:1]) == size }
	t.write("replaced", record(0))
	failures, wins := make([]error, workers), make([]bool, workers)
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() {
			err := t.put("once", record(w), vfs.WriteOptions{Exclusive: true})
			if wins[w] = err == nil; vfs.Code(err) == syscall.EEXIST {
				err = nil
			}
			for range rounds {
				data, readErr := t.ReadFile(t.ctx, t.path("replaced"))
				if readErr == nil && !whole(string(data)) {
					readErr = errors.New("a reader saw a part of a write")
				}
				source := iotest.HalfReader(strings.NewReader(record(w)))
				err = errors.Join(err, readErr, t.put("replaced", record(w), vfs.WriteOptions{}),
					errorOf(t.WriteFrom(t.ctx, t.path("log"), source, vfs.WriteOptions{Append: true})),
					t.MkdirAll(t.ctx, t.path("a/b/c"), 0o755))
			}
			failures[w] = err
		})
	}
	wg.Wait()
	t.ok(errors.Join(failures...))
	winner := slices.Index(wins, true)
	t.equal("one exclusive write wins", winner >= 0 && !slices.Contains(wins[winner+1:], true), true)
	t.holds("once", record(winner))
	log, err := t.ReadFile(t.ctx, t.path("log"))
	t.ok(err)
	t.equal("bytes appended", len(log), workers*rounds*size)
	for part := range slices.Chunk(log, size) {
		t.equal("an append is whole", whole(string(part)), true)
	}
}
