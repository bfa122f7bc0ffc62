package vfs_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGuidesLieOnTheWayToEachCall(t *testing.T) {
	g := guideMount(t,
		guideAction("/a/b/act", ""), vfs.MountEntry{Path: "/a/docs/x", Kind: vfs.KindBlob},
		vfs.MountEntry{Path: "/queue/jobs", Kind: vfs.KindStream},
		vfs.MountEntry{Path: "/quiet", Kind: vfs.KindDir, NoAgents: true}, guideAction("/quiet/act", ""),
		vfs.MountEntry{Path: "/own/AGENTS.md", Kind: vfs.KindBlob, BlobData: []byte("mine")}, guideAction("/own/act", ""),
		vfs.MountEntry{Path: "/store", Kind: vfs.KindMemory}, guideAction("/store/act", ""),
	)
	texts := guideTexts(t, g.Client)
	assert.Equal(t, []string{
		"/AGENTS.md", "/a/AGENTS.md", "/a/b/AGENTS.md", "/a/b/act.help", "/own/AGENTS.md", "/own/act.help", "/queue/AGENTS.md", "/quiet/act.help",
	}, slices.Sorted(maps.Keys(texts)))
	assert.Equal(t, "mine", texts["/own/AGENTS.md"])
	for _, path := range []string{"/quiet/AGENTS.md", "/a/docs/AGENTS.md", "/sys/AGENTS.md", "/a/docs/x.help", "/a/.help", "/a/b.help"} {
		_, err := g.Stat(t.Context(), path)
		assert.Equal(t, syscall.ENOENT, vfs.Code(err), path)
	}
}

func TestGuidesComeAndGoWithCalls(t *testing.T) {
	g := guideMount(t, vfs.MountEntry{Path: "/a/x", Kind: vfs.KindBlob}, vfs.MountEntry{Path: "/m", Kind: vfs.KindMemory})
	assert.Empty(t, guideTexts(t, g.Client))
	require.NoError(t, g.Mount(guideAction("/a/act", "")))
	assert.Len(t, guideTexts(t, g.Client), 3)
	require.NoError(t, g.Unmount("/a/act"))
	assert.Empty(t, guideTexts(t, g.Client))
}

func TestGuideHasALineForEachEntry(t *testing.T) {
	g := guideMount(t, guideChat()...)
	assert.Contains(t, guideRead(t, g.Client, "/AGENTS.md"), strings.ReplaceAll(`
| 'chat/' | folder | Team chat. |
| 'chat/events' | stream |  |
| 'chat/rooms/' | folder |  |
| 'chat/rooms/{room}/' | folder, for each listed room |  |
| 'chat/rooms/{room}/send' | write JSON: text, to? | Say something. |
| 'chat/rooms/{room}/upload' | write bytes |  |
| 'chat/status' | read | Who is online. |
| 'chat/topic' | read, write text |  |
| 'here' | link to chat/rooms/lobby |  |
| 'notes/' | ordinary files |  |
| 'readme' | read |  |
`, "'", "`"))
	assert.Contains(t, guideRead(t, g.Client, "/chat/AGENTS.md"), "About: Team chat.")
	room := guideRead(t, g.Client, "/here/AGENTS.md")
	assert.Contains(t, room, "`../../..` from here")
	assert.Equal(t, []string{"cat chat/rooms/lobby/send.help"}, guideCommands(room))
	assert.Zero(t, g.calls.Load())
}

func TestGuideOfALargerTreeSaysWhatEachFolderHolds(t *testing.T) {
	mounts := []vfs.MountEntry{guideAction("/{owner}/{repo}/star", ""), guideAction("/{owner}/follow", "")}
	for i := range 20 {
		mounts = append(mounts, vfs.MountEntry{Path: fmt.Sprintf("/{owner}/{repo}/f%d", i), Kind: vfs.KindBlob})
	}
	text := guideRead(t, guideMount(t, mounts...).Client, "/AGENTS.md")
	assert.Contains(t, text, "| `{owner}/` | folder, for any owner: holds {repo}/, follow |")
	assert.NotContains(t, text, "f19")
}

func TestGuideExamplesRun(t *testing.T) {
	mounts := append(guideChat(), guideAction("/-n/it's $(a) `b` 字", ""), guideAction("/x/line\n```sh\nfalse", ""))
	skills, err := vfs.SkillMounts([]vfs.Skill{vfs.DefaultSkill("chat")})
	require.NoError(t, err)
	for _, config := range []vfs.Config{{}, {NoSys: true}, {ReadOnly: true}} {
		g := guideServe(t, config, vfs.Tree{Mounts: append(mounts, skills...)})
		assert.Greater(t, guideRunAll(t, g.Client), 5)
	}
}

func TestGuideKeepsTextAsText(t *testing.T) {
	const hostile = "a | b\n```sh\nfalse\n```\n# title <img>"
	action := guideAction("/d/act", `{"required": ["x|\n# y"]}`)
	action.Description, action.Schema = hostile, hostile
	g := guideMount(t, action, vfs.MountEntry{Path: "/d", Kind: vfs.KindDir, Description: hostile})
	for path, text := range guideTexts(t, g.Client) {
		assert.NotContains(t, guideCommands(text), "false", path)
		assert.NotContains(t, text, "\n# ", path)
	}
	assert.Positive(t, guideRunAll(t, g.Client))
}

