package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// lines is the stdio transport: a message, or a batch of them, to a line. The SDK's
// own scans each request five times and each result once more, which costs as much
// as all the rest of a call.
type lines struct {
	in       io.Reader
	limit    int
	received chan jsonrpc.Message
	failure  error // why received is closed
	closed   context.Context
	close    context.CancelFunc

	mu      sync.Mutex // guards the rest
	out     io.Writer
	batches map[jsonrpc.ID]*batch // by the ids of their unanswered calls
}

type batch struct {
	calls   int
	replies [][]byte
}

func (l *lines) Connect(context.Context) (sdk.Connection, error) {
	l.received, l.batches = make(chan jsonrpc.Message), map[jsonrpc.ID]*batch{}
	l.closed, l.close = context.WithCancel(context.Background())
	// Closing the standard input does not end a read of it, so Read must not be the one to wait.
	go func() {
		defer close(l.received)
		l.failure = l.receive()
	}()
	return l, nil
}

func (l *lines) receive() (ended error) {
	for in := bufio.NewReaderSize(l.in, 64<<10); ended == nil; {
		// A bufio.Scanner would search a long line from its start after each read.
		var line, piece []byte
		for ended = bufio.ErrBufferFull; errors.Is(ended, bufio.ErrBufferFull); line = append(line, piece...) {
			if piece, ended = in.ReadSlice('\n'); len(line)+len(piece) > l.limit {
				return fmt.Errorf("a line is longer than the limit of %d bytes", l.limit)
			}
		}
		messages, err := l.decodeLine(bytes.TrimSpace(line))
		if err != nil {
			return err
		}
		for _, message := range messages {
			select {
			case l.received <- message:
			case <-l.closed.Done():
				return io.EOF
			}
		}
	}
	return ended
}

func (l *lines) decodeLine(line []byte) ([]jsonrpc.Message, error) {
	if len(line) == 0 {
		return nil, nil
	}
	if line[0] != '[' {
		message, err := decode(line)
		return []jsonrpc.Message{message}, err
	}
	var members []json.RawMessage
	if err := json.Unmarshal(line, &members); err != nil {
		return nil, err
	}
	if len(members) == 0 {
		return nil, errors.New("a batch is empty")
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	messages, together := make([]jsonrpc.Message, len(members)), &batch{}
	for i, member := range members {
		var err error
		if messages[i], err = decode(member); err != nil {
			return nil, err
		}
		if request, ok := messages[i].(*jsonrpc.Request); ok && request.IsCall() {
			together.calls++
			if l.batches[request.ID] != nil {
				return nil, fmt.Errorf("two requests have the id %v", request.ID.Raw())
			}
			l.batches[request.ID] = together
		}
	}
	return messages, nil
}

// decode leaves all but a call to the SDK.
func decode(text []byte) (jsonrpc.Message, error) {
	var members map[string]json.RawMessage // as a struct would ignore the case of keys
	var request jsonrpc.Request
	var id any
	if err := json.Unmarshal(text, &members); err != nil {
		return nil, err
	}
	if string(members["jsonrpc"]) != `"2.0"` || json.Unmarshal(members["method"], &request.Method) != nil || json.Unmarshal(members["id"], &id) != nil {
		return jsonrpc.DecodeMessage(text)
	}
	var err error
	request.ID, err = jsonrpc.MakeID(id)
	request.Params = members["params"]
	return &request, err
}

func (l *lines) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-l.received:
		if !ok {
			return nil, l.failure
		}
		return message, nil
	case <-l.closed.Done():
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// encode leaves room for a newline. A result is compact JSON already.
func encode(message jsonrpc.Message) ([]byte, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || response.Error != nil || response.Result == nil {
		return jsonrpc.EncodeMessage(message)
	}
	id, err := json.Marshal(response.ID.Raw())
	line := slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`), response.Result, []byte("}\n"))
	return line[:len(line)-1], err
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := encode(message)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok {
		if together := l.batches[response.ID]; together != nil {
			delete(l.batches, response.ID)
			if together.replies = append(together.replies, line); len(together.replies) < together.calls {
				return nil
			}
			line = fmt.Appendf(nil, "[%s]", bytes.Join(together.replies, []byte(",")))
		}
	}
	_, err = l.out.Write(append(line, '\n'))
	return err
}

func (l *lines) Close() error {
	l.close()
	if closer, ok := l.in.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

func (*lines) SessionID() string { return "" }
