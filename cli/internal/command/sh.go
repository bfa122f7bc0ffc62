package command

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/skills-fs/skills-fs/shell"
)

var shCommand = command{
	name: "sh", synopsis: "[flags] [-c SCRIPT [NAME [ARG...]]]", takesArgs: true, flagsFirst: true,
	summary: "Run a shell over the tree, with no mount and no way to the host",
	examples: []string{
		"sh",
		`sh -c 'ls channels; cat channels/general/messages | jq -r .text'`,
		`sh --config skills-fs.json -c 'grep -r "$1" .' sh 'some text'`,
	},
	declare: func(flags *pflag.FlagSet) action {
		script := flags.StringP("command", "c", "", "run this `SCRIPT`, not the commands on standard input")
		f := treeFlags{logLevel: logLevel(slog.LevelWarn)}
		f.declare(flags)
		return func(ctx context.Context, call invocation) error {
			if !flags.Changed("command") {
				if script = nil; len(call.args) > 0 {
					return usagef("unexpected argument %q; give a script with -c, or on standard input", call.args[0])
				}
			}
			return f.run(call.Err, func(t *tree) error { return runShell(ctx, t, call, script) })
		}
	},
}

// runShell runs script, or standard input if that is nil.
func runShell(ctx context.Context, t *tree, call invocation, script *string) error {
	stops := []os.Signal{syscall.SIGTERM, syscall.SIGHUP}
	if script != nil {
		stops = append(stops, os.Interrupt)
	}
	ctx, restore := signal.NotifyContext(ctx, stops...)
	defer restore()
	if err := t.open(ctx); err != nil {
		return err
	}
	// A script cannot wait for its mounts, but one silent server must not hold up the rest.
	starting, stopWaiting := context.WithTimeout(ctx, 15*time.Second)
	_ = t.Await(starting) // a provider logs its own failure
	stopWaiting()
	status, err := interpret(ctx, t, call, script)
	restore() // a second signal ends the process at once
	if err = errors.Join(err, new(frontEnds).stop(context.Background(), t)); err != nil {
		fmt.Fprintf(call.Err, "%s: %v\n", program, err)
		status = max(status, exitFailure)
	}
	if status != 0 {
		return exitStatus(status)
	}
	return nil
}

func interpret(ctx context.Context, t *tree, call invocation, script *string) (status int, err error) {
	caller := t.FS.Owner()
	caller.Origin = "shell"
	// Whoever runs the command can end it, and its output is not held in memory.
	sh, err := shell.New(ctx, t.FS.As(caller), shell.Options{Limits: shell.Limits{Time: -1, Output: -1}})
	if err != nil {
		return 0, err
	}
	if script == nil {
		interrupts := make(chan os.Signal, 1)
		signal.Notify(interrupts, os.Interrupt)
		defer signal.Stop(interrupts)
		input, isFile := call.In.(*os.File)
		return sh.Interact(ctx, shell.Terminal{
			Stdin: call.In, Stdout: call.Out, Stderr: call.Err,
			Prompt: isFile && term.IsTerminal(int(input.Fd())), Interrupts: interrupts,
		})
	}
	// As for any sh -c, the first argument is the script's name.
	result, err := sh.Exec(ctx, shell.Command{
		Script: *script, Args: call.args[min(1, len(call.args)):],
		Stdin: call.In, Stdout: call.Out, Stderr: call.Err, NoThrow: true,
	})
	if ended, ok := errors.AsType[*shell.ShellError](err); ok {
		if err = ended.Err; ctx.Err() != nil {
			err = nil // the status tells of a signal
		}
	}
	return result.ExitCode, err
}
