package vfs_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/vfs/storage"
	"github.com/skills-fs/skills-fs/vfs/storage/memory"
)

// storedOp is one operation, for a real folder and for a tree at /m.
type storedOp struct {
	verb, path, other, text string
	flag, slot              int
	size                    int64
}

func storedRandomPath(r *rand.Rand) string {
	segments := []string{"a", "b", "c"}[r.IntN(3)]
	for r.IntN(5) < 2 {
		segments += "/" + []string{"a", "b", "c", "a", "b", "c", "..", ".", ""}[r.IntN(9)]
	}
	return segments
}

func storedRandomOp(r *rand.Rand, verbs []string) storedOp {
	op := storedOp{
		verb: verbs[r.IntN(len(verbs))], path: storedRandomPath(r), other: storedRandomPath(r),
		text: fmt.Sprint(r.IntN(1e6)), slot: r.IntN(3), size: []int64{0, 1, 5, 65535, 65536, 140000}[r.IntN(6)],
		flag: []int{os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_RDWR | os.O_APPEND}[r.IntN(4)],
	}
	op.flag |= []int{0, os.O_CREATE, os.O_CREATE | os.O_EXCL, os.O_TRUNC, os.O_CREATE | os.O_TRUNC}[r.IntN(5)]
	if op.verb == "symlink" && r.IntN(4) == 0 {
		op.other = "../" + op.other
	}
	return op
}

func storedOutcome(value any, err error) string {
	if err != nil {
		return vfs.CodeName(vfs.Code(err))
	}
	return fmt.Sprint("ok ", value)
}

func storedDescribe(mode fs.FileMode, size int64) string {
	if mode.IsDir() {
		size = 0
	}
	return fmt.Sprint(mode, size)
}

// storedDigest keeps a failure readable: most of a large file is a hole.
func storedDigest(data []byte, err error) string {
	return storedOutcome(fmt.Sprint(len(data), crc32.ChecksumIEEE(data)), err)
}

// storedReal is the reference: the kernel, through packages os and syscall.
type storedReal struct {
	dir   string
	files [3]*os.File
}

func (s *storedReal) do(op storedOp) string {
	path, other, f := s.dir+"/"+op.path, s.dir+"/"+op.other, s.files[op.slot]
	switch op.verb {
	case "stat", "lstat":
		info, err := map[string]func(string) (fs.FileInfo, error){"stat": os.Stat, "lstat": os.Lstat}[op.verb](path)
		if err != nil {
			return storedOutcome(nil, err)
		}
		return storedDescribe(info.Mode(), info.Size())
	case "read":
		return storedDigest(os.ReadFile(path))
	case "write", "append":
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|map[string]int{"write": os.O_TRUNC, "append": os.O_APPEND}[op.verb], 0o600)
		if err == nil {
			err = cmp.Or(storedErr(f.WriteString(op.text)), f.Close())
		}
		return storedOutcome(nil, err)
	case "mkdir":
		return storedOutcome(nil, os.Mkdir(path, 0o700))
	case "remove":
		return storedOutcome(nil, os.Remove(path))
	case "rename":
		return storedOutcome(nil, syscall.Rename(path, other))
	case "symlink":
		return storedOutcome(nil, os.Symlink(op.other, path))
	case "link":
		return storedOutcome(nil, os.Link(path, other))
	case "readlink":
		return storedOutcome(os.Readlink(path))
	case "truncate":
		return storedOutcome(nil, os.Truncate(path, op.size))
	case "open":
		opened, err := os.OpenFile(path, op.flag, 0o600)
		if err == nil {
			// Through vfs a folder is listed, never opened.
			if info, _ := opened.Stat(); info.IsDir() {
				return storedOutcome(nil, cmp.Or(opened.Close(), error(syscall.EISDIR)))
			}
			_ = f.Close()
			s.files[op.slot] = opened
		}
		return storedOutcome(nil, err)
	}
	switch {
	case f == nil:
		return ""
	case op.verb == "pwrite":
		return storedOutcome(syscall.Pwrite(int(f.Fd()), []byte(op.text), op.size))
	case op.verb == "ftruncate":
		return fmt.Sprint(f.Truncate(op.size) == nil)
	}
	return storedDigest(io.ReadAll(io.NewSectionReader(f, 0, 1<<30)))
}

