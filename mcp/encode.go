package mcp

import (
	"context"
	"encoding/json"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// textResult is a tool's result of one text, with no marshaller of its own.
// encoding/json scans again whatever a marshaller returns, and the SDK's types
// nest two, which for a long text costs more than all the rest of a call.
type textResult struct {
	sdk.ResultBase
	Content    [1]textContent  `json:"content"`
	IsError    bool            `json:"isError,omitempty"`
	ResultType json.RawMessage `json:"resultType,omitempty"`
}

type textContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// longText is the length past which the change of type pays for itself.
const longText = 512

func encodeOnce(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, req)
		called, _ := result.(*sdk.CallToolResult)
		if err != nil || called == nil || len(called.Content) != 1 || called.StructuredContent != nil {
			return result, err
		}
		content, _ := called.Content[0].(*sdk.TextContent)
		if content == nil || len(content.Text) < longText {
			return result, nil
		}
		// The rest is copied through JSON, as the SDK sets a member that it does not export.
		called.Content = nil
		plain := &textResult{}
		rest, err := json.Marshal(called)
		if err == nil {
			err = json.Unmarshal(rest, plain)
		}
		plain.Content[0] = textContent{"text", content.Text}
		return plain, err
	}
}
