package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills-fs/skills-fs/toolkit"
	"github.com/skills-fs/skills-fs/vfs"
)

// session is one client, with a protocol server of its own.
type session struct {
	id       string
	owner    identity
	overHTTP bool
	tools    *toolkit.Toolkit
	server   *sdk.Server
	ctx      context.Context // ends when the session is to end
	stop     context.CancelFunc
	used     time.Time // guarded by Server.mu
}

type identity struct {
	user, profile string
	uid, gid      uint32
}

func identityOf(c vfs.Caller) identity { return identity{c.User, c.Profile, c.UID, c.GID} }

const treeInstructions = `Everything here is a file. Start with ls, and read the AGENTS.md or SKILL.md that you find. ` +
	`Reading a file queries; writing an action file performs its action, and NAME.help tells its payload. ` +
	`Any tool answers in JSON with json: true.`

const workspaceInstructions = `These tools work in one folder, which no path or link leaves. Relative paths start there. ` +
	`Any tool answers in JSON with json: true.`

// begin makes a session, which must be released.
func (s *Server) begin(ctx context.Context, caller vfs.Caller, overHTTP bool) (*session, error) {
	tools, err := s.open(ctx, caller)
	if err != nil {
		return nil, err
	}
	n := &session{id: rand.Text(), owner: identityOf(caller), overHTTP: overHTTP, tools: tools, used: time.Now()}
	n.server = sdk.NewServer(&sdk.Implementation{Name: "skills-fs", Version: s.opts.Version}, &sdk.ServerOptions{
		Instructions: s.instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}, Resources: &sdk.ResourceCapabilities{}},
		GetSessionID: func() string { return n.id },
	})
	n.addTools()
	n.server.AddReceivingMiddleware(n.withSkills)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errors.Join(errors.New("the MCP server is closed"), tools.Close())
	}
	n.ctx, n.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.sessions[n.id] = n
	s.live.Add(1)
	return n, nil
}

func (s *Server) release(n *session) {
	defer s.live.Done()
	n.stop()
	if err := n.tools.Close(); err != nil {
		s.fs.Config().Logger.Warn("cannot clean up after an MCP session", "error", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sessions, n.id)
}
