package config

import (
	"slices"
	"strings"
)

// parseWithSkills is Parse, less the refusal of skills by pending.go.
func parseWithSkills(data []byte, dir string, opts Options) (*Config, error) {
	l := newLoader(opts)
	l.merge(&source{name: "c.json", dir: dir, loader: l}, data)
	_, _ = l.finish() // both results stay in l
	if rest := slices.DeleteFunc(l.problems, func(p Problem) bool {
		return strings.HasPrefix(p.Message, "skills are not supported")
	}); len(rest) > 0 {
		return nil, rest
	}
	return l.config, nil
}
