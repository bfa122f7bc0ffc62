package vfs

import (
	"context"

	"github.com/skills-fs/skills-fs/skillgen"
)

// skillIndex is the skills that share the root.
type skillIndex []Skill

const indexTemplate = `# Skills

{{.Location}} Read the skill that fits your task.
{{with .Usage}}
{{.}}{{end}}{{with .Files}}
{{.}}{{end}}`

func (index skillIndex) page(_ context.Context, reader Client, _ string) (skillgen.Skill, skillgen.Tree) {
	t, tree := reader.fs.table.Load(), skillgen.Tree{Mount: "."}
	var homes []sight
	for _, s := range index {
		if file := join(s.home(), skillName); reader.mayReadPath(t, file) {
			homes = append(homes, t.sight(s.home()))
			tree.Entries = append(tree.Entries, skillgen.Entry{Path: file[1:], Use: "read", Description: s.Description})
		}
	}
	if len(homes) > 0 {
		tree.Usage = shellBlock("cat " + shellPath(join(homes[0].path, skillName)))
	}
	const description = "An index of the skills in this folder."
	return skillgen.Skill{
		Name: "skills", Description: description + offerings(homes, len(description)),
		BodyTemplate: indexTemplate, AgentsTemplate: indexTemplate,
	}, tree
}
