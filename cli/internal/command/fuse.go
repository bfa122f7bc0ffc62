package command

import (
	"context"

	"github.com/spf13/pflag"
)

var fuseCommand = command{
	name: "fuse", synopsis: "--mountpoint DIR [flags]",
	summary: "Mount the tree on a folder (Linux)",
	examples: []string{
		"fuse --mountpoint mnt",
		"fuse --config skills-fs.json --mountpoint mnt --daemon --pidfile fs.pid --log-file fs.log",
	},
	declare: func(flags *pflag.FlagSet) action {
		var s service
		s.mount.declare(flags)
		s.declare(flags)
		return func(ctx context.Context, call invocation) error {
			if s.mount.dir == "" {
				return usagef("--mountpoint is needed: the folder to mount on")
			}
			return s.run(ctx, call)
		}
	},
}
