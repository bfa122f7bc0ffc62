package providermcp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/skills-fs/skills-fs/vfs"
)

type tool struct {
	Name, Title, Description string
	InputSchema              json.RawMessage
	Annotations              struct{ ReadOnlyHint any } // only true counts
	Execution                struct{ TaskSupport string }
}

func (c *catalog) addTools(cfg Config) {
	tools := decode[tool](c, "tool", c.offer.tools)
	for _, t := range tools {
		switch {
		case !cfg.selects(t.Name):
		case t.Name == "":
			c.skip("a tool with no name is skipped")
		case t.Execution.TaskSupport == "required":
			c.skip("the tool %q is skipped: it runs only as a task", t.Name)
		default:
			c.addTool(t)
		}
	}
	// A misspelt exclusion leaves a tool in reach.
	for _, pattern := range slices.Concat(cfg.Include, cfg.Exclude) {
		if !slices.ContainsFunc(tools, func(t tool) bool { return matches(pattern, t.Name) }) {
			c.skip("%q, in include or exclude, matches no tool", pattern)
		}
	}
}

func (c *catalog) addTool(t tool) {
	f := file{id: "tool:" + t.Name, path: toolFileName(t.Name), description: cmp.Or(t.Description, t.Title), writable: true, takesInput: true}
	if in, err := readInputSchema(t.InputSchema); err != nil {
		f.help = string(t.InputSchema)
		c.skip("the arguments of the tool %q are checked by the server alone, as its schema cannot be used: %v", t.Name, err)
	} else {
		f.inputSchema, f.takesInput = in.enforced, in.namesArguments
		f.onRead = t.Annotations.ReadOnlyHint == true && in.acceptsNone
	}
	f.run = func(ctx context.Context, l *link, req vfs.Request) ([]byte, error) {
		raw, err := l.ask(ctx, req, func(ctx context.Context) error {
			_, err := l.session.CallTool(ctx, &mcp.CallToolParams{Name: t.Name, Arguments: req.Params})
			return err
		})
		if err != nil {
			return nil, err
		}
		return toolResult(raw, l.secrets)
	}
	c.add(f)
}
