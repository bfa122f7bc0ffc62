package vfs

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/radix"
	"github.com/skills-fs/skills-fs/skillgen"
)

const (
	skillsDir = "/skills"
	skillName = "SKILL.md"
)

// Skill is a guide for agents, with the mounts that it is about. [SkillMounts]
// puts skills into a tree, and [Client.SkillFolder] renders one for a folder
// outside it.
type Skill struct {
	skillgen.Skill
	// ExposeAtRoot also shows the skill as /SKILL.md and /AGENTS.md. Where several
	// skills set it, those files are an index of them.
	ExposeAtRoot bool
	// Mounts come and go with the skill, and are the files that it tells of. A
	// skill with none tells of the whole tree.
	Mounts []MountEntry

	// summarize adds to the description what its reader finds in the tree.
	summarize bool
}

var notInSkillName = regexp.MustCompile(`[^a-z0-9]+`)

// DefaultSkill returns a skill for a tree that defines none. It tells of the whole
// tree, and its description is completed, when it is rendered, with what the
// reader finds there. The name may be any text, such as an application's name: it
// is reduced to a valid one, or else is "skills-fs".
func DefaultSkill(name string) Skill {
	name = strings.Trim(notInSkillName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	name = cmp.Or(strings.TrimRight(name[:min(len(name), 64)], "-"), "skills-fs")
	return Skill{summarize: true, Skill: skillgen.Skill{
		Name:        name,
		Description: "Use " + name + " through files: read a file to query it, and write one to perform an action.",
	}}
}

// SkillMounts returns all that skills add to a tree, for [Tree.Mounts] or
// [FileSystem.Mount]. The skills' own mounts come first, in order. Then come, for
// each skill, SKILL.md, AGENTS.md, scripts/ and references/ in /skills/NAME, and
// last /SKILL.md and /AGENTS.md if any skill is exposed at the root.
//
// SKILL.md and AGENTS.md are regular files that are rendered for each reader,
// from the tree as it is then. What a profile hides is left out of all that is
// generated, and no provider is called.
func SkillMounts(skills []Skill) ([]MountEntry, error) {
	var own, generated []MountEntry
	var atRoot []Skill
	named := map[string]bool{}
	for _, s := range skills {
		if problems := s.Validate(); len(problems) > 0 {
			return nil, Errorf(syscall.EINVAL, "skill %q: %w", s.Name, problems[0])
		}
		if named[s.Name] {
			return nil, Errorf(syscall.EINVAL, "two skills are named %q; rename one", s.Name)
		}
		named[s.Name] = true
		own = append(own, s.Mounts...)
		generated = append(generated, documentMounts(s.home(), s.page)...)
		for _, f := range s.Attachments() {
			entry := MountEntry{Path: join(s.home(), f.Name), Kind: KindBlob, BlobData: f.Data}
			if pattern, err := radix.Parse(entry.Path); err != nil || !pattern.Fixed() {
				return nil, Errorf(syscall.EINVAL, "skill %q: the name of %s reads as a path parameter; rename it", s.Name, f.Name)
			}
			if f.Executable {
				entry.Mode = 0o555
			}
			generated = append(generated, entry)
		}
		if s.ExposeAtRoot {
			atRoot = append(atRoot, s)
		}
	}
	if len(atRoot) == 1 {
		generated = append(generated, documentMounts("/", atRoot[0].page)...)
	} else if len(atRoot) > 1 {
		generated = append(generated, documentMounts("/", skillIndex(atRoot).page)...)
	}
	return append(own, generated...), nil
}

func (s Skill) home() string { return join(skillsDir, s.Name) }

// skillPage gives what a reader's SKILL.md and AGENTS.md in a folder are made from.
type skillPage func(ctx context.Context, reader Client, dir string) (skillgen.Skill, skillgen.Tree)

func documentMounts(dir string, page skillPage) []MountEntry {
	document := func(name string, render func(skillgen.Skill, skillgen.Tree) ([]byte, error)) MountEntry {
		return MountEntry{Path: join(dir, name), Kind: KindRendered, Render: func(ctx context.Context, reader Client, _ string) ([]byte, error) {
			return render(page(ctx, reader, dir))
		}}
	}
	return []MountEntry{document(skillName, skillgen.Skill.SkillMD), document(guideName, skillgen.Skill.AgentsMD)}
}

func (s Skill) page(ctx context.Context, reader Client, dir string) (skillgen.Skill, skillgen.Tree) {
	skill, tree := s.seenBy(ctx, reader, "")
	tree.Mount, tree.Home = relative(dir, "/"), relative(dir, s.home())
	t := reader.fs.table.Load()
	readable := func(folder string, files []skillgen.File) []skillgen.File {
		return slices.DeleteFunc(slices.Clone(files), func(f skillgen.File) bool {
			return !reader.mayReadPath(t, s.home()+folder+f.Name)
		})
	}
	skill.Scripts, skill.References = readable("/scripts/", s.Scripts), readable("/references/", s.References)
	return skill, tree
}

// SkillFolder renders a skill as the client sees the tree, to be stored outside
// it by a [skillgen.Writer]: under a root of skills, or where an agent looks for
// them. The skill's own mounts must be in the tree, but the tree need not be
// served, and no provider is called.
//
// The text sends its reader to mountPoint, which is made absolute. If that is
// empty, as for a tree that is served only over a network, it names no place.
func (c Client) SkillFolder(ctx context.Context, skill Skill, mountPoint string) (folder skillgen.Folder, err error) {
	if mountPoint != "" {
		if mountPoint, err = filepath.Abs(mountPoint); err != nil {
			return folder, err
		}
	}
	seen, tree := skill.seenBy(ctx, c, mountPoint)
	if !c.fs.config.NoSys {
		tree.Landmark = relative("/", sysResult)
	}
	return seen.Folder(tree)
}

func (s Skill) seenBy(ctx context.Context, reader Client, mountPoint string) (skillgen.Skill, skillgen.Tree) {
	sights, _ := reader.survey(ctx, reader.fs.table.Load().sight("/"), math.MaxInt)
	own := s.ownPaths()
	sights = slices.DeleteFunc(sights, func(found sight) bool {
		if len(own) > 0 {
			return !own[found.mount.entry.Path] && !own[found.path]
		}
		return found.path == "/"+skillName || within(found.path, skillsDir) && found.explains()
	})
	skill := s.Skill
	if s.summarize {
		skill.Description += offerings(sights, len(skill.Description))
	}
	return skill, skillgen.Tree{
		Mount:   mountPoint,
		Usage:   reader.instructions(sights, mountPoint),
		Entries: reader.rows(ctx, "/", sights, false),
	}
}

// ownPaths holds the paths of the skill's mounts, as the table spells them, and
// the folders that lead to them.
func (s Skill) ownPaths() map[string]bool {
	paths := map[string]bool{}
	for _, entry := range s.Mounts {
		pattern, _ := radix.Parse(entry.Path) // a bad one is in no table
		for path := pattern.String(); !paths[path]; path = dirOf(path) {
			paths[path] = true
		}
	}
	return paths
}

// explains reports whether it is of a kind that the files of a skill are.
func (s sight) explains() bool {
	kind := s.mount.entry.Kind
	return kind == KindRendered || kind == KindBlob || s.mount == s.table.implied
}

// offerings names the shallowest things in a tree, in what room a description of
// this length has left. An agent picks a skill by these words.
func offerings(sights []sight, used int) string {
	const room, most = 400, 12
	var names []string
	for _, s := range sights {
		if name := nameOf(s.path); s.param == "" && !slices.Contains(names, name) {
			if used += len(name) + len(", "); used > room || len(names) == most {
				break
			}
			names = append(names, name)
		}
	}
	if names == nil {
		return ""
	}
	return " Use it for: " + strings.ToValidUTF8(strings.Join(names, ", "), "?") + "."
}
