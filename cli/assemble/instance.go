package assemble

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"github.com/skills-fs/skills-fs/cli/config"
	"github.com/skills-fs/skills-fs/cli/internal/logfile"
	"github.com/skills-fs/skills-fs/httpserve"
	"github.com/skills-fs/skills-fs/skillgen"
	"github.com/skills-fs/skills-fs/vfs"
)

// Options says what to assemble. The zero value gives the demo.
type Options struct {
	Source Source
	// Providers are the program's own, which mounts may name. They are never closed.
	Providers map[string]vfs.Provider
	// MountPoint is where the tree will be mounted, if anywhere. Skills point there.
	MountPoint string
	// ReadOnly and Profile limit every caller, as in [vfs.Config].
	ReadOnly bool
	Profile  string
	// Logger gets warnings. Default: [slog.Default].
	Logger *slog.Logger
}

// Instance is a running filesystem and all that it holds open. It is safe for
// concurrent use.
type Instance struct {
	// FS is the tree. A reload replaces whatever was mounted on it directly.
	FS *vfs.FileSystem
	// Metrics observes FS, for [httpserve.Options].
	Metrics *httpserve.Metrics
	// WebSocketBatch is the configured size of a batch, for the WebSocket front end.
	WebSocketBatch int

	point  MountPoint
	loader loader
	log    *slog.Logger
	fixed  fixedSettings
	audit  auditLog

	mu         sync.Mutex // guards the rest, and is held through a reload
	config     *config.Config
	closed     bool
	skillsRoot *os.Root
	skills     *skillgen.Writer
}

// Open loads a configuration and starts its tree. What is wrong with the
// configuration itself comes as [config.Problems].
func Open(ctx context.Context, opts Options) (*Instance, error) {
	point, loader, c, err := loadFirst(opts)
	if err != nil {
		return nil, err
	}
	in := &Instance{
		Metrics: httpserve.NewMetrics(), WebSocketBatch: c.WebSocketBatch,
		point: point, loader: loader, log: cmp.Or(opts.Logger, slog.Default()), fixed: fixedSettingsOf(c), config: c,
	}
	in.audit.lines = vfs.NewAuditLog(&in.audit.file, in.log)

	settings := c.FS
	settings.ReadOnly, settings.Profile, settings.Logger = opts.ReadOnly, opts.Profile, in.log
	settings.Observers, settings.WriteMetrics = []vfs.Observer{in.Metrics, &in.audit}, in.Metrics.WriteText
	if in.FS, err = vfs.NewFileSystem(settings); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	in.Metrics.Watch(in.FS)
	if err := in.serve(ctx, c); err != nil {
		return nil, errors.Join(err, in.Shutdown(ctx))
	}
	if opts.Source.Direct != nil {
		if err := c.Await(ctx); err != nil {
			return nil, errors.Join(err, in.Shutdown(ctx))
		}
	}
	return in, nil
}

// serve makes c the tree, with its audit log, or changes nothing.
func (in *Instance) serve(ctx context.Context, c *config.Config) (err error) {
	if name := in.FS.Config().Profile; name != "" {
		if _, ok := c.Tree.Profiles[name]; !ok {
			return fmt.Errorf(`the configuration has no profile %q; add it under "profiles"`, name)
		}
	}
	var audit *os.File
	if c.AuditLog != "" {
		if audit, err = logfile.Open(c.AuditLog); err != nil {
			return fmt.Errorf("cannot write the audit log: %w", err)
		}
	}
	// A log that is new starts before the tree does, so that it misses no action.
	starts := audit != nil && !in.audit.on.Load()
	if starts {
		in.audit.use(audit, in.log)
	}
	if err := c.Serve(ctx, in.FS); err != nil {
		if starts {
			in.audit.use(nil, in.log)
		} else if audit != nil {
			_ = audit.Close() // nothing was written
		}
		return err
	}
	if !starts {
		in.audit.use(audit, in.log)
	}
	for _, warning := range c.Warnings {
		in.log.Warn(warning.Message, "at", warning.Position.String(), "remedy", warning.Remedy)
	}
	return nil
}

// Await waits until each provider that has to start has made its first attempt.
// Its error says which are not up.
func (in *Instance) Await(ctx context.Context) error {
	in.mu.Lock()
	c := in.config
	in.mu.Unlock()
	return c.Await(ctx)
}

// Shutdown refuses new actions, waits until the started ones finish or ctx ends,
// and closes the providers and the files. Unmount a kernel mount after it.
func (in *Instance) Shutdown(ctx context.Context) error {
	err := in.FS.Shutdown(ctx)
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.closed {
		return err
	}
	in.closed = true
	in.audit.use(nil, in.log)
	if in.skills != nil {
		err = errors.Join(err, in.skills.Close(), in.skillsRoot.Close())
	}
	return errors.Join(err, in.config.Close())
}
