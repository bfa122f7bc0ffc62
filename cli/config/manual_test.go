package config

import (
	"encoding/json"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readManual(t *testing.T) string {
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("the manual is not part of this module")
	}
	require.NoError(t, err)
	return string(page)
}

func TestManualsExamplesLoad(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```jsonc\n(.*?)```").FindAllStringSubmatch(readManual(t), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		c, err := Parse([]byte(block[1]), "c.json", t.TempDir(), withEnv())
		require.NoError(t, err, block[1])
		assert.Empty(t, c.Warnings, block[1])
	}
}

func TestManualNamesEveryKey(t *testing.T) {
	page := readManual(t)
	var walk func(node any)
	walk = func(node any) {
		switch node := node.(type) {
		case []any:
			for _, child := range node {
				walk(child)
			}
		case map[string]any:
			properties, _ := node["properties"].(map[string]any)
			for name := range properties {
				assert.True(t, regexp.MustCompile("[`.]"+regexp.QuoteMeta(name)+"[`.]").MatchString(page), name)
			}
			for _, child := range node {
				walk(child)
			}
		}
	}
	var root any
	require.NoError(t, json.Unmarshal(Schema(), &root))
	walk(root)
}
