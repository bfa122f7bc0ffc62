package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/skills-fs/skills-fs/skillgen"
)

// agentFolders are where agents look for skills, in a project or a home folder.
var agentFolders = []string{".claude/skills", ".agents/skills"}

var skillInstallCommand = command{
	name: "skill install", synopsis: "--mountpoint DIR [flags] [SKILL...]", takesArgs: true,
	summary: "Put the skills, pointing at the mount, where agents look for them",
	examples: []string{
		"skill install --config skills-fs.json --mountpoint mnt",
		"skill install --config skills-fs.json --mountpoint mnt --user my-app",
	},
	declare: func(flags *pflag.FlagSet) action {
		f, base := treeFlags{logLevel: logLevel(slog.LevelWarn), shutdownTimeout: time.Minute}, "."
		textFlag(flags, &f.options.MountPoint, "mountpoint", kindDir, "where the tree is mounted, or will be")
		textFlag(flags, &base, "project", kindDir, "install for the project in this folder")
		user := flags.Bool("user", false, "install in the home folder, for every project")
		declareSource(flags, &f.options)
		return func(ctx context.Context, call invocation) (err error) {
			switch {
			case f.options.MountPoint == "":
				return usagef("--mountpoint is needed: the folder that the skill sends agents to")
			case *user && flags.Changed("project"):
				return usagef("choose --user or --project")
			case *user:
				if base, err = os.UserHomeDir(); err != nil {
					return err
				}
			}
			if _, err := os.Stat(base); err != nil {
				return err
			}
			return f.run(call.Err, func(t *tree) error {
				if err := t.open(ctx); err != nil {
					return err
				}
				return errors.Join(installSkills(ctx, t, call, base), new(frontEnds).stop(ctx, t))
			})
		}
	},
}

func installSkills(ctx context.Context, t *tree, call invocation, base string) error {
	if err := t.Await(ctx); err != nil {
		t.log.Warn("the skill may lack the files of a provider that is down", "error", err)
	}
	if _, err := os.Lstat(string(t.point)); errors.Is(err, fs.ErrNotExist) {
		t.log.Warn("the skill sends agents to a folder that does not exist; make it, or correct --mountpoint", "folder", t.point)
	}
	folders, err := t.SkillFolders(ctx)
	if err != nil {
		return err
	}
	if folders, err = chooseSkills(folders, call.args); err != nil {
		return err
	}
	var errs []error
	for _, agents := range agentFolders {
		dir := filepath.Join(base, agents)
		for _, folder := range folders {
			report, err := t.InstallSkills(dir, []skillgen.Folder{folder})
			for _, kept := range report.Kept {
				err = errors.Join(err, fmt.Errorf("left %s as it is: %s", nearby(filepath.Join(dir, kept.Path)), kept.Reason))
			}
			if errs = append(errs, err); err == nil {
				fmt.Fprintln(call.Out, "Installed", nearby(filepath.Join(dir, folder.Name)))
			}
		}
	}
	return errors.Join(errs...)
}

// chooseSkills returns the named folders, or all if none is named.
func chooseSkills(folders []skillgen.Folder, wanted []string) (chosen []skillgen.Folder, err error) {
	if len(wanted) == 0 {
		return folders, nil
	}
	var names []string
	for _, folder := range folders {
		names = append(names, folder.Name)
	}
	for _, name := range wanted {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no skill %q; the configuration has %s", name, strings.Join(names, ", "))
		}
		chosen = append(chosen, folders[i])
	}
	return chosen, nil
}
