package vfs

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"syscall"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func compileSchema(source []byte) (*jsonschema.Schema, error) {
	const name = "urn:inputSchema"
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
	once     sync.Once
	compiled *jsonschema.Schema
}

func (s *lazySchema) check(source, payload []byte) error {
	if len(source) == 0 {
		return nil
	}
	s.once.Do(func() { s.compiled, _ = compileSchema(source) }) // it compiled when it was mounted
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(payload))
	if err == nil {
		err = s.compiled.Validate(value)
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
