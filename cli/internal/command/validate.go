package command

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/pflag"

	"github.com/skills-fs/skills-fs/cli/assemble"
)

var validateCommand = command{
	name: "validate", synopsis: "[--config FILE] [flags]", takesArgs: true,
	summary:  "Report every problem of a configuration, and start nothing",
	examples: []string{"validate --config skills-fs.json", "validate --config skills-fs.json --mountpoint mnt"},
	declare: func(flags *pflag.FlagSet) action {
		options := assemble.Options{Source: assemble.Source{File: defaultConfig}}
		textFlag(flags, &options.Source.File, "config", kindFile, "the configuration")
		textFlag(flags, &options.MountPoint, "mountpoint", kindDir, "also check that it can be mounted on this folder")
		return func(_ context.Context, call invocation) error {
			if len(call.args) > 0 {
				if len(call.args) > 1 || flags.Changed("config") || flags.Set("config", call.args[0]) != nil {
					return usagef("name one configuration")
				}
			}
			return validate(options, call.Stdio)
		}
	},
}

func validate(options assemble.Options, stdio Stdio) error {
	c, err := assemble.Check(options)
	if err != nil {
		return err
	}
	for _, w := range c.Warnings {
		w.Message = "warning: " + w.Message
		fmt.Fprintln(stdio.Err, w)
	}
	fmt.Fprintf(stdio.Out, "%s is valid: %s, %s, %s\n", nearby(options.Source.File),
		english.Plural(len(c.Tree.Providers), "provider", ""), english.Plural(len(c.Skills), "skill", ""),
		english.Plural(len(c.Warnings), "warning", ""))
	return c.Close()
}
