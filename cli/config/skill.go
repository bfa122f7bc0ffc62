package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/skills-fs/skills-fs/skillgen"
	"github.com/skills-fs/skills-fs/vfs"
)

type skill struct {
	vfs.Skill
	mounts []value
}

var skillObject = object[skill]{noun: "a skill", keys: []key[skill]{
	field("name", "1 to 64 lower-case letters, digits and single inner hyphens.", word,
		func(s *skill) *string { return &s.Name }).require(),
	field("description", "What it does and when an agent should use it.", word,
		func(s *skill) *string { return &s.Description }).require(),
	field("enabled", "Whether the skill and its mounts are served. Default true.", boolean,
		func(*skill) *bool { return new(bool) }),
	field("exposeAtRoot", "Also show it as /SKILL.md and /AGENTS.md.", boolean,
		func(s *skill) *bool { return &s.ExposeAtRoot }),
	field("bodyTemplate", "The Go template of the body of SKILL.md.", prose,
		func(s *skill) *string { return &s.BodyTemplate }),
	field("bodyTemplateFile", "A file that holds the template of SKILL.md.", fileText,
		func(s *skill) *string { return &s.BodyTemplate }).insteadOf("bodyTemplate"),
	field("agentsTemplate", "The Go template of AGENTS.md.", prose,
		func(s *skill) *string { return &s.AgentsTemplate }),
	field("agentsTemplateFile", "A file that holds the template of AGENTS.md.", fileText,
		func(s *skill) *string { return &s.AgentsTemplate }).insteadOf("agentsTemplate"),
	field("allowedTools", "The tools that an agent may use for it without asking.", listOf(word),
		func(s *skill) *[]string { return &s.AllowedTools }),
	field("version", "Its version.", prose,
		func(s *skill) *string { return &s.Version }),
	field("author", "Who wrote it.", prose,
		func(s *skill) *string { return &s.Author }),
	field("license", "Its licence.", prose,
		func(s *skill) *string { return &s.License }),
	field("platforms", "The systems that it works on.", listOf(word),
		func(s *skill) *[]string { return &s.Platforms }),
	field("compatibility", "What it needs of its environment.", prose,
		func(s *skill) *string { return &s.Compatibility }),
	field("metadata", "More names and texts for its frontmatter.", mapOf(prose),
		func(s *skill) *map[string]string { return &s.Metadata }),
	field("scripts", "Files, or folders of them, to copy to scripts/.", attachments,
		func(s *skill) *[]skillgen.File { return &s.Scripts }),
	field("references", "Files, or folders of them, to copy to references/.", attachments,
		func(s *skill) *[]skillgen.File { return &s.References }),
	field("mounts", "Mounts that come and go with the skill.", listOf(later(reference("mount"))),
		func(s *skill) *[]value { return &s.mounts }),
}}

func (l *loader) readSkills() {
	first := map[string]value{}
	var sound []vfs.Skill
	var entries []entry
	for _, v := range l.skills {
		enabled, _ := v.member("enabled")
		l.dormant = enabled.kind() == 'f'
		var s skill
		e := skillObject.read(&s, v)
		s.Mounts = slices.Clone(l.readMounts(s.mounts))
		before := len(l.problems)
		for _, p := range s.Validate() {
			if at, fresh := e.blame(p.Key); fresh {
				at.fail(splitRemedy(quote(at.key) + ": " + p.Message))
			}
		}
		if l.dormant || s.Name == "" {
			continue
		}
		name, _ := v.member("name")
		if earlier, taken := first[s.Name]; taken {
			name.failRepeat("skill", s.Name, earlier)
			continue
		}
		first[s.Name] = name
		if len(e.failed) == 0 && len(l.problems) == before {
			sound, entries = append(sound, s.Skill), append(entries, e)
		}
	}
	l.dormant = false
	if len(sound) > 0 {
		l.config.Skills = sound
		l.mountSkills(entries)
	}
}

// mountSkills adds the files that are generated for the enabled skills. Each is
// put down to its skill, in case it conflicts with a mount.
func (l *loader) mountSkills(entries []entry) {
	mounts, err := vfs.SkillMounts(l.config.Skills)
	if err != nil {
		l.blameSkills(entries)
		return
	}
	var atRoot entry
	byName := map[string]entry{}
	for i, s := range slices.Backward(l.config.Skills) {
		if byName[s.Name] = entries[i]; s.ExposeAtRoot {
			atRoot = entries[i]
		}
		mounts = mounts[len(s.Mounts):] // these come first, and were added as they were read
	}
	for _, m := range mounts {
		name, _, _ := strings.Cut(strings.TrimPrefix(m.Path, "/skills/"), "/")
		e, named := byName[name]
		if !named {
			e = atRoot
		}
		l.config.Tree.Mounts, l.mountEntries = append(l.config.Tree.Mounts, m), append(l.mountEntries, e)
	}
}

// blameSkills reports each skill that cannot be mounted. Their names differ, so a
// set of them fails only if one does alone.
func (l *loader) blameSkills(entries []entry) {
	for i := range entries {
		_, err := vfs.SkillMounts(l.config.Skills[i : i+1])
		if refusal, ok := errors.AsType[*vfs.Error](err); ok {
			entries[i].fail(splitRemedy(refusal.Message()))
		}
	}
}
