package providermcp

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/skills-fs/skills-fs/vfs"
)

// resource is a resource or a template. Its path follows its URI, which unlike
// its name is unique, and is what other results refer to it by.
type resource struct {
	URI, URITemplate, Name, Title, Description string
}

// placed is a file below resources/, whose segments may be parameters.
type placed struct {
	file
	segments []string
}

func (c *catalog) addResources() {
	var all, templates []placed
	for _, r := range decode[resource](c, "resource", c.offer.resources) {
		run := func(ctx context.Context, l *link, req vfs.Request) ([]byte, error) { return l.read(ctx, req, r.URI) }
		all = append(all, placed{file{action: action{true, run}, description: r.about()}, segmentsOf(c.secrets.scrub(r.URI))})
	}
	for _, r := range decode[resource](c, "resource template", c.offer.templates) {
		t, err := placeTemplate(r, c.secrets)
		if err != nil {
			c.skip("the resource template %q is skipped: %v", r.URITemplate, err)
			continue
		}
		templates = append(templates, t)
	}
	all = append(all, templates...)

	folders := map[string]bool{}
	for _, p := range all {
		for i := range p.segments {
			folders[shape(p.segments[:i])] = true
		}
	}
	taken := map[string]bool{}
	for _, p := range all {
		if len(p.segments) == 0 {
			c.skip("a resource with no URI is skipped")
			continue
		}
		if folders[shape(p.segments)] || slices.ContainsFunc(templates, p.liesAbove) {
			p.segments = append(p.segments, contentFile)
		}
		name := strings.Join(p.segments, "/")
		if taken[shape(p.segments)] {
			c.skip("a second resource at %s is skipped", name)
			continue
		}
		taken[shape(p.segments)] = true
		p.id, p.path = "resource:"+name, resourcesFolder+"/"+name
		c.add(p.file)
	}
}

func (r resource) about() string { return cmp.Or(r.Description, r.Title, r.Name) }

// segmentsOf makes "db://main/users" db/main/users.
func segmentsOf(uri string) (segments []string) {
	for _, segment := range strings.FieldsFunc(strings.Replace(uri, ":", "/", 1), func(r rune) bool { return r == '/' }) {
		segments = append(segments, fileName(unescape(segment)))
	}
	return segments
}

// unescape leaves text such as "100%" as it is.
func unescape(segment string) string {
	if plain, err := url.PathUnescape(segment); err == nil {
		return plain
	}
	return segment
}

func isParameter(segment string) bool { return segment[0] == '{' }

// shape is the same for two paths that differ only in the names of parameters.
func shape(segments []string) string {
	var text strings.Builder
	for _, segment := range segments {
		if isParameter(segment) {
			segment = "{}"
		}
		text.WriteString(segment + "/")
	}
	return text.String()
}

// liesAbove reports whether, as a file, p would hide some of what a template serves.
func (p placed) liesAbove(template placed) bool {
	return len(p.segments) < len(template.segments) &&
		slices.EqualFunc(p.segments, template.segments[:len(p.segments)], func(own, other string) bool { return own == other || isParameter(other) })
}

func (l *link) read(ctx context.Context, req vfs.Request, uri string) ([]byte, error) {
	raw, err := l.ask(ctx, req, func(ctx context.Context) error {
		_, err := l.session.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})
		return err
	})
	if vfs.Code(err) == syscall.EINVAL { // a URI is the one parameter, so this is how a missing resource is told
		return nil, vfs.Errorf(syscall.ENOENT, "%s", reasonOf(err))
	} else if err != nil {
		return nil, err
	}
	return resourceResult(raw, l.secrets)
}
