package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/cli/assemble"
	"github.com/skills-fs/skills-fs/cli/config"
	"github.com/skills-fs/skills-fs/vfs"
)

type filesystem struct {
	life
	tree     *vfs.FileSystem
	instance *assemble.Instance // nil for a store
	line     line

	serving sync.Mutex // held while a server starts or stops; guards mounted
	mounted bool

	settling sync.RWMutex // read-held while records that the host got are acknowledged
}

var constructors = methods[struct{}]{
	"open":      typed(openFilesystem),
	"store":     typed(openStore),
	"workspace": typed(openWorkspace),
	"settle":    settle,
}

func openFilesystem(_ struct{}, c *call, a struct {
	line
	File, Dir text
	Readonly  bool
	Profile   string
	LogLevel  *slog.Level
	Providers map[string]uint64
}) (any, error) {
	providers, err := a.providers(a.Providers)
	if err != nil {
		return nil, err
	}
	if a.File != "" {
		// To the loader this is one more problem of a configuration, with no code.
		if _, err := os.Stat(string(a.File)); err != nil {
			return nil, &vfs.Error{Code: vfs.Code(err), Path: string(a.File), Reason: "cannot read the configuration: " + errors.Unwrap(err).Error()}
		}
	}
	level := slog.LevelWarn
	if a.LogLevel != nil {
		level = *a.LogLevel
	}
	in, err := assemble.Open(c, assemble.Options{
		Source:    assemble.Source{File: string(a.File), Data: c.data, Dir: string(a.Dir)},
		Providers: providers, ReadOnly: a.Readonly, Profile: a.Profile,
		Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})),
	})
	if err != nil {
		return nil, invalid(err)
	}
	return c.give(&filesystem{life: newLife(), tree: in.FS, instance: in, line: a.line})
}

// invalid gives EINVAL to an error that has no code of its own.
func invalid(err error) error {
	_, coded := errors.AsType[syscall.Errno](err)
	if err == nil || coded || vfs.Code(err) != syscall.EIO {
		return err
	}
	return vfs.Errorf(syscall.EINVAL, "%v", err)
}

func openStore(_ struct{}, c *call, a struct {
	line
	Backend *backendArgs
}) (_ any, err error) {
	root := vfs.MountEntry{Path: "/", Kind: vfs.KindMemory}
	if a.Backend != nil {
		if root, err = a.mountOf("/", *a.Backend); err != nil {
			return nil, err
		}
	}
	tree, err := vfs.NewFileSystem(vfs.Config{NoSys: true})
	if err != nil {
		return nil, err
	}
	if err := tree.Mount(root); err != nil {
		return nil, errors.Join(err, tree.Close())
	}
	return c.give(&filesystem{life: newLife(), tree: tree})
}

func (f *filesystem) operation(name string) operation {
	if perform := treeMethods.bind(f, name); perform != nil {
		return perform
	}
	perform := instanceMethods.bind(f, name)
	if perform != nil && f.instance == nil {
		return failing(vfs.Errorf(syscall.ENOTSUP, "a store has no configuration; open a filesystem and mount the backend in it"))
	}
	return perform
}

// replyTime lets the callers of actions that have finished get their outcomes.
const replyTime = time.Second

func (f *filesystem) close(ctx context.Context, children map[Handle]struct{}) (err error) {
	ctx, cancel := patiently(ctx)
	defer cancel()
	f.settling.Lock()
	f.settling.Unlock() //nolint:staticcheck // it is taken only to wait
	if f.instance != nil {
		err = f.instance.Shutdown(ctx)
	} else {
		err = f.tree.Shutdown(ctx)
	}
	for h := range children {
		// A kernel mount must be gone before the process is.
		if s, _, ok := take[*server](h); ok {
			err = errors.Join(err, s.close(ctx, nil))
		}
	}
	releaseAll(children)
	time.AfterFunc(replyTime, f.life.release)
	if err != nil && errors.Is(err, ctx.Err()) {
		return vfs.Errorf(vfs.Code(ctx.Err()), "closed before every request had finished; an action that was under way may or may not have happened")
	}
	return err
}

func (f *filesystem) release() { inBackground(f) }

var instanceMethods = methods[*filesystem]{
	"reload": (*filesystem).reload,
	"mount":  typed((*filesystem).mount),
	"unmount": typed(func(f *filesystem, _ *call, a at) (any, error) {
		return nil, f.instance.Unmount(string(a.Path))
	}),
	"serve": typed((*filesystem).serve),
}

func (f *filesystem) reload(c *call) (_ any, err error) {
	var needRestart []string
	if c.data == nil {
		needRestart, err = f.instance.Reload(c)
	} else {
		needRestart, err = f.instance.Replace(c, c.data)
	}
	return append([]string{}, needRestart...), invalid(err)
}

func (f *filesystem) mount(_ *call, a struct {
	Mounts    *json.RawMessage
	Providers map[string]uint64
	Backends  map[string]backendArgs
}) (_ any, err error) {
	var own config.Own
	if own.Providers, err = f.line.providers(a.Providers); err != nil {
		return nil, err
	}
	for path, backend := range a.Backends {
		entry, err := f.line.mountOf(path, backend)
		if err != nil {
			return nil, err
		}
		own.Mounts = append(own.Mounts, entry)
	}
	var written []byte
	if a.Mounts != nil {
		written = *a.Mounts
	}
	return nil, invalid(f.instance.Mount(own, written))
}
