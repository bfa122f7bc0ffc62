//go:build linux

package fuse_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skills-fs/skills-fs/fuse"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/require"
)

func TestEachViewOfAStream(t *testing.T) {
	m := mount(t)
	require.Equal(t, "queue queue.peek\n1 2 3 4\n1\n2\n3 4\n\n", m.sh(`ls -a | grep queue | xargs
		seq 3 > queue; printf 4 >> queue; xargs < queue.peek
		head -c 1 queue > /dev/null; sleep 0.1; head -n 1 queue; read -r line < queue.wait; echo $line; xargs < queue; xargs < queue`))
}

func TestEveryToolReadsAStreamWithNoComplaintAndNoLoss(t *testing.T) {
	needTools(t, "python3", "node")
	m := mount(t)
	for script, want := range map[string]string{
		`head -n 1 queue.wait`: "1 left 2 3", `head -n 2 < queue`: "1 2 left 3", `grep -m 1 . queue.wait`: "1 left 2 3",
		`sed 1q queue`: "1 left 2 3", `read -r a < queue; echo $a`: "1 left 2 3", `tac queue`: "3 2 1 left",
		`tail -n 2 queue`: "2 3 left", `wc -c < queue`: "6 left", `sort -r queue`: "3 2 1 left", `cp queue $OUT/f; cat $OUT/f`: "1 2 3 left",
		`python3 -c 'print(open("queue").read())'`:                "1 2 3 left",
		`python3 -c 'print(open("queue.wait").readline())'`:       "1 left 2 3",
		`python3 -c 'print(4, file=open("queue", "a"))'`:          "left 1 2 3 4",
		`node -e 'console.log(fs.readFileSync("queue", "utf8"))'`: "1 2 3 left",
	} {
		require.Equal(t, want+"\n", m.sh(`seq 3 > queue; { `+script+`; echo left; cat queue; } 2>&1 | xargs`), script)
	}
}

func TestEveryRecordPassesOnceWholeAndInOrder(t *testing.T) {
	writers, readers, each := 8, 8, scaled(12_500)
	m := mount(t)
	out := t.TempDir()
	var reading []background
	for i := range readers {
		reading = append(reading, m.start(fmt.Sprintf(`exec cat queue.wait > %s/%d`, out, i)))
	}
	m.sh(fmt.Sprintf(`for w in $(seq %d); do seq -f "$w %%.0f end" %d > queue & done; wait`, writers, each))
	require.NoError(t, m.fs.Shutdown(t.Context())) // which ends each reader after the last record
	seen := map[string]bool{}
	for i, reader := range reading {
		require.NoError(t, reader.Wait())
		last := map[int]int{}
		for line := range strings.Lines(m.sh(fmt.Sprintf(`cat %s/%d`, out, i))) {
			var writer, n int
			if _, err := fmt.Sscanf(line, "%d %d end\n", &writer, &n); err != nil || n <= last[writer] || seen[line] {
				t.Fatalf("reader %d got %q after %d", i, line, last[writer])
			}
			last[writer], seen[line] = n, true
		}
	}
	require.Len(t, seen, writers*each)
}

func TestAStoppedReaderLosesNoRecord(t *testing.T) {
	m := mount(t)
	for _, view := range []string{"wait", "follow"} {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
			reader := m.start(`exec cat queue.` + view)
			eventually(t, func() bool { return m.stat("open_handles") == 1 })
			time.Sleep(30 * time.Millisecond)
			require.NoError(t, reader.Process.Signal(signal))
			m.write("/queue", "next\n")
			require.Error(t, reader.Wait())
			m.settle()
			require.Equal(t, "next\n", m.sh(`cat queue`), view)
			m.settle()
		}
	}
}

func TestAFullStreamBlocksEachWriterInterruptiblyOrRefuses(t *testing.T) {
	m := mount(t,
		vfs.MountEntry{Path: "/blocks", Kind: vfs.KindStream, Capacity: 4},
		vfs.MountEntry{Path: "/refuses", Kind: vfs.KindStream, Capacity: 4, Backpressure: vfs.BackpressureError})
	require.Contains(t, m.fails(`seq 3 > refuses`), "No space left")
	m.sh(`seq 2 > blocks`)
	m.settle()
	first := m.start(`exec seq 3 4 > blocks`)
	eventually(t, func() bool { return m.stat("open_handles") == 1 })
	second := m.start(`exec seq 5 6 > blocks`)
	eventually(t, func() bool { return m.stat("open_handles") == 2 })
	second.stop(syscall.SIGINT)
	first.stop(syscall.SIGKILL)
	require.Equal(t, "1 2 1 2\n", m.sh(`cat blocks refuses | xargs`))
}

func TestLocksAreTheLibrarysAndEndWithTheirHolder(t *testing.T) {
	needTools(t, "flock")
	m := mountWith(t, vfs.Config{LockTimeout: 200 * time.Millisecond}, fuse.Options{})
	locker := m.fs.NewLocker()
	defer locker.Close()
	holder := m.start(`exec 3> scratch/lock; flock 3; echo held; exec sleep 100`)
	holder.line()
	require.ErrorIs(t, locker.Lock(t.Context(), "/scratch/lock", vfs.LockOptions{NoWait: true}), syscall.EAGAIN)
	m.fails(`flock -n scratch/lock true`)
	require.Contains(t, m.fails(`flock scratch/lock true`), "timed out")
	holder.stop(syscall.SIGKILL)
	m.settle()

	require.NoError(t, locker.Lock(t.Context(), "/scratch/lock", vfs.LockOptions{Shared: true, NoWait: true}))
	m.sh(`flock -sn scratch/lock true; exec 3< hello 4< hello; flock 3; flock -u 3; flock -n 4`)
	m.fails(`flock -n scratch/lock true`)
}

func TestChangesFromElsewhereReachInotify(t *testing.T) {
	needTools(t, "inotifywait")
	m := mount(t)
	watcher := m.start(`exec inotifywait -m -e create,modify,delete --format '%e %w%f' . scratch queue`)
	for watcher.line() != "Watches established." {
		continue
	}
	expect := func(lines ...string) {
		t.Helper()
		for _, line := range lines {
			require.Equal(t, line, watcher.line())
		}
	}
	m.write("/scratch/f", "text")
	expect("CREATE scratch/f", "MODIFY scratch/f")
	require.NoError(t, m.fs.Mkdir(t.Context(), "/scratch/d", 0o755))
	expect("CREATE,ISDIR scratch/d")
	require.NoError(t, m.fs.Rename(t.Context(), "/scratch/f", "/scratch/g", vfs.RenameOptions{}))
	expect("DELETE scratch/f", "CREATE scratch/g")
	require.NoError(t, m.fs.Remove(t.Context(), "/scratch/d", vfs.RemoveOptions{}))
	expect("DELETE,ISDIR scratch/d")
	m.write("/send", "{}")
	expect("MODIFY ./send")
	m.write("/queue", "record\n")
	expect("MODIFY ./queue", "MODIFY ./.queue.take", "MODIFY queue")
	require.NoError(t, m.fs.Mount(vfs.MountEntry{Path: "/new", Kind: vfs.KindBlob}))
	expect("CREATE ./new")
	require.NoError(t, m.fs.Unmount("/hello"))
	expect("DELETE ./hello")

	require.Equal(t, "g\ntext\nrecord\n", m.sh(`ls scratch; cat scratch/g; echo; cat queue`))
	require.Equal(t, 1, m.actions())
}
