package config

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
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
