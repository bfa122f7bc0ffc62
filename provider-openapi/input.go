package provideropenapi

import (
	"encoding/json"
	"maps"
	"slices"
)

// input gathers the schema of one operation's payload.
type input struct {
	*converter
	uses
	properties object
	required   []any
	flat       object // the schema of a body whose members are the payload's
	members    object // that body's members
}

// add gives the member's name, which has prefix before it if name is taken.
func (in *input) add(name, prefix string, schema any, required bool) string {
	for in.properties[name] != nil {
		name = prefix + "_" + name
	}
	in.properties[name] = schema
	if required {
		in.required = append(in.required, name)
	}
	return name
}

// described converts a parameter's schema, and adds what is said beside it.
func (in *input) described(schema any, spec object) object {
	out := in.inline(schema, &in.uses)
	if text := member[string](spec, "description"); text != "" {
		out["description"] = text
	}
	if example := spec["example"]; example != nil {
		out["examples"] = []any{example}
	}
	return out
}

func (in *input) addBody(op *operation, content object, required bool) {
	b, schema := chooseBody(content)
	switch {
	case b.kind == noBody:
	case b.kind >= textBody && len(op.params) == 0 && op.method != "get":
		b.bare, b.key = true, "_payload_base64"
	case b.kind == textBody:
		b.key = in.add("body", "request", object{"type": "string", "description": "The body, as " + b.mediaType + "."}, required)
	case b.kind == binaryBody:
		b.key = in.add("body_base64", "request", base64Schema(), required)
	default:
		in.addStructured(&b, schema, required)
	}
	op.body = b
}

// addStructured makes the body's members those of the payload, where that changes
// the meaning of neither. Otherwise the body is one member.
func (in *input) addStructured(b *body, schema any, required bool) {
	in.files = b.kind == multipartBody
	converted := in.inline(schema, &in.uses)
	members := object{}
	isObject := in.collect(schema, members, map[string]bool{}) || schema == nil
	if in.files {
		b.files = map[string]bool{}
		for name, field := range members {
			resolved, _ := in.doc.follow(field) // the conversion reports it
			items, _ := in.doc.follow(resolved["items"])
			b.files[name] = isBinary(resolved) || isBinary(items)
		}
	}
	clash := slices.ContainsFunc(keys(in.properties), func(name string) bool { return members[name] != nil })
	if !isObject || clash || len(in.properties) > 0 && !in.admitsOthers(schema) {
		b.key = in.add("body", "request", converted, required)
		return
	}
	in.flat, in.members = converted, members
}

// collect gathers the members of a schema and its parts, and reports whether it
// takes only objects.
func (in *input) collect(value any, members object, seen map[string]bool) bool {
	schema, _ := value.(object)
	for _, name := range member[[]any](schema, "required") {
		if name := scalar(name); members[name] == nil {
			members[name] = true
		}
	}
	maps.Copy(members, member[object](schema, "properties"))
	isObject := schema["properties"] != nil || schema["required"] != nil || schema["additionalProperties"] != nil
	if ref := member[string](schema, "$ref"); ref != "" {
		if _, done := seen[ref]; !done {
			seen[ref] = true
			target, _ := in.doc.target(ref) // the conversion reports it
			seen[ref] = in.collect(target, members, seen)
		}
		isObject = isObject || seen[ref]
	}
	for _, keyword := range combinators {
		parts, objects := member[[]any](schema, keyword), 0
		for _, part := range parts {
			if in.collect(part, members, seen) {
				objects++
			}
		}
		isObject = isObject || objects > 0 && (keyword == "allOf" || objects == len(parts))
	}
	if types := typesOf(schema); types != nil {
		return slices.Equal(slices.DeleteFunc(types, func(t any) bool { return t == "null" }), []any{"object"})
	}
	return isObject
}

// admitsOthers reports whether parameters can be listed among a body's properties
// with no other rule of the body applying to them.
func (in *input) admitsOthers(value any) bool {
	schema, _ := in.doc.follow(value)
	return schema["properties"] != nil && !slices.ContainsFunc(
		[]string{"allOf", "anyOf", "oneOf", "not", "minProperties", "maxProperties", "propertyNames", "patternProperties"},
		func(keyword string) bool { return schema[keyword] != nil })
}

// namePathParams keeps the path's names apart from the payload's, since vfs takes
// a member with such a name for a repeat of the path's value.
func (in *input) namePathParams(r route) {
	taken := object{}
	maps.Copy(taken, in.properties)
	maps.Copy(taken, in.members)
	for _, p := range r.params() {
		p.key = notInName.ReplaceAllString(p.name, "_")
		if in.flat != nil && len(in.members) == 0 { // the body may have any member
			p.key = "path_" + p.key
		}
		for taken[p.key] != nil {
			p.key = "path_" + p.key
		}
		taken[p.key] = true
	}
}

func (in *input) schema() (json.RawMessage, error) {
	out := in.flat
	if out == nil {
		out = object{"type": "object", "additionalProperties": false}
	}
	if len(in.properties) > 0 {
		maps.Copy(in.properties, member[object](out, "properties"))
		out["properties"] = in.properties
	}
	if len(in.required) > 0 {
		out["required"] = append(in.required, member[[]any](out, "required")...)
	}
	if definitions := in.definitions(&in.uses); len(definitions) > 0 {
		out["$defs"] = definitions
	}
	return encodeJSON(out), in.err
}
