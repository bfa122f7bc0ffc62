package vfs

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// jsonObject is a decoded JSON object, such as a schema.
type jsonObject = map[string]any

// payloadForm is what a mount's schema and its free-form help say of its payload.
type payloadForm struct {
	mount       *mount
	schema      jsonObject
	examples    []any
	description string
}

// firstJSON decodes the value that text starts with; nil if there is none.
func firstJSON(text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// memberAs is a member of an object if it has that type, else the zero value.
func memberAs[T any](object jsonObject, key string) T {
	value, _ := object[key].(T)
	return value
}

func stringsAt(object jsonObject, key string) (texts []string) {
	for _, item := range memberAs[[]any](object, key) {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func payloadFormOf(m *mount) payloadForm {
	form := payloadForm{mount: m}
	// Free-form help may hold JSON, after some words or not.
	help, _ := firstJSON(m.entry.Schema[max(0, strings.IndexByte(m.entry.Schema, '{')):]).(jsonObject)
	switch {
	case help == nil:
	case help["example"] != nil || help["examples"] != nil || stringsAt(help, "required") != nil ||
		memberAs[jsonObject](help, "properties") != nil || help["type"] == "object":
		form.schema, form.examples, form.description = help, examplesIn(help), memberAs[string](help, "description")
	case payloadNoun(m.entry) == "JSON":
		form.examples = []any{help}
	default:
		form.examples = []any{jsonLine(help)}
	}
	if schema, ok := firstJSON(string(m.entry.InputSchema)).(jsonObject); ok {
		form.schema, form.examples = schema, append(examplesIn(schema), form.examples...)
		form.description = cmp.Or(form.description, memberAs[string](schema, "description"))
	}
	return form
}

func examplesIn(schema jsonObject) []any {
	examples := slices.Clone(memberAs[[]any](schema, "examples"))
	for _, key := range []string{"example", "default"} {
		if value := schema[key]; value != nil {
			examples = append(examples, value)
		}
	}
	return examples
}

// params names the members of a JSON payload that the writer must or may give: the
// required first, then the optional with a question mark.
func (f payloadForm) params() (names []string) {
	if payloadNoun(f.mount.entry) != "JSON" {
		return nil
	}
	schema := newSampler(f.schema, 0, false).flatten(f.schema)
	required := stringsAt(schema, "required")
	optional := append(stringsAt(schema, "params"), slices.Sorted(maps.Keys(memberAs[jsonObject](schema, "properties")))...)
	if len(required)+len(optional) == 0 && len(f.examples) > 0 {
		example, _ := f.examples[0].(jsonObject)
		required = slices.Sorted(maps.Keys(example))
	}
	seen := map[string]bool{}
	for _, name := range f.mount.pattern.Names() {
		seen[name] = true
	}
	for i, name := range slices.Concat(required, optional) {
		if seen[name] {
			continue
		}
		if seen[name] = true; i >= len(required) {
			name += "?"
		}
		names = append(names, name)
	}
	return names
}

// example returns a payload for the file at a place, and whether the file takes it.
func (f payloadForm) example(at place) (payload string, fits bool) {
	if payloadNoun(f.mount.entry) != "JSON" {
		return f.textExample(), true
	}
	candidates := slices.Clone(f.examples)
	for branch := range triedBranches {
		for _, hinted := range []bool{true, false} {
			candidates = append(candidates, newSampler(f.schema, branch, hinted).sample(f.schema, "object"))
		}
	}
	// Last comes an object whatever the type, as free-form help may give any, and
	// with a member, as an empty one may fit several alternatives of a oneOf.
	plain := newSampler(f.schema, 0, false)
	filled := plain.flatten(f.schema)
	filled["minProperties"] = json.Number("1")
	candidates = append(candidates, plain.object(filled))
	checker := &at.mount.node.(*api).schema
	for _, candidate := range candidates {
		object, ok := candidate.(jsonObject)
		if !ok {
			continue
		}
		object = maps.Clone(object)
		for _, name := range at.mount.pattern.Names() {
			delete(object, name)
		}
		text := jsonLine(object)
		if checker.check(at, []byte(text)) == nil {
			return text, true
		}
		payload = cmp.Or(payload, text)
	}
	return cmp.Or(payload, "{}"), false
}

// textExample also takes the text out of an example that shows it as the one
// parameter beside those of the path.
func (f payloadForm) textExample() string {
	for _, example := range f.examples {
		if object, ok := example.(jsonObject); ok {
			for _, name := range f.mount.pattern.Names() {
				delete(object, name)
			}
			if values := slices.Collect(maps.Values(object)); len(values) == 1 {
				example = values[0]
			}
		}
		if text, _ := example.(string); strings.TrimSpace(text) != "" && !strings.Contains(text, "\x00") {
			return text
		}
	}
	return sampleText
}

func jsonLine(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it holds only what JSON can
	return strings.TrimSuffix(text.String(), "\n")
}
