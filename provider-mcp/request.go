package providermcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/skills-fs/skills-fs/vfs"
)

const unknownOutcome = "; the outcome is unknown: the action may have run, so check before repeating it"

// ask sends one request, once, and returns its result as the server wrote it.
// send makes the SDK's call with the context that it is given.
func (l *link) ask(ctx context.Context, req vfs.Request, send func(context.Context) error) (json.RawMessage, error) {
	t := newTap(req.MaxResponse)
	err := send(context.WithValue(ctx, tapKey{}, t))
	seen := t.finish()
	// What a tool answers once it is told to stop may be only part of its work.
	if seen.result != nil && (err == nil || ctx.Err() == nil) {
		return seen.result, nil // even if the SDK could not decode it
	}
	failure, mayHaveRun := l.explain(ctx, seen, err)
	if mayHaveRun && req.Intent == vfs.IntentWrite {
		failure.Reason += unknownOutcome
	}
	return nil, failure
}

var statusCodes = map[int]syscall.Errno{
	http.StatusUnauthorized:          syscall.EACCES,
	http.StatusForbidden:             syscall.EACCES,
	http.StatusTooManyRequests:       syscall.EBUSY,
	http.StatusRequestEntityTooLarge: syscall.EFBIG,
	http.StatusRequestTimeout:        syscall.ETIMEDOUT,
	http.StatusGatewayTimeout:        syscall.ETIMEDOUT,
}

var answerCodes = map[int64]syscall.Errno{
	jsonrpc.CodeInvalidParams:  syscall.EINVAL,
	jsonrpc.CodeMethodNotFound: syscall.ENOTSUP,
	-32002:                     syscall.ENOENT, // no such resource, before 2026-07-28
}

func (l *link) explain(ctx context.Context, seen sighting, err error) (failure *vfs.Error, mayHaveRun bool) {
	answer := answerIn(err)
	_, malformed := errors.AsType[*json.MarshalerError](err)
	switch {
	case seen.tooLarge:
		return vfs.Errorf(syscall.EFBIG, "the MCP server's answer is larger than the limit; ask for less"), true
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return vfs.Errorf(syscall.ETIMEDOUT, "the MCP server did not answer in time"), seen.sent
	case ctx.Err() != nil:
		return vfs.Errorf(syscall.EINTR, "the call was cancelled"), seen.sent
	case seen.forgotten:
		l.lose(errors.New("it has forgotten the session"))
		return vfs.Errorf(syscall.EHOSTDOWN, "the MCP server has forgotten the session and refused the call; try again in a moment"), false
	case seen.status != 0 && (answer == nil || statusCodes[seen.status] != 0):
		code, known := statusCodes[seen.status]
		if !known {
			code = syscall.EIO
		}
		return vfs.Errorf(code, "the MCP server answered %d %s", seen.status, http.StatusText(seen.status)), seen.status >= 500
	case answer != nil:
		code, known := answerCodes[answer.Code]
		if !known {
			code = syscall.EIO
		}
		return vfs.Errorf(code, "the MCP server answered: %s", l.secrets.quote(fmt.Sprintf("%s %s", answer.Message, answer.Data))), false
	case err == nil:
		return vfs.Errorf(syscall.EIO, "the MCP server's answer holds no result"), true
	case malformed:
		return vfs.Errorf(syscall.EINVAL, "the arguments are not JSON, or nest too deep; nothing was sent"), false
	case !seen.sent:
		l.lose(err)
		return vfs.Errorf(syscall.EHOSTDOWN, "the MCP server is down: %s; nothing was sent", l.whyLost()), false
	}
	// If the session is ending, its cause is the better reason.
	select {
	case <-l.lost:
		return vfs.Errorf(syscall.EIO, "the MCP server went away before it answered: %s", l.whyLost()), true
	case <-time.After(linger):
		return vfs.Errorf(syscall.EIO, "the MCP server did not answer: %s", l.secrets.quote(innermost(err))), true
	}
}

// innermost leaves out the URL that net/http quotes.
func innermost(err error) string {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	return err.Error()
}

// uncached keeps the SDK from answering out of its cache: each open of a file is
// one call, and a mount's cacheTTL is the one way to say otherwise.
func uncached(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		switch r := result.(type) {
		case *mcp.ListToolsResult:
			r.TTLMs = 0
		case *mcp.ListPromptsResult:
			r.TTLMs = 0
		case *mcp.ListResourcesResult:
			r.TTLMs = 0
		case *mcp.ListResourceTemplatesResult:
			r.TTLMs = 0
		case *mcp.ReadResourceResult:
			r.TTLMs = 0
		}
		return result, err
	}
}
