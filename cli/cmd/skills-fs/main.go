// Command skills-fs serves an application's capabilities as files, over a kernel
// mount, WebDAV, WebSocket, a shell or MCP. Run "skills-fs help" for its commands.
package main

import (
	"context"
	"os"

	"github.com/skills-fs/skills-fs/cli/internal/command"
)

func main() {
	os.Exit(command.Run(context.Background(), os.Args[1:], command.Stdio{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
