package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/skills-fs/skills-fs/cli/assemble"
	"github.com/skills-fs/skills-fs/cli/config"
	"github.com/skills-fs/skills-fs/cli/internal/logfile"
)

// treeFlags are those of every command that runs a tree.
type treeFlags struct {
	options         assemble.Options
	logLevel        logLevel
	logFile         string
	shutdownTimeout time.Duration
	demoMeant       bool // the demo was asked for, and is no sign of a forgotten --config
}

// declareSource adds the flags that say which tree is meant.
func declareSource(flags *pflag.FlagSet, options *assemble.Options) {
	textFlag(flags, &options.Source.File, "config", kindFile, "the configuration (default: the built-in demo)")
	declareDirect(flags, &options.Source)
	declareService(flags, &options.Source.Service)
	textFlag(flags, &options.Profile, "profile", "NAME", "show only what this profile of the configuration allows")
	flags.BoolVar(&options.ReadOnly, "readonly", false, "refuse every action and change")
}

func (f *treeFlags) declare(flags *pflag.FlagSet) {
	declareSource(flags, &f.options)
	f.declareRunning(flags)
}

func (f *treeFlags) declareRunning(flags *pflag.FlagSet) {
	flags.Var(&f.logLevel, "log-level", "debug, info, warn or error")
	textFlag(flags, &f.logFile, "log-file", kindFile, "append the log here, not to standard error")
	flags.DurationVar(&f.shutdownTimeout, "shutdown-timeout", 30*time.Second, "how long started actions may take to finish at the end")
}

type logLevel slog.Level

func (l *logLevel) String() string { return strings.ToLower(slog.Level(*l).String()) }
func (l *logLevel) Type() string   { return "LEVEL" }

func (l *logLevel) Set(value string) error {
	if (*slog.Level)(l).UnmarshalText([]byte(value)) != nil {
		return errors.New("use debug, info, warn or error")
	}
	return nil
}

// tree is an assembled filesystem with the process's log.
type tree struct {
	*assemble.Instance
	flags   *treeFlags
	point   assemble.MountPoint
	log     *slog.Logger
	logFile logfile.Writer
}

// run calls use with a tree that is not yet open, and logs its failure.
func (f *treeFlags) run(stderr io.Writer, use func(*tree) error) (err error) {
	if f.shutdownTimeout <= 0 {
		return usagef("--shutdown-timeout must be more than zero")
	}
	t := &tree{flags: f}
	if t.point, err = assemble.NewMountPoint(f.options.MountPoint); err != nil {
		return err
	}
	if f.logFile != "" {
		if err := t.openLogFile(); err != nil {
			return err
		}
		stderr = &t.logFile
	}
	t.log = slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.Level(f.logLevel)}))
	err = use(t)
	if _, said := errors.AsType[exitStatus](err); err != nil && !said && f.logFile != "" {
		t.logFailure("failed", err)
	}
	return errors.Join(err, t.logFile.Switch(nil))
}

// outside refuses the file of a flag if the mount would cover it.
func (t *tree) outside(flag, path string) error {
	if path == "" {
		return nil
	}
	if err := t.point.Outside(path); err != nil {
		return fmt.Errorf("--%s cannot be %s: %w; use another path", flag, path, err)
	}
	return nil
}

func (t *tree) openLogFile() error {
	if err := t.outside("log-file", t.flags.logFile); err != nil {
		return err
	}
	file, err := logfile.Open(t.flags.logFile)
	if err != nil {
		return fmt.Errorf("cannot write the log: %w", err)
	}
	// A daemon's standard error leads nowhere.
	return errors.Join(debug.SetCrashOutput(file, debug.CrashOptions{}), t.logFile.Switch(file))
}

func (t *tree) open(ctx context.Context) (err error) {
	options := t.flags.options
	options.Logger = t.log
	if options.Source.IsDemo() && !t.flags.demoMeant {
		if _, err := os.Lstat(defaultConfig); err == nil {
			t.log.Warn("this is the built-in demo; for the configuration in this folder, add --config " + defaultConfig)
		}
	}
	t.Instance, err = assemble.Open(ctx, options)
	return err
}

func (t *tree) reload(ctx context.Context) {
	if t.flags.logFile != "" {
		if err := t.openLogFile(); err != nil {
			t.log.Warn("the log goes on in the old file", "error", err)
		}
	}
	needRestart, err := t.Reload(ctx)
	if err != nil {
		t.logFailure("not reloaded; the old configuration is still served", err)
		return
	}
	if len(needRestart) > 0 {
		t.log.Warn("these settings keep their old values until a restart", "keys", strings.Join(needRestart, ","))
	}
	t.log.Info("reloaded")
}

// logFailure gives each problem of a configuration a line of its own.
func (t *tree) logFailure(message string, err error) {
	problems, ok := errors.AsType[config.Problems](err)
	if !ok {
		t.log.Error(message, "error", err)
	}
	for _, problem := range problems {
		t.log.Error(message, "problem", problem.String())
	}
}
