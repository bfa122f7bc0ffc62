package skillgen

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func agentsMD(t *testing.T, source string, tree Tree) string {
	t.Helper()
	s := chat()
	s.AgentsTemplate = source
	text, err := s.AgentsMD(tree)
	require.NoError(t, err)
	return string(text)
}

func TestTemplateData(t *testing.T) {
	tree := Tree{Mount: "/mnt", Entries: []Entry{{Path: "a", Description: "x|y"}}}
	assert.Equal(t, "chat /mnt `a` x\\|y\n", agentsMD(t, "{{.Name}} {{.Mount}} {{range .Entries}}{{code .Path}} {{text .Description}}{{end}}", tree))
}

func TestTemplateAsAnEditorSavesIt(t *testing.T) {
	assert.Equal(t, "a\nb\n", agentsMD(t, "\uFEFFa\r\nb", Tree{}))
}

func TestInstalledSkillSaysWhereTheTreeIs(t *testing.T) {
	for _, source := range []string{"", "No word of it.", "In {{.Mount}}.", "{{.Location}}"} {
		assert.Equal(t, 1, strings.Count(agentsMD(t, source, Tree{Mount: "/mnt/app"}), "/mnt/app"), source)
	}
	assert.Contains(t, agentsMD(t, "Mine.", Tree{Mount: "/mnt/app", Landmark: "sys/error"}), "If it has no `sys/error`, nothing is mounted")
	assert.Equal(t, "Mine.\n", agentsMD(t, "Mine.", Tree{Mount: "../.."}))
	assert.Contains(t, agentsMD(t, "", Tree{Mount: "../.."}), "`../..`")
	assert.Contains(t, agentsMD(t, "", Tree{Mount: "."}), "the folder that holds this file")
	assert.Contains(t, agentsMD(t, "", Tree{}), "wherever it is mounted")
}

func TestFolderHoldsAttachments(t *testing.T) {
	s := chat()
	s.Scripts = []File{{Name: "go.sh", Data: []byte("true"), Executable: true}}
	s.References = []File{{Name: "api/a.md"}}
	f, err := s.Folder(Tree{})
	require.NoError(t, err)
	assert.Equal(t, []File{{Name: "scripts/go.sh", Data: []byte("true"), Executable: true}, {Name: "references/api/a.md"}}, f.Files[2:])
	assert.Contains(t, string(f.Files[0].Data), "| `scripts/go.sh` | run |")
	text, err := s.SkillMD(Tree{Home: "skills/chat"})
	require.NoError(t, err)
	assert.Contains(t, string(text), "| `skills/chat/scripts/go.sh` | run |")
}

func table(entries []Entry) string { return Table(entries, tableBudget) }

func actions(folders, each int) []Entry {
	var entries []Entry
	for f := range folders {
		for a := range each {
			entries = append(entries, Entry{Path: fmt.Sprintf("api/folder%d/action%d", f, a), Use: "write", Description: strings.Repeat("word ", 30)})
		}
	}
	return entries
}

func TestTableShowsWhatFits(t *testing.T) {
	assert.Contains(t, table(actions(2, 3)), "| `api/folder1/action2` | write | word word")
	assert.Contains(t, table(actions(50, 20)), "| `api/folder49/` | 20 inside |")
	assert.Contains(t, table(append(actions(5, 200), Entry{"api/folder1/", "folder", nil, "Mine."})), "| `api/folder1/` | 200 inside | Mine. |")
	assert.Contains(t, table(actions(500, 2)), "| `api/` | 1000 inside |")

	var flat []Entry
	for i := range 5000 {
		flat = append(flat, Entry{Path: fmt.Sprint(i)})
	}
	text := table(flat)
	assert.Less(t, len(text), tableBudget+100)
	assert.Contains(t, text, fmt.Sprintf("And %d more", 5000-strings.Count(text, "| `")))
}

func TestTableShortensDescriptionsToTheRoomThatItHas(t *testing.T) {
	var entries []Entry
	for n := 1; n <= 50; n++ {
		entries = append(entries, Entry{
			Path: fmt.Sprintf("tool_%02d", n), Use: "write JSON", Description: strings.Repeat("Describe. ", 60),
			Params: []string{"element", "reference", "button?", "modifiers?", "doubleClick?"},
		})
		text := table(entries)
		require.LessOrEqual(t, len(text), tableBudget)
		require.Equal(t, n, strings.Count(text, "| Describe"), text)
		require.Regexp(t, `write JSON(: element(, reference|, button\?|, modifiers\?|, doubleClick\?)*(, …)?)? \|`, text)
		if n >= 5 {
			require.Greater(t, len(text), tableBudget*3/4, text)
		}
	}
}

func TestTableKeepsAParameterThatNoListingShows(t *testing.T) {
	var entries []Entry
	for i := range 500 {
		entries = append(entries, Entry{Path: fmt.Sprint(i), Use: "write", Params: []string{"text", "to?"}})
	}
	assert.Contains(t, table(entries[:2]), "| `1` | write: text, to? |")
	assert.Contains(t, table(append(entries, Entry{Path: "{id}", Use: "read"})), "| `{id}` | read |  |\n| `0` | write |")
}

func TestBlock(t *testing.T) {
	assert.Equal(t, "    a\n\n    ```\n    \tb [0m # c\n", Block("\na\r\n\n```\n\tb\x1b[0m\r# c\n"))
}

func TestTableKeepsTextInItsCell(t *testing.T) {
	assert.Equal(t, tableHead+"| `a\\|b` | read | x \\| \\`y\\` # z |\n", table([]Entry{{"a|b", "read", nil, "x |\n`y`\r\n# z"}}))
}

func TestText(t *testing.T) {
	assert.Equal(t, `group_id \_a_ \*b\* \<i> [CQ:at] [a]\(b) \\`, Text(`group_id _a_ *b* <i> [CQ:at] [a](b) \`, 99))
	assert.Equal(t, "字…", Text("字字", 5))
	assert.Empty(t, Text("a", 0))
}

func TestCode(t *testing.T) {
	assert.Equal(t, "`a`", Code("a"))
	assert.Equal(t, "``` `a`` ```", Code("`a``"))
	assert.Equal(t, "`\"a\\nb\"`", Code("a\nb"))
}

func BenchmarkSkillMD(b *testing.B) {
	for _, folders := range []int{1, 50, 5000} {
		tree := Tree{Entries: actions(folders, 20)}
		b.Run(fmt.Sprint(len(tree.Entries)), func(b *testing.B) {
			for b.Loop() {
				_, err := chat().SkillMD(tree)
				require.NoError(b, err)
			}
		})
	}
}
