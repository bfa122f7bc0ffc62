//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// fenced returns the content of each code block of a language.
func fenced(markdown, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(markdown, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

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

var (
	defaultAddress = regexp.MustCompile(`(127\.0\.0\.1|localhost):808[01]`)
	// A script's errors have a line number, which those of a terminal lack.
	lineNumber = regexp.MustCompile(`(?m)^bash: line \d+: `)
)

func TestConsoleBlocksOfTheManual(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	readme, _ := filepath.Glob("../../README.md")
	if len(pages) == 0 {
		t.Skip("the module is outside its repository")
	}
	count := 0
	for _, page := range append(pages, readme...) {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, block := range fenced(string(text), "console") {
			count++
			t.Run(filepath.Base(page), func(t *testing.T) {
				t.Parallel()
				needTools(t, "jq", "curl")
				s := newSite(t)
				script, want := splitSession(defaultAddress.ReplaceAllString(block, s.listen("serve --mountpoint mnt")))
				output, _ := s.try("cd mnt\n" + script)
				assert.Equal(t, strings.TrimSuffix(want, "\n"), strings.TrimSuffix(lineNumber.ReplaceAllString(output, "bash: "), "\n"), block)
			})
		}
	}
	assert.NotZero(t, count)
}

// splitSession parts what is typed from what is printed.
func splitSession(block string) (script, output string) {
	for line := range strings.Lines(block) {
		if command, typed := strings.CutPrefix(line, "$ "); typed || strings.HasSuffix(script, "\\\n") {
			script += command
		} else {
			output += line
		}
	}
	return script, output
}
