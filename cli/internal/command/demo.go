package command

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"
)

var demoCommand = command{
	name: "demo", synopsis: "[--mountpoint DIR] [flags]",
	summary:  "Serve the built-in demo over HTTP, and as a mount where that is possible",
	examples: []string{"demo --mountpoint mnt", "demo --addr 127.0.0.1:9000"},
	declare: func(flags *pflag.FlagSet) action {
		s := service{http: httpFlags{addr: defaultAddr, webDAV: true, webSocket: true, mcp: true}}
		s.demoMeant, s.mount.optional = true, true
		textFlag(flags, &s.mount.dir, "mountpoint", kindDir, "the folder to mount on; it is made if need be")
		textFlag(flags, &s.http.addr, "addr", "HOST:PORT", "where to listen; port 0 picks a free one")
		s.declareRunning(flags)
		s.declareDaemon(flags)
		return func(ctx context.Context, call invocation) error {
			s.http.anyPort = !flags.Changed("addr")
			if s.mount.dir != "" {
				// Not MkdirAll of the whole: it would trip over a dead mount, which mounting clears.
				err := errors.Join(os.MkdirAll(filepath.Dir(s.mount.dir), 0o777), os.Mkdir(s.mount.dir, 0o777))
				if err != nil && !errors.Is(err, fs.ErrExist) {
					return err
				}
			}
			return s.run(ctx, call)
		}
	},
}
