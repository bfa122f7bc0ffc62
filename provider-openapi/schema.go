package provideropenapi

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// maxDefinitions bounds the bytes of referenced schemas in one input schema. Where
// everything refers to everything, each operation would else hold the whole document.
const maxDefinitions = 128 << 10

var combinators = []string{"allOf", "anyOf", "oneOf"}

// converter turns OpenAPI's schemas into JSON Schema 2020-12. It drops a keyword
// that it does not know or that is malformed, and leaves that rule to the service.
type converter struct {
	doc   *document
	is30  bool
	known map[reference]*definition
	names map[string]bool
}

type reference struct {
	ref   string
	files bool
}

// definition is a referenced schema. It is converted once, when first needed.
type definition struct {
	uses
	name   string
	source any
	text   json.RawMessage
}

// uses is what converting a schema has met.
type uses struct {
	files bool // a binary string is a file of a multipart body
	refs  []*definition
	err   error
}

func newConverter(d *document) *converter {
	return &converter{doc: d, is30: !strings.HasPrefix(d.version(), "3.") || strings.HasPrefix(d.version(), "3.0"), known: map[reference]*definition{}, names: map[string]bool{}}
}

// inline converts a schema, or the one that it only refers to.
func (c *converter) inline(value any, u *uses) object {
	schema, _ := value.(object)
	if c.is30 || len(schema) == 1 {
		var err error
		schema, err = c.doc.follow(value)
		u.err = cmp.Or(u.err, err)
	}
	return c.convert(schema, u)
}

func (c *converter) refer(ref string, u *uses) string {
	d := c.known[reference{ref, u.files}]
	if d == nil {
		short := shortRef(ref)
		d = &definition{name: notInName.ReplaceAllString(short[strings.LastIndex(short, "/")+1:], "_"), uses: uses{files: u.files}}
		for c.names[d.name] {
			d.name += "_"
		}
		d.source, d.err = c.doc.target(ref)
		c.known[reference{ref, u.files}], c.names[d.name] = d, true
	}
	u.refs = append(u.refs, d)
	return "#/$defs/" + d.name
}

// definitions gives all that u leads to, the nearest first while there is room.
func (c *converter) definitions(u *uses) object {
	all, size := object{}, 0
	for i := 0; i < len(u.refs); i++ {
		d := u.refs[i]
		if all[d.name] != nil {
			continue
		}
		if d.text == nil {
			d.text = encodeJSON(c.subschema(d.source, &d.uses))
		}
		u.err = cmp.Or(u.err, d.err)
		if size += len(d.text); size > maxDefinitions {
			all[d.name] = true
		} else {
			all[d.name], u.refs = d.text, append(u.refs, d.refs...)
		}
	}
	return all
}

func (c *converter) subschema(value any, u *uses) any {
	if verdict, ok := value.(bool); ok {
		return verdict
	}
	schema, _ := value.(object)
	return c.convert(schema, u)
}

func base64Schema() object { return object{"type": "string", "contentEncoding": "base64"} }

func (c *converter) convert(schema object, u *uses) object {
	if u.files && isBinary(schema) {
		return object{
			"description": "A file: its bytes in base64, alone or with a name.", "type": []any{"string", "object"}, "examples": []any{"aGVsbG8="},
			"required": []any{"base64"}, "properties": object{"base64": base64Schema(), "filename": object{"type": "string"}}, "additionalProperties": false,
		}
	}
	if ref, ok := schema["$ref"].(string); ok && c.is30 && len(schema) > 1 {
		return c.widen(c.convert(object{"$ref": ref}, u), schema) // 3.0 ignores what is beside a reference
	}
	out := object{}
	for _, keyword := range keys(schema) { // in order, so that definitions keep their names
		if value, ok := c.keyword(schema, keyword, u); ok {
			out[keyword] = value
		}
	}
	if example := schema["example"]; example != nil && out["examples"] == nil {
		out["examples"] = []any{example}
	}
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if holds(schema, exclusive) && out[bound] != nil {
			out[exclusive] = out[bound]
			delete(out, bound)
		}
	}
	// A discriminator picks one of alternatives that may well overlap.
	if out["oneOf"] != nil && (schema["discriminator"] != nil || mayLoosen(schema["oneOf"])) {
		out["anyOf"] = out["oneOf"]
		delete(out, "oneOf")
	}
	return c.widen(out, schema)
}

var unenforced = regexp.MustCompile(`"(\$ref|\$dynamicRef|format|pattern\w*|if|not|readOnly|dependent\w+|unevaluated\w+|m..Contains)":`)

