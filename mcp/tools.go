package mcp

import (
	"context"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills-fs/skills-fs/toolkit"
)

// local lists the tools that reach no provider. The others may, if only to resolve
// a path, and so keep the protocol's default of an open world.
var local = []string{"status", "abort", "wait"}

func (n *session) addTools() {
	n.server.AddReceivingMiddleware(encodeOnce)
	for _, tool := range toolkit.Tools() {
		hints := &sdk.ToolAnnotations{ReadOnlyHint: tool.Effect == toolkit.Looks, IdempotentHint: tool.Effect != toolkit.Changes}
		if tool.Effect == toolkit.Adds {
			hints.DestructiveHint = new(false)
		}
		if slices.Contains(local, tool.Name) {
			hints.OpenWorldHint = new(false)
		}
		// This AddTool validates nothing; the toolkit does.
		n.server.AddTool(&sdk.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema, Annotations: hints}, n.call)
	}
}

// call reports a failure in the result, where the model can read it.
func (n *session) call(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(n.ctx, cancel)()
	reply, err := n.tools.Call(ctx, req.Params.Name, req.Params.Arguments)
	if err != nil {
		return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: err.Error()}}, StructuredContent: err}, nil
	}
	return &sdk.CallToolResult{IsError: reply.Failed, Content: []sdk.Content{&sdk.TextContent{Text: reply.Text}}}, nil
}
