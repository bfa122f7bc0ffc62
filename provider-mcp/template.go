package providermcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/skills-fs/skills-fs/vfs"
	"github.com/yosida95/uritemplate/v3"
)

var (
	expression = regexp.MustCompile(`\{([+#./;?&]?)([^}]*)\}`)
	modifier   = regexp.MustCompile(`(\*|:\d+)$`)
)

// template is a URI template, as in RFC 6570.
type template struct {
	parsed *uritemplate.Template
	inPath map[string]bool // variables that are parameters of the path
	lists  map[string]bool // variables whose value is a path, as in {/path*}
}

// placeTemplate gives each variable a segment of its own, so "logs://{app}-{day}.txt"
// is logs/{app}/{day}/txt. Those of a query or a fragment are optional, and are
// written to the file as JSON.
func placeTemplate(r resource, s *secrets) (placed, error) {
	parsed, err := uritemplate.New(r.URITemplate)
	if err != nil {
		return placed{}, err
	}
	t := template{parsed, map[string]bool{}, map[string]bool{}}
	p := placed{file: file{action: action{true, t.read}, description: r.about()}}
	var arguments []argument
	rest := strings.Replace(s.scrub(r.URITemplate), "://", "/", 1)
	for {
		at := expression.FindStringSubmatchIndex(rest)
		if at == nil {
			p.addLiteral(rest, false)
			break
		}
		operator, variables := rest[at[2]:at[3]], rest[at[4]:at[5]]
		p.addLiteral(rest[:at[0]], true)
		rest = rest[at[1]:]
		for variable := range strings.SplitSeq(variables, ",") {
			name := modifier.ReplaceAllString(variable, "")
			t.lists[name] = strings.HasSuffix(variable, "*") && operator == "/"
			arguments = append(arguments, argument{Name: name})
			if strings.ContainsAny(operator, "?&#") {
				p.writable, p.takesInput = true, true
			} else if !t.inPath[name] {
				p.segments, t.inPath[name] = append(p.segments, "{"+name+"}"), true
			}
		}
	}
	p.inputSchema = schemaOf(arguments, "string", "number", "boolean")
	return p, nil
}

// addLiteral drops the punctuation that only joins text to a variable.
func (p *placed) addLiteral(text string, beforeVariable bool) {
	const joiners = "-_.,;:=?&#@"
	if len(p.segments) > 0 {
		text = strings.TrimLeft(text, joiners)
	} else {
		text = strings.Replace(text, ":", "/", 1)
	}
	if beforeVariable {
		text = strings.TrimRight(text, joiners)
	}
	p.segments = append(p.segments, segmentsOf(":"+text)...)
}

func (t template) read(ctx context.Context, l *link, req vfs.Request) ([]byte, error) {
	var params map[string]any
	decoder := json.NewDecoder(bytes.NewReader(req.Params))
	decoder.UseNumber()
	if err := decoder.Decode(&params); err != nil {
		return nil, vfs.Errorf(syscall.EINVAL, "the parameters are not an object")
	}
	values := uritemplate.Values{}
	for name, param := range params {
		value := fmt.Sprint(param)
		if t.inPath[name] {
			value = unescape(value) // a segment has no other way to hold a slash
			if parts := strings.Split(value, "/"); slices.Contains(parts, "..") || slices.Contains(parts, ".") {
				return nil, vfs.Errorf(syscall.EINVAL, `%s holds "." or "..", which would lead to another resource; name that one by its own path`, name)
			}
		}
		if t.lists[name] {
			values.Set(name, uritemplate.List(strings.Split(value, "/")...))
		} else {
			values.Set(name, uritemplate.String(value))
		}
	}
	uri, err := t.parsed.Expand(values)
	if err != nil {
		return nil, vfs.Errorf(syscall.EINVAL, "the parameters do not fit the resource's template: %v", err)
	}
	return l.read(ctx, req, uri)
}
