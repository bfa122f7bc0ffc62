package config

import (
	"os"
	"regexp"
	"testing"

	"github.com/skills-fs/skills-fs/skillgen"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func inSkill(members string) string {
	return `{"skills": [{"name": "a", "description": "d", ` + members + `}]}`
}

func TestEverySkillKeyReachesItsField(t *testing.T) {
	dir := files{"body": "$V\r\n", "bin/run": "r", "bin/lib/x": "x", "bin/.env": "no", "bin/.git/HEAD": "no", "doc/ref.md": "m"}.write(t)
	require.NoError(t, os.Chmod("bin/run", 0o755))
	text := []byte(`{"skills": [{"name": "a", "description": "a: $V", "enabled": true, "exposeAtRoot": true,
		"bodyTemplateFile": "body", "agentsTemplate": "$V", "allowedTools": ["Read"], "version": "1", "author": "au",
		"license": "MIT", "platforms": ["linux"], "compatibility": "co", "metadata": {"k": "v"},
		"scripts": ["bin"], "references": ["doc/ref.md"], "mounts": [{"path": "/own", "kind": "dir"}]}]}`)
	require.NoError(t, validateBySchema(t, text))
	c, err := Parse(text, "c.json", dir, withEnv())
	require.NoError(t, err)
	require.Len(t, c.Skills, 1)
	assert.Equal(t, skillgen.Skill{
		Name: "a", Description: "a: $V", BodyTemplate: "$V\n", AgentsTemplate: "$V", AllowedTools: []string{"Read"},
		Version: "1", Author: "au", License: "MIT", Platforms: []string{"linux"}, Compatibility: "co", Metadata: map[string]string{"k": "v"},
		Scripts:    []skillgen.File{{Name: "lib/x", Data: []byte("x")}, {Name: "run", Data: []byte("r"), Executable: true}},
		References: []skillgen.File{{Name: "ref.md", Data: []byte("m")}},
	}, c.Skills[0].Skill)
	assert.True(t, c.Skills[0].ExposeAtRoot)
	assert.Equal(t, []mount{{Path: "/own", Kind: "dir"}}, c.Skills[0].Mounts)
	assert.Equal(t, []string{
		"/own", "/skills/a/SKILL.md", "/skills/a/AGENTS.md", "/skills/a/scripts/lib/x", "/skills/a/scripts/run",
		"/skills/a/references/ref.md", "/SKILL.md", "/AGENTS.md",
	}, pathsOf(c))
}

func TestTheManualOfSkillsLoads(t *testing.T) {
	page, err := os.ReadFile("../../docs/skills.md")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("the manual is not part of this module")
	}
	blocks := regexp.MustCompile("(?s)```jsonc\n(.*?)```").FindAllSubmatch(page, -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		assert.Empty(t, mustParse(t, string(block[1])).Warnings)
	}
}

func TestADisabledSkillNeedsNoFilesOrVariables(t *testing.T) {
	c := mustParse(t, inSkill(`"enabled": false, "bodyTemplateFile": "$NONE", "scripts": ["gone"],
		"mounts": [{"path": "/h", "kind": "hostdir", "root": "gone"}]`))
	assert.Empty(t, c.Skills)
	assert.Empty(t, c.Tree.Mounts)
	assert.Empty(t, c.HostPaths)
}

func TestSkillFaults(t *testing.T) {
	dir := files{"bad": "{{", "two/a": "123", "two/b": "456", "{id}": ""}.write(t)
	for text, want := range map[string]string{
		`{"skills": [{"name": "My Skill", "description": "d"}]}`:                                     `c.json:1:22: "name": "My Skill" is not a skill name; use 1 to 64`,
		`{"skills": [{"name": "a"}]}`:                                                                `a skill needs "description"`,
		`{"limits": {"file": 5}, "skills": [{"name": "a", "description": "d", "scripts": ["two"]}]}`: "holds more than the limit of 5 B",
		inSkill(`"bodyTemplateFile": "bad"`):                                                         `c.json:1:67: "bodyTemplateFile"`,
		inSkill(`"scripts": ["two", "two/a"]`):                                                       `two files are named "a"`,
		inSkill(`"references": ["gone"]`):                                                            "no such file",
		inSkill(`"enabled": false, "authors": "x"`):                                                  `did you mean "author"?`,
		inSkill(`}, {"name": "a", "description": "e"`):                                               `the skill "a" is already defined at c.json:1:22`,
		inSkill(`"author": "x"}, {"name": "b", "description": "e", "scripts": ["{id}"]`):             `c.json:1:63: skill "b": the name of scripts/{id} reads as a path parameter`,
		inSkill(`"exposeAtRoot": true, "mounts": [{"path": "/SKILL.md", "kind": "dir"}]`):            `c.json:1:13: mount "/SKILL.md": it duplicates`,
	} {
		_, err := Parse([]byte(text), "c.json", dir, withEnv())
		requireProblems(t, err, want)
	}
}
