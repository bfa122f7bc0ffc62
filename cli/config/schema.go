package config

import (
	_ "embed"
	"maps"
)

//go:embed skills-fs.schema.json
var shippedSchema string

// Schema returns the JSON Schema of the format, for editors.
func Schema() []byte { return []byte(shippedSchema) }

// schema is a piece of JSON Schema, draft 7: the newest that editors support in
// full.
type schema map[string]any

func (s schema) with(keyword string, argument any) schema {
	s = maps.Clone(s)
	s[keyword] = argument
	return s
}

func reference(definition string) schema { return schema{"$ref": "#/definitions/" + definition} }

// wholeSchema is what the shipped file must hold.
func wholeSchema() schema {
	return topLevel.schema().
		with("$schema", "http://json-schema.org/draft-07/schema#").
		with("title", "skills-fs configuration").
		with("allowComments", true). // these two are for Visual Studio Code
		with("allowTrailingCommas", true).
		with("definitions", schema{"mount": mountSchema(), "provider": providerSchema()})
}
