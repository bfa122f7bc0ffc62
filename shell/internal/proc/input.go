package proc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
)

// Source gives the next bytes, at least one, or [io.EOF]. A chunk is never
// changed afterwards, by anyone, so a reader may keep parts of it without a copy.
type Source interface {
	Next(ctx context.Context) ([]byte, error)
}

// Input is the reading end of a descriptor. All who share the descriptor share
// it, so what one command leaves is there for the next.
type Input struct {
	source Source

	mu   sync.Mutex
	left []byte // guarded by mu
}

// NewInput reads from source.
func NewInput(source Source) *Input { return &Input{source: source} }

// Text is an input with fixed content.
func Text(data []byte) *Input { return &Input{left: data} }

// Next returns the next chunk.
func (in *Input) Next(ctx context.Context) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	in.mu.Lock()
	chunk := in.left[:min(len(in.left), 4*chunkSize)]
	in.left = in.left[len(chunk):]
	in.mu.Unlock()
	switch {
	case len(chunk) > 0:
		return chunk, nil
	case in.source == nil:
		return nil, io.EOF
	}
	return in.source.Next(ctx)
}

// Unread returns the end of the last chunk.
func (in *Input) Unread(rest []byte) {
	if len(rest) == 0 {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	switch {
	case len(in.left) == 0:
		in.left = rest
	case cap(rest) > len(rest) && &rest[:len(rest)+1][len(rest)] == &in.left[0]:
		in.left = rest[:len(rest)+len(in.left)]
	default:
		in.left = slices.Concat(rest, in.left)
	}
}

// WasCut reports whether reading has come to where a writer was killed.
func (in *Input) WasCut() bool {
	pipe, ok := in.source.(*Pipe)
	return ok && pipe.endedEarly()
}

// File returns the file that is read, or nil.
func (in *Input) File() *File {
	f, _ := in.source.(*File)
	return f
}

// Read returns the next chunk of in, after sending what the command has written.
func (p *Proc) Read(in *Input) ([]byte, error) {
	p.Flush()
	if p.writeErr != nil {
		return nil, p.writeErr
	}
	if f := in.File(); f == nil || !f.Flows() {
		chunk, err := in.Next(p.Ctx)
		p.passOnCut(in)
		return chunk, err
	}
	var chunk []byte
	err := p.WhileRead(func(ctx context.Context) (err error) {
		chunk, err = in.Next(ctx)
		return err
	})
	return chunk, err
}

// WhileRead runs wait with a context that also ends when the command's output
// loses its reader. So `cat jobs.wait | head -n1` ends, and does not take a
// record that nobody would see.
func (p *Proc) WhileRead(wait func(context.Context) error) error {
	pipe, ok := p.Stdout.(*Pipe)
	if !ok {
		return wait(p.Ctx)
	}
	ctx, cancel := pipe.untilUnread(p.Ctx)
	defer cancel()
	err := wait(ctx)
	if err != nil && ctx.Err() != nil && p.Ctx.Err() == nil {
		p.writeErr = ErrBrokenPipe
	}
	return err
}

// Chunks calls f with each chunk of in.
func (p *Proc) Chunks(in *Input, f func([]byte) error) error {
	for {
		chunk, err := p.Read(in)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = f(chunk)
		}
		if err != nil {
			return err
		}
	}
}

// Copy sends all of in to standard output.
func (p *Proc) Copy(in *Input) error {
	return p.Chunks(in, func(chunk []byte) error {
		p.send(chunk)
		return nil
	})
}

// ReadAll returns the rest of in, which counts as held and must not be changed.
func (p *Proc) ReadAll(in *Input) ([]byte, error) {
	var chunks [][]byte
	err := p.Chunks(in, func(chunk []byte) error {
		chunks = append(chunks, chunk)
		return p.Hold(len(chunk))
	})
	switch {
	case err != nil:
		return nil, err
	case len(chunks) == 1:
		return chunks[0], nil
	}
	return bytes.Join(chunks, nil), nil
}

// Reader adapts in to the io package.
func (p *Proc) Reader(in *Input) io.Reader { return reader{p, in} }

type reader struct {
	p  *Proc
	in *Input
}

func (r reader) Read(buf []byte) (int, error) {
	chunk, err := r.p.Read(r.in)
	n := copy(buf, chunk)
	r.in.Unread(chunk[n:])
	return n, err
}

// FromReader is an input that reads r only when it is asked. A read that is
// interrupted goes on in the background, and the next one gets its bytes.
func FromReader(r io.Reader) *Input {
	s := &readerSource{r: r, results: make(chan readResult, 1), idle: make(chan struct{}, 1)}
	s.idle <- struct{}{}
	return NewInput(s)
}

type readerSource struct {
	r       io.Reader
	results chan readResult
	idle    chan struct{} // holds a token while no read is under way or unclaimed
	slab    []byte
}

type readResult struct {
	chunk []byte
	err   error
}

func (s *readerSource) Next(ctx context.Context) ([]byte, error) {
	for {
		select {
		case <-s.idle:
			go s.read()
		case result := <-s.results:
			s.idle <- struct{}{}
			return result.chunk, result.err
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *readerSource) read() {
	if len(s.slab) < chunkSize/16 {
		s.slab = make([]byte, chunkSize)
	}
	n, err := io.ReadAtLeast(s.r, s.slab, 1)
	chunk := s.slab[:n:n]
	s.slab = s.slab[n:]
	s.results <- readResult{chunk, err}
}
