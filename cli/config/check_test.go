package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProblemsOfTheTreeHaveAFileAndALine(t *testing.T) {
	files{
		"c.json": `{"includes": ["more.json"], "providers": [{"id": "p", "url": "http://localhost:1"}], "mounts": [
{"path": "/a", "kind": "dir"},
{"kind": "dir"},
{"path": "relative", "kind": "dir"},
{"path": "/b", "kind": "api", "read": "r",
 "provider": "q"},
{"path": "/c", "kind": "api", "provider": "p", "mode": 1},
{"path": "/d", "kind": "api", "provider": "p", "write": "w",
 "inputSchema": {"maximum": "n/a", "minimum": null}}]}`,
		"more.json": `{"mounts": [
{"path": "/a", "kind": "blob", "patch": 1}],
"users": [{"name": "ann", "password": "hunter2"},
{"name": "ann", "password": "x"},
{"name": "bob", "password": "hunter2",
 "profile": "none"}],
"profiles": {"p": {
 "read": ["/[a"]}}}`,
	}.write(t)
	_, err := Load("c.json", withEnv())
	requireProblems(t, err,
		`c.json:3:1: a mount of kind "dir" needs "path"`,
		`c.json:4:10: mount "relative": the path cannot be used`,
		`c.json:6:14: mount "/b": unknown provider "q"`,
		`c.json:7:1: mount "/c": an api file needs an action`,
		`c.json:7:56: "mode" needs a string`,
		`c.json:9:17: mount "/d": this is not a usable JSON Schema`,
		`more.json:2:10: mount "/a": it duplicates the mount /a (first defined at c.json:2:1); remove one`,
		`more.json:2:32: unknown key "patch"`,
		`more.json:4:10: user "ann"`,
		`more.json:5:29: user "bob": "ann" has the same password`,
		`more.json:6:13: user "bob": there is no profile "none"`,
		`more.json:8:10: profile "p"`)
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestAHiddenMountIsAWarning(t *testing.T) {
	c := mustParse(t, `{"mounts": [{"path": "/a/:id/reply/text", "kind": "blob"},
{"path": "/a/:id", "kind": "blob"}]}`)
	requireProblems(t, c.Warnings, `c.json:2:10: mount "/a/:id"`)
	assert.Contains(t, c.Warnings.Error(), "/a/:id/reply/text")
}

func TestASkillsMountConflictsWhereItIsWritten(t *testing.T) {
	_, err := Parse([]byte(`{"mounts": [{"path": "/a", "kind": "dir"}], "skills": [{"name": "a", "description": "d", "mounts": [
{"path": "/a", "kind": "dir"}]}]}`), "c.json", t.TempDir(), withEnv())
	requireProblems(t, err, `c.json:2:10: mount "/a": it duplicates`)
}

func TestAMistakeIsNotReportedAgainByItsEffects(t *testing.T) {
	const feed = `"mounts": [{"path": "/a", "kind": "stream", "provider": "p", "read": "r"}]`
	for text, want := range map[string]string{
		inMount(`"kind": "api", "provider": "p", "wrte": "w"`):                            `did you mean "write"?`,
		inMount(`"kind": "api", "providr": "p", "read": "r"`):                             `did you mean "provider"?`,
		inAPI(`"writeParams": "rav", "flush": {"newline": true}`):                         `did you mean "raw"?`,
		`{"providers": [{"id": "p", "url": "$NONE"}], ` + feed + `}`:                      "NONE is not set",
		`{"providers": [{"id": "p", "subject": "a"}], ` + feed + `}`:                      "needs a \"cluster\"",
		`{"providers": [{"id": " p ", "url": "http://localhost:1"}], ` + feed + `}`:       "has a space at one end",
		`{"provider": [], ` + feed + `}`:                                                  `did you mean "providers"?`,
		`{"includes": ["gone.json"], ` + feed + `}`:                                       "no such file",
		`{"profile": {}, "users": [{"name": "a", "password": "b", "profile": "reader"}]}`: `did you mean "profiles"?`,
	} {
		_, err := parse(text)
		requireProblems(t, err, want)
	}

	_, err := parse(`{"includes": ["gone.json"], "mounts": [{"path": "/a", "kind": "api", "read": "r"}]}`)
	require.ErrorContains(t, err, "needs a provider", "no other file could supply it")
}
