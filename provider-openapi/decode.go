package provideropenapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// object is a JSON object. Its numbers are json.Number, and so exact.
type object = map[string]any

// member is the zero value if o has no such member of that type.
func member[T any](o object, key string) T {
	value, _ := o[key].(T)
	return value
}

// flag reads a boolean, also as YAML 1.1 spells it and in quotes. Taking either for
// an absent one would change what is sent.
func flag(o object, key string) (value, set bool) {
	switch written := o[key].(type) {
	case bool:
		return written, true
	case string:
		value, set = spelledFlags[strings.ToLower(written)]
	}
	return value, set
}

var spelledFlags = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func holds(o object, key string) bool {
	value, _ := flag(o, key)
	return value
}

func keys(o object) []string { return slices.Sorted(maps.Keys(o)) }

func decodeJSON(data []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON value")
	}
	return value, nil
}

func encodeJSON(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it holds only what JSON can
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// decodeDocument tries JSON first, which is YAML too but far quicker to read.
func decodeDocument(data []byte) (any, error) {
	text := bytes.TrimPrefix(data, []byte("\uFEFF"))
	value, jsonErr := decodeJSON(text)
	if jsonErr == nil {
		return value, nil
	}
	var node yaml.Node
	err := yaml.Unmarshal(data, &node)
	if startsAsJSON.Match(text) && (err != nil || hasBareText(&node)) {
		if syntax, ok := errors.AsType[*json.SyntaxError](jsonErr); ok {
			jsonErr = fmt.Errorf("line %d: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), jsonErr)
		}
		return nil, fmt.Errorf("it is not valid JSON: %w", jsonErr)
	}
	if err == nil {
		keepText(&node)
		err = node.Decode(&value)
	}
	if err == nil {
		data, err = json.Marshal(value)
	}
	if err != nil {
		return nil, fmt.Errorf("it is neither JSON nor YAML: %w", err)
	}
	return decodeJSON(data)
}

var startsAsJSON = regexp.MustCompile(`^\s*\{\s*["/]`)

// hasBareText reports what YAML makes of a mistake in JSON: a comment becomes
// part of the key after it.
func hasBareText(node *yaml.Node) bool {
	return node.Tag == "!!str" && node.Style == 0 || slices.ContainsFunc(node.Content, hasBareText)
}

// keepText leaves as strings what JSON has no other form for: keys such as 200,
// dates and infinities.
func keepText(node *yaml.Node) {
	if node.Tag == "!!timestamp" || node.Tag == "!!float" && strings.ContainsAny(node.Value, "nN") {
		node.Tag = "!!str"
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Tag != "!!merge" {
			child.Tag = "!!str"
		}
		keepText(child)
	}
}
