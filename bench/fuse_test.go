//go:build linux

package bench

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// work is one operation on a mount. It makes the system calls of the command
// that it is named for, without the cost of starting that.
type work func(dir string, buf []byte) error

// catBuffer is the size of the reads of GNU cat.
const catBuffer = 128 << 10

func stat(name string) work {
	return func(dir string, _ []byte) error { return syscall.Stat(dir+name, new(syscall.Stat_t)) }
}

func cat(name string, size int) work {
	return func(dir string, buf []byte) error {
		fd, err := syscall.Open(dir+name, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		defer syscall.Close(fd)
		err = syscall.Fstat(fd, new(syscall.Stat_t))
		total := 0
		for n := 1; n > 0 && err == nil; total += n {
			n, err = syscall.Read(fd, buf)
		}
		if err == nil && total != size {
			err = fmt.Errorf("read %d bytes of %d", total, size)
		}
		return err
	}
}

// redirect writes as bash does, which closes the descriptor that it opened
// before it writes through a copy.
func redirect(name string, write func(fd int, buf []byte) error) work {
	return func(dir string, buf []byte) error {
		opened, err := syscall.Open(dir+name, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_TRUNC, 0o644)
		if err != nil {
			return err
		}
		fd, err := syscall.Dup(opened)
		if _ = syscall.Close(opened); err != nil {
			return err
		}
		defer syscall.Close(fd)
		return write(fd, buf)
	}
}

func echo(name string) work {
	line := []byte(`{"channel": "general", "text": "the build is green"}` + "\n")
	return redirect(name, func(fd int, _ []byte) error { _, err := syscall.Write(fd, line); return err })
}

func fill(name string, size int) work {
	return redirect(name, func(fd int, buf []byte) (err error) {
		for done, n := 0, 0; done < size && err == nil; done += n {
			n, err = syscall.Write(fd, buf[:min(len(buf), size-done)])
		}
		return err
	})
}

func listLong(dir string, _ []byte) error {
	entries, err := os.ReadDir(dir + "/list")
	for i := 0; err == nil && i < len(entries); i++ {
		_, err = entries[i].Info()
	}
	if err == nil && len(entries) != listed {
		err = fmt.Errorf("listed %d entries", len(entries))
	}
	return err
}

type row struct {
	name          string
	against       string
	prepare, work work
	alone         bool // several callers would only fight over one file
}

func rows(large int) []row {
	all := []row{
		{name: "stat", against: "floor rclone", work: stat("/blob")},
		{name: "cat-blob-1KiB", against: "floor rclone", work: cat("/blob", 1<<10)},
		{name: "ls-l-1000", against: "rclone", work: listLong, alone: true},
		{name: "hostdir-write-256MiB", against: "loopback", work: fill("/host/f", large), alone: true},
		{name: "hostdir-read-256MiB", against: "loopback", prepare: fill("/host/f", large), work: cat("/host/f", large), alone: true},
		{name: "hostdir-cat-1KiB", against: "loopback", prepare: fill("/host/f", 1<<10), work: cat("/host/f", 1<<10)},
	}
	for _, p := range []string{"go", "http"} {
		all = append(all,
			row{name: "cat-api-1KiB-" + p, against: "floor", work: cat("/small-"+p, 1<<10)},
			row{name: "cat-api-1MiB-" + p, against: "floor", work: cat("/large-"+p, 1<<20)},
			row{name: "echo-" + p, against: "floor", work: echo("/send-" + p)})
	}
	return all
}

func (r row) contenders() []string { return strings.Fields("skills-fs " + r.against) }

func (r row) ready(tb testing.TB, contender string) (dir string) {
	dir = serve(tb, contender)
	if r.prepare != nil {
		require.NoError(tb, r.prepare(dir, make([]byte, catBuffer)))
	}
	require.NoError(tb, r.work(dir, make([]byte, catBuffer)))
	return dir
}

func BenchmarkFUSE(b *testing.B) {
	for _, r := range rows(256 << 20) {
		for _, callers := range []int{1, 32} {
			if callers > 1 && r.alone {
				continue
			}
			for _, contender := range r.contenders() {
				b.Run(fmt.Sprintf("%s-x%d/%s", r.name, callers, contender), func(b *testing.B) {
					repeat(b, callers, r.ready(b, contender), r.work)
				})
			}
		}
	}
}

func repeat(b *testing.B, callers int, dir string, do work) {
	var started atomic.Int64
	var wg sync.WaitGroup
	b.ResetTimer()
	for range callers {
		wg.Go(func() {
			for buf := make([]byte, catBuffer); started.Add(1) <= int64(b.N); {
				// The runtime's own signals can interrupt a server that heeds them all.
				if err := do(dir, buf); err != nil && err != syscall.EINTR { //nolint:errorlint // a bare errno
					b.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()
	b.StopTimer()
}

func TestEveryContenderDoesItsRows(t *testing.T) {
	for _, r := range rows(1 << 20) {
		for _, contender := range r.contenders() {
			t.Run(r.name+"/"+contender, func(t *testing.T) { r.ready(t, contender) })
		}
	}
}
