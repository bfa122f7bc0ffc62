package skillgen

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
)

func TestFrontmatterHasOnlyTheKeysOfTheSpecification(t *testing.T) {
	text, err := Skill{
		Name: "chat", Description: "a: b", BodyTemplate: "Body", Version: "1.0", Author: "me", License: "MIT",
		Compatibility: "bash", Platforms: []string{"linux", "darwin"}, AllowedTools: []string{"Read", "Bash(cat:*)"},
		Metadata: map[string]string{"no": "true"},
	}.SkillMD(Tree{})
	require.NoError(t, err)
	assert.Equal(t, `---
name: chat
description: "a: b"
license: "MIT"
compatibility: "bash"
allowed-tools: "Read Bash(cat:*)"
metadata:
    author: "me"
    "no": "true"
    platforms: "linux, darwin"
    version: "1.0"
---

Body
`, string(text))
}

func TestFrontmatterKeepsAnyText(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"-", "---", "\n---\n", `\`, `"`, ": ", " #", "\u2028", "\u0085", "\uFEFF"}))
	text := rapid.Map(rapid.SliceOfN(piece, 0, 6), func(p []string) string { return strings.Join(p, "") })
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		require.NoError(t, seed.Set("1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		s := chat()
		s.Description = text.Draw(t, "description") + "."
		s.Metadata = map[string]string{text.Draw(t, "key"): text.Draw(t, "value")}
		doc, err := s.SkillMD(Tree{})
		require.NoError(t, err)
		var got struct {
			Description string
			Metadata    map[string]string
		}
		require.NoError(t, yaml.Unmarshal([]byte(strings.Split(string(doc), "---")[1]), &got))
		require.Equal(t, s.Description, got.Description)
		require.Equal(t, s.Metadata, got.Metadata)
	})
}

// checkWithSkillsRef has the reference validator accept s, and read its
// description back.
func checkWithSkillsRef(t *testing.T, s Skill) {
	t.Helper()
	validator, err := exec.LookPath("../.ci/node_modules/.bin/skills-ref")
	if err != nil {
		validator, err = exec.LookPath("skills-ref")
	}
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs skills-ref: npm install -g skills-ref")
	}
	require.NoError(t, err)
	folder, err := s.Folder(Tree{Mount: "/mnt/app", Entries: []Entry{{Path: "send", Use: "write"}}})
	require.NoError(t, err)
	w, dir := newWriter(t)
	write(t, w, folder)

	out, err := exec.Command(validator, "validate", filepath.Join(dir, s.Name)).CombinedOutput()
	require.NoError(t, err, "%s", out)
	out, err = exec.Command(validator, "read-properties", filepath.Join(dir, s.Name)).Output()
	require.NoError(t, err)
	var got struct{ Name, Description string }
	require.NoError(t, json.Unmarshal(out, &got))
	assert.Equal(t, s.Name, got.Name)
	assert.Equal(t, s.Description, got.Description)
}

func TestSkillsRefAccepts(t *testing.T) {
	for i, c := range [][2]string{
		{"chat", "Use when: a # b"},
		{"123", `"double" and 'single' \ quotes`},
		{"null", "--- a ----- b\n---\nname: other"},
		{"2024-01-01", "第一行：发送消息\r\n\t第二行 😀"},
		{strings.Repeat("a", 64), strings.Repeat("字😀-", 256)},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			short := string([]rune(c[1])[:10])
			checkWithSkillsRef(t, Skill{
				Name: c[0], Description: c[1], Version: "1.10", License: short, Compatibility: short,
				AllowedTools: []string{short}, Metadata: map[string]string{short: short},
			})
		})
	}
}
