// Package command is the command line of skills-fs. Each command has a file of its
// name, and a line in commands.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/skills-fs/skills-fs/cli/config"
)

const program = "skills-fs"

// The exit codes, beside 0 and those of a script.
const (
	exitFailure = 1
	exitUsage   = 2
)

// Stdio holds the standard streams.
type Stdio struct {
	In       io.Reader
	Out, Err io.Writer
}

// invocation is one run of a command.
type invocation struct {
	Stdio
	argv []string // as they were typed, from the command's name on
	args []string // what is left after the flags
}

type action func(ctx context.Context, call invocation) error

type command struct {
	name     string // one word or two
	synopsis string // what follows the name
	summary  string
	examples []string // without the program's name
	// takesArgs allows words after the flags. With flagsFirst, the first of them ends the flags.
	takesArgs, flagsFirst bool
	// declare adds the command's flags, and returns what to do once they are parsed.
	declare func(*pflag.FlagSet) action
}

func commands() []command {
	return []command{
		fuseCommand, webdavCommand, websocketCommand, serveCommand, shCommand, mcpCommand, demoCommand,
		initCommand, validateCommand, skillInstallCommand, stopCommand, healthCommand,
		completionCommand(), versionCommand, helpCommand(),
	}
}

func (c command) flags() (*pflag.FlagSet, action) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	flags.SetInterspersed(!c.flagsFirst)
	run := c.declare(flags)
	flags.BoolP("help", "h", false, "show this help")
	return flags, run
}

// usageError is a command line that makes no sense.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exitStatus ends the program with a code, when the reason has been given already.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// Run performs a command line, less the program's name, and returns its exit code.
// The end of ctx stops a serving command as SIGTERM does.
func Run(ctx context.Context, argv []string, stdio Stdio) int {
	if len(argv) == 0 {
		printOverview(stdio.Err)
		return exitUsage
	}
	c, rest, err := findCommand(argv)
	if err == nil {
		err = c.run(ctx, rest, invocation{Stdio: stdio, argv: argv})
	}
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if _, ok := errors.AsType[config.Problems](err); ok {
		fmt.Fprintln(stdio.Err, err) // bare, for editors to follow
		return exitFailure
	}
	fmt.Fprintf(stdio.Err, "%s: %v\n", program, err)
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(stdio.Err, "Run '%s' for usage.\n", strings.TrimSpace(program+" help "+c.name))
		return exitUsage
	}
	return exitFailure
}

// aliases are the flags that people try in place of a command.
var aliases = map[string]string{"-h": "help", "-help": "help", "--help": "help", "-v": "version", "-version": "version", "--version": "version"}

func findCommand(argv []string) (c command, rest []string, err error) {
	if name, ok := aliases[argv[0]]; ok {
		argv = slices.Concat([]string{name}, argv[1:])
	}
	typed, names := argv[0], []string{}
	for _, c := range commands() {
		words := strings.Fields(c.name)
		if len(argv) >= len(words) && slices.Equal(argv[:len(words)], words) {
			return c, argv[len(words):], nil
		}
		names = append(names, c.name)
	}
	if strings.HasPrefix(typed, "-") {
		return c, nil, usagef("the command comes before its flags, as in '%s fuse --mountpoint DIR'", program)
	}
	return c, nil, usagef("unknown command %q%s", typed, suggest(typed, names, ""))
}

func (c command) run(ctx context.Context, args []string, call invocation) error {
	flags, run := c.flags()
	if err := parseFlags(flags, args, c.flagsFirst); err != nil {
		return err
	}
	if flags.Changed("help") {
		c.printHelp(call.Out)
		return nil
	}
	if call.args = flags.Args(); len(call.args) > 0 && !c.takesArgs {
		return usagef("unexpected argument %q", call.args[0])
	}
	return run(ctx, call)
}
