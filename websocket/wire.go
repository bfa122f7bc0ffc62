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

const (
	// piece is how many bytes are gathered for one system call, and how many a
	// client must make room for within its patience.
	piece = 128 << 10
	// maxGathered is the size past which a copy costs more than a system call.
	maxGathered     = 32 << 10
	maxControlFrame = 127
	closeFrame      = 0x88 // its first byte
)

// wire is the connection under the WebSocket library.
type wire struct {
	net.Conn
	patience time.Duration
	heard    atomic.Uint64 // grows whenever bytes arrive
	owed     atomic.Bool   // the reader has gathered replies, and must release them before it waits

	mu        sync.Mutex
	gathering bool        // guarded by mu
	held      *buffer     // guarded by mu; nil if nothing is
	busy      atomic.Bool // changed under mu; a flush is under way, and will send what is held

	flushing sync.Mutex
	broken   error // guarded by flushing; kept for all whose bytes were in the failed write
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
	// The wire borrows its buffers. Replacing this one in place frees the 4 KiB that
	// net/http would keep a pointer to.
	*buffered.Writer = *bufio.NewWriterSize(w.wire, maxControlFrame)
	return w.wire, buffered, nil
}

var errCutOff = errors.New("the connection ended without a close frame")

// Read never returns io.EOF, which the library takes for the end of the message
// that it is reading. The part of a payload that had arrived would pass for all of it.
func (w *wire) Read(p []byte) (int, error) {
	if err := w.pay(); err != nil {
		return 0, err
	}
	n, err := w.Conn.Read(p)
	w.heard.Add(1)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutOff
	}
	return n, err
}

// pay releases what the reader owes.
func (w *wire) pay() error {
	if w.owed.Swap(false) {
		return w.release()
	}
	return nil
}

// gather holds back what is written until release, so that replies share a system call.
func (w *wire) gather() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.gathering = true
}

// release returns when all that was written has been sent.
func (w *wire) release() error {
	w.mu.Lock()
	w.gathering = false
	w.mu.Unlock()
	return w.flush(nil)
}

// Write is called by one goroutine at a time. A ping or a pong does not wait for a
// flush, as the library would close the connection after five seconds of that.
func (w *wire) Write(p []byte) (int, error) {
	w.mu.Lock()
	fits := w.held == nil || len(w.held.bytes)+len(p) <= piece || len(p) <= maxControlFrame && len(w.held.bytes) < 2*piece
	// The library closes the socket straight after a close frame. Other bytes that
	// start like one are only sent early.
	closing := len(p) > 0 && p[0] == closeFrame
	hold := (w.gathering || w.busy.Load()) && len(p) <= maxGathered && fits && !closing
	if hold {
		if w.held == nil {
			w.held = newBuffer()
		}
		w.held.bytes = append(w.held.bytes, p...)
	}
	w.mu.Unlock()
	if !hold {
		if err := w.flush(p); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// flush sends what is held, then p, then what has been held meanwhile.
func (w *wire) flush(p []byte) error {
	w.flushing.Lock()
	defer w.flushing.Unlock()
	for ; ; p = nil {
		w.mu.Lock()
		held := w.held
		w.held = nil
		w.busy.Store(held != nil || p != nil)
		w.mu.Unlock()
		if held == nil && p == nil {
			return w.broken
		}
		if held != nil {
			w.send(held.bytes)
			held.free()
		}
		w.send(p)
	}
}

func (w *wire) send(p []byte) {
	for part := range slices.Chunk(p, piece) {
		if w.broken == nil {
			_ = w.SetWriteDeadline(time.Now().Add(w.patience)) // if it is closed, the write says so
			_, w.broken = w.Conn.Write(part)
		}
	}
}
