package websocket

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

const (
	followSuffix = ".follow"
	waitSuffix   = ".wait"
)

// readStream reads a view of a stream. Writing to a socket succeeds for a while
// after its peer has gone, so a first record is held until the client has shown
// that it is there and reading. Only then is the rest taken.
func (c *conn) readStream(view, stream string, r *reply) error {
	h, err := c.client.Open(c.reads, view, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	var rest vfs.Loan
	r.settle = func(sent bool) {
		delivered := sent && r.err == nil
		rest.Settle(delivered)
		if !delivered {
			h.Unread()
		}
		h.Abort()
	}
	var peeked bool
	if r.data, peeked = h.Snapshot(); peeked {
		return c.backlog.hold(r, int64(len(r.data)))
	}
	takes := h.Path() != stream+followSuffix
	if c.waits.Err() == nil {
		r.data, err = nextRecord(c.waits, h, nil)
	}
	switch {
	case c.waits.Err() != nil:
		return context.Cause(c.waits)
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	}
	more := takes && c.answers(c.waits)
	if !more && c.waits.Err() != nil {
		return context.Cause(c.waits)
	}
	// A reload may have narrowed the profile during the wait.
	if err := c.client.Access(c.reads, h.Path(), vfs.AccessRead); err != nil || !more {
		return err
	}
	rest, _ = c.client.Borrow(c.reads, stream) // if it fails, it has taken nothing
	r.data = append(r.data, rest.Data...)
	return nil
}

// nextRecord appends one whole record to b.
func nextRecord(ctx context.Context, h *vfs.Handle, b []byte) ([]byte, error) {
	for {
		b = slices.Grow(b, max(512, len(b)))
		n, err := h.ReadAt(ctx, b[len(b):cap(b)], 0)
		if b = b[:len(b)+n]; err != nil || n > 0 && b[len(b)-1] == '\n' {
			return b, err
		}
	}
}

func (c *conn) follow(req *request, r *reply) error {
	target, err := c.client.RealPath(c.reads, req.Path)
	if err != nil {
		return err
	}
	mount, err := c.client.MountOf(c.reads, target)
	switch {
	case err != nil:
		return err
	case mount.Kind != vfs.KindStream:
		return invalid("only a stream can be followed; subscribe to learn when this changes")
	case target == mount.Path+waitSuffix:
		return invalid("follow takes nothing; follow %s, or read this view to take records", mount.Path)
	}
	h, err := c.client.Open(c.reads, mount.Path+followSuffix, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	var record []byte
	return c.startPushing(req, r, h.Abort, func(ctx context.Context) (*reply, error) {
		var err error
		record, err = nextRecord(ctx, h, record[:0])
		switch {
		case errors.Is(err, io.EOF):
			return nil, vfs.Errorf(syscall.EPIPE, "the stream is no longer mounted")
		case vfs.Code(err) == syscall.EPIPE:
			return &reply{op: "event", event: &vfs.Event{Path: mount.Path, Kind: vfs.EventOverflow}}, nil
		case err == nil:
			err = c.client.Access(ctx, h.Path(), vfs.AccessRead) // an open file outlives a change of profile
		}
		return &reply{op: "record", path: mount.Path, form: formText, data: record}, err
	})
}
