package vfs_test

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skills-fs/skills-fs/skillgen"
	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func guideSkill(name string, mounts ...vfs.MountEntry) vfs.Skill {
	return vfs.Skill{Skill: skillgen.Skill{Name: name, Description: "All about " + name + "."}, Mounts: mounts}
}

func guideFiles(names ...string) (files []skillgen.File) {
	for _, name := range names {
		files = append(files, skillgen.File{Name: name, Data: []byte(name), Executable: strings.HasSuffix(name, ".sh")})
	}
	return files
}

func guideSkills(t *testing.T, others []vfs.MountEntry, skills ...vfs.Skill) guideTree {
	t.Helper()
	mounts, err := vfs.SkillMounts(skills)
	require.NoError(t, err)
	return guideMount(t, append(mounts, others...)...)
}

// guideValidate has the reference validator accept a SKILL.md.
func guideValidate(t *testing.T, name, text string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.Mkdir(dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(text), 0o644))
	out, err := exec.Command(guideTool(t, "skills-ref"), "validate", dir).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func TestSkillIsAFolderOfRegularFiles(t *testing.T) {
	s := guideSkill("chat", guideChat()...)
	s.Scripts, s.References = guideFiles("go.sh"), guideFiles("api/a.md")
	g := guideSkills(t, []vfs.MountEntry{guideAction("/foreign", "")}, s)
	modes := map[string]fs.FileMode{}
	for e, err := range g.Walk(t.Context(), "/skills/chat") {
		require.NoError(t, err)
		if !e.IsDir() {
			modes[strings.TrimPrefix(e.Path(), "/skills/chat/")] = e.Info().Mode
		}
	}
	assert.Equal(t, map[string]fs.FileMode{"SKILL.md": 0o444, "AGENTS.md": 0o444, "scripts/go.sh": 0o555, "references/api/a.md": 0o444}, modes)
	assert.Equal(t, "go.sh", guideRead(t, g.Client, "/skills/chat/scripts/go.sh"))

	text := guideRead(t, g.Client, "/skills/chat/SKILL.md")
	for _, want := range []string{"Paths start at `../..`", "| `chat/rooms/{room}/send` | write JSON: text, to? |", "| `scripts/go.sh` | run |"} {
		assert.Contains(t, text, want)
	}
	assert.NotContains(t, text, "foreign")
	assert.Zero(t, g.calls.Load())
	found, err := g.Exists(t.Context(), "/SKILL.md")
	require.NoError(t, err)
	assert.False(t, found)
}

func TestSkillWithNoMountsTellsOfTheTreeAsItIs(t *testing.T) {
	s := guideSkill("all")
	s.ExposeAtRoot, s.Scripts = true, guideFiles("go.sh")
	g := guideSkills(t, nil, s)
	require.NoError(t, g.Mount(guideAction("/later", "")))
	text := guideRead(t, g.Client, "/SKILL.md")
	assert.Contains(t, text, "|-|-|-|\n| `later` | write JSON |  |\n\n")
	assert.Contains(t, text, "| `skills/all/scripts/go.sh` | run |")
	assert.Contains(t, guideRead(t, g.Client, "/AGENTS.md"), "About: All about all.")
}

func TestSkillsAtTheRootShareAnIndex(t *testing.T) {
	a, b := guideSkill("a", guideAction("/x/act", "")), guideSkill("b")
	a.ExposeAtRoot, b.ExposeAtRoot = true, true
	g := guideSkills(t, nil, a, b, guideSkill("c"))
	for _, path := range []string{"/SKILL.md", "/AGENTS.md"} {
		assert.True(t, strings.HasSuffix(guideRead(t, g.Client, path),
			"| `skills/a/SKILL.md` | read | All about a. |\n| `skills/b/SKILL.md` | read | All about b. |\n"), path)
	}
	assert.Positive(t, guideRunAll(t, g.Client))
	guideValidate(t, "skills", guideRead(t, g.Client, "/SKILL.md"))
}

func TestSkillMountsRefuses(t *testing.T) {
	param, broken := guideSkill("a"), guideSkill("a")
	param.References, broken.BodyTemplate = guideFiles("{id}"), "{{.Nothing}}"
	for want, skills := range map[string][]vfs.Skill{
		"is not a skill name":       {guideSkill("A b")},
		`two skills are named "a"`:  {guideSkill("a"), guideSkill("a")},
		"reads as a path parameter": {param},
		"bodyTemplate":              {broken},
	} {
		_, err := vfs.SkillMounts(skills)
		assert.ErrorContains(t, err, want)
	}
}

