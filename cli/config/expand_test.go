package config

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func expandText(text string, variables ...string) (string, error) {
	quoted, _ := json.Marshal(text) // a string always marshals
	c, err := parse(inProvider(`"command": ["sh", `+string(quoted)+`]`), variables...)
	if err != nil {
		return "", err
	}
	return c.defined["p"].definition.(commandConfig).Argv[1], nil
}

func TestExpansion(t *testing.T) {
	for text, want := range map[string]string{
		"$A/${A}b$A_1": "a/abone", "[$EMPTY]": "[]", "$AGAIN": "$A", "$$A $$$A": "$A $a",
		"${A:-d}": "a", "${NONE:-d e}": "d e", "${EMPTY:-d}": "d", "${NONE:-}": "",
		"${NONE:-${EMPTY:-$A}}}": "a}", "${A:-$NONE}": "a",
		"$5 $@ ${2:-x} $(ls) ${} $": "$5 $@ ${2:-x} $(ls) ${} $",
	} {
		got, err := expandText(text, "A=a", "A_1=one", "EMPTY=", "AGAIN=$A")
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestExpansionFaults(t *testing.T) {
	for text, want := range map[string][]string{
		"$ONE ${two}":                 {"the variable ONE is not set", "the variable two is not set"},
		"${NONE:-$OTHER}":             {"the variable OTHER is not set"},
		"é${A":                        {"the ${ at character 2"},
		"${A-x}":                      {"is neither ${NAME} nor ${NAME:-default}"},
		strings.Repeat("${A:-", 1000): {"is neither"},
	} {
		_, err := expandText(text)
		requireProblems(t, err, want...)
	}
}

func TestAnUnsetVariableInAPathIsAlwaysNamed(t *testing.T) {
	_, err := parse(`{"auditLog": "log_$day"}`)
	requireProblems(t, err, "the variable day is not set")
}

func TestAnyTextCanBeEscapedOrHeldByAVariable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune(`$${}:-Aa1 \"é`))).Draw(t, "text")
		got, err := expandText(strings.ReplaceAll(text, "$", "$$")+"${V}", "V="+text)
		require.NoError(t, err)
		require.Equal(t, text+text, got)
	})
}

func TestWhereVariablesExpand(t *testing.T) {
	dir := files{"v": "$V", "v.json": "{}"}.write(t)
	c := mustParse(t, `{
	"includes": ["$V.json"], "skillsRoot": "$V", "auditLog": "~/$V",
	"users": [{"name": "$V", "password": "$V"}],
	"providers": [{"id": "$V", "url": "http://localhost/$V", "headers": {"$V": "$V"}, "errorKey": "$V"}],
	"mounts": [
		{"path": "/$V", "kind": "blob", "data": "$V costs $5", "description": "$V"},
		{"path": "/b", "kind": "blob", "dataFile": "$V"},
		{"path": "/c", "kind": "api", "provider": "$V", "write": "$V", "schema": "$V", "inputSchema": {"title": "$V"}},
		{"path": "/d", "kind": "link", "link": "$V"}
	]}`, "V=v", "HOME=/h")
	assert.Equal(t, []string{dir + "/v", "/h/v"}, []string{c.SkillsRoot, c.AuditLog})
	assert.Equal(t, []string{"$V", "v"}, []string{c.Tree.Users[0].Name, c.Tree.Users[0].Password})
	assert.Equal(t, urlConfig{URL: "http://localhost/v", Headers: map[string]string{"$V": "v"}, ErrorKey: new("$V")}, c.defined["$V"].definition)
	assert.Equal(t, []mount{
		{Path: "/$V", Kind: "blob", BlobData: []byte("$V costs $5"), Description: "$V"},
		{Path: "/b", Kind: "blob", BlobData: []byte("$V")},
		{Path: "/c", Kind: "api", Provider: "$V", Write: "$V", Schema: "$V", InputSchema: []byte(`{"title":"$V"}`)},
		{Path: "/d", Kind: "link", Link: "$V"},
	}, c.Tree.Mounts)
}
