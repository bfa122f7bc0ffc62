package skillgen

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The limits of the Agent Skills specification.
const (
	maxName          = 64
	maxDescription   = 1024
	maxCompatibility = 500
)

var namePattern = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// Problem is something wrong with a [Skill].
type Problem struct {
	// Key is the field at fault as a configuration file spells it, such as
	// "bodyTemplate".
	Key string
	// Message gives the cause and the remedy.
	Message string
}

func (p Problem) Error() string { return p.Key + ": " + p.Message }

// Validate returns every problem of s; none if it can be rendered.
func (s Skill) Validate() []Problem {
	problems := s.fieldProblems()
	sample := Tree{Mount: "/mnt", Entries: []Entry{{Path: "file", Use: "read"}}}
	for _, doc := range []document{s.body(), s.agents()} {
		if _, err := doc.render(s, sample); err != nil {
			problems = append(problems, Problem{doc.key, err.Error() + `; write {{"{{"}} for literal braces`})
		}
	}
	return problems
}

func (s Skill) fieldProblems() []Problem {
	var problems []Problem
	report := func(key string, err error) {
		if err != nil {
			problems = append(problems, Problem{key, err.Error()})
		}
	}
	report("name", checkName(s.Name))
	if strings.TrimSpace(strings.ReplaceAll(s.Description, byteOrderMark, "")) == "" {
		report("description", errors.New("is empty; say what the skill does and when to use it"))
	}
	report("description", checkLength(s.Description, maxDescription))
	report("compatibility", checkLength(s.Compatibility, maxCompatibility))

	report("description", checkText(s.Description))
	report("version", checkText(s.Version))
	report("author", checkText(s.Author))
	report("license", checkText(s.License))
	report("compatibility", checkText(s.Compatibility))
	report("platforms", checkText(s.Platforms...))
	report("allowedTools", checkText(s.AllowedTools...))
	merged := s.metadata()
	for _, key := range slices.Sorted(maps.Keys(s.Metadata)) {
		report("metadata", checkText(key, s.Metadata[key]))
		if merged[key] != s.Metadata[key] {
			report("metadata", fmt.Errorf("%q differs from the skill's own %s, which is stored under that key; keep one of them", key, key))
		}
	}
	report("scripts", checkFiles(s.Scripts))
	report("references", checkFiles(s.References))
	return problems
}

func checkName(name string) error {
	if len(name) > maxName || !namePattern.MatchString(name) {
		return fmt.Errorf("%q is not a skill name; use 1 to %d lower-case letters, digits and single inner hyphens", name, maxName)
	}
	return nil
}

// checkLength counts UTF-16 units, as validators written in JavaScript do: a
// text that passes here passes however characters are counted.
func checkLength(text string, limit int) error {
	if n := len(utf16.Encode([]rune(text))); n > limit {
		return fmt.Errorf("is %d characters long; shorten it to %d", n, limit)
	}
	return nil
}

func checkText(texts ...string) error {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%q is not UTF-8; save it as UTF-8", text)
		}
	}
	return nil
}

func checkFiles(files []File) error {
	names := make(map[string]bool, len(files))
	for _, f := range files {
		if !validFileName(f.Name) {
			return fmt.Errorf("%q is not a usable file name; use a relative slash path without \".\", \"..\" or backslashes, that does not start with %q", f.Name, reservedPrefix)
		}
		if names[f.Name] {
			return fmt.Errorf("two files are named %q; rename one", f.Name)
		}
		names[f.Name] = true
	}
	for _, f := range files {
		for dir := path.Dir(f.Name); dir != "."; dir = path.Dir(dir) {
			if names[dir] {
				return fmt.Errorf("%q is both a file and the folder of %q; rename one", dir, f.Name)
			}
		}
	}
	return nil
}

func validFileName(name string) bool {
	return fs.ValidPath(name) && name != "." && !strings.ContainsAny(name, "\\\x00") && !strings.HasPrefix(name, reservedPrefix)
}
