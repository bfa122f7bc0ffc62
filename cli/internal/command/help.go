package command

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
)

func helpCommand() command {
	return command{
		name: "help", synopsis: "[COMMAND]", takesArgs: true,
		summary:  "Show the commands, or the flags and examples of one",
		examples: []string{"help fuse"},
		declare:  func(*pflag.FlagSet) action { return help },
	}
}

func help(_ context.Context, call invocation) error {
	if len(call.args) == 0 {
		printOverview(call.Out)
		return nil
	}
	c, _, err := findCommand(call.args)
	if err == nil {
		c.printHelp(call.Out)
	}
	return err
}

func printOverview(w io.Writer) {
	fmt.Fprintf(w, "%s serves an application's capabilities as files: ls, cat and echo > are all it takes.\n\nUsage: %[1]s COMMAND [flags]\n\nCommands:\n", program)
	for _, c := range commands() {
		fmt.Fprintf(w, "  %-15s%s\n", c.name, c.summary)
	}
	fmt.Fprintf(w, `
Without --config, a built-in demo is served. Try:
  %[1]s sh -c 'cat SKILL.md'
  %[1]s demo --mountpoint mnt

Run '%[1]s help COMMAND' for its flags and examples.
`, program)
}

func (c command) printHelp(w io.Writer) {
	flags, _ := c.flags()
	fmt.Fprintf(w, "%s.\n\nUsage: %s\n\nExamples:\n", c.summary, strings.TrimSpace(program+" "+c.name+" "+c.synopsis))
	for _, example := range c.examples {
		fmt.Fprintf(w, "  %s %s\n", program, example)
	}
	const spelledOut = "[=true|false]" // on every switch, where it is noise
	usages := strings.ReplaceAll(flags.FlagUsagesWrapped(110), spelledOut, strings.Repeat(" ", len(spelledOut)))
	fmt.Fprintf(w, "\nFlags (one dash works too):\n%s", usages)
}
