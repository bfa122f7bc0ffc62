package websocket

import (
	"bytes"
	"context"
	"io"
	"syscall"

	ws "github.com/coder/websocket"

	"github.com/skills-fs/skills-fs/vfs"
)

// maxSkipped is how much of a message past the limit is read and dropped to keep
// the connection. Deflate lets a small frame hold far more.
const maxSkipped = 64 << 20

var (
	errNoPayload    = invalid("write-binary must be followed by one binary message; nothing was written")
	errStrayPayload = invalid(`a binary message must follow {"op": "write-binary", "path": ...}; requests are text messages`)
)

// receive reads messages and queues their requests, until the connection ends.
func (c *conn) receive() {
	var announced *request // a write-binary that awaits its payload
	for {
		// Ending the context of a read would cut the connection without a close frame.
		kind, body, err := c.socket.Reader(context.Background())
		if err != nil {
			return
		}
		req := announced
		announced = nil
		if kind == ws.MessageBinary {
			if req == nil {
				req = &request{fault: errStrayPayload}
			}
			err = c.readPayload(req, body)
		} else {
			if req != nil && !c.dispatch(req.spoil(errNoPayload)) {
				return
			}
			if req, err = c.readRequest(body); err == nil && req.Op == opWriteBinary {
				announced = req
				continue
			}
		}
		if err != nil || !c.dispatch(req) {
			return
		}
	}
}

func (c *conn) dispatch(req *request) bool {
	switch {
	case req.fault == nil && req.Op == opPing:
		c.send(c.reads, c.perform(req))
	case c.draining.Load() && req.ID != nil:
		// It need not wait for a place, only to be refused.
		c.send(c.reads, req.failure(errShutdown))
	case c.isQuick(req):
		c.sendFromReader(c.perform(req))
	default:
		_ = c.wire.pay() // the next write meets the same error, and the request still counts
		return c.queue.add(c.reads, req)
	}
	return true
}

// isQuick reports whether a request can be answered now, in less time than it
// would take to hand it to another goroutine.
func (c *conn) isQuick(req *request) bool {
	return req.fault == nil && (req.Op == opRead || req.Op == opReadBinary) && c.blobs.isSmall(c.reads, c.client, req.Path) &&
		c.waits.Err() == nil && !c.sendsNow() && (req.ID != nil || c.queue.inOrderNow())
}

func (c *conn) readRequest(body io.Reader) (*request, error) {
	b := newBuffer()
	defer b.free()
	var whole bool
	var err error
	if b.bytes, whole, err = c.readMessage(b.bytes, body); err != nil {
		return nil, err
	}
	if !whole {
		return salvage(b.bytes).spoil(c.errTooLarge()), nil
	}
	return parse(b.bytes, c.opts.MaxBatch), nil
}

func (c *conn) readPayload(req *request, body io.Reader) error {
	payload, whole, err := c.readMessage(nil, body)
	if whole {
		req.payload = payload
		req.size += int64(len(payload))
	} else {
		req.spoil(c.errTooLarge())
	}
	return err
}

// readMessage appends a message to room, or its start if it is past the limit.
func (c *conn) readMessage(room []byte, body io.Reader) (message []byte, whole bool, err error) {
	read := bytes.NewBuffer(room)
	n, err := read.ReadFrom(io.LimitReader(body, c.opts.MaxMessageSize))
	if err != nil || n < c.opts.MaxMessageSize {
		return read.Bytes(), err == nil, err
	}
	skipped, err := io.Copy(io.Discard, io.LimitReader(body, maxSkipped))
	if skipped == maxSkipped {
		_ = c.socket.Close(ws.StatusMessageTooBig, "the message is far past the limit") // the connection ends either way
		err = ws.ErrMessageTooBig
	}
	return read.Bytes(), err == nil && skipped == 0, err
}

func (c *conn) errTooLarge() error {
	return vfs.Errorf(syscall.EFBIG, "the message is larger than the limit of %d bytes; nothing was done", c.opts.MaxMessageSize)
}
