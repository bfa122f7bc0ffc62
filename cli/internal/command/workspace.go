package command

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/skills-fs/skills-fs/mcp"
	"github.com/skills-fs/skills-fs/toolkit"
)

// workspaceFlags serve a folder of the host in place of a tree.
type workspaceFlags struct {
	dir, programs string
	readable      []string
}

var (
	workspaceFlagNames = []string{"workspace", "programs", "readable"}
	programModes       = map[string]toolkit.Programs{"off": toolkit.ProgramsOff, "confined": toolkit.ProgramsConfined, "always": toolkit.ProgramsAlways}
)

func (w *workspaceFlags) declare(flags *pflag.FlagSet) {
	w.programs = "off"
	textFlag(flags, &w.dir, "workspace", kindDir, "serve this folder of the host, in place of a tree")
	textFlag(flags, &w.programs, "programs", "MODE", "run host programs in the workspace: off, confined, or always (unconfined without Landlock)")
	flags.StringArrayVar(&w.readable, "readable", nil, "let those programs also read this `DIR` or file; may be repeated")
}

// check refuses the flags that would have no effect, such as --readonly with a workspace.
func (w *workspaceFlags) check(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(f *pflag.Flag) {
		switch ours := slices.Contains(workspaceFlagNames, f.Name); {
		case ours && w.dir == "":
			err = usagef("--%s needs --workspace", f.Name)
		case !ours && w.dir != "":
			err = usagef("--%s is for a tree, and does not go with --workspace", f.Name)
		}
	})
	switch mode, known := programModes[w.programs]; {
	case err != nil:
		return err
	case !known:
		return usagef("--programs is off, confined or always")
	case mode == toolkit.ProgramsOff && w.readable != nil:
		return usagef("--readable needs --programs confined")
	}
	for _, path := range w.readable {
		if _, err := os.Stat(path); err != nil {
			return usagef("--readable: %w", err)
		}
	}
	return nil
}

func (w *workspaceFlags) serve(ctx context.Context, call invocation) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer watchSignals(stop).close()
	server, err := mcp.NewWorkspace(w.dir, mcp.Options{Version: version(), Toolkit: toolkit.Options{Programs: programModes[w.programs], Readable: w.readable}})
	if err != nil {
		return err
	}
	return errors.Join(server.Serve(ctx, call.In, call.Out), server.Close())
}
