package command

import (
	"context"
	"time"

	"github.com/spf13/pflag"

	"github.com/skills-fs/skills-fs/cli/internal/daemon"
)

var stopCommand = command{
	name: "stop", synopsis: "--pidfile FILE [flags]",
	summary:  "Stop a server, and wait until it has finished and unmounted",
	examples: []string{"stop --pidfile fs.pid"},
	declare: func(flags *pflag.FlagSet) action {
		var pidFile string
		textFlag(flags, &pidFile, "pidfile", kindFile, "the file that the server was started with")
		timeout := flags.Duration("timeout", time.Minute, "how long to wait")
		return func(ctx context.Context, _ invocation) error {
			if pidFile == "" {
				return usagef("--pidfile is needed: the file that the server was started with; 'fusermount3 -u DIR' stops a mount that has none")
			}
			ctx, cancel := context.WithTimeout(ctx, *timeout)
			defer cancel()
			return daemon.Stop(ctx, pidFile)
		}
	},
}
