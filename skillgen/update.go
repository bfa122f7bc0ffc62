package skillgen

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// update brings one skill folder up to date. The manifest on disk claims a
// content before the file has it, and gives one up only after the file has
// lost it.
type update struct {
	dir      *os.Root
	manifest manifest
	report   *Report
	step     func()
}

// found is what stands at a file's path.
type found struct {
	digest     string // empty unless a regular file is there
	executable bool
	keep       string // why it is not ours to change
}

func (u *update) apply(files []File) error {
	if err := sweep(u.dir); err != nil {
		return err
	}
	// Removal comes first: an old file may stand where a new folder goes.
	if err := u.removeAllBut(files); err != nil {
		return err
	}
	var changed []File
	for _, f := range files {
		now, err := u.inspect(f.Name)
		if err != nil {
			return err
		}
		switch want := digest(f.Data); {
		case now.keep != "":
			if now.digest != want {
				u.kept(f.Name, now.keep)
			}
		case now.digest == want && now.executable == f.Executable:
			u.manifest.Files[f.Name] = []string{want}
		default:
			u.manifest.Files[f.Name] = slices.DeleteFunc([]string{now.digest, want}, func(d string) bool { return d == "" })
			changed = append(changed, f)
		}
	}
	if err := u.saveManifest(); err != nil {
		return err
	}
	for _, f := range changed {
		if err := u.write(f); err != nil {
			return err
		}
	}
	return u.saveManifest()
}

// sweep removes the temporary files that a crash left.
func sweep(dir *os.Root) error {
	entries, err := fs.ReadDir(dir.FS(), ".")
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), tempPrefix) {
			err = errors.Join(err, dir.Remove(e.Name()))
		}
	}
	return err
}

func (u *update) removeAllBut(files []File) error {
	gone := maps.Clone(u.manifest.Files)
	for _, f := range files {
		delete(gone, f.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(gone)) {
		now, err := u.inspect(name)
		if err != nil {
			return err
		}
		delete(u.manifest.Files, name)
		if now.keep != "" {
			u.kept(name, now.keep)
			continue
		}
		if now.digest != "" {
			u.step()
			if err := u.dir.Remove(name); err != nil {
				return err
			}
			u.syncFolderOf(name)
			u.report.Removed = append(u.report.Removed, u.path(name))
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			u.step()
			_ = u.dir.Remove(dir) // fails, as it should, if anything is left in it
		}
	}
	return nil
}

func (u *update) inspect(name string) (found, error) {
	for i, c := range name {
		if c != '/' {
			continue
		}
		if info, err := u.dir.Lstat(name[:i]); err == nil && !info.IsDir() {
			return found{keep: name[:i] + " is a link or a file, not a folder"}, nil
		}
	}
	info, err := u.dir.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return found{}, nil
	}
	if err != nil {
		return found{}, err
	}
	if !info.Mode().IsRegular() {
		return found{keep: "it is not a regular file"}, nil
	}
	data, err := u.dir.ReadFile(name)
	now := found{digest: digest(data), executable: info.Mode()&0o100 != 0}
	if ours, listed := u.manifest.Files[name]; !listed {
		now.keep = "it was not generated; remove it to get the generated one"
	} else if !slices.Contains(ours, now.digest) {
		now.keep = "it was edited; remove it to drop the edits"
	}
	return now, err
}

func (u *update) write(f File) error {
	temp, err := u.stage(f)
	if err != nil {
		return err
	}
	defer u.dir.Remove(temp) //nolint:errcheck // it is gone already unless the file was not replaced
	// Look again: syncing takes long enough for someone to save an edit.
	now, err := u.inspect(f.Name)
	if err != nil {
		return err
	}
	if now.keep != "" {
		u.kept(f.Name, now.keep)
		return nil
	}
	if err := u.commit(temp, f.Name); err != nil {
		return err
	}
	u.manifest.Files[f.Name] = []string{digest(f.Data)}
	u.report.Written = append(u.report.Written, u.path(f.Name))
	return nil
}

func (u *update) saveManifest() error {
	old, missing := u.dir.ReadFile(manifestName)
	if len(u.manifest.Files) == 0 {
		if missing != nil {
			return nil
		}
		u.step()
		return u.dir.Remove(manifestName)
	}
	data, err := json.MarshalIndent(u.manifest, "", "  ")
	if data = append(data, '\n'); err != nil || bytes.Equal(old, data) {
		return err
	}
	temp, err := u.stage(File{Data: data})
	if err != nil {
		return err
	}
	return u.commit(temp, manifestName)
}

// stage puts the content of f on disk under a temporary name.
func (u *update) stage(f File) (string, error) {
	mode := fs.FileMode(0o644)
	if f.Executable {
		mode = 0o755
	}
	temp := tempPrefix + rand.Text()
	u.step()
	file, err := u.dir.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", err
	}
	_, err = file.Write(f.Data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, u.dir.Remove(temp))
	}
	u.step()
	return temp, nil
}

func (u *update) commit(temp, name string) error {
	if err := u.dir.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if err := u.dir.Rename(temp, name); err != nil {
		return err
	}
	u.syncFolderOf(name)
	return nil
}

// syncFolderOf keeps the order of changes through a power cut, on the systems
// that can sync a folder.
func (u *update) syncFolderOf(name string) {
	if dir, err := u.dir.Open(path.Dir(name)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

func (u *update) path(name string) string { return u.manifest.Skill + "/" + name }

func (u *update) kept(name, reason string) {
	u.report.Kept = append(u.report.Kept, Kept{u.path(name), reason})
}
