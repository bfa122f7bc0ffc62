//go:build linux

package fuse_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hanwen/go-fuse/v2/posixtest"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/require"
)

// inBoth runs a test in a memory tree and in a host folder.
func inBoth(t *testing.T, test func(t *testing.T, m *mounted, dir string)) {
	for _, dir := range []string{"scratch", "host"} {
		t.Run(dir, func(t *testing.T) {
			test(t, mount(t, vfs.MountEntry{Path: "/host", Kind: vfs.KindHostDir, Root: t.TempDir()}), dir)
		})
	}
}

// unsupported are the tests that the manual names and explains.
var unsupported = map[string]bool{
	"XAttr": true, "XAttrLarge": true, "Tmpfile": true, "FcntlFlockLocksFile": true,
	"host/SymlinkReadlink": true, "host/OpenSymlinkRace": true,
}

func TestPosix(t *testing.T) {
	inBoth(t, func(t *testing.T, m *mounted, dir string) {
		for name, test := range posixtest.All {
			if unsupported[name] || unsupported[dir+"/"+name] {
				continue
			}
			t.Run(name, func(t *testing.T) {
				own := filepath.Join(m.dir, dir, name)
				require.NoError(t, os.Mkdir(own, 0o755))
				test(t, own)
			})
		}
	})
}

func TestEverydayToolsWork(t *testing.T) {
	needTools(t, "git", "python3")
	inBoth(t, func(t *testing.T, m *mounted, dir string) {
		require.Equal(t, "two\n755\nran\n", m.sh(`mkdir -p $OUT/src/deep; seq 50000 > $OUT/src/deep/numbers; echo one > $OUT/src/f
			printf '#!/bin/sh\necho ran' > $OUT/src/run; chmod 755 $OUT/src/run; ln -s deep/numbers $OUT/src/link; ln $OUT/src/f $OUT/src/hard
			tar cf $OUT/t -C $OUT src; cd `+dir+`; tar xf $OUT/t; tar df $OUT/t; cd src
			export HOME=$OUT GIT_{AUTHOR,COMMITTER}_NAME=test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.com
			git init -q; git add .; git commit -qm first; sed -i s/one/two/ f; git commit -qam second; git gc -q; git fsck --strict
			git diff --exit-code; git show HEAD:f; stat -c %a run; ./run; df . > /dev/null; cd ..; mv src moved; rm -r moved; ls`))
		require.Equal(t, "b'abc\\x00\\x00' 0o100640 5\nb'ab' 2\n", m.sh(`cd `+dir+`; echo old > f; python3 -c '
import os
fd = os.open("tmp", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
os.write(fd, b"abc"); os.fchmod(fd, 0o640); os.fsync(fd); os.rename("tmp", "f"); os.ftruncate(fd, 5); os.close(fd)
print(open("f", "rb").read(), oct(os.stat("f").st_mode), os.stat("f").st_size)
os.truncate("f", 2); os.mknod("plain")
print(open("f", "rb").read(), os.stat("f").st_size)'`))
	})
}

func TestChangesFromElsewhereAreSeenAtOnce(t *testing.T) {
	inBoth(t, func(t *testing.T, m *mounted, dir string) {
		path := "/" + dir + "/f"
		for _, text := range []string{"first", "other", "a longer one", ""} {
			m.write(path, text)
			require.Equal(t, text, m.sh(`cat `+dir+`/f`))
		}
		require.NoError(t, m.fs.Remove(t.Context(), path, vfs.RemoveOptions{}))
		require.Equal(t, "again\n", m.sh(`! test -e `+dir+`/f; echo again > `+dir+`/f; cat `+dir+`/f`))
		require.NoError(t, m.fs.Remove(t.Context(), path, vfs.RemoveOptions{}))
		require.NoError(t, m.fs.Mkdir(t.Context(), path, 0o755))
		require.Equal(t, "directory\n", m.sh(`stat -c %F `+dir+`/f`))
	})
}

func TestAFileThatIsReplacedAgainAndAgainIsAlwaysThereAndWhole(t *testing.T) {
	needTools(t, "python3")
	inBoth(t, func(t *testing.T, m *mounted, dir string) {
		m.write("/"+dir+"/f", "1")
		m.start(`cd ` + dir + `; exec python3 -c '
import itertools, os
for n in itertools.cycle("123456789"):
    with open("tmp", "w") as f: f.write(n * int(n))
    os.rename("tmp", "f")'`)
		reader := m.command(`cd ` + dir + `; python3 -c '
import os
for _ in range(` + fmt.Sprint(scaled(3000)) + `):
    os.stat("f")
    text = open("f").read()
    assert text == text[0] * int(text[0]), text'`)
		stop, stopped := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(stopped)
			for {
				select {
				case <-stop:
					return
				case <-time.After(50 * time.Microsecond):
					_, _ = m.fs.WriteFile(t.Context(), "/"+dir+"/other", []byte("333"), vfs.WriteOptions{})
					_ = m.fs.Rename(t.Context(), "/"+dir+"/other", "/"+dir+"/f", vfs.RenameOptions{})
				}
			}
		}()
		out, err := reader.CombinedOutput()
		close(stop)
		<-stopped
		require.NoError(t, err, "%s", out)
	})
}

func TestNoLinkLeavesAHostFolder(t *testing.T) {
	outside := t.TempDir()
	root := filepath.Join(outside, "root")
	require.NoError(t, os.Mkdir(root, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(outside, "secret"), []byte("canary"), 0o644))
	require.NoError(t, os.Symlink(outside, filepath.Join(root, "absolute")))
	require.NoError(t, os.Symlink("..", filepath.Join(root, "up")))
	m := mount(t, vfs.MountEntry{Path: "/host", Kind: vfs.KindHostDir, Root: root},
		vfs.MountEntry{Path: "/fixed", Kind: vfs.KindHostDir, Root: outside, ReadOnly: true})
	for _, script := range []string{`cat host/absolute/secret`, `cat host/up/secret`, `echo x > host/absolute/new`, `ln -s /etc host/l`} {
		require.Contains(t, m.fails(script), "Permission denied", script)
	}
	require.Contains(t, m.fails(`echo x >> fixed/secret`), "Read-only")
	require.NoFileExists(t, filepath.Join(outside, "new"))
}

func TestAFullMemoryTreeRefusesMore(t *testing.T) {
	m := mount(t, vfs.MountEntry{Path: "/small", Kind: vfs.KindMemory, Capacity: 100_000})
	require.Contains(t, m.fails(`head -c 200000 /dev/zero > small/f`), "No space left")
}
