package toolkit

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/shell"
)

// starter starts a command, as [exec.Cmd.Start] does.
type starter func(*exec.Cmd) error

// run runs a host program in a process group of its own, which ends with it.
func (start starter) run(ctx context.Context, call shell.Call) (status int, err error) {
	program := findProgram(call.Args[0], call.Dir, call.Env)
	if program == "" {
		return 0, shell.ErrNotFound
	}
	cmd := exec.CommandContext(ctx, program, call.Args[1:]...)
	// A nil Env would be this process's own.
	cmd.Dir, cmd.Env = hostPath(call.Dir), append([]string{}, call.Env...)
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	ownGroup(cmd)
	// The group ends last, as a child may still be passing the output on.
	defer func() {
		if cmd.Process != nil {
			_ = killGroup(cmd.Process)
		}
	}()
	var takeBack, finishOutput, finishErrors func()
	if cmd.Stdin, takeBack, err = lend(ctx, call.Stdin); err != nil {
		return 0, err
	}
	defer takeBack()
	if cmd.Stdout, finishOutput, err = relay(call.Stdout); err != nil {
		return 0, err
	}
	defer finishOutput()
	// One pipe for both keeps their order.
	if cmd.Stderr = cmd.Stdout; call.Stderr != call.Stdout {
		if cmd.Stderr, finishErrors, err = relay(call.Stderr); err != nil {
			return 0, err
		}
		defer finishErrors()
	}
	if err := start(cmd); errors.Is(err, syscall.ENOEXEC) {
		return 0, shell.ErrNotFound // a script with no #! line is the shell's own to run
	} else if err != nil {
		return 0, err
	}
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 0, err
	}
	return exitStatus(cmd.ProcessState), nil
}

// findProgram searches the script's PATH, not this process's. It gives "" for none.
func findProgram(name, cwd string, env []string) string {
	candidates := []string{name}
	if !strings.Contains(name, "/") {
		candidates = nil
		for _, variable := range env {
			if list, ok := strings.CutPrefix(variable, "PATH="); ok {
				for _, dir := range filepath.SplitList(list) {
					if dir != "" {
						candidates = append(candidates, filepath.Join(dir, name))
					}
				}
			}
		}
	}
	for _, candidate := range candidates {
		if !filepath.IsAbs(candidate) {
			candidate = filepath.Join(hostPath(cwd), candidate)
		}
		if program, err := exec.LookPath(candidate); err == nil {
			return program
		}
	}
	return ""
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
