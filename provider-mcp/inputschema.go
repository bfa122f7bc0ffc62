package providermcp

import (
	"bytes"
	"encoding/json"
	"regexp"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

type inputSchema struct {
	enforced json.RawMessage
	// acceptsNone is whether {} passes, which "required" at the top does not settle.
	acceptsNone    bool
	namesArguments bool
}

func readInputSchema(source json.RawMessage) (inputSchema, error) {
	if len(source) == 0 || string(source) == "null" {
		source = json.RawMessage(`{"type":"object"}`)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	if err != nil {
		return inputSchema{}, err
	}
	schema, err := compile(document)
	if err != nil && dropForeignPatterns(document) {
		source, _ = json.Marshal(document) // it was just decoded
		schema, err = compile(document)
	}
	if err != nil {
		return inputSchema{}, err
	}
	in := inputSchema{enforced: source, acceptsNone: schema.Validate(map[string]any{}) == nil, namesArguments: len(schema.Properties) > 0}
	top, _ := document.(map[string]any)
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf", "patternProperties", "additionalProperties"} {
		in.namesArguments = in.namesArguments || top[keyword] != nil && top[keyword] != false
	}
	return in, nil
}

func compile(document any) (*jsonschema.Schema, error) {
	const name = "urn:inputSchema"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // a server's $ref must reach no file and no network
	if err := compiler.AddResource(name, document); err != nil {
		return nil, err
	}
	return compiler.Compile(name)
}

// dropForeignPatterns removes the patterns that Go cannot compile, such as the
// look-aheads in zod's e-mail address, so that the rest is still enforced.
func dropForeignPatterns(node any) (dropped bool) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			dropped = dropForeignPatterns(child) || dropped
		}
	case map[string]any:
		for keyword, child := range node {
			if pattern, ok := child.(string); ok && keyword == "pattern" {
				if _, err := regexp.Compile(pattern); err != nil {
					delete(node, keyword)
					dropped = true
				}
			} else if keyword != "const" && keyword != "enum" && keyword != "not" { // there, less would mean stricter
				dropped = dropForeignPatterns(child) || dropped
			}
		}
	}
	return dropped
}