func TestSkillFolderPointsAtTheMount(t *testing.T) {
	s := guideSkill("chat", guideChat()...)
	s.Scripts = guideFiles("go.sh")
	g := guideSkills(t, nil, s)
	dir := t.TempDir()
	t.Chdir(dir)
	folder, err := g.SkillFolder(t.Context(), s, "my mount")
	require.NoError(t, err)
	require.Len(t, folder.Files, 3)
	text := string(folder.Files[0].Data)
	assert.Contains(t, text, "mounted at `"+filepath.Join(dir, "my mount")+"`")
	assert.Equal(t, []string{"cd '" + filepath.Join(dir, "my mount") + "'", "cat chat/status"}, guideCommands(text)[:2])

	folder, err = g.SkillFolder(t.Context(), s, "")
	require.NoError(t, err)
	assert.Contains(t, string(folder.Files[0].Data), "wherever it is mounted")
	assert.Zero(t, g.calls.Load())
}

func TestSkillByDefault(t *testing.T) {
	for given, want := range map[string]string{"": "skills-fs", "字": "skills-fs", " My App_2!": "my-app-2", strings.Repeat("abc ", 30): strings.Repeat("abc-", 15) + "abc"} {
		assert.Equal(t, want, vfs.DefaultSkill(given).Name)
	}
	text := guideRead(t, guideSkills(t, guideChat(), vfs.DefaultSkill("app")).Client, "/skills/app/SKILL.md")
	assert.Contains(t, text, "Use it for: chat, here, notes, readme, events,")
	guideValidate(t, "app", text)
	guideValidate(t, "app", guideRead(t, guideSkills(t, guideMany(500, 1), vfs.DefaultSkill("app")).Client, "/skills/app/SKILL.md"))
	assert.NotContains(t, guideRead(t, guideSkills(t, nil, vfs.DefaultSkill("app")).Client, "/skills/app/SKILL.md"), "Use it for")
}

func TestSkillWithAnAwkwardDescriptionIsValid(t *testing.T) {
	s := guideSkill("chat", guideChat()...)
	s.Description = "Use when: a # b, \"c\" 'd'\n---\nname: 发送消息"
	guideValidate(t, "chat", guideRead(t, guideSkills(t, nil, s).Client, "/skills/chat/SKILL.md"))
}

func TestSkillOfTheNapcatSample(t *testing.T) {
	data, err := os.ReadFile("../../shared/samples/napcat/skills-fs.json")
	if os.IsNotExist(err) {
		t.Skip("the sample is not part of this repository")
	}
	require.NoError(t, err)
	var sample struct {
		Skills []vfs.Skill
		Mounts []struct {
			vfs.MountEntry
			Mode, Data string
			Agents     *bool
		}
	}
	require.NoError(t, json.Unmarshal(data, &sample))
	var mounts []vfs.MountEntry
	for _, m := range sample.Mounts {
		m.BlobData, m.NoAgents = []byte(m.Data), !*cmp.Or(m.Agents, new(true))
		if m.Provider != "" {
			m.Provider = "p"
		}
		mounts = append(mounts, m.MountEntry)
	}
	g := guideSkills(t, mounts, append(sample.Skills, vfs.DefaultSkill("generated"))...)
	for _, path := range []string{"/SKILL.md", "/skills/napcat-cli/SKILL.md"} {
		text := guideRead(t, g.Client, path)
		assert.True(t, strings.HasSuffix(text, sample.Skills[0].BodyTemplate))
		guideValidate(t, "napcat-cli", text)
	}
	assert.Equal(t, sample.Skills[0].AgentsTemplate, guideRead(t, g.Client, "/AGENTS.md"))
	assert.Less(t, len(guideRead(t, g.Client, "/skills/generated/SKILL.md")), 4096)
	assert.Contains(t, guideRead(t, g.Client, "/napcat/groups/9/kick"), "\necho '{\"user_id\":\"12345678\"}' > napcat/groups/9/kick\n")
	assert.Contains(t, guideRead(t, g.Client, "/napcat/groups/9/send/text"), "\necho 'hello [CQ:at,qq=123]' > napcat/groups/9/send/text\n")
	assert.Zero(t, g.calls.Load())
	assert.Greater(t, guideRunAll(t, g.Client), 100)
}
