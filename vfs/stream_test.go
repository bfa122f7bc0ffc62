package vfs_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func smallStream(mode vfs.Backpressure) mountEntry {
	return with(streamAt("/q"), func(e *mountEntry) { e.Capacity, e.Backpressure = 4, mode })
}

func (r rig) pulls(h *vfs.Handle, records ...string) {
	r.t.Helper()
	for _, want := range records {
		got, err := pull(bg, h)
		require.NoError(r.t, err)
		require.Equal(r.t, want, got)
	}
}

func TestTheViewsOfAStream(t *testing.T) {
	bubble(t, "list nothing that takes or waits", func(t *testing.T) {
		r := newRig(t, streamAt("/d/q"))
		assert.Equal(t, []string{"AGENTS.md", "q", "q.peek"}, r.names("/d"))
		assert.Equal(t, os.ModeSymlink, r.info("/d/q").Mode.Type())
		r.fails(syscall.EACCES, r.put("/d/q.peek", "x"))
	})
	bubble(t, "take what is there, one record a read", func(t *testing.T) {
		r := newRig(t, streamAt("/q"))
		r.reads("/q", "")
		time.Sleep(time.Second)
		r.write("/q", "a\nb")
		assert.Equal(t, time.Now(), r.info("/q.peek").ModTime)
		h := r.reader("/q")
		r.pulls(h, "a\n")
		r.write("/q", "later\n")
		r.reads("/q.peek", "b\nlater\n")
		r.pulls(h, "b\n")
		require.ErrorIs(t, storedErr(pull(bg, h)), io.EOF)
		r.reads("/q", "later\n")
	})
	bubble(t, "wait, and lose nothing to an interruption", func(t *testing.T) {
		r := newRig(t, streamAt("/q"))
		r.fails(syscall.EINTR, r.beginRead("/q.wait").interrupt())
		time.AfterFunc(time.Hour, func() { _ = r.put("/q", "a\n") })
		r.reads("/q.wait", "a\n")
		r.reads("/q.peek", "")
	})
	bubble(t, "follow later records and take none", func(t *testing.T) {
		r := newRig(t, streamAt("/q"))
		r.write("/q", "before\n")
		first, second := r.reader("/q.follow"), r.reader("/q.follow")
		r.write("/q", "a\nb\n")
		r.pulls(first, "a\n", "b\n")
		r.pulls(second, "a\n", "b\n")
		r.reads("/q", "before\na\nb\n")
	})
	bubble(t, "tell a follower what it missed", func(t *testing.T) {
		r := newRig(t, with(streamAt("/q"), func(e *mountEntry) { e.Backpressure = vfs.BackpressureDrop }))
		h := r.reader("/q.follow")
		r.write("/q", strings.Repeat(strings.Repeat("x", 1<<19)+"\n", 12))
		ctx, cancel := context.WithTimeout(bg, time.Second)
		defer cancel()
		r.fails(syscall.EPIPE, storedErr(io.Copy(io.Discard, h.IO(ctx))), "missed")
	})
}

func TestARecordIsWholeOrAbsent(t *testing.T) {
	r := newRig(t, smallStream(vfs.BackpressureBlock))
	h := r.open("/q", os.O_WRONLY, "a")
	assert.True(t, h.Pending())
	r.reads("/q.peek", "")
	h.Abort()
	h = r.open("/q", os.O_WRONLY, "abc")
	r.fails(syscall.EFBIG, push(bg, h, "de"))
	r.fails(syscall.EFBIG, push(bg, h, "\n"))
	require.Error(t, h.Close(bg))
	r.write("/q", "abc")

	h = r.reader("/q")
	require.NoError(t, storedErr(h.ReadAt(bg, make([]byte, 2), 0)))
	h.Abort()
	h = r.reader("/q")
	r.pulls(h, "abc\n")
	h.Unread()
	r.reads("/q", "abc\n")
}

