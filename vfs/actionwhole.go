package vfs

import (
	"bytes"
	"context"
	"io"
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
	// Most payloads are small, and io.Copy would make 32 KiB of garbage for each.
	for buf := []byte(nil); in.from != nil; {
		if buf == nil || len(buf) < 256<<10 && f.accepted >= int64(len(buf)) {
			buf = make([]byte, max(512, 4*len(buf)))
		}
		n, err := in.from.Read(buf)
		if refused := f.accept(buf[:n]); refused != nil {
			return refused
		}
		if err == io.EOF {
			break
		}
		if err != nil {
			return f.refuse(Errorf(syscall.EIO, "the payload was cut short (%w); nothing was sent", err))
		}
	}
	return f.enqueue(f.framer.finish())
}
