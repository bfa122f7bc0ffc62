//go:build unix

package vfs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestStoredPermissionsOfOtherUsers(t *testing.T) {
	entries := []vfs.MountEntry{storedMemory("/m")}
	if os.Getuid() == 0 { // nobody else can give a host file away
		entries = append(entries, storedHost("/m", t.TempDir()))
	}
	for _, entry := range entries {
		t.Run(string(entry.Kind), func(t *testing.T) {
			entry.Mode = 0o755
			owner := storedMount(t, vfs.Config{DefaultUID: 500, DefaultGID: 500}, entry)
			root, ann, bob := owner.as(0, 0), owner.as(1001, 100), owner.as(1002, 200)
			chmod := func(s storedTree, path string, mode fs.FileMode) error {
				return s.SetAttr(storedCtx, path, vfs.Attr{Mode: &mode})
			}
			owned := func(path string, uid, gid uint32) {
				t.Helper()
				info := root.info(path)
				require.Equal(t, []uint32{uid, gid}, []uint32{info.UID, info.GID}, path)
			}
			storedFails(t, syscall.EACCES, ann.put("/m/f", "x"))
			storedFails(t, syscall.EPERM, chmod(owner, "/m", 0o777))
			require.NoError(t, owner.Mkdir(storedCtx, "/m/tmp", fs.ModeSticky|0o777))
			ann.write("/m/tmp/f", "ann")
			ann.mkdir("/m/tmp/d/e")
			ann.open("/m/tmp/d/e/opened", os.O_CREATE|os.O_WRONLY, "x")
			require.NoError(t, ann.Symlink(storedCtx, "f", "/m/tmp/l"))
			for _, name := range []string{"f", "d", "d/e/opened", "l"} {
				owned("/m/tmp/"+name, 1001, 100)
			}
			bob.holds("/m/tmp/f", "ann")
			bob.write("/m/tmp/b", "bob")
			storedFails(t, syscall.EACCES, bob.put("/m/tmp/f", "x"))
			storedFails(t, syscall.EACCES, bob.rm("/m/tmp/d/e/opened"))
			for _, err := range []error{
				bob.rm("/m/tmp/f"), bob.mv("/m/tmp/f", "/m/tmp/g"), bob.mv("/m/tmp/b", "/m/tmp/f"),
				bob.Link(storedCtx, "/m/tmp/f", "/m/tmp/g"), chmod(bob, "/m/tmp/f", 0o666),
				bob.SetAttr(storedCtx, "/m/tmp/f", vfs.Attr{ModTime: time.Now()}),
				ann.SetAttr(storedCtx, "/m/tmp/f", vfs.Attr{UID: new(uint32(1002))}),
				ann.SetAttr(storedCtx, "/m/tmp/f", vfs.Attr{GID: new(uint32(200))}),
			} {
				storedFails(t, syscall.EPERM, err)
			}
			require.NoError(t, chmod(ann, "/m/tmp/f", 0o666))
			bob.write("/m/tmp/f", "bob")
			owned("/m/tmp/f", 1001, 100)
			require.NoError(t, owner.rm("/m/tmp/b"), "the owner of a sticky folder may")

			require.NoError(t, chmod(ann, "/m/tmp/d", 0o700))
			for _, s := range []storedTree{bob, owner} {
				storedFails(t, syscall.EACCES, storedErr(s.Stat(storedCtx, "/m/tmp/d/e/opened")))
				storedFails(t, syscall.EACCES, storedErr(s.ReadDir(storedCtx, "/m/tmp/d")))
			}
			root.holds("/m/tmp/d/e/opened", "x")
			require.NoError(t, root.Remove(storedCtx, "/m/tmp/d", vfs.RemoveOptions{Recursive: true}))

			owner.mkdir("/m/team")
			require.NoError(t, root.SetAttr(storedCtx, "/m/team", vfs.Attr{GID: new(uint32(300)), Mode: new(fs.ModeSetgid | 0o777)}))
			owned("/m/team", 500, 300)
			ann.mkdir("/m/team/a")
			ann.write("/m/team/a/f", "")
			owned("/m/team/a/f", 1001, 300)
		})
	}
}

func TestStoredOwnerIsStoppedByItsOwnFolders(t *testing.T) {
	for _, atBirth := range []bool{true, false} {
		s := storedMount(t, vfs.Config{DefaultUID: 500, DefaultGID: 500}, storedMemory("/m"))
		s.mkdir("/m/a/b")
		s.write("/m/a/b/f", "x")
		require.NoError(t, s.SetAttr(storedCtx, "/m/a/b", vfs.Attr{Mode: new(fs.FileMode(0o500))}))
		storedFails(t, syscall.EACCES, s.rm("/m/a/b/f"))
		storedFails(t, syscall.EACCES, s.put("/m/a/b/g", "x"))
		if atBirth {
			require.NoError(t, s.Mkdir(storedCtx, "/m/a/shut", 0o600))
		} else {
			s.mkdir("/m/a/shut/in")
			require.NoError(t, s.SetAttr(storedCtx, "/m/a/shut", vfs.Attr{Mode: new(fs.FileMode(0o600))}))
		}
		storedFails(t, syscall.EACCES, storedErr(s.Stat(storedCtx, "/m/a/shut/in")))
	}
}

