package vfs_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInputSchema(t *testing.T) {
	const integerID = `{"required": ["id"], "properties": {"id": {"type": "integer", "minimum": 5}}}`
	for _, c := range []struct{ schema, path, payload, refusal string }{
		{`{"required": ["text"]}`, "/7/send", `{"text": ""}`, ""},
		{`{"required": ["text"]}`, "/7/send", `{"text": ""} {}`, "'text'"},
		{`{"required": ["text"]}`, "/7/send", "\n", "'text'"},
		{`{"properties": {"n": {"maximum": 9007199254740992}}}`, "/7/send", `{"n": 9007199254740993}`, "/n"},
		{`{"required": ["id"]}`, "/7/send", `{}`, ""},
		{integerID, "/7/send", `{}`, ""},
		{integerID, "/7/send", `{"id": "7"}`, ""},
		{integerID, "/3/send", `{}`, "/id"},
		{integerID, "/seven/send", `{}`, "/id"},
		{`{"allOf": [{"$ref": "#/$defs/a"}], "$defs": {"a": ` + integerID + `}}`, "/7/send", `{}`, ""},
		{`{"properties": {"id": {"type": "string"}}}`, "/7/send", `{"id": 7}`, ""},
		{`{"required": ["id"], "properties": {"id": {"type": "boolean"}}}`, "/true/send", `{}`, ""},
		{`{"additionalProperties": false}`, "/7/send", `{}`, ""},
		{`{"additionalProperties": false}`, "/7/send", `{"other": 1}`, "other"},
	} {
		t.Run(c.schema+c.path+c.payload, func(t *testing.T) {
			r := newRig(t, guideAction("/:id/send", c.schema))
			if err := r.put(c.path, c.payload); c.refusal == "" {
				require.NoError(t, err)
				require.Len(t, r.seen(), 1)
				assert.Contains(t, r.seen()[0], `"id":"`+strings.Split(c.path, "/")[1]+`"`)
			} else {
				r.fails(syscall.EINVAL, err, c.refusal)
				r.called()
			}
		})
	}
}
