package vfs_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// guideSent runs the example of a file, and returns what its provider got.
func guideSent(t *testing.T, entry vfs.MountEntry, path string) string {
	t.Helper()
	g := guideMount(t, entry)
	text := guideRead(t, g.Client, path)
	require.NotEmpty(t, guideCommands(text), text)
	var sent struct{ Params json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(guideRun(t, g.Client, text, path)), &sent))
	require.EqualValues(t, 1, g.calls.Load())
	return string(sent.Params)
}

func TestUsageExampleFitsTheSchema(t *testing.T) {
	const defs = `"$defs": {"a/b": {"anyOf": [{"type": "boolean"}]}, "node": {"required": ["kids"], "properties": {"kids": {"items": {"$ref": "#/$defs/node"}, "maxItems": 0}}}}`
	for property, want := range map[string]string{
		`true`:                          `"example"`,
		`{"const": null}`:               `null`,
		`{"type": "null"}`:              `null`,
		`{"enum": [null, "b"]}`:         `"b"`,
		`{"type": ["null", "integer"]}`: `1`,
		`{"examples": [9007199254740993], "default": 2}`:                   `9007199254740993`,
		`{"example": "it's \"<a>\"\n$HOME"}`:                               `"it's \"<a>\"\n$HOME"`,
		`{"type": "integer", "default": 7}`:                                `7`,
		`{"type": "integer", "default": "wrong"}`:                          `1`,
		`{"type": "integer", "exclusiveMinimum": 10, "multipleOf": 5}`:     `15`,
		`{"type": "integer", "maximum": -2.5}`:                             `-3`,
		`{"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}`: `0.5`,
		`{"minLength": 9}`:   `"examplexx"`,
		`{"maxLength": 2}`:   `"ex"`,
		`{"format": "date"}`: `"2030-01-31"`,
		`{"pattern": "^(C|GG)[A-Z]{2}-\\d+\\.?.[^\\w]*$"}`:                    `"CAA-1a"`,
		`{"pattern": "^[0-9a-f]+$", "minLength": 4}`:                          `"aaaa"`,
		`{"pattern": "^[α-ω]$"}`:                                              `"α"`,
		`{"items": {"type": "number"}, "minItems": 2}`:                        `[1,1]`,
		`{"items": {"enum": ["a", "b"]}, "minItems": 2, "uniqueItems": true}`: `["a","b"]`,
		`{"items": {"type": "integer"}, "minItems": 2, "uniqueItems": true}`:  `[1,2]`,
		`{"type": "array", "prefixItems": [{"type": "boolean"}, {}]}`:         `[false,"example"]`,
		`{"properties": {"a": {}, "b": {}}, "minProperties": 1}`:              `{"a":"example"}`,
		`{"required": ["k"], "additionalProperties": {"type": "integer"}}`:    `{"k":1}`,
		`{"$ref": "#/$defs/a~1b/anyOf/0"}`:                                    `false`,
		`{"$ref": "#/$defs/node"}`:                                            `{"kids":[]}`,
		`{"oneOf": [{"type": "string", "not": {}}, {"type": "integer"}]}`:     `1`,
		`{"allOf": [{"required": ["a"], "properties": {"a": {"type": "integer"}}}, {"required": ["b"], "properties": {"a": {"minimum": 4}}}]}`: `{"a":4,"b":"example"}`,
	} {
		t.Run(property, func(t *testing.T) {
			schema := `{"required": ["v"], "properties": {"optional": {}, "v": ` + property + `}, ` + defs + `}`
			assert.Equal(t, `{"v":`+want+`}`, guideSent(t, guideAction("/d/act", schema), "/d/act"))
		})
	}
}

func TestUsageExampleOfARecursiveSchemaIsShort(t *testing.T) {
	schema := `{"required": ["kids"], "properties": {"kids": {"type": "array", "items": {"$ref": "#"}}}}`
	assert.Equal(t, `{"kids":[{"kids":[]}]}`, guideSent(t, guideAction("/act", schema), "/act"))
}