type storedVirtual struct {
	storedTree
	files [3]*vfs.Handle
}

func (s *storedVirtual) do(op storedOp) string {
	ctx, path, other, f := storedCtx, "/m/"+op.path, "/m/"+op.other, s.files[op.slot]
	switch op.verb {
	case "stat", "lstat":
		info, err := s.Stat(ctx, path)
		if op.verb == "lstat" {
			info, err = s.Lstat(ctx, path)
		}
		if err != nil {
			return storedOutcome(nil, err)
		}
		return storedDescribe(info.Mode, info.Size)
	case "read":
		return storedDigest(s.ReadFile(ctx, path))
	case "write", "append":
		return storedOutcome(nil, storedErr(s.WriteFile(ctx, path, []byte(op.text), vfs.WriteOptions{Append: op.verb == "append", Mode: 0o600})))
	case "mkdir":
		return storedOutcome(nil, s.Mkdir(ctx, path, 0o700))
	case "remove":
		return storedOutcome(nil, s.rm(path))
	case "rename":
		return storedOutcome(nil, s.mv(path, other))
	case "symlink":
		return storedOutcome(nil, s.Symlink(ctx, op.other, path))
	case "link":
		return storedOutcome(nil, s.Link(ctx, path, other))
	case "readlink":
		return storedOutcome(s.Readlink(ctx, path))
	case "truncate":
		return storedOutcome(nil, s.Truncate(ctx, path, op.size))
	case "open":
		opened, err := s.Open(ctx, path, op.flag, 0o600)
		if err == nil {
			if f != nil {
				err = f.Close(ctx)
			}
			s.files[op.slot] = opened
		}
		return storedOutcome(nil, err)
	}
	switch {
	case f == nil:
		return ""
	case op.verb == "pwrite":
		return storedOutcome(f.WriteAt(ctx, []byte(op.text), op.size))
	case op.verb == "ftruncate":
		return fmt.Sprint(f.Truncate(op.size) == nil)
	}
	return storedDigest(io.ReadAll(f.IO(ctx)))
}

func storedSurvey(t *testing.T, fsys fs.FS, root string) (lines []string) {
	require.NoError(t, fs.WalkDir(fsys, root, func(name string, e fs.DirEntry, err error) error {
		if err != nil || name == root {
			return err
		}
		info, err := e.Info()
		line := name + " " + storedDescribe(info.Mode(), info.Size())
		if e.Type().IsRegular() {
			line += storedDigest(fs.ReadFile(fsys, name))
		}
		lines = append(lines, line)
		return err
	}))
	return lines
}

func TestStoredTreesAgreeWithARealFolder(t *testing.T) {
	type linking interface {
		storage.Backend
		storage.Symlinker
	}
	common := strings.Fields("stat lstat read append mkdir mkdir mkdir remove rename rename symlink readlink truncate open open pwrite pwrite ftruncate pread")
	for name, c := range map[string]struct {
		mount func(root string) vfs.MountEntry
		uid   uint32
		verbs string
	}{
		"memory":           {func(string) vfs.MountEntry { return storedMemory("/m") }, 0, "write link"},
		"memory, not root": {func(string) vfs.MountEntry { return storedMemory("/m") }, 1000, "write link"},
		"hostdir":          {func(root string) vfs.MountEntry { return storedHost("/m", root) }, 0, "write link"},
		"held":             {func(string) vfs.MountEntry { return storedCustom("/m", struct{ linking }{memory.New(1 << 30)}) }, 0, "write"},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(storedSeeds) {
				base := t.TempDir()
				kernel := &storedReal{dir: filepath.Join(base, "m")}
				require.NoError(t, os.Mkdir(kernel.dir, 0o755))
				entry := c.mount(t.TempDir())
				tree := &storedVirtual{storedTree: storedMount(t, vfs.Config{DefaultUID: c.uid, RootOwned: true, NoSys: true}, entry)}
				storedCompare(t, seed, append(strings.Fields(c.verbs), common...), kernel, tree, entry.Kind == vfs.KindHostDir)
				require.Equal(t, storedSurvey(t, os.DirFS(base), "m"), storedSurvey(t, tree.FS(storedCtx), "m"), "seed %d", seed)
			}
		})
	}
}

