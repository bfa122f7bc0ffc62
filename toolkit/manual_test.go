//go:build unix

package toolkit

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheManual(t *testing.T) {
	page, err := os.ReadFile("../docs/toolkit.md")
	need(t, err)
	k, _ := onFolder(t, Options{})
	steps := regexp.MustCompile(`(?m)^> (\w+) (.*)\n(.*)`).FindAllStringSubmatch(string(page), -1)
	assert.NotEmpty(t, steps)
	for _, step := range steps {
		reply, err := k.Call(t.Context(), step[1], []byte(step[2]))
		if err != nil {
			reply.Text = err.Error()
		}
		assert.Equal(t, step[3], strings.TrimSpace(reply.Text))
	}
	for _, tool := range Tools() {
		row := regexp.MustCompile("(?m)^\\|[^|]*`" + tool.Name + "`[^|]*\\|([^|]*)").FindStringSubmatch(string(page))
		if assert.NotNil(t, row, tool.Name) {
			assert.Equal(t, strings.Join(tool.schema.Schema().PropertyOrder, ", "), strings.ReplaceAll(strings.TrimSpace(row[1]), "*", ""))
		}
	}
}
