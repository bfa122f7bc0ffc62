package websocket

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// piece is how many bytes are gathered for one system call, and how many a
// client must make room for within its patience.
const piece = 128 << 10

// wire is the connection under the WebSocket library.
type wire struct {
	net.Conn
	patience time.Duration
	heard    atomic.Uint64 // grows whenever bytes arrive

	mu     sync.Mutex
	held   *buffer // guarded by mu; not nil while writes are being gathered
	broken error   // guarded by mu; kept for the others whose bytes were in the failed write
}

// wiring makes the library upgrade onto a wire.
type wiring struct {
	http.ResponseWriter
	wire *wire
}

func (w wiring) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	raw, buffered, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	w.wire.Conn = raw
	buffered.Writer.Reset(w.wire)
	return w.wire, buffered, nil
}

var errCutOff = errors.New("the connection ended without a close frame")

// Read never returns io.EOF, which the library takes for the end of the message
// that it is reading. The part of a payload that had arrived would pass for all of it.
func (w *wire) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	w.heard.Add(1)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutOff
	}
	return n, err
}

// gather holds back what is written until release, so that replies share a system call.
func (w *wire) gather() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.held == nil {
		w.held = newBuffer()
	}
}

func (w *wire) release() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.held == nil {
		return w.broken
	}
	err := w.send(w.held.bytes)
	w.held.free()
	w.held = nil
	return err
}

func (w *wire) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.held != nil && len(w.held.bytes)+len(p) > piece {
		if err := w.send(w.held.bytes); err != nil {
			return 0, err
		}
		w.held.bytes = w.held.bytes[:0]
	}
	if w.held != nil && len(p) <= piece {
		w.held.bytes = append(w.held.bytes, p...)
	} else if err := w.send(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (w *wire) send(p []byte) error {
	for part := range slices.Chunk(p, piece) {
		if w.broken == nil {
			_ = w.SetWriteDeadline(time.Now().Add(w.patience)) // if it is closed, the write says so
			_, w.broken = w.Conn.Write(part)
		}
	}
	return w.broken
}
