package websocket

import "sync"

// buffer is borrowed for one message, so that an idle connection holds none.
type buffer struct{ bytes []byte }

var buffers = sync.Pool{New: func() any { return &buffer{make([]byte, 0, 4<<10)} }}

func newBuffer() *buffer { return buffers.Get().(*buffer) }

func (b *buffer) free() {
	if cap(b.bytes) <= 2<<20 {
		b.bytes = b.bytes[:0]
		buffers.Put(b)
	}
}
