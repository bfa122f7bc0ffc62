package bridge

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

type file struct {
	life
	handle  *vfs.Handle
	content vfs.Content
	flow    *flow // nil unless it is a stream
	append  bool
	atHand  bool  // no operation on it waits
	limit   int64 // on one read

	turn chan struct{} // full through each operation that uses the position

	mu       sync.Mutex
	position int64
}

var openFlags = map[string]int{
	"r": os.O_RDONLY,
	"w": os.O_WRONLY | os.O_CREATE | os.O_TRUNC,
	"a": os.O_WRONLY | os.O_CREATE | os.O_APPEND,
	"x": os.O_WRONLY | os.O_CREATE | os.O_EXCL,
}

func (f *filesystem) open(c *call, a struct {
	at
	Flags string
	Mode  *mode
}) (any, error) {
	letter, both := strings.CutSuffix(a.Flags, "+")
	flags, ok := openFlags[letter]
	if !ok {
		return nil, vfs.Errorf(syscall.EINVAL, "%q is no way to open a file; use r, w, a or x, with + or not", a.Flags)
	}
	if both {
		flags = flags&^os.O_WRONLY | os.O_RDWR
	}
	handle, err := f.tree.Open(c, a.path(), flags, a.Mode.or(0o644))
	if err != nil {
		return nil, err
	}
	info, err := handle.Stat()
	if err != nil {
		handle.Abort()
		return nil, err
	}
	_, fixed := handle.Snapshot()
	opened := &file{
		life: newLife(), handle: handle, content: info.Content, append: letter == "a",
		limit: f.tree.Config().Limits.Response, turn: make(chan struct{}, 1),
		atHand: info.Kind == vfs.KindMemory || a.Flags == "r" && fixed,
	}
	if info.Content == vfs.ContentFlow {
		opened.flow = &flow{fs: f, handle: handle}
	}
	return c.give(opened)
}

var fileMethods = methods[*file]{
	"read":  typed((*file).read),
	"line":  (*file).line,
	"write": typed((*file).write),
	"seek":  typed((*file).seek),
	"stat":  func(f *file, _ *call) (any, error) { return described(f.handle.Stat()) },
	"truncate": typed(func(f *file, _ *call, a struct{ Size int64 }) (any, error) {
		return nil, f.handle.Truncate(a.Size)
	}),
	"sync": func(f *file, c *call) (any, error) {
		// Sync has no context, so a backend of the host would not learn the cause.
		if f.content == vfs.ContentStored {
			if err := f.handle.Commit(c); err != nil {
				return nil, err
			}
		}
		return nil, f.handle.Sync()
	},
	"commit": func(f *file, c *call) (any, error) {
		err := f.handle.Commit(c)
		return f.handle.Result(), err
	},
}

func (f *file) operation(name string) operation { return fileMethods.bind(f, name) }

func (f *file) flows() bool { return f.flow != nil }

// inTurn runs do with the position, and keeps the one that it leaves.
func (f *file) inTurn(c *call, do func(position *int64) (any, error)) (any, error) {
	select {
	case f.turn <- struct{}{}:
	case <-c.Done():
		return nil, c.Err()
	}
	defer func() { <-f.turn }()
	f.mu.Lock()
	position := f.position
	f.mu.Unlock()
	result, err := do(&position)
	f.mu.Lock()
	f.position = position
	f.mu.Unlock()
	return result, err
}

// readAt gives nothing at the end.
func (f *file) readAt(ctx context.Context, size, offset int64) ([]byte, error) {
	if f.flows() {
		return f.flow.read(ctx, size)
	}
	if whole, ok := f.handle.Snapshot(); ok && offset >= 0 {
		whole = whole[min(offset, int64(len(whole))):]
		return slices.Clip(whole[:min(size, int64(len(whole)))]), nil
	}
	// A size that means "all of it" must not be allocated.
	if size > chunk {
		info, err := f.handle.Stat()
		if err != nil {
			return nil, err
		}
		size = min(size, max(info.Size-offset, chunk))
	}
	return readHandle(ctx, f.handle, size, offset)
}

