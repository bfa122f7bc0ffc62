package providermcp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/skills-fs/skills-fs/vfs"
)

type prompt struct {
	Name, Title, Description string
	Arguments                []argument
}

func (c *catalog) addPrompts() {
	for _, p := range decode[prompt](c, "prompt", c.offer.prompts) {
		if p.Name == "" {
			c.skip("a prompt with no name is skipped")
			continue
		}
		c.add(file{
			id: "prompt:" + p.Name, path: promptsFolder + "/" + fileName(p.Name), description: cmp.Or(p.Description, p.Title),
			writable: len(p.Arguments) > 0, takesInput: true, inputSchema: schemaOf(p.Arguments, "string"),
			action: action{onRead: !slices.ContainsFunc(p.Arguments, func(a argument) bool { return a.Required }), run: p.get},
		})
	}
}

func (p prompt) get(ctx context.Context, l *link, req vfs.Request) ([]byte, error) {
	params := &mcp.GetPromptParams{Name: p.Name}
	if json.Unmarshal(req.Params, &params.Arguments) != nil {
		return nil, vfs.Errorf(syscall.EINVAL, "the arguments of a prompt are strings; put each in quotes")
	}
	raw, err := l.ask(ctx, req, func(ctx context.Context) error {
		_, err := l.session.GetPrompt(ctx, params)
		return err
	})
	if err != nil {
		return nil, err
	}
	return promptResult(raw, l.secrets)
}