const storedSeeds = 40

// storedExcused reports whether both sides refused op, in a case where POSIX
// leaves the choice of code open.
func storedExcused(op storedOp, kernel *storedReal, want, got string) bool {
	asFolder := func(path string) bool { return strings.HasSuffix(path, "/") || strings.HasSuffix(path, ".") }
	switch {
	case !strings.HasPrefix(want, "E") || !strings.HasPrefix(got, "E"):
		return false
	case op.verb == "rename":
		// If both paths are at fault, either may be blamed.
		return asFolder(op.path) || asFolder(op.other) || got == kernel.do(storedOp{verb: "lstat", path: op.path})
	case op.verb == "remove":
		return got == "EINVAL" && strings.HasSuffix(strings.TrimRight(op.path, "/"), ".")
	}
	creates := op.verb == "write" || op.verb == "append" || op.verb == "open" && op.flag&os.O_CREATE != 0
	path := kernel.dir + "/" + op.path
	for range 5 { // the spelling may be that of a link's target
		if target, err := os.Readlink(path); err == nil && !asFolder(path) {
			path = path[:strings.LastIndexByte(path, '/')+1] + target
		}
	}
	return creates && asFolder(path)
}

func storedCompare(t *testing.T, seed uint64, verbs []string, kernel *storedReal, tree *storedVirtual, onHost bool) {
	r := rand.New(rand.NewPCG(seed, 0))
	var history []string
	// The paths start deep, and one that climbs by more than a level is left out.
	const deep = "1/2/3/4/5/"
	require.NoError(t, os.MkdirAll(kernel.dir+"/"+deep, 0o700))
	require.NoError(t, tree.MkdirAll(storedCtx, "/m/"+deep, 0o700))
	var above []fs.FileInfo
	for _, dir := range []string{"", "1", "1/2", "1/2/3"} {
		info, err := os.Stat(kernel.dir + "/" + dir)
		require.NoError(t, err)
		above = append(above, info)
	}
	inside := func(path string) bool {
		for i := len(deep); i <= len(path); i++ {
			if i == len(path) || path[i] == '/' {
				info, err := os.Stat(kernel.dir + "/" + path[:i])
				if err != nil || slices.ContainsFunc(above, func(dir fs.FileInfo) bool { return os.SameFile(dir, info) }) {
					return err != nil
				}
			}
		}
		return true
	}
	for range 250 {
		op := storedRandomOp(r, verbs)
		op.path = deep + op.path
		switch {
		case op.verb != "symlink":
			op.other = deep + op.other
		case strings.Contains(strings.TrimPrefix(op.other, "../"), "..") && onHost, strings.Count(op.other, "..") > 1:
			continue // a hostdir refuses ".." after what may be a link
		}
		if !inside(op.path) || op.verb != "symlink" && !inside(op.other) {
			continue
		}
		if onHost && op.verb == "write" {
			op.verb = "append" // a whole write replaces the file, which its open handles do not follow
		}
		want, got := kernel.do(op), tree.do(op)
		history = append(history, fmt.Sprintf("%+v: %s", op, want))
		if storedExcused(op, kernel, want, got) {
			continue
		}
		if got != want {
			t.Fatalf("seed %d: the last step gave %s:\n%s", seed, got, strings.Join(history, "\n"))
		}
	}
	for i := range kernel.files {
		if kernel.files[i] != nil {
			require.NoError(t, cmp.Or(kernel.files[i].Close(), tree.files[i].Close(storedCtx)))
		}
	}
}
