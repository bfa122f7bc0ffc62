package webdav

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	xmlHeader    = `<?xml version="1.0" encoding="utf-8"?>` + "\n"
	xmlNamespace = "http://www.w3.org/XML/1998/namespace"
	davNamespace = "DAV:"

	maxXMLBytes = 128 << 10
	maxXMLDepth = 64
)

// element is a node of a request's XML. It keeps its prefixes, which
// xml.Decoder.Token would drop, since a stored property must come back as it was.
type element struct {
	name     xml.Name         // with its namespace
	start    xml.StartElement // as it was written
	declared map[string]string
	parent   *element
	children []*element
	// text is what comes before the first child, and tail what comes after this element.
	text, tail []byte
}

// readXML returns the root of the body, which must be DAV:'s root, or nil if there is no body.
func (q *request) readXML(root string) (*element, error) {
	body, err := io.ReadAll(http.MaxBytesReader(q.w, q.body, maxXMLBytes))
	if err != nil {
		return nil, bodyFailure(err)
	}
	top, err := parseXML(body)
	switch {
	case err != nil:
		return nil, invalid("the body is not usable XML: %v", err)
	case top != nil && !top.is(root):
		return nil, invalid(`the body of %s must be a <%s> in the namespace "DAV:"`, q.r.Method, root)
	}
	return top, nil
}

func parseXML(body []byte) (*element, error) {
	body, _, err := transform.Bytes(utf.BOMOverride(transform.Nop), body)
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.CharsetReader = func(label string, decoded io.Reader) (io.Reader, error) {
		if !strings.EqualFold(label, "utf-16") && !strings.EqualFold(label, "us-ascii") {
			return nil, errors.New("use UTF-8")
		}
		return decoded, nil
	}
	document := &element{}
	for at, depth := document, 0; ; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return document.root(at)
		} else if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth > maxXMLDepth {
				return nil, fmt.Errorf("elements are nested more than %d deep", maxXMLDepth)
			}
			if at, err = at.open(token); err != nil {
				return nil, err
			}
		case xml.EndElement:
			if at == document || token.Name != at.start.Name {
				return nil, fmt.Errorf("</%s> closes no open element", qualified(token.Name))
			}
			at, depth = at.parent, depth-1
		case xml.CharData:
			text := &at.text
			if len(at.children) > 0 {
				text = &at.children[len(at.children)-1].tail
			}
			*text = append(*text, token...)
		case xml.Directive:
			return nil, errors.New("a DOCTYPE is not accepted")
		}
	}
}

// root checks the document once it has ended at the element at.
func (e *element) root(at *element) (*element, error) {
	switch {
	case at != e:
		return nil, fmt.Errorf("<%s> is not closed", qualified(at.start.Name))
	case len(bytes.TrimSpace(e.text)) > 0, len(e.children) > 1, len(e.children) == 1 && len(bytes.TrimSpace(e.children[0].tail)) > 0:
		return nil, errors.New("everything must be inside one root element")
	case len(e.children) == 0:
		return nil, nil
	}
	return e.children[0], nil
}

// open adds a child. It refuses what Namespaces in XML forbids and encoding/xml
// lets through, which, once stored, would break a client's parser.
func (e *element) open(start xml.StartElement) (child *element, err error) {
	child = &element{start: start, parent: e}
	e.children = append(e.children, child)
	for _, attr := range start.Attr {
		prefix, declares := declaration(attr.Name)
		if !declares {
			continue
		}
		if prefix != "" && attr.Value == "" || prefix == "xmlns" || (prefix == "xml") != (attr.Value == xmlNamespace) ||
			attr.Value == "http://www.w3.org/2000/xmlns/" || strings.ContainsFunc(attr.Value, unicode.IsSpace) {
			return nil, fmt.Errorf("%s cannot be %q", qualified(attr.Name), attr.Value)
		}
		if child.declared == nil {
			child.declared = map[string]string{}
		}
		child.declared[prefix] = attr.Value
	}
	seen := map[xml.Name]bool{}
	for _, attr := range start.Attr {
		name := attr.Name
		if err = checkName(name); err == nil && name.Space != "" && name.Space != "xmlns" {
			name.Space, err = child.namespace(name.Space)
		}
		if err != nil {
			return nil, err
		}
		if seen[name] {
			return nil, fmt.Errorf("the attribute %s is given twice", qualified(attr.Name))
		}
		seen[name] = true
	}
	if err = checkName(start.Name); err == nil {
		child.name.Local = start.Name.Local
		child.name.Space, err = child.namespace(start.Name.Space)
	}
	return child, err
}

func checkName(name xml.Name) error {
	startsWell := strings.IndexFunc(name.Local, func(r rune) bool { return r == '_' || unicode.In(r, unicode.Lu, unicode.Ll, unicode.Lo) }) == 0
	if !startsWell || strings.Contains(name.Local, ":") {
		return fmt.Errorf("%q is not a name", qualified(name))
	}
	return nil
}

func declaration(attr xml.Name) (prefix string, ok bool) {
	if attr.Space == "xmlns" {
		return attr.Local, true
	}
	return "", attr == xml.Name{Local: "xmlns"}
}

func (e *element) namespace(prefix string) (string, error) {
	for ; e != nil; e = e.parent {
		if space, ok := e.declared[prefix]; ok {
			return space, nil
		}
	}
	switch prefix {
	case "":
		return "", nil
	case "xml":
		return xmlNamespace, nil
	}
	return "", fmt.Errorf("the prefix %q is not declared", prefix)
}

func (e *element) is(davName string) bool {
	return e.name == xml.Name{Space: davNamespace, Local: davName}
}

// child returns the first child with this name in DAV:, or nil, as it does if e is nil.
func (e *element) child(davName string) *element {
	if e != nil {
		for _, child := range e.children {
			if child.is(davName) {
				return child
			}
		}
	}
	return nil
}

// standalone returns the element's XML with the namespaces and the language that it inherits.
func (e *element) standalone() string {
	attrs := map[string]xml.Attr{}
	for at := e; at != nil; at = at.parent {
		for _, attr := range at.start.Attr {
			name := qualified(attr.Name)
			_, declares := declaration(attr.Name)
			if _, hidden := attrs[name]; !hidden && (at == e || declares || name == "xml:lang") {
				attrs[name] = attr
			}
		}
	}
	byName := func(a, b xml.Attr) int { return strings.Compare(qualified(a.Name), qualified(b.Name)) }
	return string(e.appendTo(nil, slices.SortedFunc(maps.Values(attrs), byName)))
}

func (e *element) appendTo(b []byte, attrs []xml.Attr) []byte {
	name := qualified(e.start.Name)
	b = append(append(b, '<'), name...)
	for _, attr := range attrs {
		b = fmt.Appendf(b, ` %s="%s"`, qualified(attr.Name), appendText(nil, attr.Value))
	}
	b = appendText(append(b, '>'), string(e.text))
	for _, child := range e.children {
		b = appendText(child.appendTo(b, child.start.Attr), string(child.tail))
	}
	return fmt.Appendf(b, "</%s>", name)
}

func qualified(written xml.Name) string {
	if written.Space == "" {
		return written.Local
	}
	return written.Space + ":" + written.Local
}

// appendText escapes text. What XML cannot hold becomes U+FFFD.
func appendText(b []byte, text string) []byte {
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '<' || c == '>' || c == '&' || c == '"' {
			buffer := bytes.NewBuffer(b)
			_ = xml.EscapeText(buffer, []byte(text)) // a buffer cannot fail
			return buffer.Bytes()
		}
	}
	return append(b, text...)
}
