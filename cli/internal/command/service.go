package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/spf13/pflag"

	"github.com/skills-fs/skills-fs/cli/internal/daemon"
)

// service is a tree that is served until the process is told to stop.
type service struct {
	treeFlags
	daemon  bool
	pidFile string

	mount mountFlags
	http  httpFlags
	// attach, if set, starts a front end that owns standard output. It is one
	// client's alone, so nothing is announced and no skill is written.
	attach func(ctx context.Context, t *tree, ended chan<- error) (stop func(context.Context) error)
}

func (s *service) declare(flags *pflag.FlagSet) {
	s.treeFlags.declare(flags)
	s.declareDaemon(flags)
}

func (s *service) declareDaemon(flags *pflag.FlagSet) {
	flags.BoolVar(&s.daemon, "daemon", false, "go on in the background, and return once it is serving")
	s.declarePIDFile(flags)
}

func (s *service) declarePIDFile(flags *pflag.FlagSet) {
	textFlag(flags, &s.pidFile, "pidfile", kindFile, "keep the process id here, for '"+program+" stop'")
}

func (s *service) run(ctx context.Context, call invocation) error {
	ctx, stopping := context.WithCancel(ctx)
	defer stopping()
	signals := watchSignals(stopping)
	defer signals.close()

	parent := daemon.FindParent()
	if s.daemon && parent == nil {
		// The name is fixed because supervisors find the process by it.
		err := daemon.Start(ctx, slices.Concat([]string{program}, call.argv), call.Out, call.Err)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
			return exitStatus(exit.ExitCode())
		}
		return err
	}
	s.options.MountPoint = s.mount.dir
	return s.treeFlags.run(call.Err, func(t *tree) (err error) {
		if err := errors.Join(t.outside("pidfile", s.pidFile),
			t.outside("tls-cert", s.http.options.TLSCert), t.outside("tls-key", s.http.options.TLSKey)); err != nil {
			return err
		}
		if s.pidFile != "" {
			pidFile, refused := daemon.Claim(s.pidFile)
			if refused != nil {
				return refused
			}
			defer func() { err = errors.Join(err, pidFile.Release()) }()
		}
		if err := t.open(ctx); err != nil {
			return err
		}
		front := &frontEnds{ended: make(chan error, 3)}
		if err = s.start(ctx, call, t, front); err == nil && parent != nil {
			err = parent.Detach()
		}
		if err == nil {
			// An idle process would keep the garbage of its start for minutes.
			debug.FreeOSMemory()
			err = t.serveUntilStopped(ctx, signals.reload, front.ended)
		}
		return errors.Join(err, front.stop(signals.impatient, t))
	})
}

// frontEnds are the ways in to a tree that have been started.
type frontEnds struct {
	dir, url string
	ended    chan error // gets a value from each that ends by itself
	drains   []func(context.Context) error
	unmount  func(context.Context) error
}

func (s *service) start(ctx context.Context, call invocation, t *tree, front *frontEnds) error {
	if s.http.addr != "" {
		if err := s.http.start(t, front); err != nil {
			return err
		}
	}
	if s.mount.dir != "" {
		if err := s.mount.start(ctx, t, front); err != nil {
			if !s.mount.optional {
				return err
			}
			fmt.Fprintf(call.Err, "Not mounted: %v\n", err)
		}
	}
	if s.attach != nil {
		front.drains = append(front.drains, s.attach(ctx, t, front.ended))
		return nil
	}
	if err := t.WriteSkills(ctx); err != nil {
		return err
	}
	if s.logFile != "" {
		t.log.Info("serving", "pid", os.Getpid(), "mountpoint", front.dir, "url", front.url)
	}
	s.announce(call.Out, front)
	return nil
}

func (t *tree) serveUntilStopped(ctx context.Context, reload <-chan os.Signal, ended <-chan error) error {
	for {
		select {
		case <-reload:
			t.reload(ctx)
		case err := <-ended:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}

// stop lets started actions finish and be answered. The mount goes last, since
// their writers wait in it.
func (f *frontEnds) stop(ctx context.Context, t *tree) error {
	t.log.Debug("stopping")
	ctx, cancel := context.WithTimeout(ctx, t.flags.shutdownTimeout)
	defer cancel()
	errs := make([]error, len(f.drains))
	var drained sync.WaitGroup
	for i, drain := range f.drains {
		drained.Go(func() { errs[i] = drain(ctx) })
	}
	err := t.Shutdown(ctx)
	drained.Wait()
	if f.unmount != nil {
		errs = append(errs, f.unmount(ctx))
	}
	if err = errors.Join(err, errors.Join(errs...)); err != nil && errors.Is(err, ctx.Err()) {
		return errors.New("stopped before every request had finished; an action that was under way may or may not have happened")
	}
	if err == nil && t.flags.logFile != "" {
		t.log.Info("stopped")
	}
	return err
}
