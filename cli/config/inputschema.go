package config

import (
	"encoding/json"
	"slices"
	"strings"
)

// schemaKeywords are those of JSON Schema from draft 4 to 2020-12, and those that
// OpenAPI adds, less the ones that start with "$".
var schemaKeywords = strings.Fields(`type enum const format required properties patternProperties additionalProperties
	unevaluatedProperties propertyNames minProperties maxProperties dependencies dependentRequired dependentSchemas
	items prefixItems additionalItems unevaluatedItems contains minContains maxContains minItems maxItems uniqueItems
	minLength maxLength pattern contentEncoding contentMediaType contentSchema
	minimum maximum exclusiveMinimum exclusiveMaximum multipleOf allOf anyOf oneOf not if then else
	id definitions title description default examples deprecated readOnly writeOnly
	example nullable discriminator externalDocs xml`)

var inputSchema = refine(anyObject, func(schema json.RawMessage, v value) (json.RawMessage, bool) {
	warnOfIdleKeys(v)
	return schema, true
})

// warnOfIdleKeys finds what JSON Schema passes over in silence: a misspelt keyword,
// or a sample payload in the place of a schema.
func warnOfIdleKeys(schema value) {
	for name, member := range schema.members() {
		switch {
		case name.key == "properties":
			for _, property := range member.members() {
				warnOfIdleKeys(property)
			}
		case name.key == "items":
			warnOfIdleKeys(member)
		case !slices.Contains(schemaKeywords, name.key) && !strings.HasPrefix(name.key, "$") && !strings.HasPrefix(name.key, "x-"):
			nearest, remedy := suggest(name.key, schemaKeywords)
			if nearest == "" {
				remedy = `put a payload's members under "properties"`
			}
			name.warn(quote(name.key)+" is not a keyword of JSON Schema, so it checks nothing", remedy)
		}
	}
}
