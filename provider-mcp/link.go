package providermcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// link is one session with a server.
type link struct {
	session *mcp.ClientSession
	process *process // nil for a URL
	secrets *secrets
	stale   chan struct{} // has a token when a list has changed
	sever   func()        // ends the transport, whatever is under way

	loseOnce sync.Once
	lost     chan struct{}
	cause    error // set before lost is closed
}

// handshakeVersion is the last version that begins with "initialize". Later ones
// begin with a request that an older server need not survive, so they come second.
const handshakeVersion = "2025-11-25"

// closeGrace is how long calls may go on once their link is being closed.
const closeGrace = 3 * time.Second

// connect's error is free of secrets.
func connect(ctx context.Context, cfg Config, s *secrets) (*link, error) {
	l, refused, err := connectAs(ctx, cfg, s, handshakeVersion)
	if refused {
		if newer, _, err := connectAs(ctx, cfg, s, ""); err == nil {
			return newer, nil
		}
	}
	return l, err
}

func connectAs(ctx context.Context, cfg Config, s *secrets, version string) (_ *link, refused bool, err error) {
	l := &link{secrets: s, stale: make(chan struct{}, 1), lost: make(chan struct{})}
	var transport mcp.Transport
	if cfg.URL != "" {
		transport, l.sever = httpTransport(cfg)
	} else if l.process, err = startProcess(cfg); err != nil {
		return nil, false, errors.New(s.quote(err.Error()))
	} else {
		transport, l.sever = tapped{newLines(l.process)}, l.process.stop
	}

	// Parts of the SDK's handshake do not heed its context.
	keep := context.AfterFunc(ctx, l.sever)
	l.session, err = l.client().Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	keep()
	if err != nil {
		refused = answerIn(err) != nil
		if ctx.Err() != nil {
			err = errors.New("it did not answer in time; is it an MCP server?")
		}
		l.lose(err)
		l.sever()
		return nil, refused, errors.New(l.whyLost())
	}
	go func() { l.lose(l.session.Wait()) }()
	return l, false, nil
}

func (l *link) client() *mcp.Client {
	markStale := func() {
		select {
		case l.stale <- struct{}{}:
		default:
		}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "skills-fs", Version: "0.1.0"}, &mcp.ClientOptions{
		// Not the default, roots: an empty list would replace the folders that a
		// server was given on its command line.
		Capabilities: &mcp.ClientCapabilities{},
		// It would send a call again.
		MultiRoundTrip:             &mcp.MultiRoundTripOptions{Disabled: true},
		ToolListChangedHandler:     func(context.Context, *mcp.ToolListChangedRequest) { markStale() },
		PromptListChangedHandler:   func(context.Context, *mcp.PromptListChangedRequest) { markStale() },
		ResourceListChangedHandler: func(context.Context, *mcp.ResourceListChangedRequest) { markStale() },
	})
	client.AddSendingMiddleware(uncached)
	return client
}

func (l *link) lose(cause error) {
	l.loseOnce.Do(func() {
		l.cause = cause
		close(l.lost)
	})
}

// whyLost may be called once lost is closed.
func (l *link) whyLost() string {
	reason := "it closed the connection"
	if answer := answerIn(l.cause); answer != nil {
		reason = "it answered: " + l.secrets.quote(answer.Message)
	} else if l.cause != nil && !errors.Is(l.cause, io.EOF) {
		reason = l.secrets.quote(innermost(l.cause))
	}
	if l.process == nil {
		return reason
	}
	if exit, byItself := l.process.exit(); byItself && answerIn(l.cause) == nil {
		reason = fmt.Sprintf("%s ended (%s)", l.secrets.quote(l.process.name), exit)
	}
	if said := l.process.stderr.quote(l.secrets); said != "" {
		reason += "; its last output: " + said
	}
	return reason
}

func (l *link) close() {
	late := time.AfterFunc(closeGrace, l.sever)
	defer late.Stop()
	_ = l.session.Close() // a server that is gone cannot be told
	l.sever()
}

// answerIn finds the error that the server answered with. The SDK gives the same
// type to a message that its transport could not deliver.
func answerIn(err error) *jsonrpc.Error {
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || answer.Code == -32005 && answer.Message == "rejected by transport" {
		return nil
	}
	return answer
}