func TestStoredNamesRespectAProfile(t *testing.T) {
	s := storedMount(t, vfs.Config{})
	require.NoError(t, s.FileSystem().Reload(vfs.Tree{
		Mounts:   []vfs.MountEntry{storedMemory("/m")},
		Profiles: map[string]vfs.Profile{"p": {Read: []string{"/m/docs/**"}, Write: []string{"/m/own/**", "/m/mixed", "/m/flat"}}},
	}))
	for _, dir := range []string{"/m/docs", "/m/own", "/m/mixed"} {
		s.mkdir(dir)
		s.write(dir+"/f", "text")
	}
	caller := s.Caller()
	caller.Profile = "p"
	p := storedTree{s.FileSystem().As(caller), t}
	p.mkdir("/m/own/d")
	storedFails(t, syscall.EACCES, p.Link(storedCtx, "/m/docs/f", "/m/own/g"))
	storedFails(t, syscall.EACCES, p.mv("/m/mixed", "/m/own/g"))
	storedFails(t, syscall.EACCES, p.mv("/m/own/d", "/m/flat"))
	storedFails(t, syscall.EACCES, p.Remove(storedCtx, "/m/mixed", vfs.RemoveOptions{Recursive: true}))
	s.holds("/m/mixed/f", "text")
}

// storedConfined mounts a host folder at /m that has a sibling, which must stay as it is.
func storedConfined(t *testing.T) (s storedTree, root, outside string) {
	base := t.TempDir()
	root, outside = filepath.Join(base, "root"), filepath.Join(base, "outside")
	require.NoError(t, os.Mkdir(root, 0o755))
	require.NoError(t, os.Mkdir(outside, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(outside, "f"), []byte("outside"), 0o644))
	t.Cleanup(func() {
		entries, _ := os.ReadDir(outside)
		data, _ := os.ReadFile(filepath.Join(outside, "f"))
		require.Len(t, entries, 1)
		require.Equal(t, "outside", string(data))
	})
	return storedMount(t, vfs.Config{}, storedHost("/m", root), storedMemory("/outside")), root, outside
}

func TestStoredLinksThatLeaveAHostFolderAreRefused(t *testing.T) {
	s, root, outside := storedConfined(t)
	s.mkdir("/m/a/b")
	require.NoError(t, s.Symlink(storedCtx, "../..", "/m/a/b/top"))
	for _, target := range []string{outside, "../outside", "a/../../outside", "a/b/top/../outside"} {
		storedFails(t, syscall.EACCES, s.Symlink(storedCtx, target, "/m/l"))
		require.NoError(t, os.Symlink(target, filepath.Join(root, "l")))
		for _, err := range []error{
			storedErr(s.ReadFile(storedCtx, "/m/l/f")), storedErr(s.ReadDir(storedCtx, "/m/l")), storedErr(s.Readlink(storedCtx, "/m/l")),
			s.put("/m/l/f", "x"), s.put("/m/l/new", "x"), s.Mkdir(storedCtx, "/m/l/d", 0o755), s.rm("/m/l/f"), s.mv("/m/l/f", "/m/g"),
		} {
			storedFails(t, syscall.EACCES, err)
			require.NotContains(t, err.Error(), filepath.Dir(root))
		}
		require.NoError(t, s.Remove(storedCtx, "/m/l", vfs.RemoveOptions{Recursive: true}))
	}

	require.NoError(t, s.Symlink(storedCtx, "../outside", "/m/a/l"), "it stays inside, where it is")
	require.NoError(t, s.mv("/m/a/l", "/m/l"))
	storedFails(t, syscall.EACCES, storedErr(s.ReadFile(storedCtx, "/m/l/f")))
	storedFails(t, syscall.EACCES, s.put("/m/l/new", "x"))
	storedFails(t, syscall.ENOENT, s.Symlink(storedCtx, "", "/m/empty"))
	storedFails(t, syscall.EINVAL, s.Symlink(storedCtx, "a\x00", "/m/nul"))
}

func TestStoredLinkSwappedInMeanwhileLeadsNowhere(t *testing.T) {
	s, root, outside := storedConfined(t)
	s.mkdir("/m/real")
	s.write("/m/real/f", "inside")
	require.NoError(t, os.Symlink(outside, filepath.Join(root, "link")))
	stop := make(chan struct{})
	var wg sync.WaitGroup
	defer wg.Wait()
	defer close(stop)
	wg.Go(func() {
		for {
			for _, name := range []string{"real", "link"} {
				_ = os.Rename(filepath.Join(root, name), filepath.Join(root, "d"))
				_ = os.Rename(filepath.Join(root, "d"), filepath.Join(root, name))
			}
			select {
			case <-stop:
				return
			default:
			}
		}
	})
	for range 3000 {
		if data, err := s.ReadFile(storedCtx, "/m/d/f"); err == nil {
			require.Equal(t, "inside", string(data))
		}
		_ = s.put("/m/d/new", "x") // the cleanup checks where these went
		_ = s.Mkdir(storedCtx, "/m/d/dir", 0o755)
	}
}
