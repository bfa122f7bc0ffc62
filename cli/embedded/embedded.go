// Package embedded starts the front ends of "skills-fs serve" in another program,
// on a tree that package assemble has opened.
package embedded

import (
	"context"

	"github.com/skills-fs/skills-fs/cli/assemble"
	"github.com/skills-fs/skills-fs/cli/internal/command"
)

type (
	// Options says which front ends to start: HTTP at Addr, FUSE at MountPoint, or both.
	Options = command.Embedding
	// Server is front ends that are running. End them with its Stop.
	Server = command.Embedded
)

// Serve starts the front ends, all or none, and writes the skills. A tree can have
// one kernel mount at a time, and calls for one tree must not overlap.
func Serve(ctx context.Context, in *assemble.Instance, opts Options) (*Server, error) {
	return command.Embed(ctx, in, opts)
}
