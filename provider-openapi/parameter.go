package provideropenapi

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// parameter is one value of a request, or one field of a form.
type parameter struct {
	name, in string
	key      string // its name in the payload
	style    string
	explode  bool
	asJSON   bool // it has a media type in place of a style
	list     bool // a path value whose commas separate items
}

var delimiters = map[string]string{"spaceDelimited": " ", "pipeDelimited": "|"}

// setStyle reads a Parameter or an Encoding object.
func (p *parameter) setStyle(spec object) {
	p.style = member[string](spec, "style")
	if p.style == "" && (p.in == "query" || p.in == "cookie") {
		p.style = "form"
	}
	explode, set := flag(spec, "explode")
	p.explode = explode || !set && p.style == "form"
}

// scalar is the text of a value. One with parts has no other form than JSON.
func scalar(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return string(encodeJSON(value))
}

// joined gives a value as one text.
func (p *parameter) joined(value any) (string, error) {
	if p.asJSON {
		return string(encodeJSON(value)), nil
	}
	var items []string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			items = append(items, scalar(item))
		}
	case object:
		for _, name := range keys(value) {
			if p.explode {
				items = append(items, name+"="+scalar(value[name]))
			} else {
				items = append(items, name, scalar(value[name]))
			}
		}
	default:
		return scalar(value), nil
	}
	delimiter := cmp.Or(delimiters[p.style], ",")
	if strings.Contains(strings.Join(items, ""), delimiter) {
		return "", fmt.Errorf("an item of %s holds %q, which the service would take for the end of the item", p.key, delimiter)
	}
	return strings.Join(items, delimiter), nil
}

func (p *parameter) addToQuery(query url.Values, value any) error {
	list, isList := value.([]any)
	members, isObject := value.(object)
	switch {
	case p.style == "deepObject" && !p.asJSON:
		addDeep(query, p.name, value)
	case p.explode && isList && !p.asJSON:
		for _, item := range list {
			query.Add(p.name, scalar(item))
		}
	case p.explode && isObject && !p.asJSON:
		for name, item := range members {
			if err := (&parameter{name: name, explode: true}).addToQuery(query, item); err != nil {
				return err
			}
		}
	default:
		text, err := p.joined(value)
		query.Add(p.name, text)
		return err
	}
	return nil
}

func addDeep(query url.Values, name string, value any) {
	switch value := value.(type) {
	case object:
		for key, item := range value {
			addDeep(query, name+"["+key+"]", item)
		}
	case []any:
		for i, item := range value {
			addDeep(query, fmt.Sprintf("%s[%d]", name, i), item)
		}
	case nil:
	default:
		query.Add(name, scalar(value))
	}
}

func (p *parameter) addToHeader(header http.Header, value any) error {
	text, err := p.joined(value)
	if err != nil {
		return err
	}
	if p.in == "header" {
		header.Set(p.name, text)
		return nil
	}
	cookie := http.Cookie{Name: p.name, Value: text}
	if cookie.Valid() != nil {
		return fmt.Errorf("%s holds a character that a cookie cannot", p.key)
	}
	header.Set("Cookie", strings.TrimPrefix(header.Get("Cookie")+"; "+cookie.String(), "; "))
	return nil
}

// inPath escapes a folder's name. After "=" the name is percent-encoded, which
// spells the values that cannot be a name.
func (p *parameter) inPath(value any) (string, error) {
	text := scalar(value)
	if encoded, ok := strings.CutPrefix(text, "="); ok {
		text, _ = url.PathUnescape(encoded) // empty if malformed
	}
	if value == nil || text == "" {
		return "", fmt.Errorf("the path needs a value for %s, percent-encoded if it follows =", p.name)
	}
	items := []string{text}
	if p.list {
		items = strings.Split(text, ",")
	}
	for i, item := range items {
		// PathEscape would leave ":", with which a value could pick another operation.
		items[i] = strings.ReplaceAll(url.QueryEscape(item), "+", "%20")
	}
	prefix := map[string]string{"label": ".", "matrix": ";" + url.PathEscape(p.name) + "="}[p.style]
	if p.explode && prefix != "" {
		return prefix + strings.Join(items, prefix), nil
	}
	return prefix + strings.Join(items, ","), nil
}
