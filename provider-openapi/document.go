package provideropenapi

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// maxHops bounds a chain of references that lead only to references.
const maxHops = 64

// document is an OpenAPI document, with the others that it has referred to so far.
type document struct {
	root     object
	location *url.URL
	read     func(*url.URL) ([]byte, error)
	parts    map[string]part
}

type part struct {
	value any
	err   error
}

func (d *document) version() string { return fmt.Sprint(d.root["openapi"]) }

func (d *document) load() error {
	data, err := d.read(d.location)
	if err != nil {
		return fmt.Errorf("cannot read the OpenAPI document: %w", err)
	}
	value, err := decodeDocument(data)
	if err != nil {
		return fmt.Errorf("cannot read the OpenAPI document: %w", err)
	}
	d.root, _ = value.(object)
	d.parts = map[string]part{d.location.String(): {value: value}}
	switch major, _, _ := strings.Cut(d.version(), "."); {
	case d.root["swagger"] != nil:
		return errors.New("the document is Swagger 2.0; convert it to OpenAPI 3")
	case major != "3":
		return errors.New(`the document is not OpenAPI 3.0 or 3.1; name one that has an "openapi" version at its top`)
	}
	return nil
}

// follow gives the object that value is, or that its $ref leads to in the end.
func (d *document) follow(value any) (object, error) {
	for range maxHops {
		o, _ := value.(object)
		ref := member[string](o, "$ref")
		if ref == "" {
			return o, nil
		}
		var err error
		if value, err = d.target(ref); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("its references lead in a circle")
}

var unescapeToken = strings.NewReplacer("~1", "/", "~0", "~")

func (d *document) target(ref string) (any, error) {
	file, pointer, _ := strings.Cut(ref, "#")
	var value any = d.root
	if file != "" {
		p := d.part(file)
		if value = p.value; p.err != nil {
			return nil, fmt.Errorf("cannot follow $ref %q: %w", shortRef(ref), p.err)
		}
	}
	if plain, err := url.PathUnescape(pointer); err == nil {
		pointer = plain
	}
	tokens := strings.Split(pointer, "/")
	for _, token := range tokens[1:] {
		list, _ := value.([]any)
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(list) {
			value = list[i]
		} else {
			o, _ := value.(object)
			value = o[unescapeToken.Replace(token)]
		}
	}
	if value == nil || tokens[0] != "" {
		return nil, fmt.Errorf("$ref %q leads to nothing", shortRef(ref))
	}
	return value, nil
}

// shortRef leaves out the folders and the query, which may come from a secret URL.
func shortRef(ref string) string {
	file, pointer, _ := strings.Cut(ref, "#")
	file, _, _ = strings.Cut(file, "?")
	return strings.TrimSuffix(file[strings.LastIndex(file, "/")+1:]+"#"+pointer, "#")
}

func (d *document) part(file string) part {
	location, err := d.location.Parse(file)
	if err != nil {
		return part{err: errors.New("it is not a URL")}
	}
	p, done := d.parts[location.String()]
	if done {
		return p
	}
	if len(d.parts) >= maxParts {
		return part{err: fmt.Errorf("the document has more than %d files", maxParts)}
	}
	var data []byte
	if data, p.err = d.read(location); p.err == nil {
		p.value, p.err = decodeDocument(data)
		anchor(p.value, location)
	}
	d.parts[location.String()] = p
	return p
}

// anchor makes the references of another file mean the same from the main one.
func anchor(value any, location *url.URL) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			anchor(item, location)
		}
	case object:
		for _, item := range value {
			anchor(item, location)
		}
		if ref, ok := value["$ref"].(string); ok {
			if absolute, err := location.Parse(ref); err == nil {
				value["$ref"] = absolute.String()
			}
		}
	}
}

// servers lists the URLs that the document, a path or an operation names.
func servers(owner object) (urls []string) {
	for _, item := range member[[]any](owner, "servers") {
		server, _ := item.(object)
		text, variables := member[string](server, "url"), member[object](server, "variables")
		for name := range variables {
			text = strings.ReplaceAll(text, "{"+name+"}", fmt.Sprint(member[object](variables, name)["default"]))
		}
		urls = append(urls, text)
	}
	return urls
}

func (d *document) defaultBase(hasHeaders bool) (string, error) {
	base, err := d.location.Parse(append(servers(d.root), "/")[0])
	switch {
	case err != nil || !isWeb(base) || strings.Contains(base.Path, "{"):
		return "", errors.New("the document does not say where the service is; set baseUrl")
	case hasHeaders && !sameOrigin(base, d.location):
		return "", fmt.Errorf("headers go only to baseUrl, which is not set; set it, to %q if you trust the document", base.Scheme+"://"+base.Host+base.Path)
	}
	return base.String(), nil
}
