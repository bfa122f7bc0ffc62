//go:build linux

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func TestNewUserGetsFromNothingToAFirstAction(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	steps := indented(s.run("rmdir mnt; skills-fs init"))
	assert.Contains(t, s.run(strings.Join(steps, "\n")), `{"action":"add_note","params":{"text":"hello"}}`)
	assert.Equal(t, 1, strings.Count(s.read("journal.jsonl"), "hello"))
	for _, agents := range []string{".claude", ".agents"} {
		assert.Contains(t, s.read(agents+"/skills/my-app/SKILL.md"), s.path("mnt"))
	}

	s.run("skills-fs fuse --config skills-fs.json --mountpoint mnt" + inBackground)
	assert.Regexp(t, `\d\d:\d\d`, s.run("cat mnt/time"))
	blocks := fenced(s.read(".claude/skills/my-app/SKILL.md"), "sh")
	require.NotEmpty(t, blocks)
	s.run("cd mnt\n" + strings.Join(blocks, ""))
}

func TestAFolderWithNothingMountedGivesItselfAway(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.run("skills-fs init; echo '{}' > mnt/note")
	assert.Contains(t, s.run("skills-fs skill install --config skills-fs.json --mountpoint mtn"), "does not exist")
	assert.NotContains(t, s.run("skills-fs skill install --config skills-fs.json --mountpoint mnt"), "does not exist")
	assert.Contains(t, s.read(".claude/skills/my-app/SKILL.md"), "If it has no `sys/result`, nothing is mounted")

	output := s.run("skills-fs fuse --config skills-fs.json --mountpoint mnt --daemon; test -e mnt/sys/result")
	assert.Regexp(t, "performed no action.* first=note", output)
	_, kill, _ := strings.Cut(output, "Stop it with: ")
	s.run(kill)
	s.until("it is unmounted", func() bool { return len(s.mounts()) == 0 })
}

func TestEveryExampleInTheDemosGuidanceWorks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.run("skills-fs fuse --mountpoint mnt" + inBackground)
	guidance := s.run(`cd mnt; find . -type f ! -path './sys/*' | while read -r file; do
		cat "$file"; echo
		if [ -f "$file.help" ]; then cat "$file.help"; fi
	done`)
	script := strings.Join(fenced(guidance, "sh"), "")
	for _, action := range []string{"> new-channel", "> channels/general/send", "> channels/random/say"} {
		assert.Contains(t, script, action)
	}
	s.run("cd mnt\n" + script)
	// bash does not report a raw write that fails.
	assert.Equal(t, "", s.run("cat mnt/sys/error | grep -i 'say\\|send\\|channel' || true"))
	assert.Contains(t, s.run("cat mnt/channels/random/messages"), `"text":"hello"`)
}

func TestProseStaysLiteral(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.mount(`{"skillsRoot": "skills", "mounts": [{"path": "/price", "kind": "blob", "data": "costs $5 or $HOME"}],
		"skills": [{"name": "app", "description": "a: b\n---\n# c", "exposeAtRoot": true}]}`)
	assert.Equal(t, "costs $5 or $HOME", s.run("cat mnt/price"))
	for _, file := range []string{"mnt/SKILL.md", "skills/app/SKILL.md"} {
		parts := strings.Split(s.run("test ! -L "+file+"; cat "+file), "---")
		var fields map[string]string
		require.NoError(t, yaml.Unmarshal([]byte(parts[1]), &fields))
		assert.Equal(t, map[string]string{"name": "app", "description": "a: b\n---\n# c"}, fields)
	}
}
