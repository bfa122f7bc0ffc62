package vfs

import (
	"bytes"
	"context"
	"io"
	"sync"
	"syscall"
)

// writeWhole checks all of a content, and then performs its actions.
func (a *api) writeWhole(ctx context.Context, c Client, at place, in content, _ WriteOptions) ([]byte, error) {
	f, err := a.openAction(c, at)
	if err == nil {
		err = f.acceptWhole(in)
	}
	if err != nil {
		return nil, err
	}
	var results [][]byte
	err = f.perform(ctx, func(data []byte) { results = append(results, data) })
	switch {
	case err != nil && len(f.queue) > 0:
		return nil, f.dropQueue(syscall.EINTR)
	case err != nil:
		return nil, err
	case len(results) == 1:
		return results[0], nil
	}
	return bytes.Join(results, []byte("\n")), nil
}

func (f *actionFile) acceptWhole(in content) error {
	// Where a log is cut would otherwise depend on how the content arrives.
	if b, ok := f.framer.(*byteFramer); ok {
		b.flush = Flush{}
	}
	if err := f.accept(in.data); err != nil {
		return err
	}
	if in.from != nil {
		if err := f.acceptFrom(in.from); err != nil {
			return err
		}
	}
	return f.enqueue(f.framer.finish())
}

var readBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func (f *actionFile) acceptFrom(r io.Reader) error {
	buf := readBuffers.Get().(*[64 << 10]byte)
	defer readBuffers.Put(buf)
	for {
		n, err := r.Read(buf[:])
		if refused := f.accept(buf[:n]); refused != nil {
			return refused
		}
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return f.refuse(Errorf(syscall.EIO, "the payload was cut short (%w); nothing was sent", err))
		}
	}
}
