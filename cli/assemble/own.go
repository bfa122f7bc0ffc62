package assemble

import (
	"context"
	"errors"
	"maps"
	"slices"
	"syscall"

	"github.com/skills-fs/skills-fs/cli/config"
	"github.com/skills-fs/skills-fs/vfs"
)

// Mount adds the program's own providers and mounts, all or none, and keeps them
// through reloads. written is nil, or a JSON array of more mounts as a
// configuration has them. Each replaces an earlier addition of its id or path.
func (in *Instance) Mount(added config.Own, written []byte) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.closed {
		return errClosed
	}
	from := in.loader
	from.options.Providers = merged(from.options.Providers, added.Providers)
	for id := range added.Providers {
		if in.config.Tree.Providers[id] != nil && in.loader.options.Providers[id] == nil {
			return vfs.Errorf(syscall.EEXIST, "the configuration defines the provider %q; choose another id", id)
		}
	}
	if written != nil {
		parsed, err := config.Parse(slices.Concat([]byte(`{"mounts":`), written, []byte("}")), "mount", from.withData(nil).Dir,
			config.Options{Providers: merged(in.config.Tree.Providers, from.options.Providers), AllowPath: in.point.allow})
		if err != nil {
			return err
		}
		added.Mounts = slices.Concat(added.Mounts, parsed.Tree.Mounts)
	}
	own := in.config.Own()
	own.Providers = merged(own.Providers, added.Providers)
	for _, mount := range added.Mounts {
		own.Mounts = without(own.Mounts, mount.Path)
	}
	own.Mounts = append(own.Mounts, added.Mounts...)
	if err := in.setOwn(own); err != nil {
		return err
	}
	in.loader = from
	return nil
}

// Unmount removes what [Instance.Mount] put at path.
func (in *Instance) Unmount(path string) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.closed {
		return errClosed
	}
	own := in.config.Own()
	before := len(own.Mounts)
	if own.Mounts = without(own.Mounts, path); len(own.Mounts) == before {
		return &vfs.Error{Code: syscall.ENOENT, Op: "unmount", Path: path,
			Reason: "the program has mounted nothing here; to remove a configured mount, reload without it"}
	}
	return in.setOwn(own)
}

func (in *Instance) setOwn(own config.Own) error {
	if err := in.config.SetOwn(own); err != nil {
		return err
	}
	in.updateSkills(context.Background())
	return nil
}

// SetMountPoint changes [Options.MountPoint], for a program that mounts a tree
// that is already open. It fails if the tree depends on something there. Skills
// are not written again until [Instance.WriteSkills].
func (in *Instance) SetMountPoint(dir string) error {
	point, err := NewMountPoint(dir)
	if err != nil {
		return err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.closed {
		return errClosed
	}
	paths := slices.Clone(in.config.HostPaths)
	for _, mount := range in.config.Own().Mounts {
		if mount.Root != "" {
			paths = append(paths, config.HostPath{Key: "root", Path: mount.Root})
		}
	}
	for _, p := range paths {
		if err := point.allow(p); err != nil {
			return vfs.Errorf(syscall.EINVAL, "%s is %s: %v; mount somewhere else", p.Key, p.Path, err)
		}
	}
	in.point, in.loader.options.AllowPath = point, point.allow
	if in.skills != nil {
		err = errors.Join(in.skills.Close(), in.skillsRoot.Close())
		in.skills, in.skillsRoot = nil, nil
	}
	return err
}

func merged(a, b map[string]vfs.Provider) map[string]vfs.Provider {
	both := map[string]vfs.Provider{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

func without(mounts []vfs.MountEntry, path string) []vfs.MountEntry {
	return slices.DeleteFunc(mounts, func(m vfs.MountEntry) bool { return m.Path == path })
}
