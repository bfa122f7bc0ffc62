package jq

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// maxProgram bounds a program, which is compiled recursively.
const maxProgram = 64 << 10

// overrides fill in for what gojq lacks, would sort, or would ask of the host.
// Each is compiled only for a program that has one of its words.
var overrides = []struct{ words, source string }{
	{"_entries", `def to_entries: [keys_unsorted[] as $k | {key: $k, value: .[$k]}]; def with_entries(f): to_entries | map(f) | from_entries;`},
	{"tojson tostring", `def tojson: _tojson; def tostring: if type == "string" then . else _tojson end;`},
	{"localtime", `def localtime: gmtime; def strflocaltime(f): strftime(f);`},
	{"debug", `def debug: ((["DEBUG:", .] | _tojson + "\n" | stderr | empty), .); def debug(m): (m | debug | empty), .;`},
}

// Compile compiles a program, and teaches order its keys.
func Compile(source string, order *Order, options ...gojq.CompilerOption) (*gojq.Code, error) {
	if len(source) > maxProgram {
		return nil, fmt.Errorf("a program can be at most %d bytes", maxProgram)
	}
	query, err := gojq.Parse(cmp.Or(strings.TrimSpace(source), "."))
	if err != nil {
		return nil, fmt.Errorf("syntax error: %w", err)
	}
	order.learn(reflect.ValueOf(query))
	for _, o := range overrides {
		if slices.ContainsFunc(strings.Fields(o.words), func(word string) bool { return strings.Contains(source, word) }) {
			definitions, err := gojq.Parse(o.source + " .")
			if err != nil {
				return nil, err
			}
			query.FuncDefs = append(definitions.FuncDefs, query.FuncDefs...)
		}
	}
	guardNesting(reflect.ValueOf(query))
	return gojq.Compile(query, append(slices.Concat(options, new(nestingGuard).functions()),
		gojq.WithFunction("_tojson", 0, 0, func(v any, _ []any) any {
			text, err := (&Encoder{Order: order}).Text(v)
			if err != nil {
				return err
			}
			return text
		}),
		gojq.WithFunction("keys_unsorted", 0, 0, func(v any, _ []any) any {
			keys := []any{}
			switch v := v.(type) {
			case map[string]any:
				for _, key := range order.keys(v) {
					keys = append(keys, key)
				}
			case []any:
				for i := range v {
					keys = append(keys, i)
				}
			default:
				return fmt.Errorf("%s (%s) has no keys", gojq.TypeOf(v), gojq.Preview(v))
			}
			return keys
		}),
	)...)
}
