package vfstest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// TestStreams returns nil if streams that are written on one host and read on
// the other conform, and otherwise an error with a line for each check that
// failed. It leaves its mounts below /vfstest-streams.
func TestStreams(ctx context.Context, hosts Hosts) error {
	return hosts.run(ctx, "/vfstest-streams", []pairCheck{
		{"take", checkTake}, {"one-record", checkOneRecord}, {"pieces", checkPieces}, {"return", checkReturn},
		{"wait", checkWait}, {"follow", checkFollow}, {"block", checkBlock}, {"drop", checkDrop}, {"error", checkError},
		{"loan", checkLoan}, {"batches", checkBatches},
		{"too-large", checkTooLarge}, {"unmount", checkUnmount}, {"exactly-one", checkExactlyOneReader},
	})
}

func (p *pair) stream(capacity int64, mode vfs.Backpressure) {
	p.mount("q", vfs.MountEntry{Kind: vfs.KindStream, Shared: p.hosts.Shared, Capacity: capacity, Backpressure: mode})
}

// Three of these records fit in roomForThree, whatever a queue spends on each.
const roomForThree = 35_000

func large(letters string) (records string) {
	for _, letter := range letters {
		records += strings.Repeat(string(letter), 9999) + "\n"
	}
	return records
}

func (t *trial) gives(name, want string) {
	data, err := t.ReadFile(t.ctx, t.path(name))
	t.ok(err)
	t.equal("reading "+name, string(data), want)
}

func (t *trial) next(h *vfs.Handle, size int, want string) {
	p := make([]byte, size)
	n, err := h.ReadAt(t.ctx, p, 0)
	if !errors.Is(err, io.EOF) {
		t.ok(err)
	}
	t.equal("one read of "+h.Path(), string(p[:n]), want)
}

func checkTake(p *pair) {
	p.stream(0, "")
	p.other.gives("q", "")
	p.other.gives("q.peek", "")
	const records = "one\n\n\x00\xff\r\n二\n"
	p.write("q", records)
	p.other.gives("q.peek", records)
	p.gives("q.peek", records)
	p.other.gives("q", records)
	p.gives("q.peek", "")
	for i := range 20 {
		p.write("q", fmt.Sprint(i))
		p.other.gives("q", fmt.Sprintln(i))
	}
}

func checkOneRecord(p *pair) {
	p.stream(0, "")
	p.write("q", "a\nb\nc\n")
	h := p.other.open("q", os.O_RDONLY)
	p.next(h, 100, "a\n")
	p.other.gives("q.peek", "b\nc\n")
	p.ok(h.Close(p.ctx))

	h = p.open("q", os.O_RDONLY)
	p.next(h, 100, "b\n")
	p.other.write("q", "late\n")
	p.next(h, 100, "c\n")
	p.next(h, 100, "")
	p.other.gives("q", "late\n")
}

func checkPieces(p *pair) {
	p.stream(0, "")
	w := p.open("q", os.O_WRONLY)
	for _, piece := range []string{"wh", "ole\nun", "ended"} {
		p.ok(errorOf(w.WriteAt(p.ctx, []byte(piece), 0)))
	}
	p.other.gives("q.peek", "whole\n")
	p.ok(w.Close(p.ctx))
	w = p.open("q", os.O_WRONLY)
	p.ok(errorOf(w.WriteAt(p.ctx, []byte("abandoned"), 0)))
	w.Abort()
	r := p.other.open("q", os.O_RDONLY)
	for _, piece := range []string{"whol", "e\n", "unen", "ded\n", ""} {
		p.next(r, 4, piece)
	}
}

func checkReturn(p *pair) {
	p.stream(0, "")
	p.write("q", "first\nsecond\n")
	h := p.open("q", os.O_RDONLY)
	p.next(h, 2, "fi")
	h.Abort()
	h = p.other.open("q.wait", os.O_RDONLY)
	p.next(h, 100, "first\n")
	h.Unread()
	h.Abort()
	p.gives("q", "first\nsecond\n")
}

func checkLoan(p *pair) {
	p.stream(roomForThree, vfs.BackpressureError)
	p.write("q", large("abc"))
	for _, delivered := range []bool{false, true} {
		loan, err := p.other.Borrow(p.ctx, p.path("q"))
		p.ok(err)
		p.equal("the loan", string(loan.Data), large("abc"))
		loan.Settle(delivered)
	}
	p.gives("q", "")

	p.write("q", "one\ntwo\n")
	h := p.open("q", os.O_RDONLY)
	p.next(h, 100, "one\n")
	p.next(h, 100, "two\n")
	p.ok(h.Restore(p.ctx, []byte("one\ntw")))
	h.Abort()
	p.gives("q", "one\n")
}

