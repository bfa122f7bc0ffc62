package providermcp

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"reflect"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
)

// block is a piece of content, or the content of a resource.
type block struct {
	Type             string
	Text, Data, Blob *string
	Resource         *block
}

func (b block) isText() bool { return b.Type == "text" && b.Text != nil }

// bytes gives the block as a file, if it is one: not a link, say.
func (b block) bytes(s *secrets) (data []byte, ok bool) {
	switch encoded := cmp.Or(b.Data, b.Blob); {
	case b.Resource != nil:
		return b.Resource.bytes(s)
	case encoded != nil && (*encoded != "" || b.Text == nil):
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(*encoded, "=\r\n"))
		return data, err == nil
	case b.Text != nil:
		return []byte(s.scrub(*b.Text)), true
	}
	return nil, false
}

// envelope is what every result has.
type envelope struct{ ResultType string }

func (e envelope) complete() bool { return e.ResultType == "" || e.ResultType == "complete" }

func open(raw json.RawMessage, into interface{ complete() bool }) error {
	if err := json.Unmarshal(raw, into); err != nil || raw[0] != '{' {
		return vfs.Errorf(syscall.EIO, "the MCP server's result is malformed; a tool may still have acted, so check before repeating it")
	}
	if !into.complete() {
		return vfs.Errorf(syscall.ENOTSUP, "the MCP server did not finish the call: it wants more from its client, which a file cannot give")
	}
	return nil
}

// asJSON is the form of whatever would lose something in any other.
func asJSON(raw json.RawMessage, s *secrets) []byte {
	return append([]byte(s.scrub(string(raw))), '\n')
}

func toolResult(raw json.RawMessage, s *secrets) ([]byte, error) {
	var r struct {
		envelope
		Content           []block
		StructuredContent json.RawMessage
		IsError           bool
	}
	if err := open(raw, &r); err != nil {
		return nil, err
	}
	var texts []string
	for _, b := range r.Content {
		if b.isText() {
			texts = append(texts, *b.Text)
		}
	}
	text, onlyText := strings.Join(texts, "\n"), len(texts) == len(r.Content)
	structured := len(r.StructuredContent) > 0 && string(r.StructuredContent) != "null" && !wraps(r.StructuredContent, r.Content)
	switch {
	case r.IsError:
		return nil, vfs.Errorf(syscall.EIO, "the tool failed: %s", s.quote(cmp.Or(text, string(r.StructuredContent), "it gave no reason")))
	case structured && onlyText:
		return asJSON(r.StructuredContent, s), nil
	case onlyText:
		return []byte(s.scrub(text)), nil
	case !structured && len(r.Content) == 1:
		if data, ok := r.Content[0].bytes(s); ok {
			return data, nil
		}
	}
	return asJSON(raw, s), nil
}

// wraps reports whether structured content is just the one block in an object,
// as servers give it whose tool returns a string or an image.
func wraps(structured json.RawMessage, content []block) bool {
	var members map[string]json.RawMessage
	if len(content) != 1 || json.Unmarshal(structured, &members) != nil || len(members) != 1 {
		return false
	}
	for _, member := range members {
		var text string
		if bytes.HasPrefix(member, []byte(`"`)) && json.Unmarshal(member, &text) == nil {
			return content[0].isText() && text == *content[0].Text
		}
		var blocks []block
		return !content[0].isText() && json.Unmarshal(member, &blocks) == nil && reflect.DeepEqual(blocks, content)
	}
	return false
}

func resourceResult(raw json.RawMessage, s *secrets) ([]byte, error) {
	var r struct {
		envelope
		Contents []block
	}
	if err := open(raw, &r); err != nil {
		return nil, err
	}
	if len(r.Contents) == 1 {
		if data, ok := r.Contents[0].bytes(s); ok {
			return data, nil
		}
	}
	return asJSON(raw, s), nil
}

func promptResult(raw json.RawMessage, s *secrets) ([]byte, error) {
	var r struct {
		envelope
		Messages []struct {
			Role    string
			Content block
		}
	}
	if err := open(raw, &r); err != nil {
		return nil, err
	}
	if len(r.Messages) == 1 && r.Messages[0].Role == "user" && r.Messages[0].Content.isText() {
		return []byte(s.scrub(*r.Messages[0].Content.Text)), nil
	}
	return asJSON(raw, s), nil
}
