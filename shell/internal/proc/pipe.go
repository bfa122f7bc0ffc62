package proc

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"
)

// ErrBrokenPipe is a write that nobody will read. It ends the writer silently.
var ErrBrokenPipe = errors.New("broken pipe")

// grace is how long a pipe goes on taking a little after its reader has gone.
// A process takes about that long to start and end, and `echo a | true` under
// pipefail succeeds in bash only because of it.
const grace = 20 * time.Millisecond

// Pipe joins two commands in memory. The zero value is ready.
type Pipe struct {
	mu       sync.Mutex // guards all below
	buf      []byte
	total    int
	changed  chan struct{} // made by a waiter, closed at the next change
	closed   bool
	cut      bool
	tainted  bool // buf holds what was written after the cut
	cutSeen  bool
	unreadAt time.Time // when the reader went
	onUnread func()
}

func (p *Pipe) notify() {
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}

// wait gives up the lock until the pipe changes.
func (p *Pipe) wait(ctx context.Context) error {
	if p.changed == nil {
		p.changed = make(chan struct{})
	}
	changed := p.changed
	p.mu.Unlock()
	defer p.mu.Lock()
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Pipe) Write(ctx context.Context, data []byte) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.buf) >= chunkSize {
		if err := p.wait(ctx); err != nil {
			return err
		}
	}
	first := p.total == 0
	p.total += len(data)
	if p.unreadAt.IsZero() {
		p.buf, p.tainted = append(p.buf, data...), p.cut
		p.notify()
	} else if p.total > chunkSize || !first && time.Since(p.unreadAt) > grace {
		return ErrBrokenPipe
	}
	return nil
}

// Next takes all that has been written.
func (p *Pipe) Next(ctx context.Context) ([]byte, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.buf) == 0 {
		if p.closed {
			p.cutSeen = p.cut
			return nil, io.EOF
		}
		if err := p.wait(ctx); err != nil {
			return nil, err
		}
	}
	chunk := p.buf
	p.buf, p.cutSeen = nil, p.tainted
	p.notify()
	return chunk, nil
}

// CloseWrite ends what the reader gets.
func (p *Pipe) CloseWrite() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.notify()
}

// CloseRead breaks the pipe.
func (p *Pipe) CloseRead() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.buf = nil; !p.closed {
		p.unreadAt = time.Now()
	}
	if p.onUnread != nil {
		p.onUnread()
	}
	p.notify()
}

func (p *Pipe) untilUnread(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.onUnread = cancel; !p.unreadAt.IsZero() {
		cancel()
	}
	return ctx, cancel
}

func (p *Pipe) cutShort() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = true
}

func (p *Pipe) endedEarly() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.cutSeen
}
