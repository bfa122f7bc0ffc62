package assemble

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/skills-fs/skills-fs/skillgen"
	"github.com/skills-fs/skills-fs/vfs"
)

// MountCoversSkills reports whether the mount will cover skillsRoot or a folder
// directly in it. Any earlier mount there must then be cleared before
// [Instance.HoldSkillsRoot].
func (in *Instance) MountCoversSkills() bool {
	root := in.fixed.skillsRoot
	return root != "" && (in.point.Outside(root) != nil || len(in.point.below(root)) == 1)
}

// HoldSkillsRoot makes and opens skillsRoot, if one is configured. Call it before
// mounting, so that skills go to the real folder even if the mount covers it.
func (in *Instance) HoldSkillsRoot() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.holdSkillsRoot()
}

func (in *Instance) holdSkillsRoot() error {
	if in.closed {
		return errClosed
	}
	if in.skills != nil || in.fixed.skillsRoot == "" {
		return nil
	}
	root, err := makeRoot(in.fixed.skillsRoot)
	if err != nil {
		return fmt.Errorf("cannot use skillsRoot: %w", err)
	}
	writer := skillgen.NewWriter(root, in.loader.owner)
	if in.point != "" {
		if err := writer.Hold(string(in.point)); err != nil {
			return errors.Join(fmt.Errorf("cannot use skillsRoot: %w", err), root.Close())
		}
	}
	in.skillsRoot, in.skills = root, writer
	return nil
}

func makeRoot(dir string) (*os.Root, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

// WriteSkills writes the skills to skillsRoot, if one is configured, now, after
// each reload, and when a provider brings other files. Call it once the tree is
// being served, so that a start that fails does not point agents away from one
// that is running.
func (in *Instance) WriteSkills(ctx context.Context) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if err := in.holdSkillsRoot(); err != nil || in.skills == nil {
		return err
	}
	// The provider must not wait for a reload, which may be waiting for it.
	in.config.OnChange(func() {
		go func() {
			in.mu.Lock()
			defer in.mu.Unlock()
			in.updateSkills(context.WithoutCancel(ctx))
		}()
	})
	return in.writeSkills(ctx)
}

func (in *Instance) updateSkills(ctx context.Context) {
	if in.skills == nil || in.closed {
		return
	}
	if err := in.writeSkills(ctx); err != nil {
		in.log.Warn("the skills on disk are out of date", "error", err)
	}
}

func (in *Instance) writeSkills(ctx context.Context) error {
	folders, err := in.render(ctx, in.config.Skills)
	if err != nil {
		return err
	}
	report, err := in.skills.Write(folders)
	for _, kept := range report.Kept {
		in.log.Info("left a file in skillsRoot as it is", "path", kept.Path, "reason", kept.Reason)
	}
	if err != nil {
		return fmt.Errorf("cannot write the skills to %s: %w", in.fixed.skillsRoot, err)
	}
	return nil
}

func (in *Instance) render(ctx context.Context, skills []vfs.Skill) (folders []skillgen.Folder, err error) {
	for _, skill := range skills {
		folder, err := in.FS.SkillFolder(ctx, skill, string(in.point))
		if err != nil {
			return nil, err
		}
		folders = append(folders, folder)
	}
	return folders, nil
}

// SkillFolders renders the skills, pointing at the mount. A configuration with no
// skill gets one for its whole tree, named after its folder.
func (in *Instance) SkillFolders(ctx context.Context) ([]skillgen.Folder, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.config.Skills) > 0 {
		return in.render(ctx, in.config.Skills)
	}
	return in.render(ctx, []vfs.Skill{vfs.DefaultSkill(filepath.Base(in.loader.withData(nil).Dir))})
}

// InstallSkills stores folders under dir, which it makes if need be. It leaves
// every other skill there alone, and any file that it did not write.
func (in *Instance) InstallSkills(dir string, folders []skillgen.Folder) (skillgen.Report, error) {
	root, err := makeRoot(dir)
	if err != nil {
		return skillgen.Report{}, err
	}
	defer root.Close()
	in.mu.Lock()
	defer in.mu.Unlock()
	return skillgen.NewWriter(root, in.loader.owner).Update(folders)
}
