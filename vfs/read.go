package vfs

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"iter"
	"os"
	"syscall"
)

// ReadFile returns the whole content of a file, in a slice of the caller's own.
// A view of a stream that waits returns as soon as it has a record.
func (c Client) ReadFile(ctx context.Context, path string) ([]byte, error) {
	data, shared, err := c.read(ctx, path)
	if shared {
		data = bytes.Clone(data)
	}
	return data, err
}

// OpenRead is [Client.ReadFile] for a caller with no context.
func (c Client) OpenRead(path string) ([]byte, error) { return c.ReadFile(context.Background(), path) }

// View is like [Client.ReadFile] but does not copy, so the result must not be
// changed. A blob or a cached read costs no allocation.
func (c Client) View(ctx context.Context, path string) ([]byte, error) {
	data, _, err := c.read(ctx, path)
	return data, err
}

func (c Client) read(ctx context.Context, path string) (data []byte, shared bool, err error) {
	start := c.begin()
	var at place
	switch err = c.resolveTo(ctx, &at, path, true); {
	case err != nil:
	case at.perms().mode.IsDir():
		err = errIsDir
	default:
		if err = c.mayView(ctx, &at); err == nil {
			data, err = at.mount.node.(viewer).view(ctx, c, at)
		}
	}
	return data, at.stored == nil, c.end(OpRead, path, at, start, err)
}

// mayView checks that the caller may read a file whole, and wait for it if need be.
func (c Client) mayView(ctx context.Context, at *place) error {
	if err := c.mayRead(*at); err != nil {
		return err
	}
	return mayWaitFor(ctx, at, os.O_RDONLY)
}

// ReadLines yields the lines of a file as it reads them, without their LF or
// CRLF. An error ends it; a line longer than the response limit is one.
func (c Client) ReadLines(ctx context.Context, path string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		h, err := c.Open(ctx, path, os.O_RDONLY, 0)
		if err != nil {
			yield("", err)
			return
		}
		defer h.Abort()
		lines := bufio.NewScanner(h.IO(ctx))
		lines.Buffer(nil, int(c.fs.config.Limits.Response))
		// After a failure the scanner still gives what it holds, which is a line cut short.
		for lines.Scan() && lines.Err() == nil {
			if !yield(lines.Text(), nil) {
				return
			}
		}
		if err = lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			err = Errorf(syscall.EFBIG, "a line is longer than the limit of %d bytes", c.fs.config.Limits.Response)
		}
		if err != nil {
			yield("", located(string(OpRead), path, err))
		}
	}
}
