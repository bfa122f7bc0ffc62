package providermcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lines is the stdio transport. The SDK's own ends the session at the first line
// that is not JSON, which many servers print, and its writes cannot be given up.
type lines struct {
	process *process
	input   *bufio.Scanner
	turn    chan struct{} // held while a message is written
}

func newLines(p *process) *lines {
	l := &lines{process: p, input: bufio.NewScanner(p.stdout), turn: make(chan struct{}, 1)}
	l.input.Buffer(make([]byte, 64<<10), maxMessage)
	// bufio.ScanLines would search a long line from its start after each read.
	searched := 0
	l.input.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	})
	return l
}

func (l *lines) Connect(context.Context) (mcp.Connection, error) { return l, nil }
func (l *lines) SessionID() string                               { return "" }

func (l *lines) Close() error {
	l.process.stop()
	return nil
}

func (l *lines) Read(context.Context) (jsonrpc.Message, error) {
	for l.input.Scan() {
		line := bytes.Clone(l.input.Bytes())
		if msg, err := jsonrpc.DecodeMessage(line); err == nil {
			return msg, nil
		}
		// A broken message may hold a result, which is not for whoever reads an error.
		if !bytes.Contains(line, []byte(`"jsonrpc"`)) {
			_, _ = l.process.stderr.Write(append(line, '\n'))
		}
	}
	if errors.Is(l.input.Err(), bufio.ErrTooLong) {
		return nil, errTooLarge
	}
	return nil, io.EOF
}

func (l *lines) Write(ctx context.Context, msg jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return fmt.Errorf("%w: %w", errNotSent, err)
	}
	select {
	case l.turn <- struct{}{}:
	case <-ctx.Done():
		return errNotSent
	}
	// A message that has begun is finished even if its caller leaves, or the next
	// would run into it.
	written := make(chan error, 1)
	go func() {
		defer func() { <-l.turn }()
		_, err := l.process.stdin.Write(append(data, '\n'))
		written <- err
	}()
	select {
	case err := <-written:
		if _, broken := errors.AsType[*os.PathError](err); broken {
			return errNotSent // without its line end it is no message
		}
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
