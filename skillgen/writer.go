package skillgen

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Writer keeps skill folders under a root up to date. It writes regular files
// only, each atomically, and never replaces or removes a file that it did not
// write or that was edited since. A manifest in each folder, .skills-fs.json,
// tells which those are.
//
// It reaches files through the open root alone, so it keeps working on the real
// folder after a mount covers it.
type Writer struct {
	root  *os.Root
	owner string
	held  map[string]*os.Root
	// step runs before each change on disk, so that tests can crash there.
	step func()
}

// Report tells what [Writer.Write] did. Paths are slash paths below the root.
type Report struct {
	Written []string // new or changed; a file that was up to date is not listed
	Removed []string
	Kept    []Kept
}

// Kept is a file or a folder that was left alone, though it is not as wanted.
type Kept struct {
	Path   string
	Reason string
}

// NewWriter returns a writer for root, which stays the caller's to close. The
// owner names the source of the skills, such as the absolute path of a
// configuration file: the folders of other owners are never touched.
func NewWriter(root *os.Root, owner string) *Writer {
	return &Writer{root: root, owner: owner, held: map[string]*os.Root{}, step: func() {}}
}

// Hold prepares for a mount at mountPoint, and must come before it. If that is
// a folder directly under the root, such as a skill's own, the writer opens it
// now so as never to enter the mount. For any other path it does nothing.
func (w *Writer) Hold(mountPoint string) error {
	target, err := filepath.Abs(mountPoint)
	if err != nil {
		return err
	}
	if target, err = filepath.EvalSymlinks(target); err != nil {
		return err
	}
	parent, err := os.Stat(filepath.Dir(target))
	if err != nil {
		return err
	}
	root, err := w.root.Stat(".")
	name := filepath.Base(target)
	if err != nil || !os.SameFile(parent, root) || w.held[name] != nil {
		return err
	}
	dir, err := w.root.OpenRoot(name)
	if err == nil {
		w.held[name] = dir
	}
	return err
}

// Close releases what [Writer.Hold] opened.
func (w *Writer) Close() error {
	var errs []error
	for _, dir := range w.held {
		errs = append(errs, dir.Close())
	}
	return errors.Join(errs...)
}

// Write makes folders the owner's whole set of skills: it updates them, and
// removes the owner's files from every other folder. A failure in one folder
// does not stop the rest.
func (w *Writer) Write(folders []Folder) (Report, error) { return w.write(folders, true) }

// Update is like [Writer.Write], but leaves the owner's other skills in place.
func (w *Writer) Update(folders []Folder) (Report, error) { return w.write(folders, false) }

func (w *Writer) write(folders []Folder, prune bool) (Report, error) {
	var report Report
	wanted := map[string]bool{}
	for _, f := range folders {
		if err := errors.Join(checkName(f.Name), checkFiles(f.Files)); err != nil {
			return report, fmt.Errorf("skill %q: %w", f.Name, err)
		}
		if wanted[f.Name] {
			return report, fmt.Errorf("two skills are named %q; rename one", f.Name)
		}
		wanted[f.Name] = true
	}
	top, err := w.root.Open(".")
	if err != nil {
		return report, err
	}
	defer top.Close()
	lock(top)

	if prune {
		names, err := top.Readdirnames(-1)
		if err != nil {
			return report, err
		}
		slices.Sort(names)
		folders = slices.Clip(folders)
		for _, name := range names {
			if !wanted[name] && w.owns(name) {
				folders = append(folders, Folder{Name: name})
			}
		}
	}
	var errs []error
	for _, f := range folders {
		if err := w.writeFolder(f, &report); err != nil {
			errs = append(errs, fmt.Errorf("skill %q in %s: %w", f.Name, w.root.Name(), err))
		}
	}
	return report, errors.Join(errs...)
}

var errNotFolder = errors.New("it is a link or a file, not a folder")

// open follows no link: what one leads to was put there by someone else.
func (w *Writer) open(name string) (*os.Root, error) {
	if dir := w.held[name]; dir != nil {
		return dir.OpenRoot(".")
	}
	info, err := w.root.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, errNotFolder
	}
	return w.root.OpenRoot(name)
}

func (w *Writer) owns(name string) bool {
	if checkName(name) != nil {
		return false
	}
	dir, err := w.open(name)
	if err != nil {
		return false
	}
	defer dir.Close()
	m, err := readManifest(dir)
	if errors.Is(err, fs.ErrNotExist) {
		_ = sweep(dir) // a crash may have come before the first manifest was in place
	}
	// The copy that someone made of a folder, under a new name, is theirs.
	return err == nil && m.Owner == w.owner && m.Skill == name
}

func (w *Writer) writeFolder(f Folder, report *Report) error {
	keep := func(reason string) error {
		report.Kept = append(report.Kept, Kept{f.Name, reason})
		return nil
	}
	dir, err := w.open(f.Name)
	if errors.Is(err, fs.ErrNotExist) {
		w.step()
		if err = w.root.Mkdir(f.Name, 0o755); err == nil {
			dir, err = w.open(f.Name)
		}
	}
	if errors.Is(err, errNotFolder) {
		return keep(err.Error())
	}
	if err != nil {
		return err
	}
	defer dir.Close()

	m, err := readManifest(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		m = manifest{Version: manifestVersion, Owner: w.owner, Skill: f.Name, Files: map[string][]string{}}
	case err != nil:
		return keep(err.Error() + "; remove the folder to have it written afresh")
	case m.Owner != w.owner || m.Skill != f.Name:
		return keep(fmt.Sprintf("it holds the skill %s of %s; rename this skill, or remove the folder", m.Skill, m.Owner))
	}
	u := update{dir: dir, manifest: m, report: report, step: w.step}
	if err := u.apply(f.Files); err != nil {
		return err
	}
	if len(f.Files) == 0 && w.held[f.Name] == nil {
		_ = dir.Close()           // Windows removes no open folder
		_ = w.root.Remove(f.Name) // fails, as it should, if anything is left in it
	}
	return nil
}
