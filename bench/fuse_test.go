//go:build linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"syscall"
	"testing"
	"time"

	gofs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/fuse"
)

var fuseFace = face{name: "FUSE", needs: fuse.Available, sides: []*side{
	{name: ours, start: mounted(func(st *stage, dir string) { st.serve("fuse", dir) })},
	{name: "floor", start: mounted(func(st *stage, dir string) { st.serve("fuse-floor", dir) })},
	{name: "loopback", start: mounted(func(st *stage, dir string) { st.serve("loopback", dir) })},
	{name: "rclone", needs: program("rclone"), start: mounted(func(st *stage, dir string) {
		st.rclone("mount", "--log-file", os.DevNull, st.dir, dir)
		require.Eventually(st, func() bool { return syscall.Access(dir+"/blobs", 0) == nil }, time.Minute, 10*time.Millisecond)
	})},
}}

func init() {
	servers["fuse"] = func(v venue, dir string) {
		fs, _ := v.daemon()
		announce(must(fuse.Mount(fs, dir, fuse.Options{})).Dir())
	}
	servers["loopback"] = func(v venue, dir string) {
		// The options are those of go-fuse's example.
		must(gofs.Mount(dir, must(gofs.NewLoopbackRoot(v.dir)), &gofs.Options{AttrTimeout: new(time.Second), EntryTimeout: new(time.Second), NullPermissions: true}))
		announce(dir)
	}
}

func mounted(serve func(st *stage, dir string)) func(*stage) runner {
	return func(st *stage) runner {
		dir := st.TempDir()
		serve(st, dir)
		st.Cleanup(func() {
			out, err := exec.Command("fusermount3", "-u", "-z", dir).CombinedOutput()
			require.NoError(st, err, "%s", out)
		})
		return goroutines(func(tb testing.TB, _ int) client {
			buf := make([]byte, catBuffer)
			return func(s step) op { return systemCalls(tb, dir+s.Path, buf, s).uninterrupted() }
		})
	}
}

// These are the sizes of the reads and writes of GNU cat, and of the reads of ls.
const catBuffer, lsBuffer = 128 << 10, 32 << 10

// systemCalls makes those of the command for a step, without the cost of starting that.
func systemCalls(tb testing.TB, name string, buf []byte, s step) op {
	counted := s.counted()
	switch s.Op {
	case "stat":
		return func() ([]byte, error) {
			var st syscall.Stat_t
			err := syscall.Stat(name, &st)
			return counted(int(st.Size), err)
		}
	case "list": // ls -l
		return func() ([]byte, error) { return counted(listLong(name, buf[:lsBuffer])) }
	case "read":
		return func() ([]byte, error) { return cat(name, buf, s.Size) }
	case "write":
		return func() ([]byte, error) { return nil, redirect(name, fixtures()[s.From], s.Times) }
	case "lock": // flock -n
		return func() ([]byte, error) {
			fd, err := syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
			if err != nil {
				return nil, err
			}
			defer syscall.Close(fd)
			if err := syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
				return nil, err
			}
			return nil, syscall.Flock(fd, syscall.LOCK_UN)
		}
	case "await": // inotifywait, which has its event by the time the write returns
		fd := must(syscall.InotifyInit1(syscall.IN_CLOEXEC | syscall.IN_NONBLOCK))
		tb.Cleanup(func() { _ = syscall.Close(fd) })
		must(syscall.InotifyAddWatch(fd, path.Dir(name), syscall.IN_MODIFY))
		return func() ([]byte, error) { n, err := syscall.Read(fd, buf); return buf[:max(n, 0)], err }
	}
	return nil
}

// uninterrupted is for servers that heed every signal, of which Go sends itself many.
func (do op) uninterrupted() op {
	if do == nil {
		return nil
	}
	return func() (reply []byte, err error) {
		for err = syscall.EINTR; err == syscall.EINTR; { //nolint:errorlint // a bare errno
			reply, err = do()
		}
		return reply, err
	}
}

func listLong(dir string, buf []byte) (count int, err error) {
	fd, err := syscall.Open(dir, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	defer syscall.Close(fd)
	for {
		n, err := syscall.Getdents(fd, buf)
		if n <= 0 {
			return count, err
		}
		_, _, names := syscall.ParseDirent(buf[:n], -1, nil)
		for _, name := range names {
			if err := syscall.Lstat(dir+"/"+name, new(syscall.Stat_t)); err != nil {
				return 0, err
			}
		}
		count += len(names)
	}
}

// BenchmarkAfterAPause lists a folder as an agent does, and not hundreds of times
// in the second for which the kernel keeps what each server has told it.
func BenchmarkAfterAPause(b *testing.B) {
	b.Run("list-1000/x1/FUSE", func(b *testing.B) {
		f := called("list-1000", "go", 1, list(fmt.Sprint("/lists/", many), many))
		f.plain = true
		field := newStage(b).field(b, fuseFace, f, 1)
		times := make([][]float64, len(field))
		round := func() {
			time.Sleep(1100 * time.Millisecond)
			for i, c := range field {
				start := time.Now()
				require.NoError(b, c.run(1), c.name)
				times[i] = append(times[i], float64(time.Since(start)))
			}
		}
		for b.Loop() {
			round()
		}
		for len(times[0]) < 5 {
			round()
		}
		report(b, field, times)
	})
}

// cat returns the last piece that it read.
func cat(name string, buf []byte, size int) (last []byte, err error) {
	fd, err := syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer syscall.Close(fd)
	total := 0
	for err = syscall.Fstat(fd, new(syscall.Stat_t)); err == nil; total += len(last) {
		var n int
		if n, err = syscall.Read(fd, buf); n <= 0 {
			break
		}
		last = buf[:n]
	}
	if err == nil && size > 0 && total != size {
		err = fmt.Errorf("read %d bytes of %d from %s", total, size, name)
	}
	return last, err
}

// redirect writes as bash does, which closes the descriptor that it opened
// before it writes through a copy.
func redirect(name string, data []byte, times int) error {
	opened, err := syscall.Open(name, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_TRUNC|syscall.O_CLOEXEC, 0o644)
	if err != nil {
		return err
	}
	fd, err := syscall.Dup(opened)
	if _ = syscall.Close(opened); err != nil {
		return err
	}
	defer syscall.Close(fd)
	for range times {
		for piece := range slices.Chunk(data, catBuffer) {
			if _, err := syscall.Write(fd, piece); err != nil {
				return err
			}
		}
	}
	return nil
}
