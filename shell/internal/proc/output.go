package proc

import (
	"context"
	"fmt"
	"syscall"
)

// chunkSize is how much moves at a time.
const chunkSize = 64 << 10

// Sink is where output goes. It is safe for concurrent use, and keeps no slice.
type Sink interface {
	Write(ctx context.Context, p []byte) error
}

// Cut tells a sink that a writer was killed, so that what it has been given may
// be only the start of a payload.
func Cut(s Sink) {
	if c, ok := s.(interface{ cutShort() }); ok {
		c.cutShort()
	}
}

// passOnCut cuts the command's outputs if in was cut: what is made of a part of
// a payload is no whole one either.
func (p *Proc) passOnCut(in *Input) {
	if p.cut = p.cut || in.WasCut(); p.cut {
		Cut(p.Stdout)
		for _, f := range p.created {
			f.cutShort()
		}
	}
}

// Discard is /dev/null.
type Discard struct{}

func (Discard) Write(context.Context, []byte) error { return nil }

// Closed is a descriptor that is not open.
type Closed struct{}

func (Closed) Write(context.Context, []byte) error { return PathError("", syscall.EBADF, "") }

// Next fails.
func (Closed) Next(context.Context) ([]byte, error) { return nil, PathError("", syscall.EBADF, "") }

// Put adds to standard output. A failure shows in [Proc.Err].
func (p *Proc) Put(data []byte) {
	if len(data) >= chunkSize/2 {
		p.Flush()
		p.send(data)
		return
	}
	p.buf = append(p.buf, data...)
	p.flushIfFull()
}

// Print is [Proc.Put] for strings.
func (p *Proc) Print(texts ...string) {
	for _, s := range texts {
		p.buf = append(p.buf, s...)
	}
	p.flushIfFull()
}

// PutLine adds data and a terminator to standard output.
func (p *Proc) PutLine(data []byte, end byte) {
	p.buf = append(append(p.buf, data...), end)
	p.flushIfFull()
}

// Printf formats to standard output.
func (p *Proc) Printf(format string, args ...any) {
	p.buf = fmt.Appendf(p.buf, format, args...)
	p.flushIfFull()
}

// Write lets standard output be an [io.Writer].
func (p *Proc) Write(data []byte) (int, error) {
	p.Put(data)
	if err := p.Err(); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (p *Proc) flushIfFull() {
	if len(p.buf) >= chunkSize {
		p.Flush()
	}
}

// Flush sends what is buffered. It happens by itself before the command waits
// for input, which is what makes a pipeline stream.
func (p *Proc) Flush() {
	if len(p.buf) > 0 {
		p.send(p.buf)
		p.buf = p.buf[:0]
	}
}

func (p *Proc) send(data []byte) {
	p.passOnCut(p.Stdin)
	if p.Err() == nil {
		p.writeErr = p.Stdout.Write(p.Ctx, data)
	}
}

// Redirect runs f with standard output going to sink, and returns the first
// error of f or of writing.
func (p *Proc) Redirect(sink Sink, f func() error) error {
	p.Flush()
	stdout, failed := p.Stdout, p.writeErr
	p.Stdout = sink
	err := f()
	p.Flush()
	if err == nil {
		err = p.Err()
	}
	p.Stdout, p.writeErr = stdout, failed
	return err
}
