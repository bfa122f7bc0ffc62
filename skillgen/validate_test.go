package skillgen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func chat() Skill { return Skill{Name: "chat", Description: "Send messages."} }

func TestValidateNamesTheKey(t *testing.T) {
	for _, c := range []struct {
		key, says string
		change    func(*Skill)
	}{
		{"name", "lower-case", func(s *Skill) { s.Name = "" }},
		{"name", "lower-case", func(s *Skill) { s.Name = "Chat" }},
		{"name", "lower-case", func(s *Skill) { s.Name = "a--b" }},
		{"name", "lower-case", func(s *Skill) { s.Name = "a-" }},
		{"name", "lower-case", func(s *Skill) { s.Name = "../a" }},
		{"name", "lower-case", func(s *Skill) { s.Name = "a\n" }},
		{"name", "64", func(s *Skill) { s.Name = strings.Repeat("a", 65) }},
		{"description", "empty", func(s *Skill) { s.Description = " \n\uFEFF" }},
		{"description", "1025", func(s *Skill) { s.Description = strings.Repeat("字", 1025) }},
		{"description", "1026", func(s *Skill) { s.Description = strings.Repeat("😀", 513) }},
		{"compatibility", "500", func(s *Skill) { s.Compatibility = strings.Repeat("a", 501) }},
		{"author", "UTF-8", func(s *Skill) { s.Author = "\xff" }},
		{"metadata", "version", func(s *Skill) { s.Version, s.Metadata = "1", map[string]string{"version": "2"} }},
		{"bodyTemplate", "bodyTemplate:2", func(s *Skill) { s.BodyTemplate = "a\n{{" }},
		{"agentsTemplate", "Nope", func(s *Skill) { s.AgentsTemplate = "{{.Nope}}" }},
		{"agentsTemplate", "typo", func(s *Skill) { s.AgentsTemplate = "{{.Metadata.typo}}" }},
		{"scripts", "../x", func(s *Skill) { s.Scripts = []File{{Name: "../x"}} }},
		{"scripts", "two files", func(s *Skill) { s.Scripts = []File{{Name: "x"}, {Name: "x"}} }},
		{"references", "both", func(s *Skill) { s.References = []File{{Name: "x/y/z"}, {Name: "x"}} }},
	} {
		s := chat()
		c.change(&s)
		problems := s.Validate()
		require.Len(t, problems, 1, "%+v", s)
		assert.Equal(t, c.key, problems[0].Key)
		assert.Contains(t, problems[0].Message, c.says)
		_, err := s.Folder(Tree{})
		assert.ErrorContains(t, err, c.says)
	}
}

func TestValidateReportsEveryProblem(t *testing.T) {
	assert.Empty(t, chat().Validate())
	assert.Len(t, Skill{BodyTemplate: "{{", AgentsTemplate: "{{"}.Validate(), 4)
}
