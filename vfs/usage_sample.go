package vfs

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	sampleText = "example"
	// triedBranches is how many alternatives of a oneOf or an anyOf are tried.
	triedBranches = 3
	// sampleSteps bounds the work on a schema that is recursive or asks for much.
	sampleSteps = 500
)

// sampler makes a small value for a JSON Schema. It aims at the keywords that
// are common, and leaves it to the validator to say whether it hit.
type sampler struct {
	root   jsonObject
	branch int  // the alternative to take
	hinted bool // use examples and defaults, which do not always fit their schema
	steps  int

	inArray bool
	nth     int // the place of the item being made, where items must differ
}

func newSampler(root jsonObject, branch int, hinted bool) *sampler {
	return &sampler{root: root, branch: branch, hinted: hinted, steps: sampleSteps}
}

// flatten merges into a schema its $ref, its allOf and one of its alternatives.
func (s *sampler) flatten(value any) jsonObject {
	schema, _ := value.(jsonObject)
	flat := jsonObject{}
	if s.steps--; s.steps < 0 {
		return flat
	}
	maps.Copy(flat, schema)
	parts := slices.Clone(memberAs[[]any](schema, "allOf"))
	if ref, ok := schema["$ref"].(string); ok {
		parts = append(parts, s.follow(ref))
	}
	for _, key := range []string{"oneOf", "anyOf"} {
		if choices := memberAs[[]any](schema, key); len(choices) > 0 {
			parts = append(parts, choices[s.branch%len(choices)])
		}
	}
	for _, part := range parts {
		mergeSchema(flat, s.flatten(part))
	}
	return flat
}

func mergeSchema(into, from jsonObject) {
	for key, value := range from {
		switch _, taken := into[key]; {
		case !taken:
			into[key] = value
		case key == "required":
			into[key] = slices.Concat(memberAs[[]any](into, key), memberAs[[]any](from, key))
		case key == "properties":
			properties := jsonObject{}
			maps.Copy(properties, memberAs[jsonObject](into, key))
			for name, property := range memberAs[jsonObject](from, key) {
				if other, both := properties[name]; both {
					property = jsonObject{"allOf": []any{other, property}}
				}
				properties[name] = property
			}
			into[key] = properties
		}
	}
}

// follow resolves a JSON pointer into the schema itself.
func (s *sampler) follow(ref string) (value any) {
	_, pointer, _ := strings.Cut(ref, "#")
	pointer, _ = url.PathUnescape(pointer)
	value = s.root
	for _, token := range strings.Split(pointer, "/")[1:] {
		list, _ := value.([]any)
		object, _ := value.(jsonObject)
		value = object[strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")]
		if i, err := strconv.ParseUint(token, 10, 31); err == nil && int(i) < len(list) {
			value = list[i]
		}
	}
	return value
}

// sample makes a value, of the type usual if the schema implies none.
func (s *sampler) sample(value any, usual string) any {
	schema := s.flatten(value)
	if constant, ok := schema["const"]; ok {
		return constant
	}
	if examples := examplesIn(schema); s.hinted && len(examples) > 0 {
		return examples[0]
	}
	if choices := memberAs[[]any](schema, "enum"); len(choices) > 0 {
		return choices[(max(0, slices.IndexFunc(choices, func(choice any) bool { return choice != nil }))+s.nth)%len(choices)]
	}
	switch kind := cmp.Or(schemaType(schema), usual); kind {
	case "object":
		return s.object(schema)
	case "array":
		return s.array(schema)
	case "integer", "number":
		return sampleNumber(schema, kind == "integer") + float64(s.nth)
	case "boolean":
		return false
	case "null":
		return nil
	}
	return sampleString(schema) + strings.Repeat("x", s.nth)
}

func schemaType(schema jsonObject) string {
	types := slices.DeleteFunc(stringsAt(schema, "type"), func(name string) bool { return name == "null" })
	switch name := memberAs[string](schema, "type"); {
	case name != "":
		return name
	case len(types) > 0:
		return types[0]
	case schema["properties"] != nil || schema["required"] != nil:
		return "object"
	case schema["items"] != nil:
		return "array"
	}
	return ""
}

func (s *sampler) object(schema jsonObject) jsonObject {
	object, properties := jsonObject{}, memberAs[jsonObject](schema, "properties")
	required := stringsAt(schema, "required")
	for i, name := range slices.Concat(required, slices.Sorted(maps.Keys(properties))) {
		if i >= len(required) && float64(len(object)) >= numberAt(schema, "minProperties", 0) {
			break
		}
		property, declared := properties[name]
		if !declared {
			property = schema["additionalProperties"]
		}
		if _, done := object[name]; !done {
			object[name] = s.sample(property, "string")
		}
	}
	return object
}

// array has one item where it may, to show what an item is like, unless it is
// within another: that could go on for ever.
func (s *sampler) array(schema jsonObject) []any {
	leading := slices.Concat(memberAs[[]any](schema, "prefixItems"), memberAs[[]any](schema, "items"))
	count := max(numberAt(schema, "minItems", 0), float64(len(leading)))
	if s.hinted && !s.inArray {
		count = min(max(count, 1), numberAt(schema, "maxItems", math.Inf(1)))
	}
	defer func(inArray bool, nth int) { s.inArray, s.nth = inArray, nth }(s.inArray, s.nth)
	s.inArray = true
	items := []any{}
	for i := 0; float64(i) < count && s.steps > 0; i++ {
		item := schema["items"]
		if i < len(leading) {
			item = leading[i]
		}
		if memberAs[bool](schema, "uniqueItems") {
			s.nth = i
		}
		items = append(items, s.sample(item, "string"))
	}
	return items
}

func numberAt(schema jsonObject, key string, absent float64) float64 {
	if n, err := memberAs[json.Number](schema, key).Float64(); err == nil {
		return n
	}
	return absent
}

// sampleNumber is 1, or else a number near it that the bounds allow.
func sampleNumber(schema jsonObject, whole bool) float64 {
	above, below := numberAt(schema, "exclusiveMinimum", math.Inf(-1)), numberAt(schema, "exclusiveMaximum", math.Inf(1))
	low, high := max(numberAt(schema, "minimum", above), above), min(numberAt(schema, "maximum", below), below)
	step := cmp.Or(numberAt(schema, "multipleOf", 1), 1)
	first, last := math.Ceil(low/step)*step, math.Floor(high/step)*step
	for _, n := range []float64{step, first, first + step, last, last - step, (low + high) / 2} {
		if n >= low && n <= high && n > above && n < below && (!whole || n == math.Trunc(n)) {
			return n
		}
	}
	return 1
}
