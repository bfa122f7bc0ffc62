package assemble

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skills-fs/skills-fs/cli/config"
)

// maxLinks is past the point at which every system gives up on a path.
const maxLinks = 255

// MountPoint is the real path of the folder at which this process serves a kernel
// mount, or is about to. It is empty if there is none. Its methods never enter it.
type MountPoint string

// NewMountPoint resolves dir, which may be empty, missing, or under a dead mount.
func NewMountPoint(dir string) (MountPoint, error) {
	if dir == "" {
		return "", nil
	}
	abs, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	resolved, _ := MountPoint("").resolve(abs)
	return MountPoint(resolved), nil
}

// Outside returns an error if opening path would enter the mount, by whatever links.
func (m MountPoint) Outside(path string) error {
	if m == "" {
		return nil
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if _, enters := m.resolve(abs); enters {
		return fmt.Errorf("the mount at %s would hide it", m)
	}
	return nil
}

// resolve follows the links of an absolute path, and stops on reaching the mount.
// What is missing is taken as written.
func (m MountPoint) resolve(path string) (resolved string, enters bool) {
	resolved, rest := splitRoot(path)
	for links := 0; resolved != string(m); {
		if len(rest) == 0 {
			return resolved, false
		}
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		if next == string(m) {
			break
		}
		target, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			resolved = next
			continue
		}
		links++
		root, segments := splitRoot(target)
		if rest = append(segments, rest...); filepath.IsAbs(target) {
			resolved = root
		}
	}
	return string(m), true
}

func splitRoot(path string) (root string, segments []string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), strings.Split(filepath.ToSlash(path[len(volume):]), "/")
}

// below gives the segments that lead from the folder dir down to the mount point.
func (m MountPoint) below(dir string) []string {
	resolved, enters := m.resolve(dir)
	rel, err := filepath.Rel(resolved, string(m))
	if m == "" || enters || err != nil || !filepath.IsLocal(rel) {
		return nil
	}
	return strings.Split(filepath.ToSlash(rel), "/")
}

func (m MountPoint) allow(p config.HostPath) error {
	switch p.Key {
	case "skillsRoot":
		// The writer can hold the root and a skill's folder from under a mount, and no more.
		if way := m.below(p.Path); len(way) > 1 && (way[1] == "scripts" || way[1] == "references") {
			return fmt.Errorf("a skill's %s would be written into the mount at %s", way[1], m)
		}
		return nil
	case "root":
		if m.below(p.Path) != nil {
			return fmt.Errorf("it holds the mount point %s, so the tree would contain itself", m)
		}
	}
	return m.Outside(p.Path)
}
