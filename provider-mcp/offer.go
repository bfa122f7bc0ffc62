package providermcp

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/skills-fs/skills-fs/vfs"
)

// offer is what a server says that it has. Each item is decoded alone, later, so
// that a malformed one costs no other its file.
type offer struct {
	title, instructions                  string
	tools, prompts, resources, templates []json.RawMessage
	unlisted                             []string // why a list is missing
}

func (o *offer) equal(other *offer) bool { return reflect.DeepEqual(o, other) }

// maxItems bounds one list, whose pages might never end.
const maxItems = 100_000

func (l *link) offer(ctx context.Context) (*offer, error) {
	hello := l.session.InitializeResult()
	server, has := cmp.Or(hello.ServerInfo, &mcp.Implementation{}), cmp.Or(hello.Capabilities, &mcp.ServerCapabilities{})
	o := &offer{title: cmp.Or(server.Title, server.Name), instructions: hello.Instructions}
	for _, list := range []struct {
		member   string
		declared bool
		items    *[]json.RawMessage
		page     func(ctx context.Context, cursor string) (any, error)
	}{
		{"tools", has.Tools != nil, &o.tools, func(ctx context.Context, cursor string) (any, error) {
			return l.session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		}},
		{"prompts", has.Prompts != nil, &o.prompts, func(ctx context.Context, cursor string) (any, error) {
			return l.session.ListPrompts(ctx, &mcp.ListPromptsParams{Cursor: cursor})
		}},
		{"resources", has.Resources != nil, &o.resources, func(ctx context.Context, cursor string) (any, error) {
			return l.session.ListResources(ctx, &mcp.ListResourcesParams{Cursor: cursor})
		}},
		{"resourceTemplates", has.Resources != nil, &o.templates, func(ctx context.Context, cursor string) (any, error) {
			return l.session.ListResourceTemplates(ctx, &mcp.ListResourceTemplatesParams{Cursor: cursor})
		}},
	} {
		if !list.declared {
			continue
		}
		items, err := l.list(ctx, list.member, list.page)
		switch code := vfs.Code(err); {
		case err == nil || code == syscall.ENOTSUP: // many have resources, but no method for templates
			*list.items = items
		case list.member == "tools" || code == syscall.EHOSTDOWN || ctx.Err() != nil:
			return nil, vfs.Errorf(code, "it did not list its %s: %s", list.member, reasonOf(err))
		default:
			o.unlisted = append(o.unlisted, "its "+list.member+" are skipped: "+reasonOf(err))
		}
	}
	return o, nil
}

func (l *link) list(ctx context.Context, member string, page func(context.Context, string) (any, error)) (all []json.RawMessage, _ error) {
	size, followed := 0, map[string]bool{}
	for cursor := ""; ; {
		raw, err := l.ask(ctx, vfs.Request{Intent: vfs.IntentList}, func(ctx context.Context) error {
			_, err := page(ctx, cursor)
			return err
		})
		if err != nil {
			return nil, err
		}
		var members map[string]json.RawMessage
		var items []json.RawMessage
		if json.Unmarshal(raw, &members) != nil || json.Unmarshal(members[member], &items) != nil {
			return nil, vfs.Errorf(syscall.EIO, "the answer is not a list of %s", member)
		}
		all, size, followed[cursor], cursor = append(all, items...), size+len(raw), true, ""
		_ = json.Unmarshal(members["nextCursor"], &cursor) // the last page has none
		switch {
		case len(all) > maxItems || len(followed) > maxItems || size > maxMessage:
			return nil, vfs.Errorf(syscall.EFBIG, "the list is longer than %d items or %d MiB", maxItems, maxMessage>>20)
		case cursor == "":
			return all, nil
		case followed[cursor]:
			return nil, vfs.Errorf(syscall.EIO, "the pages of the list form a loop")
		}
	}
}