func TestUsageExampleTellsAlternativesApart(t *testing.T) {
	schema := `{"oneOf": [{"properties": {"a": {"type": "string"}}}, {"properties": {"a": {"type": "array"}}}]}`
	assert.Equal(t, `{"a":"example"}`, guideSent(t, guideAction("/act", schema), "/act"))
}

func TestUsageExampleLeavesThePathItsParameters(t *testing.T) {
	entry := guideAction("/{id}/act", `{"examples": [{"id": 1, "a": 2}]}`)
	assert.Contains(t, guideRead(t, guideMount(t, entry).Client, "/7/act"), "\necho '{\"a\":2}' > 7/act\ncat 7/act\n")
	for _, kind := range []string{"string", "integer"} {
		entry = guideAction("/{id}/act", `{"required": ["id"], "properties": {"id": {"type": "`+kind+`"}}}`)
		assert.Equal(t, `{"id":"7"}`, guideSent(t, entry, "/7/act"))
		assert.Contains(t, guideRead(t, guideMount(t, entry).Client, "/7/AGENTS.md"), "| write JSON |")
	}
}

func TestUsageExampleFromFreeFormHelp(t *testing.T) {
	for _, c := range []struct {
		form       vfs.WriteParams
		help, want string
	}{
		{vfs.WriteJSON, "", `{`},
		{vfs.WriteJSON, "Anything {goes", `{`},
		{vfs.WriteJSON, `{"text": "hi", "id": 1}`, `{"text":"hi",`},
		{vfs.WriteJSON, `Such as {"text": "hi"}, say.`, `{"text":"hi",`},
		{vfs.WriteJSON, `{"required": true}`, `{"required":true,`},
		{vfs.WriteJSON, `{"params": ["id", "a"], "example": {"id": "1", "a": 5}}`, `{"a":5,`},
		{vfs.WriteJSON, `{"example": "no object", "required": ["a"]}`, `{"a":"example",`},
		{vfs.WriteRaw, "", `{"_payload":"example",`},
		{vfs.WriteRaw, `{"example": "-n"}`, `{"_payload":"-n",`},
		{vfs.WriteRaw, `{"example": {"id": "1", "text": "a\nb's"}}`, `{"_payload":"a\nb's",`},
		{vfs.WriteRaw, `{"a": 1, "b": 2}`, `{"_payload":"{\"a\":1,\"b\":2}",`},
		{vfs.WriteBase64, `{"example": "hi"}`, `{"_payload_base64":"aGkK",`},
	} {
		entry := guideAction("/{id}/act", "")
		entry.WriteParams, entry.Schema = c.form, c.help
		assert.JSONEq(t, c.want+`"id":"7"}`, guideSent(t, entry, "/7/act"), c.help)
	}
}

func TestUsageOffersNoCommandThatWouldFail(t *testing.T) {
	for _, schema := range []string{
		`false`,
		`{"type": "object", "required": ["a", "b"], "properties": {"a": {"$ref": "#"}, "b": {"$ref": "#"}}}`,
		`{"required": ["a"], "properties": {"a": {"type": "array", "minItems": 1000000000}}}`,
		`{"required": ["a"], "properties": {"a": {"type": "string", "minLength": 1000000000}}}`,
		`{"required": ["a"], "properties": {"a": {"type": "integer", "minimum": 2, "maximum": 1}}}`,
	} {
		text := guideRead(t, guideMount(t, guideAction("/act", schema)).Client, "/act")
		assert.Empty(t, guideCommands(text), schema)
		assert.Contains(t, text, "No example could be made")
		assert.Less(t, len(text), 16<<10)
	}
	g := guideServe(t, vfs.Config{ReadOnly: true}, vfs.Tree{Mounts: []vfs.MountEntry{guideAction("/act", "")}})
	assert.Contains(t, guideRead(t, g.Client, "/act"), "You cannot perform this action: this tree is served read-only")
}

