package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
	"github.com/tailscale/hujson"
)

var update = flag.Bool("update", false, "rewrite skills-fs.schema.json from the reader's tables")

func TestShippedSchemaIsWhatTheReaderTakes(t *testing.T) {
	var want bytes.Buffer
	encoder := json.NewEncoder(&want)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	require.NoError(t, encoder.Encode(wholeSchema()))
	if *update {
		require.NoError(t, os.WriteFile("skills-fs.schema.json", want.Bytes(), 0o644))
		return
	}
	require.JSONEq(t, want.String(), string(Schema()), "run: go test ./config -run ShippedSchema -update")
}

var compiledSchema = sync.OnceValues(func() (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(Schema()))
	compiler := jsonschema.NewCompiler()
	if err := errors.Join(err, compiler.AddResource("mem:schema", document)); err != nil {
		return nil, err
	}
	return compiler.Compile("mem:schema")
})

// validateBySchema is what an editor would say of a file.
func validateBySchema(t testing.TB, text []byte) error {
	compiled, err := compiledSchema()
	require.NoError(t, err)
	plain, err := hujson.Standardize(append(decodeText(text), '\n'))
	require.NoError(t, err)
	var document any
	if json.Unmarshal(plain, &document) != nil { // a number past float64
		document, err = jsonschema.UnmarshalJSON(bytes.NewReader(plain))
		require.NoError(t, err)
	}
	return compiled.Validate(document)
}
