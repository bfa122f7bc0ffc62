package toolkit

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/skills-fs/skills-fs/shell"
	"github.com/skills-fs/skills-fs/vfs"
)

// Programs says whether a workspace runs the host's programs.
type Programs int

// The choices.
const (
	// ProgramsAuto runs them confined, and not at all without Landlock.
	ProgramsAuto Programs = iota
	// ProgramsOff never runs them.
	ProgramsOff
	// ProgramsConfined runs them confined, and fails [Open] without Landlock.
	ProgramsConfined
	// ProgramsAlways runs them confined where it can, and otherwise with all the
	// access of this process.
	ProgramsAlways
)

// workspace is a host folder and a private temp folder. Both are mounted at their
// host paths, so that a path means the same to a tool, the shell and a program.
type workspace struct {
	dir, temp string
	spelled   string // dir as it was given, before links were resolved
	tree      *vfs.FileSystem
	guard     guard
	// run is nil if programs are off, and off then says why.
	run shell.ExternalFunc
	off string
}

// Open returns the tools on a folder of the host, which no path or link leaves.
// Relative paths start there.
func Open(ctx context.Context, dir string, opts Options) (*Toolkit, error) {
	w := &workspace{}
	err := w.mount(dir)
	if err == nil {
		err = w.allow(opts, checkLandlock())
	}
	var t *Toolkit
	if err == nil {
		setup := shell.Options{Dir: slashed(w.dir), Env: w.environment(opts.Env), External: w.external}
		if w.run != nil {
			setup.Locate = findProgram
		}
		t, err = assemble(ctx, w.tree.Client, opts, setup, w)
	}
	if err != nil {
		return nil, coded(errors.Join(err, w.close()))
	}
	return t, nil
}

func (w *workspace) mount(dir string) (err error) {
	if w.spelled, err = filepath.Abs(dir); err != nil {
		return err
	}
	if w.dir, err = filepath.EvalSymlinks(w.spelled); err != nil {
		return err
	}
	if info, err := os.Stat(w.dir); err != nil || !info.IsDir() {
		return errorf(NotADirectory, "the workspace %s is not a folder", dir)
	}
	if at := slashed(w.dir); strings.Contains(at, "/:") || strings.Contains(at, "/{") {
		return errorf(InvalidInput, "the workspace %s has a name in its path that starts with : or {, as a mount's parameter does; open a folder above that", w.dir)
	}
	temps, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return err
	}
	if w.temp, err = os.MkdirTemp(temps, "skills-fs-"); err != nil {
		return err
	}
	if w.tree, err = vfs.NewFileSystem(vfs.Config{NoSys: true}); err != nil {
		return err
	}
	w.guard = guard{workspace: slashed(w.dir), temp: slashed(w.temp)}
	mounts := []vfs.MountEntry{{Path: slashed(w.dir), Kind: vfs.KindHostDir, Root: w.dir}}
	if !within(slashed(w.dir), slashed(w.temp)) {
		mounts = append(mounts, vfs.MountEntry{Path: slashed(w.temp), Kind: vfs.KindHostDir, Root: w.temp})
	}
	return w.tree.Mount(mounts...)
}

// allow decides how programs run, given why Landlock is unusable, if it is.
func (w *workspace) allow(opts Options, noLandlock error) error {
	switch {
	case opts.Programs == ProgramsOff:
		w.off = "host programs are off"
	case noLandlock == nil:
		w.run = confined([]string{w.dir, w.temp}, append(toolchains(w.dir), opts.Readable...)).run
	case opts.Programs == ProgramsAlways:
		w.run = starter((*exec.Cmd).Start).run
	case opts.Programs == ProgramsConfined:
		return errorf(OperationFailed, "host programs cannot be confined: %w", noLandlock)
	default:
		w.off = "host programs are off, as they cannot be confined: " + noLandlock.Error()
	}
	return nil
}

// external checks a command again, now that its words are expanded.
func (w *workspace) external(ctx context.Context, call shell.Call) (int, error) {
	if err := w.guard.command(call.Args, call.Dir); err != nil {
		return 0, err
	}
	if w.run != nil {
		return w.run(ctx, call)
	}
	// The shell itself runs a script that is named by its path.
	if name := call.Args[0]; !strings.Contains(name, "/") && findProgram(name, call.Dir, call.Env) != "" {
		return 0, errors.New(w.off)
	}
	return 0, shell.ErrNotFound
}

// environment passes on only the variables that find programs and set a locale.
func (w *workspace) environment(more map[string]string) map[string]string {
	env := map[string]string{"HOME": w.temp, "TMPDIR": w.temp, "TERM": "dumb"}
	for _, name := range []string{"PATH", "LANG", "LC_ALL", "TZ", "SYSTEMROOT"} {
		if value, set := os.LookupEnv(name); set {
			env[name] = value
		}
	}
	maps.Copy(env, more)
	return env
}

func slashed(host string) string { return "/" + strings.TrimPrefix(filepath.ToSlash(host), "/") }

func hostPath(at string) string {
	if filepath.VolumeName(at[1:]) != "" {
		at = at[1:]
	}
	return filepath.FromSlash(at)
}

// treePath accepts an absolute host path by either name of the workspace.
func (w *workspace) treePath(host string) string {
	at, spelled := slashed(host), slashed(w.spelled)
	if spelled != slashed(w.dir) && within(spelled, at) {
		return slashed(w.dir) + at[len(spelled):]
	}
	return at
}

func (w *workspace) close() (err error) {
	if w.tree != nil {
		err = w.tree.Close()
	}
	if w.temp == "" {
		return err
	}
	// Go's module cache, for one, leaves folders that nothing can be removed from.
	if root, failed := os.OpenRoot(w.temp); failed == nil {
		_ = fs.WalkDir(root.FS(), ".", func(at string, e fs.DirEntry, failed error) error {
			if failed == nil && e.IsDir() {
				_ = root.Chmod(at, 0o700)
			}
			return nil
		})
		_ = root.Close()
	}
	return errors.Join(err, os.RemoveAll(w.temp))
}