func TestAFullStream(t *testing.T) {
	bubble(t, "blocks", func(t *testing.T) {
		r := newRig(t, smallStream(""))
		r.fails(syscall.EINTR, r.beginWrite("/q", "a\nb\nx\n").interrupt(), "after 2 records")
		write := r.beginWrite("/q", "c\n")
		assert.True(t, write.waiting())
		r.pulls(r.reader("/q"), "a\n")
		require.NoError(t, write.wait())
		r.reads("/q", "b\nc\n")
	})
	bubble(t, "drops the oldest", func(t *testing.T) {
		r := newRig(t, smallStream(vfs.BackpressureDrop))
		r.write("/q", "a\nb\nc\n")
		assert.EqualValues(t, 1, r.stat("stream_dropped_total"))
		r.reads("/q", "b\nc\n")
	})
	bubble(t, "fails", func(t *testing.T) {
		r := newRig(t, smallStream(vfs.BackpressureError))
		n, err := r.writer("/q").WriteAt(bg, []byte("a\nb\nc\n"), 0)
		r.fails(syscall.ENOSPC, err)
		assert.Equal(t, 4, n)
		r.reads("/q", "a\nb\n")
	})
}

func TestEachRecordIsTakenOnce(t *testing.T) {
	bubble(t, "by many readers", func(t *testing.T) {
		r := newRig(t, with(streamAt("/q"), func(e *mountEntry) { e.Capacity = 64 }))
		const sides, each = 4, 500
		var taken [sides][each]atomic.Int32
		for writer := range sides {
			in, out := r.writer("/q"), r.reader("/q.wait")
			go func() {
				for i := range each {
					assert.NoError(t, errors.Join(push(bg, in, fmt.Sprint(writer, " ")), push(bg, in, fmt.Sprintln(i))))
				}
			}()
			go func() {
				var next [sides]int
				for record, err := pull(bg, out); err == nil; record, err = pull(bg, out) {
					var from, i int
					assert.NoError(t, storedErr(fmt.Sscan(record, &from, &i)))
					assert.GreaterOrEqual(t, i, next[from])
					next[from] = i + 1
					taken[from][i].Add(1)
				}
			}()
		}
		synctest.Wait()
		for i := range sides * each {
			require.EqualValues(t, 1, taken[i/each][i%each].Load())
		}
	})
}

type feedingSpy struct {
	*spy
	feed func(ctx context.Context, emit func([]byte) error) error
}

func (f *feedingSpy) Feed(ctx context.Context, _ vfs.Request, emit func([]byte) error) error {
	return f.feed(ctx, emit)
}

func TestAFeed(t *testing.T) {
	bubble(t, "reconnects, outlasts a reload, and ends with its mount", func(t *testing.T) {
		var connections, open atomic.Int32
		r := newRig(t)
		fed := with(smallStream(vfs.BackpressureError), func(e *mountEntry) { e.Provider, e.Read = "p", "watch" })
		tree := vfs.Tree{Mounts: []mountEntry{fed}, Providers: map[string]vfs.Provider{"p": &feedingSpy{r.spy, func(ctx context.Context, emit func([]byte) error) error {
			switch connections.Add(1) {
			case 1:
				return errors.New("refused")
			case 2:
				panic("oops")
			}
			open.Add(1)
			defer open.Add(-1)
			for _, record := range []string{"a", "too long", "b", "c"} {
				assert.NoError(t, emit([]byte(record)))
			}
			<-ctx.Done()
			return ctx.Err()
		}}}}
		require.NoError(t, r.fs.Reload(tree))
		synctest.Wait()
		assert.Contains(t, r.text("/sys/status"), "a feed failed: refused")
		time.Sleep(time.Minute)
		require.NoError(t, r.fs.Reload(tree))
		time.Sleep(time.Minute)
		r.reads("/q", "a\nb\n")
		assert.EqualValues(t, 3, connections.Load())
		assert.EqualValues(t, 2, r.stat("stream_dropped_total"))
		assert.Contains(t, r.text("/sys/status"), `"ok"`)
		require.NoError(t, r.fs.Unmount("/q"))
		synctest.Wait()
		assert.Zero(t, open.Load())
	})
}
