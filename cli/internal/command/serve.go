package command

import (
	"context"

	"github.com/spf13/pflag"
)

var serveCommand = command{
	name: "serve", synopsis: "[--mountpoint DIR] [--addr HOST:PORT] [flags]",
	summary: "Serve one tree as a mount, and as WebDAV, WebSocket and MCP on one address",
	examples: []string{
		"serve --config skills-fs.json --mountpoint mnt --addr " + defaultAddr,
		"serve --config skills-fs.json    # no mount, at " + defaultAddr,
	},
	declare: func(flags *pflag.FlagSet) action {
		s := service{http: httpFlags{webDAV: true, webSocket: true, mcp: true}}
		s.mount.declare(flags)
		ofHTTP := s.http.declare(flags)
		s.declare(flags)
		return func(ctx context.Context, call invocation) (err error) {
			switch {
			case s.mount.dir == "" && s.mount.options.AllowOther:
				return usagef("--allow-other needs --mountpoint")
			case s.mount.dir == "" && s.http.addr == "":
				s.http.addr = defaultAddr
			case s.http.addr == "":
				ofHTTP.VisitAll(func(f *pflag.Flag) {
					if f.Changed {
						err = usagef("--%s needs --addr", f.Name)
					}
				})
			}
			if err != nil {
				return err
			}
			return s.run(ctx, call)
		}
	},
}