func TestUsageSaysHowAFailureShows(t *testing.T) {
	log := guideAction("/log", "")
	log.WriteParams, log.Flush = vfs.WriteRaw, vfs.Flush{Newline: true}
	g := guideMount(t, append(guideChat(), log)...)
	assert.Contains(t, guideRead(t, g.Client, "/here/send"), "If the action fails, so does the write.")
	assert.Contains(t, guideRead(t, g.Client, "/here/upload"), "The shell does not report a failure")
	assert.Contains(t, guideRead(t, g.Client, "/log"), "sent in batches")
	assert.Equal(t, []string{"echo example > chat/topic", "cat sys/result"}, guideCommands(guideRead(t, g.Client, "/chat/topic.help")))
}

func TestUsageOutlivesTheFirstAction(t *testing.T) {
	g := guideMount(t, guideAction("/act", ""), guideAction("/b", ""), vfs.MountEntry{Path: "/b.help", Kind: vfs.KindBlob, BlobData: []byte("mine")})
	before := guideRead(t, g.Client, "/act")
	assert.Contains(t, before, "`act.help`")
	result := guideRun(t, g.Client, before, "/act")
	assert.Equal(t, result, guideRead(t, g.Client, "/act"))
	assert.Equal(t, before, guideRead(t, g.Client, "/act.help"))

	assert.Equal(t, "mine", guideRead(t, g.Client, "/b.help"))
	_, err := g.WriteFile(t.Context(), "/act.help", []byte("{}"), vfs.WriteOptions{})
	assert.Error(t, err)
	assert.EqualValues(t, 1, g.calls.Load())
}

func TestUsageExampleSurvivesTheShell(t *testing.T) {
	texts := rapid.StringOfN(rapid.RuneFrom([]rune("a字 '\"\\$`!*#~;&|<>(){}-\n\r\t\x1b\u0085\u00a0")), 1, 12, -1)
	for seed := range 40 {
		name, text := texts.Example(seed), "-"[:seed%2]+"x"+texts.Example(seed+100)+"x"
		if strings.HasPrefix(name, "{") {
			name = "a" + name
		}
		example, err := json.Marshal(map[string]string{"example": text})
		require.NoError(t, err)
		entry := guideAction("/"+name, "")
		entry.WriteParams, entry.Schema = vfs.WriteRaw, string(example)
		var sent map[string]string
		require.NoError(t, json.Unmarshal([]byte(guideSent(t, entry, entry.Path)), &sent))
		assert.Equal(t, text, sent["_payload"])
	}
}

func FuzzUsage(f *testing.F) {
	f.Add(`{"required": ["a"], "properties": {"a": {"pattern": "(a|b){2,}c*", "minLength": 5}}}`)
	f.Add(`{"required": ["a"], "allOf": [{"$ref": "#/allOf/1"}, {"additionalProperties": {"type": "number", "multipleOf": 0.1}}]}`)
	f.Add(`{"example": {"id": 1}, "required": ["id"], "properties": {"id": {"items": [{"maxLength": -1}]}}}`)
	f.Add(`{"required": ["0"], "type": "0"}`)
	f.Fuzz(func(t *testing.T, help string) {
		entry := guideAction("/{id}/act", "")
		entry.Schema = help
		g := guideMount(t, entry)
		assert.Len(t, guideCommands(guideRead(t, g.Client, "/7/act")), 2)
		assert.Less(t, len(guideRead(t, g.Client, "/AGENTS.md")), 4096)
	})
}

func TestUsageFollowsThePathTheReaderAndTheMount(t *testing.T) {
	entry := actionAt("/groups/:id/send")
	entry.Mode = 0o644
	r := newRig(t, entry)
	assert.Contains(t, r.text("/groups/1/send"), "groups/1/send")
	assert.Contains(t, r.text("/groups/2/send"), "groups/2/send")
	assert.Contains(t, r.by(vfs.Caller{UID: 7, GID: 7}).text("/groups/2/send"), "You cannot perform")
	assert.NotContains(t, r.text("/groups/2/send"), "You cannot perform")
	entry.Description = "Says hello."
	r.reload(entry)
	assert.Contains(t, r.text("/groups/2/send"), "Says hello.")
}