func checkBatches(p *pair) {
	p.stream(0, "")
	want := "one\ntwo\nthree\na record that is longer than a batch\nfive\n"
	p.write("q", want)
	h := p.other.open("q.wait", os.O_RDONLY)
	loan, err := h.Borrow(p.ctx, 10)
	p.ok(err)
	loan.Settle(false)
	h.Abort()

	h = p.open("q", os.O_RDONLY)
	defer h.Abort()
	var got string
	for ended := false; !ended; {
		loan, err := h.Borrow(p.ctx, 10)
		if ended = errors.Is(err, io.EOF); !ended {
			p.ok(err)
		}
		p.equal("a batch that is within its limit, or one record", len(loan.Data) <= 10 || strings.Count(string(loan.Data), "\n") == 1, true)
		got += string(loan.Data)
		loan.Settle(true)
		p.write("q", "late\n")
	}
	p.equal("what was there when the view was first read", got, want)
}

func checkWait(p *pair) {
	p.stream(0, "")
	h := p.other.open("q.wait", os.O_RDONLY)
	p.fails("a wait that is given up", p.briefly(func(ctx context.Context) error {
		return errorOf(h.ReadAt(ctx, make([]byte, 1), 0))
	}), syscall.ETIMEDOUT)
	p.write("q", "kept\n")
	p.gives("q.wait", "kept\n")
	var data []byte
	read := later(func() (err error) {
		data, err = p.other.ReadFile(p.ctx, p.path("q.wait"))
		return err
	})
	p.write("q", "awaited\n")
	p.ok(<-read)
	p.equal("the awaited record", string(data), "awaited\n")
}

func checkFollow(p *pair) {
	p.stream(0, "")
	p.write("q", "before\n")
	followers := []*vfs.Handle{p.open("q.follow", os.O_RDONLY), p.other.open("q.follow", os.O_RDONLY)}
	p.write("q", "a\n")
	p.other.write("q", "b\n")
	p.gives("q", "before\na\nb\n")
	for _, h := range followers {
		p.next(h, 100, "a\n")
		p.next(h, 100, "b\n")
	}
}

func checkBlock(p *pair) {
	p.stream(roomForThree, vfs.BackpressureBlock)
	p.write("q", large("abc"))
	p.fails("a write that is given up", p.briefly(func(ctx context.Context) error {
		return errorOf(p.WriteFile(ctx, p.path("q"), []byte(large("x")), vfs.WriteOptions{}))
	}), syscall.ETIMEDOUT)
	written := later(func() error { return p.put("q", large("de"), vfs.WriteOptions{}) })
	h := p.other.open("q.wait", os.O_RDONLY)
	for _, letter := range "abcde" {
		p.next(h, roomForThree, large(string(letter)))
	}
	p.ok(<-written)
}

func checkDrop(p *pair) {
	p.stream(roomForThree, vfs.BackpressureDrop)
	p.write("q", large("abcde"))
	p.other.gives("q.peek", large("cde"))
	dropped := slices.IndexFunc(p.hosts.A.Stats(), func(s vfs.Sample) bool { return s.Name == "skills_fs_stream_dropped_total" })
	p.until("the dropped records are counted", func() bool { return p.hosts.A.Stats()[dropped].Value == 2 })
	p.other.gives("q", large("cde"))
}

func checkError(p *pair) {
	p.stream(roomForThree, vfs.BackpressureError)
	for range 3 {
		p.write("q", large("abc"))
		p.fails("a write to a full stream", p.other.put("q", large("x"), vfs.WriteOptions{}), syscall.ENOSPC)
		p.other.gives("q", large("abc"))
	}
}

func checkTooLarge(p *pair) {
	p.stream(10_000, vfs.BackpressureDrop)
	p.write("q", large("a"))
	p.fails("a record past the capacity", p.put("q", "x"+large("x"), vfs.WriteOptions{}), syscall.EFBIG)
	p.other.gives("q", large("a"))
}

func checkUnmount(p *pair) {
	p.stream(0, "")
	var waits []<-chan error
	for _, view := range []string{"q.wait", "q.follow"} {
		h := p.open(view, os.O_RDONLY)
		waits = append(waits, later(func() error { return errorOf(h.ReadAt(p.ctx, make([]byte, 1), 0)) }))
	}
	w := p.open("q", os.O_WRONLY)
	p.ok(p.hosts.A.Unmount(p.path("q")))
	for _, wait := range waits {
		p.equal("a wait on a stream that is unmounted", <-wait, io.EOF)
	}
	p.fails("a write to it", errorOf(w.WriteAt(p.ctx, []byte("x\n"), 0)), syscall.EPIPE)
}

func checkExactlyOneReader(p *pair) {
	const records, readers = 200, 4
	p.stream(2000, vfs.BackpressureBlock)
	ctx, stop := context.WithCancel(p.ctx)
	defer stop()
	taken := make(chan string, records*readers)
	for i := range readers {
		h := []*trial{p.trial, p.other}[i%2].open("q.wait", os.O_RDONLY)
		go func() {
			for record := make([]byte, 100); ; {
				n, err := h.ReadAt(ctx, record, 0)
				if err != nil {
					return
				}
				taken <- string(record[:n])
			}
		}()
	}
	var want, got []string
	for i := range records {
		want = append(want, fmt.Sprintf("%03d\n", i))
	}
	p.write("q", strings.Join(want, ""))
	p.until("all are taken", func() bool { return len(taken) >= records })
	for len(taken) > 0 {
		got = append(got, <-taken)
	}
	p.equal("the records taken", slices.Sorted(slices.Values(got)), want)
}
