package skillgen

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"text/template"
)

const byteOrderMark = "\uFEFF"

// Tree is the set of files that a skill teaches an agent to use.
type Tree struct {
	// Mount is where the top of the tree is: an absolute path, or a path from
	// the folder of the rendered file. It is empty if that is not known.
	Mount string
	// Landmark is a path that is there only while the tree is mounted, if one is known.
	Landmark string
	// Home is the skill's own folder, seen from the rendered file; empty if the
	// file is in it.
	Home string
	// Usage is Markdown that explains how such files are used.
	Usage string
	// Entries are the files and folders.
	Entries []Entry
}

// Data is what a template sees. Templates can also call "text" and "code",
// which are [Text] without a limit and [Code].
type Data struct {
	Skill
	Tree
}

// Files is a Markdown table of the entries, of about 2 KiB at most: a large
// tree is summed up by folder.
func (d Data) Files() string { return Table(d.Entries, tableBudget) }

// Bundled is a table like Files, of the scripts and the references; empty if
// there are none.
func (d Data) Bundled() string {
	var entries []Entry
	for _, f := range d.Attachments() {
		use := "read"
		if f.Executable {
			use = "run"
		}
		entries = append(entries, Entry{Path: path.Join(d.Home, f.Name), Use: use})
	}
	return Table(entries, tableBudget)
}

// Location is a line that says where the tree is.
func (d Data) Location() string {
	switch {
	case d.Mount == "":
		return "Paths start at the top of the tree, wherever it is mounted or served."
	case d.Mount == ".":
		return "Paths start at the folder that holds this file."
	case d.elsewhere():
		text := "The files are mounted at " + Code(d.Mount) + ". Paths start there: go to that folder first."
		if d.Landmark != "" {
			text += " If it has no " + Code(d.Landmark) + ", nothing is mounted, and a write would only make an ordinary file: stop and say so."
		}
		return text
	default:
		return "Paths start at " + Code(d.Mount) + ", seen from the folder that holds this file."
	}
}

// elsewhere reports whether the rendered file lives outside the tree.
func (t Tree) elsewhere() bool {
	return filepath.IsAbs(t.Mount) || strings.HasPrefix(t.Mount, "/")
}

const defaultGuide = `{{.Location}}
{{with .Usage}}
{{.}}{{end}}{{with .Files}}
## Files

{{.}}{{end}}`

const defaultBody = "# {{.Name}}\n\n" + defaultGuide + `{{with .Bundled}}
## Scripts and references

These paths start at the folder that holds this file.

{{.}}{{end}}`

const defaultAgents = "# {{.Name}}\n\nAbout: {{text .Description}}\n\n" + defaultGuide

// document is one of a skill's two templates.
type document struct{ key, source, fallback string }

func (s Skill) body() document   { return document{"bodyTemplate", s.BodyTemplate, defaultBody} }
func (s Skill) agents() document { return document{"agentsTemplate", s.AgentsTemplate, defaultAgents} }

var templateFuncs = template.FuncMap{
	"text": func(s string) string { return Text(s, len(s)) },
	"code": Code,
}

func (d document) render(s Skill, tree Tree) ([]byte, error) {
	source := strings.ReplaceAll(strings.TrimPrefix(d.source, byteOrderMark), "\r\n", "\n")
	if source == "" {
		source = d.fallback
	}
	parsed, err := template.New(d.key).Funcs(templateFuncs).Option("missingkey=error").Parse(source)
	if err != nil {
		return nil, err
	}
	data := Data{s, tree}
	var out bytes.Buffer
	if err := parsed.Execute(&out, data); err != nil {
		return nil, err
	}
	if !bytes.HasSuffix(out.Bytes(), []byte("\n")) {
		out.WriteByte('\n')
	}
	// A skill that is installed elsewhere is of no use unless it says where
	// the tree is, and a template need not have been written with that in mind.
	placed := strings.Contains(source, ".Mount") || strings.Contains(source, ".Location")
	if tree.elsewhere() && !placed {
		fmt.Fprintf(&out, "\n%s\n", data.Location())
	}
	return out.Bytes(), nil
}

// SkillMD renders SKILL.md.
func (s Skill) SkillMD(tree Tree) ([]byte, error) {
	body, err := s.render(s.body(), tree)
	if err != nil {
		return nil, err
	}
	head, err := s.frontmatter()
	return append(head, body...), err
}

// AgentsMD renders AGENTS.md.
func (s Skill) AgentsMD(tree Tree) ([]byte, error) { return s.render(s.agents(), tree) }

func (s Skill) render(doc document, tree Tree) ([]byte, error) {
	if problems := s.fieldProblems(); len(problems) > 0 {
		return nil, fmt.Errorf("skill %q: %w", s.Name, problems[0])
	}
	text, err := doc.render(s, tree)
	if err != nil {
		return nil, fmt.Errorf("skill %q: %w", s.Name, err)
	}
	return text, nil
}

// Folder renders the whole skill: SKILL.md, AGENTS.md and its attachments.
func (s Skill) Folder(tree Tree) (Folder, error) {
	skill, err := s.SkillMD(tree)
	if err != nil {
		return Folder{}, err
	}
	agents, err := s.AgentsMD(tree)
	if err != nil {
		return Folder{}, err
	}
	files := []File{{Name: "SKILL.md", Data: skill}, {Name: "AGENTS.md", Data: agents}}
	return Folder{s.Name, append(files, s.Attachments()...)}, nil
}
