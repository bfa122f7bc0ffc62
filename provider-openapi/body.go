package provideropenapi

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"mime"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"strings"
)

// bodyKind is how a body is written, the most convenient first.
type bodyKind uint8

const (
	noBody bodyKind = iota
	jsonBody
	formBody
	multipartBody
	textBody
	binaryBody
)

// body says how a payload becomes a request's body.
type body struct {
	kind      bodyKind
	mediaType string
	key       string          // the payload's member that holds it; empty if its members are the payload's
	bare      bool            // the file takes the bytes themselves
	encoding  object          // of a form's fields
	files     map[string]bool // the fields of a multipart body that come as base64
}

func kindOf(mediaType string) bodyKind {
	switch name, _, _ := mime.ParseMediaType(mediaType); {
	case strings.HasSuffix(name, "/json") || strings.HasSuffix(name, "+json"):
		return jsonBody
	case name == "application/x-www-form-urlencoded":
		return formBody
	case name == "multipart/form-data":
		return multipartBody
	case strings.HasPrefix(name, "text/") || strings.HasSuffix(name, "xml"):
		return textBody
	}
	return binaryBody
}

// chooseBody picks among the media types of a request, and gives its schema.
func chooseBody(content object) (b body, schema any) {
	for _, mediaType := range keys(content) {
		media, kind := member[object](content, mediaType), kindOf(mediaType)
		if mediaType == "*/*" && media["schema"] != nil && !isBinary(member[object](media, "schema")) {
			kind = jsonBody
		}
		if b.kind == noBody || kind < b.kind || mediaType == "application/json" {
			b, schema = body{kind: kind, mediaType: mediaType, encoding: member[object](media, "encoding")}, media["schema"]
		}
	}
	if strings.Contains(b.mediaType, "*") {
		b.mediaType = cmp.Or(map[bodyKind]string{jsonBody: "application/json", textBody: "text/plain"}[b.kind], "application/octet-stream")
	}
	return b, schema
}

func isBinary(schema object) bool {
	return schema["format"] == "binary" || schema["contentMediaType"] != nil && schema["contentEncoding"] == nil
}

func (b body) encode(value any) (data []byte, mediaType string, err error) {
	fields, isObject := value.(object)
	switch {
	case b.kind == jsonBody:
		return encodeJSON(value), b.mediaType, nil
	case b.kind == textBody && !b.bare:
		return []byte(scalar(value)), b.mediaType, nil
	case b.kind >= textBody:
		data, err = decodeBytes(b.key, value)
		return data, b.mediaType, err
	case !isObject:
		return nil, "", fmt.Errorf("%s must be an object, as it is sent as a form", b.key)
	case b.kind == multipartBody:
		return b.multipart(fields)
	}
	form := url.Values{}
	for name, field := range fields {
		spec := member[object](b.encoding, name)
		p := parameter{name: name, key: name, in: "query", asJSON: kindOf(member[string](spec, "contentType")) == jsonBody}
		p.setStyle(spec)
		if field != nil {
			if err := p.addToQuery(form, field); err != nil {
				return nil, "", err
			}
		}
	}
	return []byte(form.Encode()), b.mediaType, nil
}

func decodeBytes(name string, value any) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(scalar(value))
	if _, isText := value.(string); err != nil || !isText {
		return nil, fmt.Errorf("%s must be base64", name)
	}
	return data, nil
}

func (b body) multipart(fields object) ([]byte, string, error) {
	var out bytes.Buffer // writing to it cannot fail
	form := multipart.NewWriter(&out)
	for _, name := range keys(fields) {
		items, isList := fields[name].([]any)
		if !isList && fields[name] != nil {
			items = []any{fields[name]}
		}
		for _, item := range items {
			header, data, err := b.part(name, item)
			if err != nil {
				return nil, "", err
			}
			part, _ := form.CreatePart(header)
			_, _ = part.Write(data)
		}
	}
	_ = form.Close()
	return out.Bytes(), form.FormDataContentType(), nil
}

func (b body) part(name string, value any) (header textproto.MIMEHeader, data []byte, err error) {
	mediaType, _, _ := strings.Cut(member[string](member[object](b.encoding, name), "contentType"), ",")
	if strings.ContainsAny(mediaType, "*\r\n") {
		mediaType = ""
	}
	disposition := mime.FormatMediaType("form-data", map[string]string{"name": name})
	data = []byte(scalar(value))
	if members, isObject := value.(object); b.files[name] {
		filename := cmp.Or(member[string](members, "filename"), name)
		if isObject {
			value = members["base64"]
		}
		data, err = decodeBytes(name, value)
		disposition = multipart.FileContentDisposition(name, filename)
		mediaType = cmp.Or(mediaType, "application/octet-stream")
	} else if isObject {
		mediaType = cmp.Or(mediaType, "application/json")
	}
	header = textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if mediaType != "" {
		header.Set("Content-Type", mediaType)
	}
	return header, data, err
}
