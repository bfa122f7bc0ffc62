package vfs

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func compileSchema(source []byte) (*jsonschema.Schema, error) {
	// Against a name with no path, such as a URN, any relative $ref would be the schema itself.
	const name = "mount:///inputSchema"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	// With no loader for any scheme, a $ref reaches neither files nor the network.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(name, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(name)
	if err != nil {
		return nil, errors.New(strings.Join(strings.Fields(err.Error()), " "))
	}
	return schema, nil
}

// lazySchema compiles at the first payload, as most of a large tree gets none.
type lazySchema struct {
	compiled atomic.Pointer[jsonschema.Schema]
}

// check judges a payload for the file at a place. A parameter of the path counts
// as a member if the schema names it, and else is left out, so that a schema
// may require it, or forbid what it does not know.
func (s *lazySchema) check(at place, payload []byte) error {
	source := at.mount.entry.InputSchema
	if len(source) == 0 {
		return nil
	}
	schema := s.compiled.Load()
	if schema == nil {
		schema, _ = compileSchema(source) // it compiled when it was mounted
		s.compiled.Store(schema)
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(payload))
	if object, ok := value.(map[string]any); ok {
		for name, text := range at.mount.pattern.Bind(at.path) {
			if rules := memberRules(nil, schema, name, map[*jsonschema.Schema]bool{}); len(rules) > 0 {
				object[name] = typed(text, rules)
			} else {
				delete(object, name)
			}
		}
		err = schema.Validate(object)
	}
	if err == nil {
		return nil
	}
	faults := []string{err.Error()}
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		faults = schemaFaults(nil, invalid)
	}
	return Errorf(syscall.EINVAL, "the payload does not fit the file's schema: %.2000s; nothing was sent", few(faults))
}

// memberRules collects what a schema says of one member of its object. A nil
// rule only requires it.
func memberRules(rules []*jsonschema.Schema, s *jsonschema.Schema, name string, seen map[*jsonschema.Schema]bool) []*jsonschema.Schema {
	if s == nil || seen[s] {
		return rules
	}
	seen[s] = true
	if rule, ok := s.Properties[name]; ok || slices.Contains(s.Required, name) {
		rules = append(rules, rule)
	}
	for _, part := range slices.Concat([]*jsonschema.Schema{s.Ref, s.If, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf) {
		rules = memberRules(rules, part, name, seen)
	}
	return rules
}

// typed gives a path's text as the number or the boolean that it spells, where
// a rule wants that and not the text.
func typed(text string, rules []*jsonschema.Schema) any {
	value, _ := jsonschema.UnmarshalJSON(strings.NewReader(text))
	switch value.(type) {
	case json.Number, bool:
		if slices.ContainsFunc(rules, func(rule *jsonschema.Schema) bool {
			return rule != nil && rule.Validate(text) != nil && rule.Validate(value) == nil
		}) {
			return value
		}
	}
	return text
}

// schemaFaults lists the innermost causes, which name the fields.
func schemaFaults(faults []string, err *jsonschema.ValidationError) []string {
	if len(err.Causes) == 0 {
		return append(faults, strings.TrimPrefix(err.Error(), "at '': "))
	}
	for _, cause := range err.Causes {
		faults = schemaFaults(faults, cause)
	}
	return faults
}
