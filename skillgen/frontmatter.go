package skillgen

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// metadata adds the fields that the specification has no key for.
func (s Skill) metadata() map[string]string {
	all := map[string]string{}
	maps.Copy(all, s.Metadata)
	for key, value := range map[string]string{"version": s.Version, "author": s.Author, "platforms": strings.Join(s.Platforms, ", ")} {
		if value != "" {
			all[key] = value
		}
	}
	return all
}

func (s Skill) frontmatter() ([]byte, error) {
	top := &yaml.Node{Kind: yaml.MappingNode}
	top.Content = append(top.Content, word("name"), word(s.Name))
	for _, field := range [][2]string{
		{"description", s.Description},
		{"license", s.License},
		{"compatibility", s.Compatibility},
		{"allowed-tools", strings.Join(s.AllowedTools, " ")},
	} {
		if field[1] != "" {
			top.Content = append(top.Content, word(field[0]), quoted(field[1]))
		}
	}
	if all := s.metadata(); len(all) > 0 {
		inner := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.Sorted(maps.Keys(all)) {
			inner.Content = append(inner.Content, word(key), quoted(all[key]))
		}
		top.Content = append(top.Content, word("metadata"), inner)
	}
	text, err := yaml.Marshal(top)
	// Some readers end the frontmatter at the first "---", wherever it is. It
	// can only occur inside double quotes, where an escape means the same.
	text = bytes.ReplaceAll(text, []byte("---"), []byte(`--\x2D`))
	return slices.Concat([]byte("---\n"), text, []byte("---\n\n")), err
}

func quoted(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: text}
}

// word leaves out the quotes where every version of YAML reads a string, for
// the sake of tools that match "name: NAME" as text.
func word(text string) *yaml.Node {
	node := quoted(text)
	keywords := []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
	if namePattern.MatchString(text) && text[0] >= 'a' && !slices.Contains(keywords, text) {
		node.Style = 0
	}
	return node
}
