package websocket

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/skills-fs/skills-fs/vfs"
)

// maxID bounds an id or a sub_id, which is sent back in many messages.
const maxID = 256

// request is a message from the client. It is read with version 2 of the JSON
// package, as version 1 replaces text that is not UTF-8 without a word.
type request struct {
	batched bool // it is an op of a batch

	Op         string         `json:"op"`
	ID         jsontext.Value `json:"id"`
	Path       string         `json:"path"`
	Data       jsontext.Value `json:"data"`
	DataBase64 []byte         `json:"data_base64"`
	Prefix     string         `json:"prefix"`
	SubID      jsontext.Value `json:"sub_id"`
	Ops        jsontext.Value `json:"ops"`

	Append      bool `json:"append"`
	Exclusive   bool `json:"exclusive"`
	Recursive   bool `json:"recursive"`
	Shared      bool `json:"shared"`
	NoWait      bool `json:"nowait"`
	StopOnError bool `json:"stop_on_error"`

	payload []byte     // what data, data_base64 or the binary message holds
	batch   []*request // what ops holds
	size    int64      // the bytes that it arrived in
	fault   error      // why it is only to be refused
}

// A misspelt "append" would otherwise replace the file.
var strict = json.RejectUnknownMembers(true)

func invalid(format string, args ...any) error { return vfs.Errorf(syscall.EINVAL, format, args...) }

// parse never fails: a bad message gives a request with a fault. The result does not refer to message.
func parse(message []byte, maxBatch int) *request {
	message = bytes.TrimPrefix(message, []byte("\uFEFF")) // a file of requests may start with one
	req, err := decode(message)
	if err == nil && req.Op == opBatch {
		err = req.decodeBatch(maxBatch)
	}
	if err != nil {
		return salvage(message).spoil(err)
	}
	req.size = int64(len(message))
	return req
}

func (req *request) spoil(fault error) *request {
	if req.fault == nil {
		req.fault = fault
	}
	return req
}

func decode(message []byte) (*request, error) {
	req := new(request)
	if err := json.Unmarshal(message, req, strict); err != nil {
		return nil, explain(err)
	}
	// A client that writes every member of a struct has null or "" for those that it does not use.
	for _, member := range [...]*jsontext.Value{&req.ID, &req.SubID, &req.Data, &req.Ops} {
		if member.Kind() == 'n' || member != &req.Data && string(*member) == `""` {
			*member = nil
		}
	}
	if req.SubID != nil {
		_ = req.SubID.Format() // so that a string has one spelling; it is known to be valid
	}
	op, known := operations[req.Op]
	switch hasData := req.Data != nil || req.DataBase64 != nil; {
	case !known:
		return nil, invalid("%.40q is not an op; use one of %s", req.Op, strings.Join(slices.Sorted(maps.Keys(operations)), ", "))
	case req.ID != nil && !isID(req.ID) || req.SubID != nil && !isID(req.SubID):
		return nil, invalid("an id or a sub_id is a string or a number, of at most %d bytes", maxID)
	case op.needsPath && req.Path == "":
		return nil, invalid("%s needs a path", req.Op)
	case op.data != "" && !hasData:
		return nil, invalid("%s needs %s in data", req.Op, op.data)
	case req.Data != nil && req.DataBase64 != nil:
		return nil, invalid("give data or data_base64, not both")
	}
	err := req.decodeData()
	if err == nil && op.data == "" && len(req.payload) > 0 {
		err = invalid("%s takes no data", req.Op)
	}
	return req, err
}

func isID(v jsontext.Value) bool { return (v.Kind() == '"' || v.Kind() == '0') && len(v) <= maxID }

// decodeData takes a string as the text that it holds, and any other value as it is spelt.
func (req *request) decodeData() (err error) {
	switch {
	case req.Data == nil:
		req.payload = req.DataBase64
	case req.Data.Kind() == '"':
		req.payload, err = jsontext.AppendUnquote(nil, req.Data)
	default:
		req.payload = req.Data
	}
	req.Data, req.DataBase64 = nil, nil
	return err
}

// decodeBatch checks every op, so that a batch with a bad one does nothing.
func (req *request) decodeBatch(limit int) error {
	if req.Ops.Kind() != '[' {
		return invalid("batch needs a list of requests in ops")
	}
	list := jsontext.NewDecoder(bytes.NewBuffer(req.Ops))
	_, err := list.ReadToken()
	for err == nil && list.PeekKind() != ']' {
		if len(req.batch) == limit {
			return vfs.Errorf(syscall.EFBIG, "a batch holds at most %d ops; nothing was done, so split it", limit)
		}
		var text jsontext.Value
		var op *request
		if text, err = list.ReadValue(); err == nil {
			op, err = decode(text)
		}
		if err == nil && operations[op.Op].alone {
			err = invalid("%s cannot be in a batch", op.Op)
		}
		req.batch = append(req.batch, op)
	}
	if req.Ops = nil; err != nil {
		return invalid("op %d of the batch: %s; nothing was done", len(req.batch), reasonOf(err))
	}
	return nil
}

// explain words an error for someone who has never seen our types.
func explain(err error) error {
	wrong, wellFormed := errors.AsType[*json.SemanticError](err)
	switch {
	case !wellFormed:
		return invalid("the message is not valid JSON: %.200s", strings.TrimPrefix(err.Error(), "jsontext: "))
	case wrong.JSONPointer == "":
		return invalid(`a request is a JSON object, such as {"op": "list", "path": "/"}`)
	case errors.Is(err, json.ErrUnknownName):
		return invalid("a request has no member %.40q; check its spelling", wrong.JSONPointer.LastToken())
	case wrong.JSONPointer == "/data_base64":
		return invalid("data_base64 must be a string of padded base64")
	}
	return invalid("%s must be a %v", wrong.JSONPointer.LastToken(), wrong.GoType)
}

// salvage finds what it can of the op and the id of a bad message, so that the
// client can tell which of its requests was refused.
func salvage(message []byte) *request {
	req := new(request)
	members := jsontext.NewDecoder(bytes.NewBuffer(message), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if open, err := members.ReadToken(); err != nil || open.Kind() != '{' {
		return req
	}
	for {
		token, err := members.ReadToken()
		if err != nil || token.Kind() != '"' {
			return req
		}
		name := token.String()
		switch value, err := members.ReadValue(); {
		case err != nil || members.InputOffset() == int64(len(message)): // a number at the very end may be cut short
			return req
		case !isID(value) || !value.IsValid() || string(value) == `""`:
		case name == "id":
			req.ID = value.Clone()
		case name == "op":
			_ = json.Unmarshal(value, &req.Op) // a number names no op
		}
	}
}
