package command

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/skills-fs/skills-fs/mcp"
	"github.com/skills-fs/skills-fs/vfs"
)

var mcpCommand = command{
	name: "mcp", synopsis: "[flags]",
	summary:  "Serve the tree, or a folder, to an MCP client, on standard input and output",
	examples: []string{"mcp --config skills-fs.json", "mcp --config skills-fs.json --readonly --log-file mcp.log", "mcp --workspace . --programs confined"},
	declare: func(flags *pflag.FlagSet) action {
		var s service
		s.treeFlags.declare(flags)
		s.declarePIDFile(flags)
		var workspace workspaceFlags
		workspace.declare(flags)
		return func(ctx context.Context, call invocation) error {
			if err := workspace.check(flags); err != nil {
				return err
			} else if workspace.dir != "" {
				return workspace.serve(ctx, call)
			}
			s.attach = func(ctx context.Context, t *tree, ended chan<- error) func(context.Context) error {
				server := newMCPServer(t.FS)
				go func() { ended <- server.Serve(context.WithoutCancel(ctx), call.In, call.Out) }()
				return server.Shutdown
			}
			return s.run(ctx, call)
		}
	},
}

type mcpServer struct {
	*mcp.Server
	fs *vfs.FileSystem
}

func newMCPServer(fs *vfs.FileSystem) *mcpServer {
	return &mcpServer{mcp.New(fs, mcp.Options{Version: version()}), fs}
}

// Shutdown waits for the started actions first, as closing would interrupt their callers.
func (s *mcpServer) Shutdown(ctx context.Context) error {
	return errors.Join(s.fs.Shutdown(ctx), s.Close())
}
