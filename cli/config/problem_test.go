package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func inMount(members string) string {
	return `{"providers": [{"id": "p", "url": "http://localhost:1"}], "mounts": [{"path": "/a", ` + members + `}]}`
}
func inAPI(members string) string {
	return inMount(`"kind": "api", "provider": "p", "write": "w", ` + members)
}
func inProvider(members string) string { return `{"providers": [{"id": "p", ` + members + `}]}` }
func inURL(members string) string      { return inProvider(`"url": "http://localhost:1", ` + members) }

// formFaults are mistakes that the JSON Schema must catch too.
var formFaults = map[string]string{
	`[]`:                               `the configuration needs an object here, not a list`,
	`{"mount": []}`:                    `unknown key "mount" in the configuration; did you mean "mounts"?`,
	`{"SKILLS_ROOT": "x"}`:             `did you mean "skillsRoot"?`,
	`{"mounts": {}}`:                   `"mounts" needs a list here, not an object`,
	`{"mounts": [1]}`:                  `"mounts" needs an object here, not a number`,
	`{"providers": ["x"]}`:             `"providers" needs an object here, not a string`,
	`{"profiles": []}`:                 `"profiles" needs an object here`,
	`{"maxOpenHandles": "9"}`:          `needs a number here, not a string; write it like 10, without quotes`,
	`{"maxOpenHandles": 0}`:            `give a whole number from 1 to`,
	`{"serialQueue": 1.5}`:             `give a whole number from 1 to`,
	`{"defaultUID": -1}`:               `give a whole number from 0 to 4294967294`,
	`{"lockTimeout": 30}`:              `write it like "30s" or "500ms", with a unit`,
	`{"lockTimeout": "30"}`:            `"30" is not a duration`,
	`{"lockTimeout": "-1s"}`:           `"-1s" is not a duration`,
	`{"limits": {"payload": "64M"}}`:   `"64M" is not a size`,
	`{"limits": {"payload": true}}`:    `"64MiB", or a number of bytes`,
	`{"limits": {"payloads": 1}}`:      `unknown key "payloads" in "limits"; did you mean "payload"?`,
	`{"users": [{"password": "x"}]}`:   `a user needs "name"`,
	`{"mounts": [{"kind": "dir"}]}`:    `needs "path"`,
	`{"profiles": {"p": {"read": 1}}}`: `"read" needs a list here`,

	`{"users": [{"name": null, "password": "x"}]}`:              `"name" needs a string here, not null`,
	`{"users": [{"name": "", "password": "x"}]}`:                `"name" is empty`,
	`{"users": [{"name": "a", "password": ""}]}`:                `"password" is empty`,
	`{"users": [{"name": "a", "password": "x", "remarks": 1}]}`: `unknown key "remarks" in a user; use "name", "password" or "profile"`,

	inMount(`"knid": "dir"`):                         `did you mean "kind"?`,
	inMount(`"kind": "dynamic-dir"`):                 `unknown kind "dynamic-dir"; did you mean "dynamic_dir"?`,
	inMount(`"kind": "backend"`):                     `unknown kind "backend"; use "blob", "api"`,
	inMount(`"kind": "dir", "mode": 755`):            `write it like "0644", in quotes`,
	inMount(`"kind": "dir", "mode": "4755"`):         `"4755" is not a mode`,
	inMount(`"kind": "dir", "agents": "no"`):         `true or false, without quotes`,
	inMount(`"kind": "dir", "capacity": 1`):          `"capacity" does not apply to a mount of kind "dir"; remove it: it is for "stream" or "memory"`,
	inMount(`"kind": "link"`):                        `needs "link"`,
	inMount(`"kind": "hostdir"`):                     `needs "root"`,
	inAPI(`"writeParams": "JSON"`):                   `did you mean "json"?`,
	inAPI(`"inputSchema": "{}"`):                     `without quotes around it`,
	inAPI(`"schema": "", "schemaFile": "config.go"`): `"schemaFile" and "schema" are both set`,
	inProvider(`"ulr": "http://localhost"`):          `did you mean "url"?`,
	inProvider(`"timeout": "1s"`):                    `a provider needs "command", "mcp"`,
	inProvider(`"command": "ls -l"`):                 `["sh", "-c", "a shell command"]`,
	inProvider(`"command": []`):                      `names no program`,
	inProvider(`"command": ["ls", 1]`):               `needs a string here, not a number`,
	inURL(`"command": ["ls"]`):                       `has both "command" and "url"`,
	inURL(`"env": {}`):                               `"env" does not apply to a "url" provider; remove it: it is for "command"`,
	inURL(`"retry": {"attempt": 1}`):                 `did you mean "attempts"?`,
	`{"providers": [{"url": "http://localhost:1"}]}`: `needs "id"`,
}

