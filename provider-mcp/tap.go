package providermcp

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxMessage bounds one message from a server. It has room for a result of the
// default limit, in base64 and given twice.
const maxMessage = 192 << 20

// tap travels in the context of one request, and learns from the transport what
// the SDK does not tell. Above all that is the result's own bytes: the SDK turns
// numbers into float64, reorders members and fails on content that it does not know.
type tap struct {
	limit int // of the answer on the wire

	mu      sync.Mutex // guards the rest
	seen    sighting
	bodies  []*tappedBody
	release func()
}

type tapKey struct{}

type sighting struct {
	result    json.RawMessage
	sent      bool // some of the request may have left
	tooLarge  bool
	status    int  // of an HTTP reply that is not 2xx
	forgotten bool // that reply says that the session is gone
}

func newTap(maxResult int64) *tap {
	if maxResult <= 0 || maxResult > maxMessage/8 {
		return &tap{limit: maxMessage}
	}
	// JSON may spell a byte with six, and a result may come as text and as structure.
	return &tap{limit: int(min(12*maxResult+1<<20, maxMessage))}
}

func tapIn(ctx context.Context) *tap {
	t, _ := ctx.Value(tapKey{}).(*tap)
	return t
}

func (t *tap) note(change func(*sighting)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.seen)
}

func (t *tap) finish() sighting {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.release != nil {
		t.release()
	}
	for _, body := range t.bodies {
		body.report(&t.seen)
	}
	return t.seen
}

// tapped serves the taps of a transport whose answers all come on one stream.
type tapped struct{ mcp.Transport }

func (t tapped) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := t.Transport.Connect(context.WithoutCancel(ctx)) // the stream outlives the handshake
	if err != nil {
		return nil, err
	}
	return &tappedConn{Connection: conn}, nil
}

type tappedConn struct {
	mcp.Connection
	taps sync.Map // by jsonrpc.ID
}

// errNotSent marks a write of which nothing left.
var errNotSent = errors.New("it takes no more input")

func (c *tappedConn) Write(ctx context.Context, msg jsonrpc.Message) error {
	req, _ := msg.(*jsonrpc.Request)
	t := tapIn(ctx)
	if t == nil || req == nil || !req.IsCall() {
		return c.Connection.Write(ctx, msg)
	}
	c.taps.Store(req.ID, t)
	t.release = func() { c.taps.Delete(req.ID) } // on the goroutine that calls finish
	err := c.Connection.Write(context.WithValue(ctx, tapKey{}, nil), msg)
	t.note(func(s *sighting) { s.sent = !errors.Is(err, errNotSent) })
	return err
}

func (c *tappedConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	msg, err := c.Connection.Read(ctx)
	if errors.Is(err, errTooLarge) { // whose answer it was cannot be known
		for _, t := range c.taps.Range {
			t.(*tap).note(func(s *sighting) { s.tooLarge = true })
		}
	}
	if resp, ok := msg.(*jsonrpc.Response); ok && resp.Error == nil {
		if t, ok := c.taps.Load(resp.ID); ok {
			t.(*tap).note(func(s *sighting) { s.result = resp.Result })
			resp.Result = json.RawMessage("{}") // which spares decoding it twice
		}
	}
	return msg, err
}
