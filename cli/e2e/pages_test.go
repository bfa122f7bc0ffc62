package e2e

import (
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const repository = "../.."

// page returns a file of the repository.
func page(t *testing.T, name string) string {
	t.Helper()
	if _, err := os.Stat(filepath.Join(repository, "go.work")); err != nil && os.Getenv("CI") != "true" {
		t.Skip("the module is outside its repository")
	}
	text, err := os.ReadFile(filepath.Join(repository, name))
	require.NoError(t, err)
	return string(text)
}

// pages returns the name of each Markdown file that is the repository's own.
func pages(t *testing.T) (names []string) {
	page(t, "README.md")
	require.NoError(t, fs.WalkDir(os.DirFS(repository), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != "." && entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains([]string{"build", "node_modules"}, entry.Name())):
			return fs.SkipDir
		case strings.HasSuffix(name, ".md"):
			names = append(names, name)
		}
		return nil
	}))
	return names
}

// fenced returns the content of each code block of a language.
func fenced(markdown, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(markdown, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

var (
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```$")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]*)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func linksOf(markdown string) (targets []string) {
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(codeBlock.ReplaceAllString(markdown, ""), ""), -1) {
		targets = append(targets, match[1])
	}
	return targets
}

// anchorsOf names the headings as GitHub does.
func anchorsOf(markdown string) (anchors []string) {
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(markdown, ""), -1) {
		name := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		if seen[name]++; seen[name] > 1 {
			name += "-" + strconv.Itoa(seen[name]-1)
		}
		anchors = append(anchors, name)
	}
	return anchors
}

func TestEveryRelativeLinkResolves(t *testing.T) {
	names := pages(t)
	require.Contains(t, names, "docs/cli.md")
	for _, name := range names {
		for _, written := range linksOf(page(t, name)) {
			target, err := url.Parse(written)
			if !assert.NoError(t, err, name) || target.IsAbs() {
				continue
			}
			file := name
			if target.Path != "" {
				file = filepath.Join(filepath.Dir(name), target.Path)
			}
			_, err = os.Stat(filepath.Join(repository, file))
			if assert.NoError(t, err, "%s links to %s", name, written) && target.Fragment != "" {
				assert.Contains(t, anchorsOf(page(t, file)), target.Fragment, "%s links to %s", name, written)
			}
		}
	}
}

func TestREADMEListsEveryPageOfTheManual(t *testing.T) {
	links := linksOf(page(t, "README.md"))
	for _, name := range pages(t) {
		if filepath.Dir(name) == "docs" {
			assert.Contains(t, links, name)
		}
	}
}

func TestTranslationHasTheSameCommandsAndLinks(t *testing.T) {
	english, chinese := page(t, "README.md"), page(t, "README.zh.md")
	comment := regexp.MustCompile(`(?m) +# .*`)
	commands := func(markdown string) string {
		return comment.ReplaceAllString(strings.Join(fenced(markdown, `\w+`), "\n"), "")
	}
	assert.Equal(t, commands(english), commands(chinese))
	assert.Equal(t, linksOf(strings.Replace(english, "(README.zh.md)", "(README.md)", 1)), linksOf(chinese))
}

// A block that states its output is then checked by its own module's tests.
func TestGoBlocksWithOutputComeFromExamples(t *testing.T) {
	squeezed := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	count := 0
	for _, name := range pages(t) {
		for _, block := range fenced(page(t, name), "go") {
			if strings.Contains(block, "// Output:") {
				count++
				assert.Contains(t, squeezed(page(t, filepath.Join(filepath.Dir(name), "example_test.go"))), squeezed(block), name)
			}
		}
	}
	assert.NotZero(t, count)
}
