package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSchemaKeyThatChecksNothingIsAWarning(t *testing.T) {
	warnings := func(schema string) Problems {
		return mustParse(t, `{"providers": [{"id": "p", "url": "http://127.0.0.1:1"}],
			"mounts": [{"path": "/a", "kind": "api", "provider": "p", "write": "w", "inputSchema": `+schema+`}]}`).Warnings
	}
	assert.Empty(t, warnings(`{"$comment": "", "x-own": 1, "properties": {"text": {"default": {"any": 1}}, "free": true}}`))
	for schema, want := range map[string]string{
		`{"requires": ["text"]}`:                              `did you mean "required"?`,
		`{"message": "string"}`:                               `under "properties"`,
		`{"properties": {"a": {"items": {"maxlength": 10}}}}`: `did you mean "maxLength"?`,
	} {
		assert.ErrorContains(t, warnings(schema), want)
	}
}