func guideMany(folders, each int) (mounts []vfs.MountEntry) {
	for i := range folders * each {
		m := guideAction(fmt.Sprintf("/service-%02d/perform_action_%04d", i/each, i), `{"required": ["recipient", "message"], "properties": {"urgent": {}}}`)
		m.Description = strings.Repeat("Does one thing, 做一件事. ", 30)
		mounts = append(mounts, m)
	}
	return mounts
}

func TestGuidanceForAThousandActionsIsSmall(t *testing.T) {
	for _, folders := range []int{1, 50, 1000} {
		skill := vfs.DefaultSkill("many")
		skill.ExposeAtRoot = folders == 50
		skill.Mounts = slices.Concat(guideMany(folders, 1000/folders), guideChat(), []vfs.MountEntry{guideAction("/service-00/{id}", "")})
		mounts, err := vfs.SkillMounts([]vfs.Skill{skill})
		require.NoError(t, err)
		texts := guideTexts(t, guideMount(t, mounts...).Client)
		require.Greater(t, len(texts), 1000+folders)
		for path, text := range texts {
			assert.Less(t, len(text), 4096, path)
		}
		assert.Contains(t, texts["/service-00/AGENTS.md"], "| `{id}` | write JSON, for any id")
		if folders == 50 {
			assert.Contains(t, texts["/SKILL.md"], "| `service-49/` | 20 inside |")
			assert.Contains(t, texts["/service-49/AGENTS.md"], "| `perform_action_0999` | write JSON: recipient, message, urgent? | Does one thing")
		}
	}
}

func TestGuidanceShowsOnlyWhatAProfileDoes(t *testing.T) {
	secret := guideAction("/chat/secret-kick", "")
	secret.Description = "secret words"
	a, b := vfs.DefaultSkill("open"), vfs.DefaultSkill("secret-skill")
	a.ExposeAtRoot, b.ExposeAtRoot = true, true
	a.Scripts = guideFiles("secret.sh", "open.sh")
	mounts, err := vfs.SkillMounts([]vfs.Skill{a, b})
	require.NoError(t, err)
	mounts = append(append(mounts, guideChat()...), secret, guideAction("/secret/act", ""),
		vfs.MountEntry{Path: "/chat/to-hidden", Kind: vfs.KindLink, Link: "secret-kick"},
		vfs.MountEntry{Path: "/chat/to-listed", Kind: vfs.KindLink, Link: "/chat/files/lobby"},
		vfs.MountEntry{Path: "/chat/to-status", Kind: vfs.KindLink, Link: "status"},
		vfs.MountEntry{Path: "/chat/files", Kind: vfs.KindDynamicDir, Provider: "p", Read: "list"},
	)
	g := guideServe(t, vfs.Config{}, vfs.Tree{
		Mounts: mounts, Users: []vfs.User{{Name: "ann", Password: "pw", Profile: "guest"}},
		Profiles: map[string]vfs.Profile{"guest": {
			Read:  []string{"/*.md", "/chat/*.md", "/chat/*.help", "/chat/t*", "/chat/status", "/chat/files/**", "/skills/open/*.md", "/skills/open/scripts/open.sh"},
			Write: []string{"/chat/rooms/lobby/send"},
		}},
	})
	caller := g.Owner()
	caller.User = "ann"
	guest := g.As(caller)

	skill := guideRead(t, guest, "/skills/open/SKILL.md")
	assert.Zero(t, g.calls.Load())
	for _, row := range []string{"`chat/rooms/lobby/send` | write JSON", "`chat/topic` | read |", "`chat/to-status`", "`scripts/open.sh`"} {
		assert.Contains(t, skill, row)
	}
	texts := guideTexts(t, guest)
	assert.Contains(t, texts["/SKILL.md"], "skills/open/SKILL.md")
	for path, text := range texts {
		assert.NotRegexp(t, "secret|to-hidden|upload|events|notes", text, path)
	}
	assert.Contains(t, texts, "/chat/rooms/lobby/send.help")
	_, err = guest.Stat(t.Context(), "/chat/secret-kick.help")
	assert.Equal(t, syscall.ENOENT, vfs.Code(err))
	assert.Positive(t, guideRunAll(t, guest))
	assert.Contains(t, guideRead(t, g.Client, "/skills/open/SKILL.md"), "secret words")
}

func TestGuideDoesNotListAFolderThatCannotBeListed(t *testing.T) {
	off := guideAction("/off", "")
	off.Mode = 0o444
	g := guideMount(t, vfs.MountEntry{Path: "/blind", Kind: vfs.KindDir, Mode: 0o111}, guideAction("/blind/secret", ""), off, guideAction("/sys/reboot", ""))
	text := guideRead(t, g.Client, "/AGENTS.md")
	assert.NotContains(t, text, "secret")
	assert.Contains(t, text, "| `off` | not allowed |")
	assert.Contains(t, text, "| `sys/reboot` | write JSON |")
	_, err := g.OpenRead("/blind/AGENTS.md")
	assert.Equal(t, syscall.EACCES, vfs.Code(err))
	guideRun(t, g.Client, text, "")
}

func BenchmarkGuide(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		mounts, err := vfs.SkillMounts([]vfs.Skill{vfs.DefaultSkill("many")})
		require.NoError(b, err)
		g := guideMount(b, append(mounts, guideMany(50, n/50)...)...)
		for name, path := range map[string]string{"root": "/AGENTS.md", "folder": "/service-01/AGENTS.md", "skill": "/skills/many/SKILL.md", "usage": "/service-00/perform_action_0000"} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					guideRead(b, g.Client, path)
				}
			})
		}
		b.Run(fmt.Sprint("stat/", n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := g.Stat(b.Context(), "/service-49/AGENTS.md"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
