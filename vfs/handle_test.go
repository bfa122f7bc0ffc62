package vfs_test

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skills-fs/skills-fs/vfs"
)

func TestTheHandleBudget(t *testing.T) {
	r := rigWith(t, vfs.Config{MaxOpenHandles: 2}, queryAt("/get"))
	r.failsWith(errors.New("no"))
	for range 3 {
		r.fails(syscall.EIO, storedErr(r.Open(bg, "/get", os.O_RDONLY, 0)))
	}
	r.does(nil)
	first, second := r.reader("/get"), r.reader("/get")
	r.fails(syscall.EMFILE, storedErr(r.Open(bg, "/get", os.O_RDONLY, 0)), "maxOpenHandles")
	assert.Len(t, r.seen(), 5, "a refused open calls no provider")
	assert.Same(t, second, r.fs.Handle(second.ID()))

	require.NoError(t, first.Close(bg))
	r.fails(syscall.EBADF, first.Close(bg))
	assert.Nil(t, r.fs.Handle(first.ID()))
	assert.Greater(t, r.reader("/get").ID(), second.ID())
	r.fails(syscall.EMFILE, storedErr(r.Open(bg, "/get", os.O_RDONLY, 0)))
}

func TestOneOpenIsOneSnapshot(t *testing.T) {
	r := newRig(t, queryAt("/get"), linkAt("/alias", "get"))
	assert.EqualValues(t, vfs.NominalSize, r.info("/get").Size)
	r.says("first content")
	h := r.reader("/alias")
	r.says("second")
	r.reads("/get", "second")
	assert.Equal(t, "/get", h.Path())
	require.NoError(t, iotest.TestReader(h.IO(bg), []byte("first content")))
	info, err := h.Stat()
	require.NoError(t, err)
	assert.EqualValues(t, len("first content"), info.Size)
	assert.Len(t, r.seen(), 2)
}

func TestAHandleIsUsedOnlyAsOpened(t *testing.T) {
	r := newRig(t, blobAt("/blob", "x"), actionAt("/send"), streamAt("/q"))
	h := r.reader("/blob")
	r.fails(syscall.EBADF, push(bg, h, "x"))
	r.fails(syscall.EBADF, storedErr(pull(bg, r.writer("/send"))))
	r.fails(syscall.EINVAL, storedErr(h.ReadAt(bg, make([]byte, 1), -1)))
	r.fails(syscall.EINVAL, storedErr(h.IO(bg).Seek(-1, io.SeekStart)))
	r.fails(syscall.ESPIPE, storedErr(r.reader("/q").IO(bg).Seek(0, io.SeekStart)))
	assert.NoError(t, h.Err())
	assert.Nil(t, h.Result())
	h.Abort()
	r.fails(syscall.EBADF, storedErr(pull(bg, h)))
}

func TestReadFileGivesACopy(t *testing.T) {
	r := newRig(t, blobAt("/blob", "abc"))
	data, err := r.OpenRead("/blob")
	require.NoError(t, err)
	data[0] = 'x'
	r.reads("/blob", "abc")
}

func TestTheTimeOfAFileFollowsItsContent(t *testing.T) {
	for _, path := range []string{"/get", "/by/7"} {
		bubble(t, path, func(t *testing.T) {
			r := newRig(t, queryAt("/get"), queryAt("/by/:id"))
			mounted := r.info(path).ModTime
			for range 2 {
				time.Sleep(time.Minute)
				r.text(path)
				assert.Equal(t, mounted, r.info(path).ModTime)
			}
			r.says("new")
			r.text(path)
			assert.Equal(t, time.Now(), r.info(path).ModTime)
		})
	}
}

func TestReadLines(t *testing.T) {
	r := rigWith(t, vfs.Config{Limits: vfs.Limits{Response: 16}}, blobAt("/ok", "a\r\n\nb"), blobAt("/long", "a\n"+strings.Repeat("x", 40)))
	read := func(path string) (lines []string, failure error) {
		for line, err := range r.ReadLines(bg, path) {
			if failure = err; err == nil {
				lines = append(lines, line)
			}
		}
		return lines, failure
	}
	lines, err := read("/ok")
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "", "b"}, lines)
	lines, err = read("/long")
	r.fails(syscall.EFBIG, err)
	assert.Equal(t, []string{"a"}, lines)
	r.fails(syscall.ENOENT, storedErr(read("/none")))
}

func TestARenderedFileThatPanicsIsEIO(t *testing.T) {
	r := newRig(t, mountEntry{Path: "/f", Kind: vfs.KindRendered, Render: func(context.Context, vfs.Client, string) ([]byte, error) { panic("oops") }})
	r.fails(syscall.EIO, r.readErr("/f"), "oops")
}
