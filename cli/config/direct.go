package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/skills-fs/skills-fs/vfs"
)

// DirectType is a type of provider that can be served with no configuration file,
// from one piece of text. The command line has a flag for each.
type DirectType struct {
	// Name is the key that selects the type, and the name of the flag.
	Name string
	// Argument and Usage describe the text, for help.
	Argument, Usage string

	// define gives the keys of the provider but for "id" and "mountAt", and what to
	// name its skill after. Text in the keys is expanded as in a file: see verbatim.
	define func(text string, opts Options) (keys map[string]any, name string, err error)
}

// DirectTypes lists the types that [ParseDirect] takes.
func DirectTypes() (types []DirectType) {
	for _, t := range providerTypes {
		if d := t.directType(); d != nil {
			types = append(types, *d)
		}
	}
	return types
}

// ParseDirect makes the configuration of one provider, which is mounted at the
// root and has a generated skill. Relative paths resolve as for [Parse].
func ParseDirect(typeName, text, dir string, opts Options) (*Config, error) {
	types := DirectTypes()
	i := slices.IndexFunc(types, func(t DirectType) bool { return t.Name == typeName })
	if i < 0 {
		return nil, fmt.Errorf("there is no provider %q that can be served without a configuration", typeName)
	}
	flag := Position{File: "--" + typeName}
	keys, name, err := types[i].define(strings.TrimSpace(text), opts.withDefaults())
	if err != nil {
		message, remedy := splitRemedy(err.Error())
		return nil, Problems{{flag, message, remedy}}
	}
	provider := map[string]any{"id": typeName, "mountAt": "/"}
	maps.Copy(provider, keys)
	data, err := json.Marshal(map[string]any{"providers": []any{provider}})
	if err != nil {
		return nil, err
	}
	l := newLoader(opts)
	l.config.Skills, l.config.Tree.Mounts = directSkill(name)
	c, err := l.parse(data, flag.File, dir)
	// Lines and columns would be those of a text that nobody wrote.
	problems, _ := errors.AsType[Problems](err)
	if c != nil {
		problems = c.Warnings
		// A title says more than a file called openapi.yaml, unless no name can be made of it.
		if p, ok := c.Tree.Providers[typeName].(interface{ Title() string }); ok && asciiLetter.MatchString(p.Title()) {
			skills, mounts := directSkill(p.Title())
			c.Skills = skills
			copy(c.Tree.Mounts, mounts) // over those of the first name
		}
	}
	for i := range problems {
		problems[i].Position = flag
	}
	return c, err
}

var asciiLetter = regexp.MustCompile(`[A-Za-z]`)

func directSkill(name string) ([]vfs.Skill, []vfs.MountEntry) {
	skills := []vfs.Skill{vfs.DefaultSkill(name)}
	skills[0].ExposeAtRoot = true
	mounts, _ := vfs.SkillMounts(skills) // a default skill is always valid
	return skills, mounts
}

// verbatim keeps text from being expanded.
func verbatim(text string) string { return strings.ReplaceAll(text, "$", "$$") }

func isURL(text string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(text), "://")
	return found && (scheme == "http" || scheme == "https")
}
