package toolkit

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/skills-fs/skills-fs/shell"
)

// runner runs host programs, each in a process group of its own.
type runner struct {
	start func(*exec.Cmd) error
}

func unconfined(cmd *exec.Cmd) error { return cmd.Start() }

func (r runner) run(ctx context.Context, call shell.Call) (int, error) {
	program, err := findProgram(call)
	if err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(ctx, program, call.Args[1:]...)
	// A nil Env would be this process's own.
	cmd.Dir, cmd.Env = hostPath(call.Dir), append([]string{}, call.Env...)
	cmd.Stdout, cmd.Stderr = call.Stdout, call.Stderr
	// A child that is left behind may hold the pipes open.
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	ownGroup(cmd)
	stdin, takeBack, err := lend(ctx, call.Stdin)
	if err != nil {
		return 0, err
	}
	defer takeBack()
	cmd.Stdin = stdin
	if err := r.start(cmd); err != nil {
		return 0, err
	}
	err = cmd.Wait()
	_ = killGroup(cmd.Process)
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay) {
		return 0, err
	}
	return exitStatus(cmd.ProcessState), nil
}

// lend offers the input to a program through a pipe. What the program leaves in
// the pipe goes back, so that it does not eat the lines of a loop around it.
func lend(ctx context.Context, in shell.Input) (pipe *os.File, takeBack func(), err error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer w.Close()
		for chunk, err := in.Next(ctx); err == nil; chunk, err = in.Next(ctx) {
			_, _ = w.Write(chunk) // the other end is ours, and is drained
		}
	}()
	return r, func() {
		defer r.Close()
		stop()
		rest, _ := io.ReadAll(r)
		in.Unread(rest)
	}, nil
}

// findProgram searches the script's PATH, not this process's.
func findProgram(call shell.Call) (string, error) {
	name, dirs := call.Args[0], []string{""}
	for _, variable := range call.Env {
		if list, ok := strings.CutPrefix(variable, "PATH="); ok && !strings.Contains(name, "/") {
			dirs = filepath.SplitList(list)
		}
	}
	for _, dir := range dirs {
		if dir == "" && !strings.Contains(name, "/") {
			continue
		}
		candidate := filepath.Join(dir, name)
		if !filepath.IsAbs(candidate) {
			candidate = filepath.Join(hostPath(call.Dir), candidate)
		}
		if program, err := exec.LookPath(candidate); err == nil {
			return program, nil
		}
	}
	return "", shell.ErrNotFound
}

// toolchains lists the folders of PATH, and what is installed beside each. Their
// parents stay closed, since one such as ~/.cargo also holds credentials.
func toolchains(workspace string) (readable []string) {
	home, _ := os.UserHomeDir()
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		dir, err := filepath.EvalSymlinks(dir)
		if err != nil || !filepath.IsAbs(dir) || within(dir, home) || within(dir, workspace) {
			continue
		}
		readable = append(readable, dir)
		prefix := filepath.Dir(dir)
		if filepath.Base(dir) != "bin" || within(prefix, home) || within(prefix, workspace) {
			continue
		}
		beside := []string{"lib", "lib64", "libexec", "include", "pyvenv.cfg"}
		if _, err := os.Stat(filepath.Join(prefix, "go.env")); err == nil {
			beside = []string{"."}
		}
		for _, name := range beside {
			readable = append(readable, filepath.Join(prefix, name))
		}
	}
	return readable
}
