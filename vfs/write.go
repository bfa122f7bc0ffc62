package vfs

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// WriteOptions says how a whole file is written. The zero value creates or
// replaces it.
type WriteOptions struct {
	// Append adds to a stored file. To an action or a stream it makes no difference.
	Append bool
	// Exclusive fails with EEXIST if the path exists.
	Exclusive bool
	// Mode is that of a new file. Zero means 0644.
	Mode fs.FileMode
}

func (o WriteOptions) flag() int {
	flag := os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	if o.Append {
		flag ^= os.O_TRUNC | os.O_APPEND
	}
	if o.Exclusive {
		flag |= os.O_EXCL
	}
	return flag
}

// content is what a whole write is given: bytes, or else a reader.
type content struct {
	data []byte
	from io.Reader
}

func (in content) reader() io.Reader {
	if in.from != nil {
		return in.from
	}
	return bytes.NewReader(in.data)
}

// WriteFile writes a whole file. A stored file is replaced atomically. For an
// api file all of data is checked before any action is performed, and the
// results are returned, which must not be changed; several are joined by
// newlines.
func (c Client) WriteFile(ctx context.Context, path string, data []byte, opts WriteOptions) ([]byte, error) {
	return c.write(ctx, path, content{data: data}, opts)
}

// WriteFrom is like [Client.WriteFile] for content that is read as it arrives.
// If r fails, no action is performed and no file is replaced.
func (c Client) WriteFrom(ctx context.Context, path string, r io.Reader, opts WriteOptions) ([]byte, error) {
	return c.write(ctx, path, content{from: r}, opts)
}

func (c Client) write(ctx context.Context, path string, in content, opts WriteOptions) (result []byte, err error) {
	start := c.begin()
	if opts.Mode == 0 {
		opts.Mode = 0o644
	}
	at, err := c.admit(ctx, path, opts.flag())
	if err == nil {
		result, err = at.mount.node.(wholeWriter).writeWhole(ctx, c, at, in, opts)
	}
	return result, c.end(OpWrite, path, at, start, err)
}

var errNoSuchFile = Errorf(syscall.ENOENT, "there is no such file, and none can be created here; check the spelling with ls")

// admit resolves a path that is about to be opened, and checks that it may be.
func (c Client) admit(ctx context.Context, path string, flag int) (place, error) {
	create := flag&os.O_CREATE != 0
	exclusive := create && flag&os.O_EXCL != 0
	at, err := c.resolve(ctx, path, !exclusive)
	switch {
	case is(err, errAbsent) && create && at.stored == nil:
		return at, errNoSuchFile
	case create && c.who.limited && (outOfSight(err) || is(err, errNotFound)):
		return place{}, errNoSuchFile // the same whether or not something hidden is there
	case is(err, errAbsent) && create && at.stored.wantDir:
		return at, errIsDir
	case is(err, errAbsent) && create:
		return at, c.mayChangeName(at)
	case err != nil:
		return at, err
	case exclusive:
		return at, errExists
	case at.perms().mode.IsDir():
		return at, errIsDir
	}
	if reads(flag) {
		err = c.mayRead(at)
	}
	if err == nil && (writes(flag) || flag&os.O_TRUNC != 0) {
		err = c.mayWrite(at)
	}
	if err == nil {
		err = mayWaitFor(ctx, &at, flag)
	}
	return at, err
}

func reads(flag int) bool  { return flag&os.O_WRONLY == 0 }
func writes(flag int) bool { return flag&(os.O_WRONLY|os.O_RDWR) != 0 }
