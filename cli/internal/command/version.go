package command

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/pflag"
)

// release is set with -ldflags -X, for a build that is not made by go install.
var release string

var versionCommand = command{
	name: "version", summary: "Show the version", examples: []string{"version"},
	declare: func(*pflag.FlagSet) action {
		return func(_ context.Context, call invocation) error {
			_, err := fmt.Fprintf(call.Out, "%s %s %s %s/%s\n", program, version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		}
	},
}

func version() string {
	var module string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return cmp.Or(release, module, "(devel)")
}
