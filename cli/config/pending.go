package config

import (
	"errors"

	"github.com/skills-fs/skills-fs/skillgen"
	"github.com/skills-fs/skills-fs/vfs"
)

// These stand where vfs.Skill and vfs.SkillMounts belong.

type vfsSkill = Skill

// Skill is a skill with its mounts.
type Skill struct {
	skillgen.Skill
	ExposeAtRoot bool
	Mounts       []vfs.MountEntry
}

func vfsSkillMounts([]vfsSkill) ([]vfs.MountEntry, error) {
	return nil, errors.New("skills are not supported by this version; remove them")
}
