package websocket

import (
	"context"
	"sync"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// backlogCeiling is how many largest responses a connection may hold. It is above
// one because the size of a provider's answer is known only when it has come.
const backlogCeiling = 4

var errBacklog = vfs.Errorf(syscall.EBUSY, "too many large replies wait to be sent on this connection; take them, and ask again")

// backlog counts the bytes that a connection has read for its client and not yet sent.
type backlog struct {
	limit int64 // past which reads wait

	mu     sync.Mutex // guards the rest
	bytes  int64
	shrunk chan struct{} // nil while nobody waits
}

// await waits until there is room, and counts size for r.
func (b *backlog) await(ctx context.Context, r *reply, size int64) error {
	b.mu.Lock()
	for b.bytes >= b.limit {
		if b.shrunk == nil {
			b.shrunk = make(chan struct{})
		}
		shrunk := b.shrunk
		b.mu.Unlock()
		select {
		case <-shrunk:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		b.mu.Lock()
	}
	defer b.mu.Unlock()
	b.bytes, r.held = b.bytes+size, size
	return nil
}

// hold counts size for r without waiting, or drops its data at the ceiling.
func (b *backlog) hold(r *reply, size int64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if size <= r.held {
		return nil
	}
	if (b.bytes-r.held)/backlogCeiling >= b.limit {
		r.data = nil
		return errBacklog
	}
	b.bytes, r.held = b.bytes+size-r.held, size
	return nil
}

func (b *backlog) release(r *reply) {
	if r.held == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.bytes -= r.held; b.shrunk != nil {
		close(b.shrunk)
		b.shrunk = nil
	}
}

// makeRoom comes before a read of anything but a blob, which is never copied. size
// is zero if it is not known. An op of a batch does not wait, as the room may be
// taken by that batch itself.
func (c *conn) makeRoom(req *request, r *reply, size int64) error {
	// Whatever a message could write, a reply can hold.
	if limit := max(c.backlog.limit, c.opts.MaxMessageSize); size > limit {
		return vfs.Errorf(syscall.EFBIG, "the file is larger than the limit of %d bytes for a reply; read it through WebDAV or a mount", limit)
	}
	if req.batched {
		return c.backlog.hold(r, size)
	}
	return c.backlog.await(c.reads, r, size)
}
