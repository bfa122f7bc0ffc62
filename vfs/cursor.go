package vfs

import (
	"context"
	"errors"
	"io"
)

// Cursor is a handle with a position and a context, for the io package.
type Cursor struct {
	ctx    context.Context
	handle *Handle
	offset int64
}

var _ io.ReadWriteSeeker = (*Cursor)(nil)

// IO returns a cursor at the start of the file. It is not safe for concurrent use.
func (h *Handle) IO(ctx context.Context) *Cursor { return &Cursor{ctx: ctx, handle: h} }

func (c *Cursor) Read(p []byte) (int, error) {
	n, err := c.handle.ReadAt(c.ctx, p, c.offset)
	c.offset += int64(n)
	if n > 0 && errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

func (c *Cursor) Write(p []byte) (int, error) {
	n, err := c.handle.WriteAt(c.ctx, p, c.offset)
	c.offset += int64(n)
	return n, err
}

// Seek sets the position. On a stream it fails with ESPIPE.
func (c *Cursor) Seek(offset int64, whence int) (int64, error) {
	at := c.handle.at
	if at.mount.content == ContentFlow {
		return 0, located("seek", at.path, errNotSeeking)
	}
	switch whence {
	case io.SeekCurrent:
		offset += c.offset
	case io.SeekEnd:
		info, err := c.handle.Stat()
		if err != nil {
			return 0, err
		}
		offset += info.Size
	}
	if offset < 0 {
		return 0, located("seek", at.path, errBadOffset)
	}
	c.offset = offset
	return offset, nil
}
