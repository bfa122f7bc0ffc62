package websocket

import (
	"encoding/base64"
	"errors"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/skills-fs/skills-fs/vfs/httpstatus"
)

// reply is a message to the client.
type reply struct {
	op, path  string
	id, subID jsontext.Value
	err       error
	pushed    bool // it answers no request, so it has a code only if it is a failure

	data    []byte
	form    form
	event   *vfs.Event
	results []*reply
	held    int64 // what it counts for in the backlog

	// settle, if there is one, learns whether the reply went out.
	settle func(sent bool)
}

// form is how the data of a reply travels.
type form uint8

const (
	formNone   form = iota
	formText        // as a string, or in base64
	formJSON        // as the JSON that it is
	formBinary      // in the next message
)

func (req *request) failure(err error) *reply {
	return &reply{op: req.Op, id: req.ID, path: req.Path, subID: req.SubID, err: err}
}

func reasonOf(err error) string {
	if failure, ok := errors.AsType[*vfs.Error](err); ok {
		return failure.Message()
	}
	return err.Error()
}

func (r *reply) appendTo(b []byte) []byte {
	b = appendText(append(b, '{'), "op", r.op)
	b = appendJSON(b, "id", r.id)
	b = appendJSON(b, "sub_id", r.subID)
	if r.path != "" {
		b = appendText(b, "path", r.path)
	}
	if !r.pushed || r.err != nil {
		b = strconv.AppendInt(appendKey(b, "code"), int64(httpstatus.Of(r.err)), 10)
	}
	switch {
	case r.err != nil:
		b = appendText(b, "errno", vfs.CodeName(vfs.Code(r.err)))
		b = appendText(b, "error", strings.ToValidUTF8(reasonOf(r.err), "\uFFFD"))
	case r.form == formText:
		b = appendText(b, "data", r.data)
	case r.form == formJSON:
		b = appendJSON(b, "data", r.data)
	case r.form == formBinary:
		b = strconv.AppendInt(appendKey(b, "size"), int64(len(r.data)), 10)
	case r.event != nil:
		b = appendText(append(appendKey(b, "event"), '{'), "path", r.event.Path)
		b = append(appendText(b, "kind", string(r.event.Kind)), '}')
	}
	if r.results != nil {
		b = appendList(appendKey(b, "results"), r.results, (*reply).appendTo)
	}
	return append(b, '}')
}

func appendKey(b []byte, key string) []byte {
	if b[len(b)-1] != '{' {
		b = append(b, ',')
	}
	return append(append(append(b, '"'), key...), '"', ':')
}

func appendJSON(b []byte, key string, value []byte) []byte {
	if value == nil {
		return b
	}
	return append(appendKey(b, key), value...)
}

// appendText adds a member that holds text. What JSON cannot hold goes under
// another key, so that no client can take its base64 for the text itself.
func appendText[T string | []byte](b []byte, key string, text T) []byte {
	if quoted, err := jsontext.AppendQuote(appendKey(b, key), text); err == nil {
		return quoted
	}
	b = append(appendKey(b, key+"_base64"), '"')
	return append(base64.StdEncoding.AppendEncode(b, []byte(text)), '"')
}

func appendList[T any](b []byte, items []T, appendItem func(T, []byte) []byte) []byte {
	b = append(b, '[')
	for i, item := range items {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendItem(item, b)
	}
	return append(b, ']')
}