func readHandle(ctx context.Context, handle *vfs.Handle, size, offset int64) ([]byte, error) {
	data := make([]byte, size)
	n, err := handle.ReadAt(ctx, data, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

// advance moves past data, unless the call is cancelled.
func (f *file) advance(c *call, position *int64, data []byte) {
	if f.flows() {
		c.undo = f.flow.undo(data)
		return
	}
	from := *position
	*position += int64(len(data))
	c.undo = func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.position == from+int64(len(data)) {
			f.position = from
		}
	}
}

const chunk = 64 << 10

func (f *file) read(c *call, a struct{ Size, Offset *int64 }) (any, error) {
	size := int64(chunk)
	if a.Size != nil {
		size = *a.Size
	}
	switch {
	case size < -1:
		return nil, vfs.Errorf(syscall.EINVAL, "the size is negative; -1 means all the rest")
	case size == -1 && f.flows():
		return f.line(c)
	case size == -1:
		size = math.MaxInt64
	}
	if a.Offset != nil && !f.flows() {
		return f.readAt(c, size, *a.Offset)
	}
	return f.inTurn(c, func(position *int64) (any, error) {
		data, err := f.readAt(c, size, *position)
		if err == nil {
			f.advance(c, position, data)
		}
		return data, err
	})
}

func (f *file) line(c *call) (any, error) {
	return f.inTurn(c, func(position *int64) (any, error) {
		var line []byte
		for {
			more, err := f.readAt(c, int64(512+len(line)), *position+int64(len(line)))
			end := bytes.IndexByte(more, '\n') + 1
			if end > 0 {
				more = more[:end]
			}
			if line = append(line, more...); err == nil && int64(len(line)) > f.limit {
				err = &vfs.Error{Code: syscall.EFBIG, Path: f.handle.Path(), Reason: "a line is longer than the limit on a response"}
			}
			if err != nil {
				if f.flows() {
					f.flow.undo(line)()
				}
				return nil, err
			}
			if end > 0 || len(more) == 0 {
				f.advance(c, position, line)
				return line, nil
			}
		}
	})
}

func (f *file) write(c *call, a struct{ Offset *int64 }) (any, error) {
	write := func(position *int64) (any, error) {
		n, err := f.handle.WriteAt(c, c.data, *position)
		// An action's result is read from its start, however much was written.
		if f.content == vfs.ContentSnapshot {
			*position = 0
		} else if *position += int64(n); f.append && err == nil && !f.flows() {
			var info vfs.Info
			info, err = f.handle.Stat()
			*position = info.Size
		}
		return nil, err
	}
	switch {
	case f.flows(): // a reader may be waiting with the turn
		return write(new(int64))
	case a.Offset != nil:
		return write(a.Offset)
	}
	return f.inTurn(c, write)
}

func (f *file) seek(c *call, a struct {
	Offset int64
	Whence uint
}) (any, error) {
	if a.Whence > io.SeekEnd {
		return nil, vfs.Errorf(syscall.EINVAL, "whence is 0, 1 or 2")
	}
	return f.inTurn(c, func(position *int64) (any, error) {
		cursor := f.handle.IO(c)
		if _, err := cursor.Seek(*position, io.SeekStart); err != nil {
			return nil, err
		}
		to, err := cursor.Seek(a.Offset, int(a.Whence))
		if err == nil {
			*position = to
		}
		return to, err
	})
}

func (f *file) close(ctx context.Context, _ map[Handle]struct{}) error {
	defer f.life.release()
	f.giveBack()
	return f.handle.Close(ctx)
}

func (f *file) release() {
	f.life.release()
	f.giveBack()
	f.handle.Abort()
}

func (f *file) giveBack() {
	if f.flows() {
		f.flow.giveBack()
	}
}
