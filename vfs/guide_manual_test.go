package vfs_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGuidanceIsAsTheManualShowsIt(t *testing.T) {
	page, err := os.ReadFile("../docs/skills.md")
	if os.IsNotExist(err) && os.Getenv("CI") != "true" {
		t.Skip("the manual is not part of this module")
	}
	require.NoError(t, err)
	manual := strings.ReplaceAll(string(page), "\r\n", "\n")
	send := guideAction("/rooms/{room}/send", `{"required": ["text"], "properties": {"text": {"examples": ["hello"]}, "to": {}}}`)
	send.Description = "Say something."
	g := guideMount(t, send, vfs.MountEntry{Path: "/rooms", Kind: vfs.KindDynamicDir, Provider: "p", Read: "list"})

	table := regexp.MustCompile("(?s)```text\n(.*?)```").FindStringSubmatch(manual)
	require.NotNil(t, table)
	assert.Contains(t, guideRead(t, g.Client, "/rooms/AGENTS.md"), table[1])
	assert.Equal(t, guideCommands(manual), guideCommands(guideRead(t, g.Client, "/rooms/lobby/send")))
}