// mayLoosen reports whether a schema may admit more once it is converted. Under
// oneOf or not, that would refuse a payload that is right.
func mayLoosen(schema any) bool { return unenforced.Match(encodeJSON(schema)) }

// widen lets null through if schema is nullable.
func (c *converter) widen(out, schema object) object {
	if !holds(schema, "nullable") {
		return out
	}
	if out["$ref"] != nil || out["allOf"] != nil || out["anyOf"] != nil || out["oneOf"] != nil {
		return object{"anyOf": []any{out, object{"type": "null"}}}
	}
	if types := typesOf(out); types != nil && !slices.Contains(types, any("null")) {
		out["type"] = append(types, "null")
	}
	if values, ok := out["enum"].([]any); ok && !slices.Contains(values, nil) {
		out["enum"] = append(slices.Clip(values), nil)
	}
	return out
}

func (c *converter) keyword(schema object, keyword string, u *uses) (any, bool) {
	value := schema[keyword]
	text, isText := value.(string)
	number, isNumber := value.(json.Number)
	list, isList := value.([]any)
	switch keyword {
	case "$ref":
		if isText && !c.loops(schema, keyword) {
			return c.refer(text, u), true
		}
	case "allOf", "anyOf", "oneOf", "prefixItems":
		if len(list) > 0 && (keyword == "prefixItems" || !c.loops(schema, keyword)) {
			parts := make([]any, len(list))
			for i, part := range list {
				parts[i] = c.subschema(part, u)
			}
			return parts, true
		}
	case "additionalProperties":
		return c.subschema(value, u), schema["patternProperties"] == nil
	case "items", "not", "contains", "propertyNames":
		if _, isSchema := value.(object); value == false || isSchema && (keyword != "not" || !mayLoosen(value)) {
			return c.subschema(value, u), true
		}
	case "properties":
		properties := maps.Clone(member[object](schema, keyword))
		for _, name := range keys(properties) {
			properties[name] = c.subschema(properties[name], u)
		}
		return properties, properties != nil
	case "required":
		names := c.requiredOf(schema)
		return names, names != nil
	case "type":
		types := typesOf(schema)
		if len(types) == 1 {
			return types[0], true
		}
		return types, types != nil
	case "pattern":
		_, err := regexp.Compile(text)
		return text, isText && err == nil
	case "description", "format", "contentEncoding":
		return text, isText
	case "enum", "examples":
		return list, isList && len(list) > 0
	case "const", "default":
		return value, true
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		return value, isNumber
	case "multipleOf":
		n, _ := number.Float64()
		return value, n > 0
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		n, err := number.Int64()
		return value, err == nil && n >= 0
	case "uniqueItems", "deprecated", "readOnly":
		return true, holds(schema, keyword)
	}
	return nil, false
}

func typesOf(schema object) (types []any) {
	for _, name := range []any{"object", "array", "string", "integer", "number", "boolean", "null"} {
		if schema["type"] == name || slices.Contains(member[[]any](schema, "type"), name) {
			types = append(types, name)
		}
	}
	return types
}

// requiredOf leaves out what is readOnly, which is required only of responses.
func (c *converter) requiredOf(schema object) (names []any) {
	for _, item := range member[[]any](schema, "required") {
		name := scalar(item)
		property := member[object](member[object](schema, "properties"), name)
		target, _ := c.doc.follow(property) // converting the property reports it
		if !holds(property, "readOnly") && !holds(target, "readOnly") && !slices.Contains(names, any(name)) {
			names = append(names, name)
		}
	}
	return names
}

// loops reports whether a keyword leads back to its schema for the same value, so
// that no value could pass. A parent that lists its children, which each extend
// it, is such a loop: it is cut at the list.
func (c *converter) loops(schema object, keyword string) bool {
	through := []string{"$ref", "allOf"}
	if !slices.Contains(through, keyword) {
		through = append(through, "anyOf", "oneOf")
	}
	seen := map[string]bool{}
	var leadsBack func(from object, keyword string) bool
	leadsBack = func(from object, keyword string) bool {
		parts := member[[]any](from, keyword)
		if ref := member[string](from, keyword); ref != "" && !seen[ref] {
			target, _ := c.doc.target(ref) // refer reports it
			parts, seen[ref] = []any{target}, true
		}
		return slices.ContainsFunc(parts, func(value any) bool {
			part, _ := value.(object)
			return reflect.ValueOf(part).UnsafePointer() == reflect.ValueOf(schema).UnsafePointer() ||
				slices.ContainsFunc(through, func(next string) bool { return leadsBack(part, next) })
		})
	}
	return leadsBack(schema, keyword)
}
