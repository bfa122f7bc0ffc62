// Package mcp serves the toolkit as a Model Context Protocol server, over stdio
// with [Server.ServeStdio] and over streamable HTTP with [Server.ServeHTTP].
//
// A client sees the same fourteen tools however large the tree is, and finds the
// rest as files. Skills are also resources, at skill://NAME/SKILL.md.
//
// Each MCP session has its own shell, jobs and results, and sees the tree as the
// caller who opened it does. When a session ends, so do its jobs.
//
// The HTTP handler does not sign callers in, nor check Host and Origin. Serve it
// behind package httpserve, which does.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills-fs/skills-fs/toolkit"
	"github.com/skills-fs/skills-fs/vfs"
)

// Options configures a server. The zero value is right for most uses.
type Options struct {
	// Version is what the server reports of itself. Default "dev".
	Version string
	// Toolkit configures each session's tools. Here [toolkit.ProgramsAuto] is off.
	Toolkit toolkit.Options
	// IdleTimeout ends an HTTP session that makes no request. Default 30 minutes.
	IdleTimeout time.Duration
	// MaxSessions is how many HTTP sessions a user may have. One more ends the one
	// that was used longest ago. Default 256.
	MaxSessions int
}

// Server serves a tree or a workspace. It is safe for concurrent use.
type Server struct {
	fs           *vfs.FileSystem
	opts         Options
	instructions string
	open         func(context.Context, vfs.Caller) (*toolkit.Toolkit, error)
	http         *sdk.StreamableHTTPHandler
	live         sync.WaitGroup // the sessions

	mu       sync.Mutex // guards the rest
	sessions map[string]*session
	closed   bool
}

// New returns a server of a tree, which stays the caller's to close.
func New(fs *vfs.FileSystem, opts Options) *Server {
	opts.Version = cmp.Or(opts.Version, "dev")
	opts.IdleTimeout = cmp.Or(max(opts.IdleTimeout, 0), 30*time.Minute)
	opts.MaxSessions = cmp.Or(max(opts.MaxSessions, 0), 256)
	s := &Server{fs: fs, opts: opts, instructions: treeInstructions, sessions: map[string]*session{}}
	s.open = func(ctx context.Context, caller vfs.Caller) (*toolkit.Toolkit, error) {
		caller.Origin, caller.Sessions = "mcp", vfs.NewSession()
		return toolkit.New(ctx, fs.As(caller), opts.Toolkit)
	}
	s.http = sdk.NewStreamableHTTPHandler(serverOf, &sdk.StreamableHTTPOptions{
		JSONResponse: true, SessionTimeout: opts.IdleTimeout, MaxRequestBodyBytes: s.maxMessage(),
		// It would refuse signed-in users behind a reverse proxy.
		DisableLocalhostProtection: true,
	})
	return s
}

// NewWorkspace returns a server of a folder of the host, as [toolkit.Open] sees
// it. It has no users or profiles, and runs no host programs unless opts say so.
func NewWorkspace(dir string, opts Options) (*Server, error) {
	opts.Toolkit.Programs = cmp.Or(opts.Toolkit.Programs, toolkit.ProgramsOff)
	open := func(ctx context.Context, _ vfs.Caller) (*toolkit.Toolkit, error) {
		return toolkit.Open(ctx, dir, opts.Toolkit)
	}
	trial, err := open(context.Background(), vfs.Caller{})
	if err != nil {
		return nil, err
	}
	// Only its owner and its limits are asked for, which outlast it.
	s := New(trial.Client().FileSystem(), opts)
	s.open, s.instructions = open, workspaceInstructions
	return s, trial.Close()
}

// maxMessage leaves room for the largest payload in base64.
func (s *Server) maxMessage() int64 { return s.fs.Config().Limits.Payload/2*3 + 64<<10 }

// ServeStdio is [Server.Serve] on this process's standard input and output.
func (s *Server) ServeStdio(ctx context.Context) error { return s.Serve(ctx, os.Stdin, os.Stdout) }

// Serve serves one client, as the tree's owner, until in or ctx ends or the
// server is closed, none of which is an error. It closes in if it can.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	session, err := s.begin(ctx, s.fs.Owner(), false)
	if err != nil {
		return err
	}
	defer s.release(session)
	defer context.AfterFunc(ctx, session.stop)()
	err = session.server.Run(session.ctx, &lines{in: in, out: out, limit: int(s.maxMessage())})
	if session.ctx.Err() != nil || err == nil || errors.Is(err, io.EOF) {
		return nil
	}
	return fmt.Errorf("the MCP client must send JSON-RPC, a message to a line, and read the replies: %w", err)
}

// Close ends every session with its jobs, waits for that, and refuses new ones.
// Call it before shutting an HTTP server down, which would wait for their streams.
func (s *Server) Close() error {
	s.mu.Lock()
	s.closed = true
	for _, session := range s.sessions {
		session.stop()
	}
	s.mu.Unlock()
	s.live.Wait()
	return nil
}
