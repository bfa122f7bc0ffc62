package webdav

import (
	"bytes"
	"encoding/json"
	"mime"
	"net/http"
	"path"
)

const (
	jsonType   = "application/json"
	xmlType    = "application/xml; charset=utf-8"
	textType   = "text/plain; charset=utf-8"
	binaryType = "application/octet-stream"
)

const (
	// No page runs script or loads anything, since even an image's URL could be that of a stream.
	indexPolicy = "default-src 'none'; style-src 'unsafe-inline'"
	// A served page also gets an origin of its own. The index keeps ours, or
	// following its links would count as a request from another site.
	contentPolicy = "sandbox; " + indexPolicy
)

// describeBody sets the headers that every body has.
func (q *request) describeBody(mediaType string) {
	q.set("Content-Type", mediaType)
	q.set("X-Content-Type-Options", "nosniff")
	q.set("Cache-Control", "private, no-cache")
	if mediaType != jsonType && mediaType != textType { // which, unsniffed, are never pages
		q.set("Content-Security-Policy", contentPolicy)
	}
}

// typeByName is empty if the name does not tell.
func typeByName(name string) string {
	if ext := path.Ext(name); ext != "" {
		return mime.TypeByExtension(ext)
	}
	return ""
}

// typeOf gives the type of a file that starts with content.
func typeOf(name string, content []byte) string {
	if named := typeByName(name); named != "" {
		return named
	}
	// Validating a large result would cost more than sending it.
	const probe = 128
	if text := bytes.TrimSpace(content); len(text) > 0 && (text[0] == '{' || text[0] == '[') {
		if len(text) <= probe && json.Valid(text) || len(text) > probe && looksJSON(text) {
			return jsonType
		}
		if bytes.HasPrefix(text, []byte(`{"`)) { // such as JSON lines
			return textType
		}
	}
	return http.DetectContentType(content)
}

func looksJSON(text []byte) bool {
	first := bytes.TrimLeft(text, "{[ \t\r\n")
	return text[len(text)-1] == text[0]+2 && len(first) > 0 && first[0] == '"' // "}" is "{"+2, as "]" is "["+2
}
