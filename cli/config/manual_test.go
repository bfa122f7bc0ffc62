package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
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
	require.Regexp(t, jsoncBlock, readManual(t))
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	for _, name := range pages {
		t.Run(filepath.Base(name), func(t *testing.T) {
			page, err := os.ReadFile(name)
			require.NoError(t, err)
			for _, block := range jsoncBlock.FindAllSubmatch(page, -1) {
				assert.NoError(t, loadExample(t, block[1]), "%s", block[1])
			}
		})
	}
}

var jsoncBlock = regexp.MustCompile("(?s)```jsonc\n(.*?)```")

// loadExample supplies what a reader would have: the variables that an example
// names, and the files and folders below its own.
func loadExample(t *testing.T, text []byte) error {
	dir := t.TempDir()
	c, err := Parse(text, "c.json", dir, Options{
		LookupEnv: func(name string) (string, bool) {
			if name == "HOME" {
				return dir, true
			}
			if bytes.Contains(text, []byte(name+":-")) {
				return "", false
			}
			return "value-of-" + name, true
		},
		AllowPath: func(p HostPath) error {
			if _, err := os.Stat(p.Path); err == nil || !strings.HasPrefix(p.Path, dir) {
				return nil
			} else if filepath.Ext(p.Path) == "" {
				return os.MkdirAll(p.Path, 0o755)
			}
			return errors.Join(os.MkdirAll(filepath.Dir(p.Path), 0o755), os.WriteFile(p.Path, []byte("{}"), 0o755))
		},
	})
	if err != nil {
		return err
	}
	defer c.Close()
	// A program that the reader has need not be installed here.
	if warnings := slices.DeleteFunc(c.Warnings, func(p Problem) bool { return strings.HasPrefix(p.Message, "the program is") }); len(warnings) > 0 {
		return warnings
	}
	return validateBySchema(t, text)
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