// meaningFaults are beyond a JSON Schema.
var meaningFaults = map[string]string{
	`{"serialQueue": 1, "serialQueue": 1}`:            `c.json:1:20: the key "serialQueue" is repeated; keep either this one or the one at c.json:1:2`,
	`{"lockTimeout": "0s"}`:                           `cannot be zero`,
	`{"limits": {"path": "2GiB"}}`:                    `give a size from 1 B to 1.0 GiB`,
	`{"auditLog": "a\u0000"}`:                         `holds a NUL`,
	`{"auditLog": "~ann/log"}`:                        `another user's home folder`,
	`{"auditLog": "~/log"}`:                           `HOME is not set`,
	inMount(`"kind": "dir", "mode": "000"`):           `cannot have the mode 0000`,
	inAPI(`"read": "list "`):                          `"list " has a space at one end`,
	inAPI(`"read": "a\nb"`):                           `"a\nb" has a space at one end, or a control character`,
	inAPI(`"inputSchema": {"a": [{"b": 1, "b": 2}]}`): `the key "b" is repeated`,
	inProvider(`"url": "localhost:9000"`):             `c.json:1:35: url must start with http://`,
	inProvider(`"url": "${NONE:-}"`):                  `"url" is empty once "${NONE:-}" is expanded`,
	inProvider(`"openapi": "a.yaml"`):                 `cannot read the OpenAPI document`,
	inURL(`"headers": {"a": "1", "A": "2"}`):          `given twice`,
	inURL(`}, {"id": "p", "command": ["ls"]`):         `the provider "p" is already defined at c.json:1:23`,
}

func TestOneMistakeIsOneProblem(t *testing.T) {
	for text, want := range formFaults {
		t.Run(text, func(t *testing.T) {
			_, err := parse(text)
			requireProblems(t, err, want)
			assert.Error(t, validateBySchema(t, []byte(text)))
		})
	}
	for text, want := range meaningFaults {
		t.Run(text, func(t *testing.T) {
			_, err := parse(text)
			requireProblems(t, err, want)
		})
	}
}

func TestEveryProblemInOneRun(t *testing.T) {
	files{
		"c.json": `{
"includes": ["broken.json", "more.json", "gone.json"],
"providers": [{"id": "p", "url": "$NONE", "headers": {
  "a b": "1",
  "Content-Length": "2"}}],
"mounts": [{"description": "世界", "path": "/a", "kind": "blobb", "mode": 1}]
}`,
		"broken.json": "{\n\n,}",
		"more.json":   `{"user": [], "lockTimeout": 1}`,
	}.write(t)
	c, err := Load("c.json", withEnv())
	assert.Nil(t, c)
	requireProblems(t, err,
		"broken.json:3:1: expected a key",
		"c.json:2:42: cannot use",
		"c.json:3:34: the variable NONE is not set",
		"c.json:4:10: a header name",
		"c.json:5:21: header Content-Length",
		"c.json:6:56: unknown kind",
		`c.json:6:73: "mode" needs`,
		"more.json:1:2: unknown key",
		`more.json:1:29: "lockTimeout" needs`)
}

func TestProblemsShowNoSecret(t *testing.T) {
	user := func(password string) string { return `{"users": [{"name": "a", "password": ` + password + `}]}` }
	for _, text := range []string{
		user(`hunter2`), user(`'hunter2'`), user(`"hunter2\q"`), user(`"hunter2`), user(`"x"hunter2"`), user(`["hunter2"]`),
		user(`"x$hunter2"`), user(`"$hunter2"`), user(`"X$HUNTER2"`), user(`"${hunter2"`), user(`"${hunter2!}"`), user(`"hunter2$NONE"`),
		user(`"hunter2", "password": "hunter2"`), user(`"x", "pasword": "hunter2"`),
		inProvider(`"url": "http://a:hunter2@localhost:port"`), inProvider(`"url": "ftp://localhost/?key=$SECRET"`),
		inProvider(`"url": "http://a:x$hunter2@localhost"`), inProvider(`"url": "http://a:X$HUNTER2@localhost"`),
		inURL(`"headers": {"Authorization: hunter2": null}`), inURL(`"headers": {"A": "$SECRET\nb"}`),
		inURL(`"headers": {"A": "Bearer X$HUNTER2"}`), inURL(`"headers": ["A: hunter2"]`),
		inProvider(`"command": ["ls"], "env": {"TOKEN=hunter2": true}`), inProvider(`"command": "ls hunter2"`),
		inProvider(`"command": ["ls"], "env": {"TOKEN": "X$HUNTER2"}`),
	} {
		_, err := parse(text, "SECRET=hunter2")
		require.Error(t, err, text)
		assert.NotContains(t, strings.ToLower(err.Error()), "hunter2", text)
	}
	warnings := mustParse(t, inProvider(`"command": ["tool --key hunter2"]`)).Warnings
	requireProblems(t, warnings, "the program is not on PATH")
	assert.NotContains(t, warnings.Error(), "hunter2")
}

func TestLongTextIsCutShort(t *testing.T) {
	_, err := parse(`{"` + strings.Repeat("世", 100_000) + `": 1}`)
	requireProblems(t, err, `世…"`)
	assert.Less(t, len(err.Error()), 600)
}
