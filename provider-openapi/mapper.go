package provideropenapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	providerhttp "github.com/skills-fs/skills-fs/provider-http"
)

// mapper makes the operations of one document.
type mapper struct {
	*document
	schemas *converter
	// supplied are the parameters that a payload has no say in, as "in name".
	supplied map[string]bool
}

func newMapper(d *document, cfg providerhttp.Config) *mapper {
	m := &mapper{document: d, schemas: newConverter(d), supplied: map[string]bool{}}
	own := []string{"accept", "accept-encoding", "authorization", "content-length", "content-type", "host", "idempotency-key", "transfer-encoding", "user-agent"}
	for _, name := range slices.AppendSeq(own, maps.Keys(cfg.Headers)) {
		m.supplied["header "+strings.ToLower(name)] = true
	}
	if base, err := url.Parse(cfg.URL); err == nil {
		for name := range base.Query() {
			m.supplied["query "+name] = true
		}
	}
	return m
}

func (p *Provider) mapPaths(m *mapper, selected selection) {
	skip := func(what string, err error) {
		p.skipped = append(p.skipped, fmt.Sprintf("%s is skipped: %v", what, err))
	}
	paths := member[object](m.root, "paths")
	for _, template := range keys(paths) {
		if strings.HasPrefix(template, "x-") {
			continue
		}
		item, err := m.follow(paths[template])
		if err != nil {
			skip(template, err)
		}
		for _, method := range methods {
			spec, ok := item[method].(object)
			if !ok {
				continue
			}
			op := &operation{name: strings.ToUpper(method) + " " + template, method: method}
			op.route, err = parseRoute(template)
			if !selected.has(op.name, spec) {
				p.withheld = append(p.withheld, op)
				continue
			}
			if err == nil {
				err = m.describe(op, item, spec)
			}
			if err != nil {
				skip(op.name, err)
				continue
			}
			p.operations = append(p.operations, op)
			p.byAction[op.name], p.byAction[op.name+queryMark] = op, op
		}
	}
	if len(paths) == 0 {
		p.skipped = append(p.skipped, "the document has no paths")
	}
	p.skipped = append(p.skipped, selected.warnings()...)
}

func (m *mapper) describe(op *operation, item, spec object) error {
	own := servers(spec)
	if own == nil {
		own = servers(item)
	}
	if own != nil && !slices.ContainsFunc(append(servers(m.root), "/"), func(u string) bool { return slices.Contains(own, u) }) {
		return errors.New("it has a server of its own, and calls go only to baseUrl")
	}
	op.help = strings.TrimSpace(member[string](spec, "description"))
	firstLine, _, _ := strings.Cut(op.help, "\n")
	op.summary = cmp.Or(member[string](spec, "summary"), firstLine, member[string](spec, "operationId"))
	if holds(spec, "deprecated") {
		op.summary = "Deprecated. " + op.summary
	}

	in := &input{properties: object{}, converter: m.schemas}
	if err := m.addParameters(op, in, slices.Concat(member[[]any](spec, "parameters"), member[[]any](item, "parameters"))); err != nil {
		return err
	}
	request, err := m.follow(spec["requestBody"])
	if err != nil {
		return err
	}
	required := holds(request, "required")
	if op.method != "get" || required {
		in.addBody(op, member[object](request, "content"), required)
	}
	op.needsInput = len(in.required) > 0 || required
	in.namePathParams(op.route)
	op.schema, err = in.schema()
	return err
}

// addParameters takes the first of those with one name and place.
func (m *mapper) addParameters(op *operation, in *input, listed []any) error {
	seen := maps.Clone(m.supplied)
	for _, value := range listed {
		spec, err := m.follow(value)
		if err != nil {
			return err
		}
		p := &parameter{name: member[string](spec, "name"), in: member[string](spec, "in")}
		if p.name == "" || !slices.Contains([]string{"path", "query", "header", "cookie"}, p.in) {
			return fmt.Errorf("the parameter %q needs a name, and to be in the path, the query, a header or a cookie", p.name)
		}
		id := p.in + " " + p.name
		if p.in == "header" {
			id = strings.ToLower(id)
		}
		if seen[id] || p.in == "cookie" && m.supplied["header cookie"] {
			continue
		}
		seen[id] = true
		p.setStyle(spec)
		schema := spec["schema"]
		if b, inner := chooseBody(member[object](spec, "content")); b.kind != noBody {
			schema, p.asJSON = inner, b.kind == jsonBody
		}
		if p.in != "path" {
			op.params = append(op.params, p)
			p.key = in.add(p.name, p.in, in.described(schema, spec), holds(spec, "required"))
			continue
		}
		resolved, _ := m.follow(schema) // a path's value is text, whatever its schema
		p.list = resolved["type"] == "array" || resolved["type"] == "object"
		for _, slot := range op.route.params() {
			if slot.name == p.name {
				*slot = *p
			}
		}
	}
	return nil
}
