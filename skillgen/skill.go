// Package skillgen turns a skill definition into a folder that follows the
// Agent Skills specification, and keeps such folders up to date on disk.
//
// [Skill.Validate] reports what is wrong with a definition. [Skill.Folder]
// renders SKILL.md and AGENTS.md for a [Tree], the files that the skill teaches
// an agent to use. A [Writer] stores folders without touching any file that it
// did not write, or that was edited since.
package skillgen

// Skill defines one skill. Name and Description are required.
type Skill struct {
	// Name is 1 to 64 lower-case letters, digits and single inner hyphens. It
	// also names the skill's folder.
	Name string
	// Description tells an agent when to use the skill, in at most 1,024
	// characters.
	Description string

	// BodyTemplate and AgentsTemplate are text/template sources for the body
	// of SKILL.md and for AGENTS.md; empty picks a default. They see a [Data].
	BodyTemplate   string
	AgentsTemplate string

	Version       string // goes under metadata
	Author        string // goes under metadata
	License       string
	Compatibility string   // at most 500 characters
	Platforms     []string // go under metadata
	AllowedTools  []string
	Metadata      map[string]string

	Scripts    []File // copied to scripts/
	References []File // copied to references/
}

// File is one regular file of a skill.
type File struct {
	// Name is a slash path: below scripts/ or references/ in a [Skill], and
	// below the skill's folder in a [Folder].
	Name       string
	Data       []byte
	Executable bool
}

// Folder is a rendered skill.
type Folder struct {
	Name  string
	Files []File
}

// Attachments returns the scripts and the references, named as they are in the
// skill's folder.
func (s Skill) Attachments() []File {
	files := make([]File, 0, len(s.Scripts)+len(s.References))
	for _, f := range s.Scripts {
		f.Name = "scripts/" + f.Name
		files = append(files, f)
	}
	for _, f := range s.References {
		f.Name = "references/" + f.Name
		files = append(files, f)
	}
	return files
}
